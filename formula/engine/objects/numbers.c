/* Arithmetic on int, bool and float. */
#include <math.h>

#include "formula/engine/objects/operators.h"

void raise_zero_division(Machine *m, const char *message)
{
    raise_verbatim(m, PY_ZERO_DIVISION_ERROR,
                   "Check the inputs: a divisor is zero. Guard it with `if` when zero is possible.",
                   span_of(message));
}

static const char OVERFLOW_HINT[] =
    "Check the inputs and their units: a float cannot pass about 1.8e308.";

void refuse_overflow(Machine *m)
{
    refuse(m, PY_OVERFLOW_ERROR, OVERFLOW_HINT, "the result is infinite: too large for a float");
}

Value checked_integer(Machine *m, __int128 integer)
{
    if (integer < INT64_MIN || integer > INT64_MAX)
        refuse_large_integer(m);
    return value_int((int64_t)integer);
}

Value integer_from_real(Machine *m, double real)
{
    if (isinf(real))
        raise_error(m, PY_OVERFLOW_ERROR, OVERFLOW_HINT,
                    "cannot convert float infinity to integer");
    if (real < -0x1p63 || real >= 0x1p63)
        refuse_large_integer(m);
    return value_int((int64_t)real);
}

double divide_integers(int64_t dividend, int64_t divisor)
{
    if (dividend == 0)
        return divisor < 0 ? -0.0 : 0.0;
    /* The quotient has over 60 bits; its last one says whether anything was left over. */
    int shift = 64 + __builtin_clzll(magnitude(dividend));
    unsigned __int128 scaled = (unsigned __int128)magnitude(dividend) << shift;
    unsigned __int128 quotient = scaled / magnitude(divisor) | (scaled % magnitude(divisor) != 0);
    double real = ldexp((double)quotient, -shift);
    return (dividend < 0) != (divisor < 0) ? -real : real;
}

int64_t floor_modulo(int64_t dividend, int64_t divisor)
{
    int64_t rest = divisor == -1 ? 0 : dividend % divisor;
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

__int128 divide_to_nearest(__int128 dividend, __int128 divisor)
{
    bool is_negative = (dividend < 0) != (divisor < 0);
    dividend = dividend < 0 ? -dividend : dividend;
    divisor = divisor < 0 ? -divisor : divisor;
    __int128 quotient = dividend / divisor;
    __int128 rest = dividend % divisor;
    quotient += rest > divisor - rest || (rest == divisor - rest && quotient % 2 == 1);
    return is_negative ? -quotient : quotient;
}

static double real_power(Machine *m, double base, double exponent)
{
    if (base == 0 && exponent < 0 && isfinite(exponent))
        raise_zero_division(m, "0.0 cannot be raised to a negative power");
    bool are_finite = isfinite(base) && isfinite(exponent);
    if (are_finite && base < 0 && exponent != floor(exponent))
        refuse(m, PY_VALUE_ERROR,
               "Check the inputs: a negative number to a fractional power has no real value.",
               "the result is a complex number");
    double power = pow(base, exponent);
    if (are_finite && isinf(power))
        raise_error(m, PY_OVERFLOW_ERROR, OVERFLOW_HINT, "the power is too large for a float");
    return power;
}

static Value integer_power(Machine *m, int64_t base, int64_t exponent)
{
    if (exponent < 0)
        return value_float(real_power(m, (double)base, (double)exponent));
    int64_t power = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2)
            power = checked_integer(m, (__int128)power * base).integer;
        if (exponent > 1)
            base = checked_integer(m, (__int128)base * base).integer;
    }
    return value_int(power);
}

static Value integer_operation(Machine *m, Operator op, int64_t left, int64_t right)
{
    switch (op) {
    case OP_ADD:
        return checked_integer(m, (__int128)left + right);
    case OP_SUB:
        return checked_integer(m, (__int128)left - right);
    case OP_MULT:
        return checked_integer(m, (__int128)left * right);
    case OP_DIV:
        if (right == 0)
            raise_zero_division(m, "division by zero");
        return value_float(divide_integers(left, right));
    case OP_FLOOR_DIV:
        if (right == 0)
            raise_zero_division(m, "integer division or modulo by zero");
        return checked_integer(m, right == -1 ? -(__int128)left : floor_divide(left, right));
    case OP_MOD:
        if (right == 0)
            raise_zero_division(m, "integer modulo by zero");
        return value_int(floor_modulo(left, right));
    case OP_POW:
        return integer_power(m, left, right);
    default:
        return value_int(op == OP_BIT_AND ? left & right : left | right);
    }
}

void spend_on_remainder(Machine *m, double dividend, double divisor)
{
    if (isfinite(dividend) && divisor != 0 && fabs(dividend) > fabs(divisor))
        spend(m, ilogb(dividend) - ilogb(divisor));
}

/* The remainder takes the divisor's sign, even when it is zero. */
static double real_modulo(double dividend, double divisor)
{
    double rest = fmod(dividend, divisor);
    if (rest == 0)
        return copysign(0, divisor);
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

/* Goes by the exact remainder, not by floor(a / b): 1 // 0.1 is 9.0. */
static double real_floor_divide(double dividend, double divisor)
{
    double rest = fmod(dividend, divisor);
    double quotient = (dividend - rest) / divisor;
    if (rest != 0 && (rest < 0) != (divisor < 0))
        quotient -= 1;
    if (quotient == 0)
        return copysign(0, dividend / divisor);
    double whole = floor(quotient);
    return quotient - whole > 0.5 ? whole + 1 : whole;
}

static double real_operation(Machine *m, Operator op, double left, double right)
{
    switch (op) {
    case OP_ADD:
        return left + right;
    case OP_SUB:
        return left - right;
    case OP_MULT:
        return left * right;
    case OP_DIV:
        if (right == 0)
            raise_zero_division(m, "float division by zero");
        return left / right;
    case OP_FLOOR_DIV:
        if (right == 0)
            raise_zero_division(m, "float floor division by zero");
        spend_on_remainder(m, left, right);
        return real_floor_divide(left, right);
    case OP_MOD:
        if (right == 0)
            raise_zero_division(m, "float modulo");
        spend_on_remainder(m, left, right);
        return real_modulo(left, right);
    default:
        return real_power(m, left, right);
    }
}

Value number_operation(Machine *m, Operator op, Value left, Value right)
{
    bool is_bitwise = op == OP_BIT_AND || op == OP_BIT_OR;
    if (is_integer(left) && is_integer(right)) {
        Value result = integer_operation(m, op, left.integer, right.integer);
        if (is_bitwise && left.type == VALUE_BOOL && right.type == VALUE_BOOL)
            result.type = VALUE_BOOL;
        return result;
    }
    if (is_bitwise)
        return (Value){0};
    double x = to_real(m, left);
    double y = to_real(m, right);
    double result = real_operation(m, op, x, y);
    if (isnan(result))
        refuse_nan(m);
    if (isinf(result) && isfinite(x) && isfinite(y))
        refuse_overflow(m);
    return value_float(result);
}
