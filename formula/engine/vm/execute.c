/* The interpreter's loop. Arithmetic and comparison on plain numbers never leave it. */
#include <math.h>

#include "formula/engine/objects/collections.h"
#include "formula/engine/objects/operators.h"
#include "formula/engine/vm/call.h"

/* A register of an instruction whose operands count bytes. */
INLINE Value *hot(Value *r, int32_t offset)
{
    return (Value *)((char *)r + offset);
}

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
        /* A base that min() or max() has capped is often 1. */
        return left == 1 ? 1 : left > 0 ? pow(left, right) : NAN;
    }
}

INLINE bool integer_operation(Operator op, int64_t left, int64_t right, int64_t *result)
{
    return (op == OP_ADD && !__builtin_add_overflow(left, right, result))
        || (op == OP_SUB && !__builtin_sub_overflow(left, right, result))
        || (op == OP_MULT && !__builtin_mul_overflow(left, right, result));
}

/* Whether one is a float and the other a float or an int, which Python then converts. */
INLINE bool real_operands(const Value *left, const Value *right, double *x, double *y)
{
    if (LIKELY(left->type == VALUE_FLOAT)) {
        *x = left->real;
        *y = LIKELY(right->type == VALUE_FLOAT) ? right->real : (double)right->integer;
        return right->type == VALUE_FLOAT || right->type == VALUE_INT;
    }
    *x = (double)left->integer;
    *y = right->real;
    return left->type == VALUE_INT && right->type == VALUE_FLOAT;
}

INLINE void arithmetic(Machine *m, Value *r, const Instruction *at, Operator op)
{
    const Value *left = hot(r, at->b);
    const Value *right = hot(r, at->c);
    double x = 0;
    double y = 0;
    int64_t integer = 0;
    if (LIKELY(real_operands(left, right, &x, &y))
        || (op == OP_DIV && exact_real(left, &x) && exact_real(right, &y))) {
        double real = real_operation(op, x, y);
        if (LIKELY(isfinite(real))) {
            *hot(r, at->a) = value_float(real);
            return;
        }
    } else if (left->type == VALUE_INT && right->type == VALUE_INT
               && integer_operation(op, left->integer, right->integer, &integer)) {
        *hot(r, at->a) = value_int(integer);
        return;
    }
    m->at = at;
    *hot(r, at->a) = (at->op ? update_operation : binary_operation)(m, op, *left, *right);
}

INLINE bool truth(Machine *m, Value *r, const Instruction *at)
{
    if (LIKELY(hot(r, at->b)->type == VALUE_BOOL))
        return hot(r, at->b)->integer;
    m->at = at;
    return is_true(m, *hot(r, at->b));
}

INLINE bool compare(Machine *m, Value *r, const Instruction *at)
{
    m->at = at;
    return compare_quickly(m, at->op, hot(r, at->b), hot(r, at->c));
}

INLINE void call(Machine *m, Value *r, const Instruction *at)
{
    const CallSite *site = &m->program->sites.items[at->c];
    Arguments args = {&r[site->first], site->count, site->keyword_count, site->keywords};
    r[at->a] = call_value(m, r[at->b], &args);
}

INLINE void extreme(Machine *m, Value *r, const Instruction *at)
{
    const Value *first = hot(r, at->b);
    const Value *second = hot(r, at->c);
    m->at = at;
    bool second_wins = at->op == OP_LT ? compare_quickly(m, OP_LT, second, first)
                                       : compare_quickly(m, OP_GT, second, first);
    value_move(hot(r, at->a), second_wins ? second : first);
}

/* A jump at the end of each instruction's code is easier to predict than one shared by all.
 * `m->at` gives an error its line, so it is set only on the paths that can fail. */
// clang-format off
const Instruction *execute(Machine *m, const Instruction *start)
{
    static const void *const labels[OPCODE_COUNT] = {
        [DO_MOVE] = &&move, [DO_CHECK] = &&check, [DO_ADD] = &&add, [DO_SUBTRACT] = &&subtract,
        [DO_MULTIPLY] = &&multiply, [DO_DIVIDE] = &&divide, [DO_POWER] = &&power,
        [DO_COMPARE] = &&compare, [DO_EXTREME] = &&extreme, [DO_SELECT] = &&select,
        [DO_JUMP] = &&jump, [DO_JUMP_IF] = &&jump_if, [DO_JUMP_UNLESS] = &&jump_unless,
        [DO_JUMP_UNLESS_COMPARE] = &&jump_unless_compare, [DO_LOOP] = &&loop, [DO_NEXT] = &&next,
        [DO_CALL] = &&call, [DO_RETURN] = &&leave, [DO_YIELD] = &&leave,
        [DO_BINARY ... OPCODE_COUNT - 1] = &&seldom,
    };
    const Instruction *const code = m->program->code.items;
    Value *const r = m->registers;
    const Instruction *at = start;

#define GO_TO(instruction) do { at = (instruction); goto *labels[at->opcode]; } while (0)
#define GO_ON GO_TO(at + 1)
#define JUMP GO_TO((const Instruction *)((const char *)code + at->a))
#define JUMP_IF(condition) if (condition) JUMP; GO_ON

    GO_TO(start);
move:        value_move(hot(r, at->a), hot(r, at->b)); GO_ON;
add:         arithmetic(m, r, at, OP_ADD); GO_ON;
subtract:    arithmetic(m, r, at, OP_SUB); GO_ON;
multiply:    arithmetic(m, r, at, OP_MULT); GO_ON;
divide:      arithmetic(m, r, at, OP_DIV); GO_ON;
power:       arithmetic(m, r, at, OP_POW); GO_ON;
compare:     *hot(r, at->a) = value_bool(compare(m, r, at)); GO_ON;
extreme:     extreme(m, r, at); GO_ON;
select:      value_move(hot(r, at->a), hot(r, at->c) + !truth(m, r, at)); GO_ON;
call:        m->at = at; call(m, r, at); GO_ON;
seldom:      m->at = at; execute_seldom(m, at); GO_ON;
jump:        JUMP;
jump_if:     JUMP_IF(truth(m, r, at));
jump_unless: JUMP_IF(!truth(m, r, at));
jump_unless_compare: JUMP_IF(!compare(m, r, at));
next:
    m->at = at;
    GO_TO(iterator_next(m, r[at->c].object, &r[at->b]) ? at + 1 : code + at->a);
loop:        m->at = at; spend(m, at - (code + at->a)); GO_TO(code + at->a);
check:
    if (r[at->a].type == VALUE_UNSET)
        fail_check(m, m->at = at);
    GO_ON;
leave:
    return m->at = at;
}
// clang-format on
