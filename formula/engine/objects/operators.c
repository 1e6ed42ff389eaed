/* Picks the meaning of an arithmetic operator from the types of its operands. */
#include "formula/engine/objects/operators.h"

#include "formula/engine/objects/collections.h"
#include "formula/engine/objects/dates.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

const char *operator_symbol(Operator op)
{
    static const char *const symbols[OP_NOT_IN + 1] = {
        [OP_ADD] = "+",     [OP_SUB] = "-",     [OP_MULT] = "*",   [OP_MAT_MULT] = "@",
        [OP_DIV] = "/",     [OP_MOD] = "%",     [OP_POW] = "**",   [OP_FLOOR_DIV] = "//",
        [OP_LSHIFT] = "<<", [OP_RSHIFT] = ">>", [OP_BIT_OR] = "|", [OP_BIT_AND] = "&",
        [OP_INVERT] = "~",  [OP_LT] = "<",      [OP_LT_E] = "<=",  [OP_GT] = ">",
        [OP_GT_E] = ">=",
    };
    return symbols[op];
}

Value unary_operation(Machine *m, Operator op, Value operand)
{
    if (op == OP_NOT)
        return value_bool(!is_true(m, operand));
    if (operand.type == VALUE_FLOAT)
        return value_float(op == OP_USUB ? -operand.real : operand.real);
    if (!is_integer(operand) && operand.type != VALUE_TIMEDELTA)
        raise_wrong_type(m, "bad operand type for a sign: '%s'", operand);
    __int128 integer = op == OP_USUB ? -(__int128)operand.integer : operand.integer;
    return is_integer(operand) ? checked_integer(m, integer) : timedelta_new(m, integer);
}

static Value concatenate(Machine *m, Value left, Value right)
{
    if (left.type == VALUE_STRING) {
        size_t start = text_begin(m);
        text_append(m, value_span(left));
        text_append(m, value_span(right));
        return text_finish(m, start);
    }
    Value joined = sequence_new(m, left.type, left.list->count + right.list->count);
    list_extend(m, joined.list, left);
    list_extend(m, joined.list, right);
    return joined;
}

static Value repeat(Machine *m, Value unit, int64_t times)
{
    size_t count = times > 0 ? (size_t)times : 0;
    if (unit.type == VALUE_STRING) {
        size_t start = text_begin(m);
        text_repeat(m, value_span(unit), count);
        return text_finish(m, start);
    }
    size_t total = 0;
    if (__builtin_mul_overflow(count, unit.list->count, &total))
        reach_limit(m, FAULT_MEMORY);
    Value repeated = sequence_new(m, unit.type, total);
    while (repeated.list->count < total)
        list_extend(m, repeated.list, unit);
    return repeated;
}

static bool can_repeat(Value value)
{
    return is_sequence(value) || value.type == VALUE_STRING;
}

static Value collection_operation(Machine *m, Operator op, Value left, Value right)
{
    if (op == OP_ADD && can_repeat(left) && left.type == right.type)
        return concatenate(m, left, right);
    if (op == OP_MULT && can_repeat(left) && is_integer(right))
        return repeat(m, left, right.integer);
    if (op == OP_MULT && is_integer(left) && can_repeat(right))
        return repeat(m, right, left.integer);
    if (op == OP_MOD && left.type == VALUE_STRING)
        return format_percent(m, value_span(left), right);
    if (op == OP_BIT_OR && left.type == VALUE_DICT && right.type == VALUE_DICT) {
        Value merged = dict_copy(m, left);
        dict_update(m, merged.dict, right);
        return merged;
    }
    if (left.type == VALUE_VIEW || right.type == VALUE_VIEW)
        refuse_unsupported(m, "operators on a dict's keys, values or items");
    if (op == OP_BIT_OR && (left.type >= VALUE_BUILTIN || right.type >= VALUE_BUILTIN))
        refuse_unsupported(m, "unions of types");
    return (Value){0};
}

Value binary_operation(Machine *m, Operator op, Value left, Value right)
{
    Value result = is_number(left) && is_number(right) ? number_operation(m, op, left, right)
                                                       : collection_operation(m, op, left, right);
    if (result.type == VALUE_UNSET)
        result = date_operation(m, op, left, right);
    if (result.type == VALUE_UNSET)
        raise_wrong_types(m, "unsupported operand type(s) for %s: '%s' and '%s'",
                          operator_symbol(op), left, right);
    return result;
}

Value update_operation(Machine *m, Operator op, Value left, Value right)
{
    if (left.type == VALUE_LIST && op == OP_ADD)
        list_extend(m, left.list, right);
    else if (left.type == VALUE_LIST && op == OP_MULT && is_integer(right))
        *left.list = *repeat(m, left, right.integer).list;
    else if (left.type == VALUE_DICT && op == OP_BIT_OR)
        dict_update(m, left.dict, right);
    else
        return binary_operation(m, op, left, right);
    return left;
}
