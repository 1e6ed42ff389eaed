#include "formula/engine/objects/dates.h"

#include <math.h>

enum { LAST_YEAR = 9999, MANTISSA_BITS = 53 };

static bool is_leap(int64_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int64_t days_in_month(int64_t year, int64_t month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && is_leap(year));
}

static int64_t days_before_year(int64_t year)
{
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

static void require_fields(Machine *m, const int64_t *field)
{
    static const struct {
        const char *name;
        int least, most;
    } ranges[] = {{"year", 1, LAST_YEAR},    {"month", 1, 12},  {"day", 1, 31},
                  {"hour", 0, 23},           {"minute", 0, 59}, {"second", 0, 59},
                  {"microsecond", 0, 999999}};
    for (size_t i = 0; i < DATE_FIELD_COUNT; i++)
        if (field[i] < ranges[i].least || field[i] > ranges[i].most)
            raise_error(m, PY_VALUE_ERROR, "Check the order: year, month, day.",
                        "%s must be in %d..%d", ranges[i].name, ranges[i].least, ranges[i].most);
    if (field[DAY] > days_in_month(field[YEAR], field[MONTH]))
        raise_verbatim(m, PY_VALUE_ERROR, NULL, SPAN("day is out of range for month"));
}

Value date_new(Machine *m, ValueType type, const Civil *civil)
{
    const int64_t *field = civil->field;
    require_fields(m, field);
    int64_t days = days_before_year(field[YEAR]) + field[DAY] - 1;
    for (int64_t month = 1; month < field[MONTH]; month++)
        days += days_in_month(field[YEAR], month);
    int64_t seconds = (field[HOUR] * 60 + field[MINUTE]) * 60 + field[SECOND];
    int64_t time = seconds * MICROSECONDS_PER_SECOND + field[MICROSECOND];
    return (Value){.type = type,
                   .integer = days * MICROSECONDS_PER_DAY + (type == VALUE_DATE ? 0 : time)};
}

Civil date_fields(Value date)
{
    Duration since = timedelta_fields(date);
    int64_t year = since.days / 366 + 1;
    while (days_before_year(year + 1) <= since.days)
        year++;
    int64_t day = since.days - days_before_year(year);
    int64_t month = 1;
    for (; day >= days_in_month(year, month); month++)
        day -= days_in_month(year, month);
    return (Civil){{year, month, day + 1, since.seconds / 3600, since.seconds / 60 % 60,
                    since.seconds % 60, since.microseconds}};
}

int date_weekday(Value date)
{
    return (int)(date.integer / MICROSECONDS_PER_DAY % 7);
}

int date_day_of_year(Value date)
{
    int64_t days = date.integer / MICROSECONDS_PER_DAY;
    return (int)(days - days_before_year(date_fields(date).field[YEAR])) + 1;
}

Value timedelta_new(Machine *m, __int128 microseconds)
{
    if (microseconds <= INT64_MIN || microseconds > INT64_MAX)
        refuse(m, PY_OVERFLOW_ERROR, "Check the number and its unit.",
               "the timedelta is beyond the supported range, 106,751,991 days");
    return (Value){.type = VALUE_TIMEDELTA, .integer = (int64_t)microseconds};
}

Duration timedelta_fields(Value timedelta)
{
    int64_t time = floor_modulo(timedelta.integer, MICROSECONDS_PER_DAY);
    return (Duration){floor_divide(timedelta.integer, MICROSECONDS_PER_DAY),
                      time / MICROSECONDS_PER_SECOND, time % MICROSECONDS_PER_SECOND};
}

/* A date moves by the timedelta's `days` alone. */
static Value shift_date(Machine *m, Value date, Value timedelta, int sign)
{
    __int128 shift = date.type == VALUE_DATE
                       ? (__int128)timedelta_fields(timedelta).days * MICROSECONDS_PER_DAY
                       : timedelta.integer;
    __int128 moved = date.integer + sign * shift;
    if (moved < 0 || moved >= (__int128)LAST_ORDINAL * MICROSECONDS_PER_DAY)
        raise_verbatim(m, PY_OVERFLOW_ERROR, NULL, SPAN("date value out of range"));
    date.integer = (int64_t)moved;
    return date;
}

typedef struct {
    __int128 numerator, denominator;
} Ratio;

/* Python scales a timedelta by the exact value of a float. */
static Ratio exact_ratio(Machine *m, Value number)
{
    if (is_integer(number))
        return (Ratio){number.integer, 1};
    int exponent = 0;
    double mantissa = ldexp(frexp(number.real, &exponent), MANTISSA_BITS);
    int shift = MANTISSA_BITS - exponent;
    if (isinf(number.real) || shift < 0 || shift > 120)
        refuse_unsupported(m, "scaling a timedelta by so large or so small a number");
    return (Ratio){(int64_t)mantissa, (__int128)1 << shift};
}

static Value scale_timedelta(Machine *m, Operator op, Value timedelta, Value number)
{
    Ratio ratio = exact_ratio(m, number);
    if (op == OP_DIV)
        ratio = (Ratio){ratio.denominator, ratio.numerator};
    if (ratio.denominator == 0)
        raise_zero_division(m, "integer division or modulo by zero");
    unsigned __int128 size = ratio.numerator < 0 ? -ratio.numerator : ratio.numerator;
    if (timedelta.integer != 0
        && size > ((unsigned __int128)1 << 126) / magnitude(timedelta.integer))
        refuse_unsupported(m, "dividing so long a timedelta by so small a number");
    return timedelta_new(m,
                         divide_to_nearest(timedelta.integer * ratio.numerator, ratio.denominator));
}

static Value timedelta_operation(Machine *m, Operator op, Value left, Value right)
{
    bool both = right.type == VALUE_TIMEDELTA;
    if (is_number(right) && (op == OP_MULT || op == OP_DIV))
        return scale_timedelta(m, op, left, right);
    if (both && (op == OP_ADD || op == OP_SUB))
        return timedelta_new(m, left.integer + (op == OP_ADD ? 1 : -1) * (__int128)right.integer);
    bool divides = both ? op == OP_DIV || op == OP_FLOOR_DIV || op == OP_MOD
                        : is_integer(right) && op == OP_FLOOR_DIV;
    if (!divides)
        return (Value){0};
    Value result = number_operation(m, op, value_int(left.integer), value_int(right.integer));
    return both && op != OP_MOD ? result : timedelta_new(m, result.integer);
}

Value date_operation(Machine *m, Operator op, Value left, Value right)
{
    if (right.type == VALUE_TIMEDELTA && is_date(left) && (op == OP_ADD || op == OP_SUB))
        return shift_date(m, left, right, op == OP_ADD ? 1 : -1);
    if (left.type == VALUE_TIMEDELTA && is_date(right) && op == OP_ADD)
        return shift_date(m, right, left, 1);
    if (is_date(left) && left.type == right.type && op == OP_SUB)
        return timedelta_new(m, left.integer - right.integer);
    if (is_number(left) && right.type == VALUE_TIMEDELTA && op == OP_MULT)
        return scale_timedelta(m, op, right, left);
    return left.type == VALUE_TIMEDELTA ? timedelta_operation(m, op, left, right) : (Value){0};
}
