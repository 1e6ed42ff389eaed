/* The interpreter's loop. Arithmetic and comparison on plain numbers never leave it. */
#include <math.h>

#include "formula/engine/objects/collections.h"
#include "formula/engine/objects/operators.h"
#include "formula/engine/vm/call.h"

/* Not finite wherever the general path must decide. */
INLINE double real_operation(Operator op, double left, double right)
{
    switch (op) {
    case OP_ADD:
        return left + right;
    case OP_SUB:
        return left - right;
    case OP_MULT:
        return left * right;
    case OP_DIV:
        return left / right;
    default:
        return left > 0 ? pow(left, right) : NAN;
    }
}

INLINE bool integer_operation(Operator op, int64_t left, int64_t right, int64_t *result)
{
    return (op == OP_ADD && !__builtin_add_overflow(left, right, result))
        || (op == OP_SUB && !__builtin_sub_overflow(left, right, result))
        || (op == OP_MULT && !__builtin_mul_overflow(left, right, result));
}

INLINE void arithmetic(Machine *m, Value *r, const Instruction *at, Operator op)
{
    const Value *left = &r[at->b];
    const Value *right = &r[at->c];
    double x = 0;
    double y = 0;
    int64_t integer = 0;
    if (op != OP_DIV && left->type == VALUE_INT && right->type == VALUE_INT) {
        if (integer_operation(op, left->integer, right->integer, &integer)) {
            r[at->a] = value_int(integer);
            return;
        }
    } else if (exact_real(left, &x) && exact_real(right, &y)) {
        double real = real_operation(op, x, y);
        if (__builtin_expect(isfinite(real), 1)) {
            r[at->a] = value_float(real);
            return;
        }
    }
    r[at->a] = (at->op ? update_operation : binary_operation)(m, op, *left, *right);
}

INLINE bool truth(Machine *m, const Value *value)
{
    return value->type == VALUE_BOOL ? value->integer != 0 : is_true(m, *value);
}

INLINE void call(Machine *m, Value *r, const Instruction *at)
{
    const CallSite *site = &m->program->sites.items[at->c];
    Arguments args = {&r[site->first], site->count, site->keyword_count, site->keywords};
    r[at->a] = call_value(m, r[at->b], &args);
}

// clang-format off
const Instruction *execute(Machine *m, const Instruction *start)
{
    const Instruction *const code = m->program->code.items;
    Value *const r = m->registers;
    for (const Instruction *next = start;;) {
        const Instruction *at = m->at = next++;
        switch (at->opcode) {
        case DO_MOVE:     value_move(&r[at->a], &r[at->b]); break;
        case DO_ADD:      arithmetic(m, r, at, OP_ADD); break;
        case DO_SUBTRACT: arithmetic(m, r, at, OP_SUB); break;
        case DO_MULTIPLY: arithmetic(m, r, at, OP_MULT); break;
        case DO_DIVIDE:   arithmetic(m, r, at, OP_DIV); break;
        case DO_POWER:    arithmetic(m, r, at, OP_POW); break;
        case DO_CALL:     call(m, r, at); break;
        case DO_JUMP:     next = code + at->a; break;
        case DO_COMPARE:
            r[at->a] = value_bool(compare_quickly(m, at->op, &r[at->b], &r[at->c]));
            break;
        case DO_CHECK:
            if (r[at->a].type == VALUE_UNSET)
                fail_check(m, at);
            break;
        case DO_JUMP_IF:
            if (truth(m, &r[at->b]))
                next = code + at->a;
            break;
        case DO_JUMP_UNLESS:
            if (!truth(m, &r[at->b]))
                next = code + at->a;
            break;
        case DO_JUMP_UNLESS_COMPARE:
            if (!compare_quickly(m, at->op, &r[at->b], &r[at->c]))
                next = code + at->a;
            break;
        case DO_LOOP:
            next = code + at->a;
            spend(m, at - next);
            break;
        case DO_NEXT:
            if (!iterator_next(m, r[at->c].object, &r[at->b]))
                next = code + at->a;
            break;
        case DO_RETURN:
        case DO_YIELD:
            return at;
        default:
            execute_seldom(m, at);
        }
    }
}
// clang-format on
