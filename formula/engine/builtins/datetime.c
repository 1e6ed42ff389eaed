/* The datetime module. It has no clock: today's date is an input like any other. */
#include <math.h>

#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/dates.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

#define DATE_PARAMETERS "year month day"
#define DATETIME_PARAMETERS DATE_PARAMETERS " hour minute second microsecond"

/* The constructors, and replace(). */
static Value make_date(Machine *m, const Arguments *args)
{
    bool replaces = !args->builtin->makes;
    Civil civil = replaces ? date_fields(args->self) : (Civil){0};
    for (uint32_t i = 0; i < args->count; i++) {
        if (args->items[i].type != VALUE_UNSET)
            civil.field[i] = to_integer(m, args->items[i]);
        if (civil.field[i] < INT32_MIN || civil.field[i] > INT32_MAX)
            raise_error(m, PY_OVERFLOW_ERROR, NULL, "a field of the date is far out of range");
    }
    return date_new(m, replaces ? args->self.type : args->builtin->makes, &civil);
}

/* Adds `amount` units to `*total`, and returns the fraction of a microsecond that is left over. */
static double add_time(Machine *m, __int128 *total, Value amount, int64_t unit)
{
    if (is_integer(amount)) {
        *total += (__int128)amount.integer * unit;
        return 0;
    }
    double whole = 0;
    double fraction = modf(to_real(m, amount), &whole);
    *total += (__int128)integer_from_real(m, whole).integer * unit;
    fraction = modf(fraction * (double)unit, &whole);
    *total += (int64_t)whole;
    return fraction;
}

static Value make_timedelta(Machine *m, const Arguments *args)
{
    /* Smallest first: the order in which CPython adds up what is left over. */
    static const struct {
        int place;
        int64_t unit;
    } parts[] = {{2, 1},
                 {3, 1000},
                 {1, MICROSECONDS_PER_SECOND},
                 {4, 60 * MICROSECONDS_PER_SECOND},
                 {5, 3600 * MICROSECONDS_PER_SECOND},
                 {0, MICROSECONDS_PER_DAY},
                 {6, 7 * MICROSECONDS_PER_DAY}};
    __int128 total = 0;
    double leftover = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (args->items[parts[i].place].type != VALUE_UNSET)
            leftover += add_time(m, &total, args->items[parts[i].place], parts[i].unit);
    __int128 nearest = total + (int64_t)round(leftover);
    bool is_tie = fabs(round(leftover) - leftover) == 0.5;
    return timedelta_new(m,
                         is_tie && nearest % 2 != 0 ? nearest - (leftover > 0 ? 1 : -1) : nearest);
}

static Value date_fromisoformat(Machine *m, const Arguments *args)
{
    return date_parse_iso(m, args->builtin->variant, to_text(m, args->items[0]));
}

static Value date_fromordinal(Machine *m, const Arguments *args)
{
    int64_t ordinal = to_integer(m, args->items[0]);
    if (ordinal < 1 || ordinal > LAST_ORDINAL)
        refuse(m, PY_VALUE_ERROR, NULL, "the ordinal must be in 1..%d", LAST_ORDINAL);
    return (Value){.type = args->builtin->variant, .integer = (ordinal - 1) * MICROSECONDS_PER_DAY};
}

static Value datetime_strptime(Machine *m, const Arguments *args)
{
    Span text = to_text(m, args->items[0]);
    return date_parse(m, text, to_text(m, args->items[1]));
}

static Value date_field(Machine *m, const Arguments *args)
{
    (void)m;
    return value_int(date_fields(args->self).field[args->builtin->variant]);
}

/* The variant is Monday's number. */
static Value method_weekday(Machine *m, const Arguments *args)
{
    (void)m;
    return value_int(date_weekday(args->self) + args->builtin->variant);
}

static Value method_toordinal(Machine *m, const Arguments *args)
{
    (void)m;
    return value_int(args->self.integer / MICROSECONDS_PER_DAY + 1);
}

static Value method_date(Machine *m, const Arguments *args)
{
    Civil civil = date_fields(args->self);
    return date_new(m, VALUE_DATE, &civil);
}

static Value method_isoformat(Machine *m, const Arguments *args)
{
    bool has_separator = args->count > 0 && args->items[0].type != VALUE_UNSET;
    Span separator = has_separator ? to_text(m, args->items[0]) : SPAN("T");
    if (text_length(m, separator) != 1)
        raise_error(m, PY_TYPE_ERROR, NULL, "the separator must be one character");
    size_t start = text_begin(m);
    date_append_iso(&m->scratch, args->self, separator);
    return text_finish(m, start);
}

static Value method_strftime(Machine *m, const Arguments *args)
{
    return date_format(m, args->self, to_text(m, args->items[0]));
}

/* The variant is DAY, SECOND or MICROSECOND. */
static Value timedelta_field(Machine *m, const Arguments *args)
{
    (void)m;
    Duration duration = timedelta_fields(args->self);
    DateField field = args->builtin->variant;
    return value_int(field == DAY      ? duration.days
                     : field == SECOND ? duration.seconds
                                       : duration.microseconds);
}

static Value method_total_seconds(Machine *m, const Arguments *args)
{
    (void)m;
    return value_float(divide_integers(args->self.integer, MICROSECONDS_PER_SECOND));
}

const Builtin DATETIME_CLASSES[] = {
    {"date", make_date, 3, 3, DATE_PARAMETERS, .makes = VALUE_DATE},
    {"datetime", make_date, 3, 7, DATETIME_PARAMETERS, .makes = VALUE_DATETIME},
    {"timedelta", make_timedelta, 0, 7,
     "days seconds microseconds milliseconds minutes hours weeks", .makes = VALUE_TIMEDELTA},
    {0},
};

const Builtin DATE_CLASS_METHODS[] = {
    {"fromisoformat", date_fromisoformat, 1, 1, NULL, VALUE_DATE},
    {"fromordinal", date_fromordinal, 1, 1, NULL, VALUE_DATE},
    {0},
};

const Builtin DATETIME_CLASS_METHODS[] = {
    {"fromisoformat", date_fromisoformat, 1, 1, NULL, VALUE_DATETIME},
    {"fromordinal", date_fromordinal, 1, 1, NULL, VALUE_DATETIME},
    {"strptime", datetime_strptime, 2, 2},
    {0},
};

const Builtin DATE_METHODS[] = {
    {"year", date_field, .variant = YEAR, .is_property = true},
    {"month", date_field, .variant = MONTH, .is_property = true},
    {"day", date_field, .variant = DAY, .is_property = true},
    {"weekday", method_weekday, .variant = 0},
    {"isoweekday", method_weekday, .variant = 1},
    {"toordinal", method_toordinal},
    {"isoformat", method_isoformat},
    {"strftime", method_strftime, 1, 1, "format"},
    {"replace", make_date, 0, 3, DATE_PARAMETERS},
    {0},
};

const Builtin DATETIME_METHODS[] = {
    {"hour", date_field, .variant = HOUR, .is_property = true},
    {"minute", date_field, .variant = MINUTE, .is_property = true},
    {"second", date_field, .variant = SECOND, .is_property = true},
    {"microsecond", date_field, .variant = MICROSECOND, .is_property = true},
    {"date", method_date},
    {"isoformat", method_isoformat, 0, 1, "sep"},
    {"replace", make_date, 0, 7, DATETIME_PARAMETERS},
    {0},
};

const Builtin TIMEDELTA_METHODS[] = {
    {"days", timedelta_field, .variant = DAY, .is_property = true},
    {"seconds", timedelta_field, .variant = SECOND, .is_property = true},
    {"microseconds", timedelta_field, .variant = MICROSECOND, .is_property = true},
    {"total_seconds", method_total_seconds},
    {0},
};
