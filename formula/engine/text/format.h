/* format(), str.format, the % operator, and dates to and from text. */
#pragma once

#include "formula/engine/vm/call.h"

/* [[fill]align][sign][z][#][0][width][grouping][.precision][type]; what is left out is 0 or -1. */
typedef struct {
    Span fill;
    char align, sign, grouping, type;
    bool no_negative_zero, alternate;
    int64_t width, precision;
} FormatSpec;

/* format(value, spec) */
Value format_value(Machine *m, Value value, Span spec);
/* Applies !s, !r or !a; nothing if `conversion` is 0. */
Value convert_for_format(Machine *m, Value value, char conversion);
/* args->self.format(...) */
Value format_template(Machine *m, const Arguments *args);
/* template % values */
Value format_percent(Machine *m, Span template, Value values);

/* These append to the string that is being built. `spec` has its fill and align. */
void format_text(Machine *m, Span text, const FormatSpec *spec);
/* Here a precision is the least number of digits. */
void format_integer(Machine *m, int64_t integer, const FormatSpec *spec);
void format_real(Machine *m, double real, const FormatSpec *spec);
void format_character(Machine *m, int64_t code_point, const FormatSpec *spec);

/* strftime, in the C locale */
Value date_format(Machine *m, Value date, Span format);
/* datetime.strptime */
Value date_parse(Machine *m, Span text, Span format);
/* fromisoformat of a VALUE_DATE or VALUE_DATETIME */
Value date_parse_iso(Machine *m, ValueType type, Span text);
