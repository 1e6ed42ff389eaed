/* The numeric built-ins. */
#include <math.h>

#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"
#include "formula/engine/text/decimal.h"
#include "formula/engine/text/text.h"
#include "formula/numeral.h"

enum { INTEGER_DIGITS = 19, ROUNDING_STEPS = 20, SLOW_ROUNDING_STEPS = 1000 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Without the white space around it and the underscores between its digits. */
static Span number_text(Machine *m, Value string)
{
    Span text = text_strip(m, value_span(string), SPAN(" \t\n\r\f\v"), STRIP_BOTH);
    if (text.length > NUMERAL_MAX_LENGTH)
        refuse_unsupported(m, "reading a number from more than 400 characters");
    size_t start = text_begin(m);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] & 0x80)
            refuse(m, PY_VALUE_ERROR, "Write the number with the digits 0 to 9, and no unit.",
                   "cannot read '%.*s' as a number", SPAN_FORMAT(text));
        if (text.data[i] != '_' || i == 0 || i + 1 == text.length || !is_digit(text.data[i - 1])
            || !is_digit(text.data[i + 1]))
            text_append_character(m, text.data[i]);
    }
    return value_span(text_finish(m, start));
}

static NO_RETURN void raise_unreadable(Machine *m, const char *message, Value string)
{
    Span shown = value_span(text_of(m, string, STYLE_REPR));
    size_t start = text_begin(m);
    text_append(m, span_of(message));
    text_append(m, shown);
    Exception unreadable = {PY_VALUE_ERROR, value_span(text_finish(m, start)),
                            .is_verbatim = shown.length <= 200,
                            .hint = "Write a plain number with a decimal point, such as 1.5. For "
                                    "one with a unit, use convert()."};
    raise_exception(m, &unreadable);
}

static Value parse_integer(Machine *m, Value string)
{
    Span text = number_text(m, string);
    int sign = text_accept_any(&text, "+-") == '-' ? -1 : 1;
    if (text.length == 0 || strspn(text.data, "0123456789") != text.length)
        raise_unreadable(m, "invalid literal for int() with base 10: ", string);
    Value integer = value_int(0);
    for (size_t i = 0; i < text.length; i++)
        integer = checked_integer(m, (__int128)integer.integer * 10 + sign * (text.data[i] - '0'));
    return integer;
}

static Value parse_real(Machine *m, Value string)
{
    Span text = number_text(m, string);
    double real = 0;
    if (float_parse(text, &real))
        return value_float(real);
    double sign = text_accept_any(&text, "+-") == '-' ? -1 : 1;
    if (span_is_nocase(text, "nan"))
        refuse_nan(m);
    if (!span_is_nocase(text, "inf") && !span_is_nocase(text, "infinity"))
        raise_unreadable(m, "could not convert string to float: ", string);
    return value_float(sign * INFINITY);
}

static Value builtin_int(Machine *m, const Arguments *args)
{
    Value x = args->items[0];
    if (x.type == VALUE_STRING)
        return parse_integer(m, x);
    if (x.type == VALUE_FLOAT)
        return integer_from_real(m, trunc(x.real));
    if (x.type != VALUE_UNSET && !is_integer(x))
        raise_wrong_type(m, "int() argument must be a string or a real number, not '%s'", x);
    return value_int(x.integer);
}

static Value builtin_float(Machine *m, const Arguments *args)
{
    Value x = args->items[0];
    if (x.type == VALUE_STRING)
        return parse_real(m, x);
    return value_float(x.type == VALUE_UNSET ? 0 : to_real(m, x));
}

static Value builtin_bool(Machine *m, const Arguments *args)
{
    return value_bool(args->items[0].type != VALUE_UNSET && is_true(m, args->items[0]));
}

static Value builtin_abs(Machine *m, const Arguments *args)
{
    Value x = args->items[0];
    if (x.type == VALUE_FLOAT)
        return value_float(fabs(x.real));
    if (!is_integer(x) && x.type != VALUE_TIMEDELTA)
        raise_wrong_type(m, "bad operand type for abs(): '%s'", x);
    return unary_operation(m, x.integer < 0 ? OP_USUB : OP_UADD, x);
}

typedef enum { TIES_TO_EVEN, TIES_AWAY } Ties;

/* `number` in units of 10**zeros. */
static __int128 round_to_unit(__int128 number, uint64_t zeros, Ties ties, __int128 *unit)
{
    *unit = 1;
    for (uint64_t i = 0; i < zeros && i <= INTEGER_DIGITS; i++)
        *unit *= 10;
    if (ties == TIES_TO_EVEN)
        return divide_to_nearest(number, *unit);
    return (number + (number < 0 ? -*unit : *unit) / 2) / *unit;
}

/* Goes by the digits that repr() shows, as someone with a pencil would: 2.675 becomes 2.68. */
static double round_shown_digits(double real, int64_t places)
{
    if (real == 0)
        return real;
    Decimal shown = decimal_shortest(fabs(real));
    if (places >= -shown.exponent)
        return real;
    if (places < -DECIMAL_MAX_PRECISION)
        return copysign(0, real);
    __int128 unit = 0;
    __int128 digits = round_to_unit(shown.digits, -places - shown.exponent, TIES_AWAY, &unit);
    return copysign(decimal_to_real((Decimal){(uint64_t)digits, (int)-places}), real);
}

static double round_real(Machine *m, double real, int64_t places, Ties ties)
{
    if (isinf(real))
        return real;
    bool is_everyday =
        places >= 0 && places < 16 && fabs(real) < 1e9 && (fabs(real) > 1e-9 || real == 0);
    spend(m, is_everyday ? ROUNDING_STEPS : SLOW_ROUNDING_STEPS);
    double rounded = (ties == TIES_AWAY ? round_shown_digits : decimal_round)(real, places);
    if (isinf(rounded))
        refuse_overflow(m);
    return rounded;
}

static Value builtin_round(Machine *m, const Arguments *args)
{
    Value number = args->items[0];
    Ties ties = args->builtin->variant;
    if (!is_number(number))
        raise_wrong_type(m, "type %s doesn't define __round__ method", number);
    bool has_places = is_given(args->items[1]);
    int64_t places = has_places ? to_integer(m, args->items[1]) : 0;
    if (is_integer(number)) {
        __int128 unit = 0;
        __int128 count =
            round_to_unit(number.integer, places < 0 ? magnitude(places) : 0, ties, &unit);
        return checked_integer(m, count * unit);
    }
    double rounded = round_real(m, number.real, places, ties);
    return has_places ? value_float(rounded) : integer_from_real(m, rounded);
}

static Value builtin_pow(Machine *m, const Arguments *args)
{
    return binary_operation(m, OP_POW, args->items[0], args->items[1]);
}

static Value builtin_divmod(Machine *m, const Arguments *args)
{
    /* Its message for a zero divisor differs from that of //. */
    if (is_number(args->items[0]) && is_number(args->items[1]) && !is_true(m, args->items[1]))
        raise_error(m, PY_ZERO_DIVISION_ERROR, "Check the inputs: a divisor is zero.",
                    "divmod() by zero");
    Value quotient = binary_operation(m, OP_FLOOR_DIV, args->items[0], args->items[1]);
    return pair_of(m, quotient, binary_operation(m, OP_MOD, args->items[0], args->items[1]));
}

/* Left to right, as CPython did up to 3.11. */
static Value builtin_sum(Machine *m, const Arguments *args)
{
    Iterator *items = iterate(m, args->items[0]);
    Value total = args->items[1].type == VALUE_UNSET ? value_int(0) : args->items[1];
    if (total.type == VALUE_STRING)
        raise_error(m, PY_TYPE_ERROR, "Use ''.join(strings).", "sum() can't sum strings");
    for (Value item; iterator_next(m, items, &item);)
        total = binary_operation(m, OP_ADD, total, item);
    return total;
}

static Value extreme_of(Machine *m, const Arguments *args)
{
    Value key = keyword_argument(args, "key");
    Value fallback = keyword_argument(args, "default");
    if (args->count > 1 && fallback.type != VALUE_UNSET)
        raise_error(m, PY_TYPE_ERROR, NULL, "a default needs a single iterable argument");
    Iterator *items =
        iterate(m, args->count > 1 ? sequence_of(m, VALUE_TUPLE, args->items, args->count)
                                   : args->items[0]);
    Value best = fallback;
    Value best_rank = {0};
    for (Value item; iterator_next(m, items, &item);) {
        Value rank = is_given(key) ? call_with_one(m, key, item) : item;
        if (best_rank.type == VALUE_UNSET
            || compare_values(m, args->builtin->variant, rank, best_rank)) {
            best = item;
            best_rank = rank;
        }
    }
    if (best.type == VALUE_UNSET)
        raise_error(m, PY_VALUE_ERROR, NULL, "%s() arg is an empty sequence", args->builtin->name);
    return best;
}

/* min and max. The variant is the comparison that a better item wins. */
static Value builtin_extreme(Machine *m, const Arguments *args)
{
    if (args->count == 1 || args->keyword_count > 0)
        return extreme_of(m, args);
    const Value *best = args->items;
    for (uint32_t i = 1; i < args->count; i++)
        if (compare_quickly(m, args->builtin->variant, &args->items[i], best))
            best = &args->items[i];
    return *best;
}

static Value float_is_integer(Machine *m, const Arguments *args)
{
    (void)m;
    return value_bool(isfinite(args->self.real) && args->self.real == floor(args->self.real));
}

const Builtin NUMBER_BUILTINS[] = {
    {"int", builtin_int, 0, 1, .makes = VALUE_INT},
    {"float", builtin_float, 0, 1, .makes = VALUE_FLOAT},
    {"bool", builtin_bool, 0, 1, .makes = VALUE_BOOL},
    {"abs", builtin_abs, 1, 1},
    {"round", builtin_round, 1, 2, "number ndigits", TIES_TO_EVEN},
    {"round_half_up", builtin_round, 1, 2, "number ndigits", TIES_AWAY},
    {"pow", builtin_pow, 2, 2, "base exp"},
    {"divmod", builtin_divmod, 2, 2},
    {"sum", builtin_sum, 1, 2, "_ start"},
    {"min", builtin_extreme, 1, VARIADIC, "key default", OP_LT},
    {"max", builtin_extreme, 1, VARIADIC, "key default", OP_GT},
    {0},
};

const Builtin FLOAT_METHODS[] = {{"is_integer", float_is_integer}, {0}};
