/* Truth, equality, order, identity, membership and hashes. */
#include <math.h>
#include <sys/param.h>

#include "formula/engine/objects/collections.h"
#include "formula/engine/objects/dates.h"
#include "formula/engine/text/text.h"
#include "formula/engine/vm/call.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

bool is_true(Machine *m, Value value)
{
    refuse_if_quantity(m, value);
    if (is_integer(value) || value.type == VALUE_TIMEDELTA)
        return value.integer != 0;
    if (value.type == VALUE_FLOAT)
        return value.real != 0;
    if (value.type == VALUE_STRING)
        return value.length > 0;
    return has_length(value) ? length_of(m, value) > 0 : value.type != VALUE_NONE;
}

/* Exact, where converting the integer to a float would round it. */
static int order_integer_and_real(int64_t integer, double real)
{
    if (real >= 0x1p63 || real < -0x1p63)
        return real > 0 ? -1 : 1;
    int64_t whole = (int64_t)real;
    return integer != whole ? ORDER(integer, whole) : ORDER((double)whole, real);
}

static int order_numbers(Value left, Value right)
{
    if (left.type == VALUE_FLOAT)
        return right.type == VALUE_FLOAT ? ORDER(left.real, right.real)
                                         : -order_integer_and_real(right.integer, left.real);
    return right.type == VALUE_FLOAT ? order_integer_and_real(left.integer, right.real)
                                     : ORDER(left.integer, right.integer);
}

/* UTF-8 sorts by code point. */
static int order_strings(Machine *m, Value left, Value right)
{
    size_t shared = MIN(left.length, right.length);
    spend_on_bytes(m, shared);
    int order = memcmp(left.text, right.text, shared);
    return order ? ORDER(order, 0) : ORDER(left.length, right.length);
}

static int deeper(Machine *m, int depth)
{
    if (depth == FORMULA_MAX_NESTING)
        reach_limit(m, FAULT_DEPTH);
    return depth + 1;
}

static bool equal(Machine *m, Value left, Value right, int depth);

/* How many items at the start of both are equal. */
static size_t common_prefix(Machine *m, const List *left, const List *right, int depth)
{
    size_t same = 0;
    while (same < MIN(left->count, right->count)
           && equal(m, left->items[same], right->items[same], deeper(m, depth)))
        same++;
    return same;
}

static bool dicts_equal(Machine *m, const Dict *left, const Dict *right, int depth)
{
    if (left->count != right->count)
        return false;
    for (size_t i = 0; i < left->count; i++) {
        const DictEntry *other = dict_find(m, right, left->entries[i].key);
        if (!other || !equal(m, left->entries[i].value, other->value, deeper(m, depth)))
            return false;
    }
    return true;
}

static bool ranges_equal(const Range *left, const Range *right)
{
    return left->count == right->count && (left->count == 0 || left->start == right->start)
        && (left->count <= 1 || left->step == right->step);
}

static bool equal(Machine *m, Value left, Value right, int depth)
{
    spend(m, 1);
    if (is_number(left) && is_number(right))
        return order_numbers(left, right) == 0;
    if (left.type == VALUE_QUANTITY || right.type == VALUE_QUANTITY)
        refuse_if_quantity(m, left.type == VALUE_QUANTITY ? left : right);
    if (left.type != right.type)
        return false;
    switch (left.type) {
    case VALUE_STRING:
        return left.length == right.length && order_strings(m, left, right) == 0;
    case VALUE_TUPLE:
    case VALUE_LIST:
        return left.list->count == right.list->count
            && common_prefix(m, left.list, right.list, depth) == left.list->count;
    case VALUE_DICT:
        return dicts_equal(m, left.dict, right.dict, depth);
    case VALUE_RANGE:
        return ranges_equal(left.shared, right.shared);
    case VALUE_VIEW:
    case VALUE_METHOD:
    case VALUE_EXCEPTION:
        refuse_unsupported(m, "comparing methods, exceptions, or a dict's keys, values or items");
    default:
        return left.type == VALUE_NONE || left.integer == right.integer;
    }
}

bool values_equal(Machine *m, Value left, Value right)
{
    return equal(m, left, right, 0);
}

static int order_values(Machine *m, Operator op, Value left, Value right, int depth)
{
    if (is_number(left) && is_number(right))
        return order_numbers(left, right);
    if (left.type == right.type && left.type == VALUE_STRING)
        return order_strings(m, left, right);
    if (left.type == right.type && (is_date(left) || left.type == VALUE_TIMEDELTA))
        return ORDER(left.integer, right.integer);
    if (left.type == right.type && is_sequence(left)) {
        size_t same = common_prefix(m, left.list, right.list, depth);
        if (same == MIN(left.list->count, right.list->count))
            return ORDER(left.list->count, right.list->count);
        return order_values(m, op, left.list->items[same], right.list->items[same], depth + 1);
    }
    if (left.type == VALUE_VIEW && right.type == VALUE_VIEW)
        refuse_unsupported(m, "comparing a dict's keys, values or items");
    raise_wrong_types(m, "'%s' not supported between instances of '%s' and '%s'",
                      operator_symbol(op), left, right);
}

static bool is_identical(Machine *m, Value left, Value right)
{
    if (left.type != right.type || left.type == VALUE_NONE)
        return left.type == right.type;
    bool has_identity = left.type == VALUE_BOOL || left.type == VALUE_LIST
                     || left.type == VALUE_DICT || left.type == VALUE_BUILTIN
                     || left.type == VALUE_FUNCTION;
    if (has_identity)
        return left.integer == right.integer;
    if (!values_equal(m, left, right))
        return false;
    refuse(m, PY_NOT_IMPLEMENTED_ERROR, "Compare numbers and strings with ==.",
           "whether two equal '%s' objects are the same object is up to the interpreter",
           value_type_name(left));
}

static bool range_contains(const Range *range, Value item)
{
    bool is_whole = item.type == VALUE_FLOAT && item.real == floor(item.real)
                 && item.real >= -0x1p63 && item.real < 0x1p63;
    if (!is_whole && !is_integer(item))
        return false;
    __int128 offset = (__int128)(is_whole ? (int64_t)item.real : item.integer) - range->start;
    return offset % range->step == 0 && offset / range->step >= 0
        && offset / range->step < range->count;
}

static bool contains(Machine *m, Value container, Value item)
{
    refuse_if_quantity(m, item);
    if (container.type == VALUE_STRING) {
        if (item.type != VALUE_STRING)
            raise_wrong_type(m, "'in <string>' requires string as left operand, not %s", item);
        return text_find(m, value_span(container), value_span(item)) != NULL;
    }
    if (container.type == VALUE_DICT
        || (container.type == VALUE_VIEW && container.length == VIEW_KEYS))
        return dict_find(m, container.dict, item) != NULL;
    if (container.type == VALUE_RANGE)
        return range_contains(container.shared, item);
    if (is_sequence(container))
        return list_find(m, container.list, item) < container.list->count;
    if (container.type == VALUE_VIEW && container.length == VIEW_ITEMS && item.type == VALUE_TUPLE
        && item.list->count == 2)
        value_hash(m, item.list->items[0]);
    Iterator *items = iterate(m, container);
    for (Value other; iterator_next(m, items, &other);)
        if (values_equal(m, other, item))
            return true;
    return false;
}

bool compare_values(Machine *m, Operator op, Value left, Value right)
{
    switch (op) {
    case OP_EQ:
    case OP_NOT_EQ:
        return values_equal(m, left, right) == (op == OP_EQ);
    case OP_IS:
    case OP_IS_NOT:
        return is_identical(m, left, right) == (op == OP_IS);
    case OP_IN:
    case OP_NOT_IN:
        return contains(m, right, left) == (op == OP_IN);
    default:
        return order_satisfies(op, order_values(m, op, left, right, 0));
    }
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(Machine *m, Value value, int depth)
{
    uint64_t hash = 0;
    spend(m, 1);
    if (is_number(value)) {
        /* Adding zero turns -0.0 into 0.0. */
        Value real = value_float(to_real(m, value) + 0.0);
        return mix(mix(0, real.integer), 0);
    }
    if (value.type == VALUE_STRING) {
        spend_on_bytes(m, value.length);
        for (size_t i = 0; i < value.length; i++)
            hash = mix(hash, (unsigned char)value.text[i]);
    } else if (value.type == VALUE_TUPLE) {
        for (size_t i = 0; i < value.list->count; i++)
            hash = mix(hash + 1, hash_of(m, value.list->items[i], deeper(m, depth)));
    } else if (is_date(value) || value.type == VALUE_TIMEDELTA) {
        hash = mix(0, value.integer);
    } else if (value.type == VALUE_VIEW) {
        refuse_unsupported(m, "a dict's keys, values or items as a key");
    } else if (value.type == VALUE_LIST || value.type == VALUE_DICT
               || value.type == VALUE_QUANTITY) {
        raise_wrong_type(m, "unhashable type: '%s'", value);
    }
    return hash;
}

uint32_t value_hash(Machine *m, Value value)
{
    return (uint32_t)hash_of(m, value, 0);
}
