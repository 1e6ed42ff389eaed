/* date, datetime and timedelta: the proleptic Gregorian calendar, with no time zones. */
#pragma once

#include "formula/engine/objects/operators.h"

#define MICROSECONDS_PER_SECOND INT64_C(1000000)
#define MICROSECONDS_PER_DAY (86400 * MICROSECONDS_PER_SECOND)

enum { LAST_ORDINAL = 3652059 }; /* 9999-12-31, where 0001-01-01 is 1 */

/* In the order of datetime()'s parameters. */
typedef enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MICROSECOND, DATE_FIELD_COUNT } DateField;

typedef struct {
    int64_t field[DATE_FIELD_COUNT];
} Civil;

/* A timedelta as Python keeps it: only the days may be negative. */
typedef struct {
    int64_t days, seconds, microseconds;
} Duration;

static inline bool is_date(Value value)
{
    return value.type == VALUE_DATE || value.type == VALUE_DATETIME;
}

/* A VALUE_DATE or VALUE_DATETIME, or a ValueError. */
Value date_new(Machine *m, ValueType type, const Civil *civil);
Civil date_fields(Value date);
/* Monday is 0. */
int date_weekday(Value date);
/* The first of January is 1. */
int date_day_of_year(Value date);

Value timedelta_new(Machine *m, __int128 microseconds);
Duration timedelta_fields(Value timedelta);

/* Unset if the operator does not apply to these operands. */
Value date_operation(Machine *m, Operator op, Value left, Value right);
