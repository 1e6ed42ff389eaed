/* Lays out a string or a number as a FormatSpec says. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formula/engine/objects/operators.h"
#include "formula/engine/text/decimal.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

enum {
    DEFAULT_PRECISION = 6,
    MOST_PRECISION = 1000,
    FIRST_PLAIN_EXPONENT = -4,
    PRINTING_STEPS = 30
};

/* sign prefix digits rest, as in "-", "0x", "1234" and ".5e+10" */
typedef struct {
    bool is_negative;
    const char *prefix;
    Span digits, rest;
    int64_t least_digits, group;
} Number;

/* Appends `lead` and `body` with the fill around or between them. */
static void pad(Machine *m, Span lead, Span body, const FormatSpec *spec)
{
    int64_t missing = MAX(spec->width - (int64_t)(lead.length + text_length(m, body)), 0);
    int64_t before = spec->align == '>' ? missing : spec->align == '^' ? missing / 2 : 0;
    int64_t between = spec->align == '=' ? missing : 0;
    text_repeat(m, spec->fill, before);
    text_append(m, lead);
    text_repeat(m, spec->fill, between);
    text_append(m, body);
    text_repeat(m, spec->fill, missing - before - between);
}

void format_text(Machine *m, Span text, const FormatSpec *spec)
{
    pad(m, SPAN(""), spec->precision < 0 ? text : text_take(text, spec->precision), spec);
}

void format_character(Machine *m, int64_t code_point, const FormatSpec *spec)
{
    if (code_point < 0 || code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF))
        refuse(m, PY_OVERFLOW_ERROR, NULL, "the number is not that of a character");
    size_t start = text_begin(m);
    text_append_character(m, code_point);
    pad(m, SPAN(""), value_span(text_finish(m, start)), spec);
}

/* Leading zeros are grouped too, until the digits take `width` places. */
static void append_digits(Machine *m, const Number *number, char separator, int64_t width)
{
    int64_t given = (int64_t)number->digits.length;
    int64_t separators = separator && width > 0 ? (width - 1) / (number->group + 1) : 0;
    int64_t count = MAX(MAX(given, number->least_digits), width - separators);
    for (int64_t left = count; left > 0; left--) {
        text_append_character(m, left > given ? '0' : number->digits.data[given - left]);
        if (separator && left > 1 && (left - 1) % number->group == 0)
            text_append_character(m, separator);
    }
}

static void lay_out(Machine *m, const Number *number, const FormatSpec *spec)
{
    size_t start = text_begin(m);
    if (number->is_negative || spec->sign == '+' || spec->sign == ' ')
        text_append_character(m, number->is_negative ? '-' : spec->sign);
    text_append(m, span_of(number->prefix));
    Span lead = value_span(text_finish(m, start));
    bool fills_with_digits = spec->align == '=' && span_is(spec->fill, "0");
    int64_t width = spec->width - (int64_t)(lead.length + number->rest.length);
    if (number->digits.length > 0)
        append_digits(m, number, spec->grouping, fills_with_digits ? width : 0);
    text_append(m, number->rest);
    pad(m, lead, value_span(text_finish(m, start)), spec);
}

void format_integer(Machine *m, int64_t integer, const FormatSpec *spec)
{
    char type = spec->type;
    unsigned base = type == 'b' ? 2 : type == 'o' ? 8 : type == 'x' || type == 'X' ? 16 : 10;
    const char *alphabet = type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char digits[64];
    size_t first = sizeof digits;
    for (uint64_t rest = magnitude(integer); rest > 0 || first == sizeof digits; rest /= base)
        digits[--first] = alphabet[rest % base];
    char prefix[] = {'0', type, 0};
    Number number = {integer < 0, spec->alternate && base != 10 ? prefix : "",
                     .digits = {digits + first, sizeof digits - first},
                     .least_digits = spec->precision, .group = base == 10 ? 3 : 4};
    lay_out(m, &number, spec);
}

static void insert(char *text, size_t place, const char *addition)
{
    size_t length = strlen(addition);
    memmove(text + place + length, text + place, strlen(text + place) + 1);
    memcpy(text + place, addition, length); // NOLINT(bugprone-not-null-terminated-result)
}

static void drop_trailing_zeros(char *text)
{
    char *exponent = text + strcspn(text, "e");
    char *end = exponent;
    if (!strchr(text, '.'))
        return;
    while (end[-1] == '0')
        end--;
    memmove(end - (end[-1] == '.'), exponent, strlen(exponent) + 1);
}

/* The type g. With no type, a whole number gets ".0" and so needs an exponent one digit sooner. */
static void print_general(double real, int precision, const FormatSpec *spec, char *text)
{
    precision = MAX(precision, 1);
    decimal_print(real, 'e', precision - 1, text);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent >= FIRST_PLAIN_EXPONENT && exponent < precision - !spec->type)
        decimal_print(real, 'f', precision - 1 - exponent, text);
    if (!spec->alternate)
        drop_trailing_zeros(text);
    if (!spec->type && !strpbrk(text, ".e"))
        insert(text, strlen(text), ".0");
}

static void print_magnitude(double real, const FormatSpec *spec, char *text)
{
    int precision = spec->precision < 0 ? DEFAULT_PRECISION : (int)spec->precision;
    if (isinf(real) || (!spec->type && spec->precision < 0))
        float_repr(real, text);
    else if (strchr("gGn", spec->type))
        print_general(real, precision, spec, text);
    else
        decimal_print(real, strchr("eE", spec->type) ? 'e' : 'f', precision, text);
    if (spec->alternate && isfinite(real) && !strchr(text, '.'))
        insert(text, strcspn(text, "e"), ".");
}

void format_real(Machine *m, double real, const FormatSpec *spec)
{
    if (spec->precision > MOST_PRECISION)
        refuse_unsupported(m, "a precision of more than a thousand digits");
    char text[DECIMAL_TEXT_SIZE];
    print_magnitude(fabs(spec->type == '%' ? real * 100 : real), spec, text);
    spend(m, PRINTING_STEPS + 4 * strlen(text));
    bool is_zero = strspn(text, "0.") == strcspn(text, "e");
    if (spec->type == '%')
        insert(text, strlen(text), "%");
    for (char *c = text; spec->type >= 'E' && spec->type <= 'G' && *c; c++)
        *c = *c >= 'a' ? (char)(*c - 'a' + 'A') : *c;
    size_t digits = strspn(text, "0123456789");
    Number number = {signbit(real) && !(is_zero && spec->no_negative_zero), "",
                     .digits = {text, digits}, .rest = span_of(text + digits), .group = 3};
    lay_out(m, &number, spec);
}
