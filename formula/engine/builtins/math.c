/* The math module. Like CPython, it leaves the work to the C library. */
#include <math.h>

#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"

enum { MAY_OVERFLOW = 1 };

static NO_RETURN void raise_domain_error(Machine *m)
{
    raise_verbatim(m, PY_VALUE_ERROR,
                   "Check the inputs: there is no real logarithm of zero or less, and no real root "
                   "of a negative number.",
                   SPAN("math domain error"));
}

/* An infinity from finite arguments is an overflow if the function has those, and a pole if not. */
static Value checked(Machine *m, double result, bool from_finite, bool may_overflow)
{
    if (isnan(result) || (isinf(result) && from_finite && !may_overflow))
        raise_domain_error(m);
    if (isinf(result) && from_finite)
        raise_verbatim(m, PY_OVERFLOW_ERROR,
                       "Check the inputs and their units: the result is infinite.",
                       SPAN("math range error"));
    return value_float(result);
}

static Value math_unary(Machine *m, const Arguments *args)
{
    double x = to_real(m, args->items[0]);
    return checked(m, args->builtin->real_function(x), isfinite(x), args->builtin->variant);
}

typedef enum { POW, ATAN2, FMOD, COPYSIGN, REMAINDER } BinaryFunction;

static Value math_binary(Machine *m, const Arguments *args)
{
    static double (*const functions[])(double, double) = {[POW] = pow,
                                                          [ATAN2] = atan2,
                                                          [FMOD] = fmod,
                                                          [COPYSIGN] = copysign,
                                                          [REMAINDER] = remainder};
    double x = to_real(m, args->items[0]);
    double y = to_real(m, args->items[1]);
    if (args->builtin->variant == FMOD || args->builtin->variant == REMAINDER)
        spend_on_remainder(m, x, y);
    return checked(m, functions[args->builtin->variant](x, y), isfinite(x) && isfinite(y), x != 0);
}

static Value logarithm(Machine *m, Value number)
{
    double x = to_real(m, number);
    return checked(m, log(x), isfinite(x), false);
}

static Value math_log(Machine *m, const Arguments *args)
{
    Value natural = logarithm(m, args->items[0]);
    if (args->items[1].type == VALUE_UNSET)
        return natural;
    return number_operation(m, OP_DIV, natural, logarithm(m, args->items[1]));
}

static Value math_angle(Machine *m, const Arguments *args)
{
    double factor = args->builtin->variant ? 180 / M_PI : M_PI / 180;
    return number_operation(m, OP_MULT, value_float(to_real(m, args->items[0])),
                            value_float(factor));
}

static Value math_to_integer(Machine *m, const Arguments *args)
{
    Value x = args->items[0];
    return is_integer(x) ? value_int(x.integer)
                         : integer_from_real(m, args->builtin->real_function(to_real(m, x)));
}

static Value math_classify(Machine *m, const Arguments *args)
{
    double x = to_real(m, args->items[0]);
    return value_bool((isfinite(x) ? FP_NORMAL : fpclassify(x)) == args->builtin->variant);
}

static Value math_modf(Machine *m, const Arguments *args)
{
    double whole = 0;
    double fraction = modf(to_real(m, args->items[0]), &whole);
    return pair_of(m, value_float(fraction), value_float(whole));
}

static Value math_isclose(Machine *m, const Arguments *args)
{
    if (args->count != 2)
        refuse(m, PY_TYPE_ERROR, NULL, "isclose() takes exactly 2 positional arguments");
    double a = to_real(m, args->items[0]);
    double b = to_real(m, args->items[1]);
    Value rel_tol = keyword_argument(args, "rel_tol");
    Value abs_tol = keyword_argument(args, "abs_tol");
    double relative = rel_tol.type == VALUE_UNSET ? 1e-9 : to_real(m, rel_tol);
    double absolute = abs_tol.type == VALUE_UNSET ? 0 : to_real(m, abs_tol);
    if (relative < 0 || absolute < 0)
        raise_error(m, PY_VALUE_ERROR, NULL, "tolerances must be non-negative");
    if (a == b || isinf(a) || isinf(b))
        return value_bool(a == b);
    double gap = fabs(b - a);
    return value_bool(gap <= fabs(relative * b) || gap <= fabs(relative * a) || gap <= absolute);
}

/* Floats that add up to an exact sum, smallest first and with no bits in common (Shewchuk). */
typedef struct {
    double *parts;
    size_t count, capacity;
} ExactSum;

static void add_exactly(Machine *m, ExactSum *sum, double x)
{
    size_t kept = 0;
    spend(m, sum->count);
    for (size_t i = 0; i < sum->count; i++) {
        double part = sum->parts[i];
        double rounded = x + part;
        double lost = fabs(x) < fabs(part) ? x - (rounded - part) : part - (rounded - x);
        if (lost != 0)
            sum->parts[kept++] = lost;
        x = rounded;
    }
    if (!isfinite(x))
        refuse_overflow(m);
    if (kept == sum->capacity) {
        sum->capacity = 2 * kept + 4;
        double *parts = heap_array(m, sum->capacity, sizeof *parts);
        sum->parts = kept ? memcpy(parts, sum->parts, kept * sizeof *parts) : parts;
    }
    sum->parts[kept] = x;
    sum->count = kept + (x != 0);
}

static double nearest_to_sum(const ExactSum *sum)
{
    double total = 0;
    double lost = 0;
    size_t left = sum->count;
    while (left > 0 && lost == 0) {
        double part = sum->parts[--left];
        double rounded = total + part;
        lost = part - (rounded - total);
        total = rounded;
    }
    /* What looked like a tie is none if the smaller parts lean the same way. */
    bool leans = left > 0 && (lost < 0) == (sum->parts[left - 1] < 0);
    return leans && (total + 2 * lost) - total == 2 * lost ? total + 2 * lost : total;
}

static Value math_fsum(Machine *m, const Arguments *args)
{
    ExactSum sum = {0};
    Iterator *items = iterate(m, args->items[0]);
    for (Value item; iterator_next(m, items, &item);)
        add_exactly(m, &sum, to_real(m, item));
    return value_float(nearest_to_sum(&sum));
}

static void add_square(Machine *m, ExactSum *sum, double x, double sign)
{
    add_exactly(m, sum, sign * x * x);
    add_exactly(m, sum, sign * fma(x, x, -(x * x)));
}

/* CPython does not use the C library here, but corrects the root of an exact sum of squares. */
static Value math_hypot(Machine *m, const Arguments *args)
{
    ExactSum sum = {0};
    for (uint32_t i = 0; i < args->count; i++) {
        double x = fabs(to_real(m, args->items[i]));
        if (x > 1e100 || (x != 0 && x < 1e-100))
            refuse_unsupported(m, "hypot() above 1e100 or below 1e-100");
        add_square(m, &sum, x, 1);
    }
    double root = sqrt(nearest_to_sum(&sum));
    add_square(m, &sum, root, -1);
    return value_float(root == 0 ? 0 : root + nearest_to_sum(&sum) / (2 * root));
}

static Value math_prod(Machine *m, const Arguments *args)
{
    if (args->count != 1)
        refuse(m, PY_TYPE_ERROR, NULL, "prod() takes exactly 1 positional argument");
    Value product = args->keyword_count ? args->items[1] : value_int(1);
    Iterator *items = iterate(m, args->items[0]);
    for (Value item; iterator_next(m, items, &item);)
        product = binary_operation(m, OP_MULT, product, item);
    return product;
}

static int64_t to_natural(Machine *m, const Arguments *args, Value number)
{
    if (to_integer(m, number) < 0)
        raise_error(m, PY_VALUE_ERROR, NULL, "%s() is not defined for negative values",
                    args->builtin->name);
    return number.integer;
}

typedef enum { FACTORIAL, PERMUTATIONS, COMBINATIONS } Counting;

static Value math_count(Machine *m, const Arguments *args)
{
    Counting kind = args->builtin->variant;
    bool has_k = kind == COMBINATIONS || (kind == PERMUTATIONS && is_given(args->items[1]));
    Value second = value_int(to_integer(m, args->items[has_k]));
    to_integer(m, args->items[0]);
    int64_t n = to_natural(m, args, args->items[0]);
    int64_t k = to_natural(m, args, second);
    if (k > n)
        return value_int(0);
    if (kind == COMBINATIONS && k > n - k)
        k = n - k;
    Value ways = value_int(1);
    for (int64_t i = 1; i <= k; i++)
        ways = checked_integer(m, (__int128)ways.integer * (n - k + i)
                                      / (kind == COMBINATIONS ? i : 1));
    return ways;
}

static Value math_isqrt(Machine *m, const Arguments *args)
{
    int64_t n = to_natural(m, args, args->items[0]);
    int64_t root = (int64_t)sqrt((double)n) + 1;
    while ((__int128)root * root > n)
        root--;
    return value_int(root);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static Value math_gcd_lcm(Machine *m, const Arguments *args)
{
    bool is_lcm = args->builtin->variant;
    Value result = value_int(is_lcm);
    for (uint32_t i = 0; i < args->count; i++) {
        uint64_t next = magnitude(to_integer(m, args->items[i]));
        uint64_t divisor = common_divisor(result.integer, next);
        bool multiplies = is_lcm && divisor != 0;
        result =
            checked_integer(m, multiplies ? (__int128)(next / divisor) * result.integer : divisor);
    }
    return result;
}

#define UNARY(function, flags)                                                                     \
    {                                                                                              \
#function, math_unary, 1, 1, NULL, flags, .real_function = (function)                      \
    }

const Builtin MATH_FUNCTIONS[] = {
    UNARY(sqrt, 0),
    UNARY(cbrt, 0),
    UNARY(exp, MAY_OVERFLOW),
    UNARY(exp2, MAY_OVERFLOW),
    UNARY(expm1, MAY_OVERFLOW),
    UNARY(log10, 0),
    UNARY(log2, 0),
    UNARY(log1p, 0),
    UNARY(fabs, 0),
    UNARY(sin, 0),
    UNARY(cos, 0),
    UNARY(tan, 0),
    UNARY(asin, 0),
    UNARY(acos, 0),
    UNARY(atan, 0),
    UNARY(sinh, MAY_OVERFLOW),
    UNARY(cosh, MAY_OVERFLOW),
    UNARY(tanh, 0),
    UNARY(asinh, 0),
    UNARY(acosh, 0),
    UNARY(atanh, 0),
    UNARY(erf, 0),
    UNARY(erfc, 0),
    {"log", math_log, 1, 2},
    {"pow", math_binary, 2, 2, NULL, POW},
    {"atan2", math_binary, 2, 2, NULL, ATAN2},
    {"fmod", math_binary, 2, 2, NULL, FMOD},
    {"copysign", math_binary, 2, 2, NULL, COPYSIGN},
    {"remainder", math_binary, 2, 2, NULL, REMAINDER},
    {"degrees", math_angle, 1, 1, NULL, true},
    {"radians", math_angle, 1, 1, NULL, false},
    {"floor", math_to_integer, 1, 1, .real_function = floor},
    {"ceil", math_to_integer, 1, 1, .real_function = ceil},
    {"trunc", math_to_integer, 1, 1, .real_function = trunc},
    {"isfinite", math_classify, 1, 1, NULL, FP_NORMAL},
    {"isinf", math_classify, 1, 1, NULL, FP_INFINITE},
    {"isnan", math_classify, 1, 1, NULL, FP_NAN},
    {"modf", math_modf, 1, 1},
    {"isclose", math_isclose, 2, VARIADIC, "rel_tol abs_tol"},
    {"fsum", math_fsum, 1, 1},
    {"hypot", math_hypot, 0, VARIADIC},
    {"prod", math_prod, 1, VARIADIC, "start"},
    {"factorial", math_count, 1, 1, NULL, FACTORIAL},
    {"perm", math_count, 1, 2, NULL, PERMUTATIONS},
    {"comb", math_count, 2, 2, NULL, COMBINATIONS},
    {"isqrt", math_isqrt, 1, 1},
    {"gcd", math_gcd_lcm, 0, VARIADIC, NULL, false},
    {"lcm", math_gcd_lcm, 0, VARIADIC, NULL, true},
    {0},
};
