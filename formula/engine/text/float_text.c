/* repr() of a float, and reading one back. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formula/engine/text/decimal.h"

enum {
    /* Between these places of the point, repr() writes no exponent. */
    FIRST_PLAIN_POINT = -3,
    LAST_PLAIN_POINT = 16,
    /* No midpoint between two floats has more digits, so the rest matter only by not being zero. */
    DECIDING_DIGITS = 780,
    WORD_DIGITS = 19,
    HUGE_EXPONENT = 1000 * 1000 * 1000,
};

static char *put(char *out, const char *text, int length)
{
    return mempcpy(out, text, length);
}

static char *put_decimal(char *out, Decimal decimal)
{
    static const char zeros[] = "0000000000000000";
    char digits[20];
    int count = (int)decimal_write(decimal.digits, digits);
    int point = count + decimal.exponent;
    if (point < FIRST_PLAIN_POINT || point > LAST_PLAIN_POINT) {
        out = put(put(put(out, digits, 1), ".", count > 1), digits + 1, count - 1);
        return out + sprintf(out, "e%+03d", point - 1);
    }
    if (point <= 0)
        return put(put(put(out, "0.", 2), zeros, -point), digits, count);
    if (point >= count)
        return put(put(put(out, digits, count), zeros, point - count), ".0", 2);
    return put(put(put(out, digits, point), ".", 1), digits + point, count - point);
}

size_t float_repr(double real, char out[FLOAT_REPR_SIZE])
{
    char *end = put(out, "-", signbit(real) && !isnan(real));
    if (!isfinite(real) || real == 0)
        end = put(end, isnan(real) ? "nan" : isinf(real) ? "inf" : "0.0", 3);
    else
        end = put_decimal(end, decimal_shortest(fabs(real)));
    *end = '\0';
    return end - out;
}

static bool take(Span *text, char c)
{
    bool found = text->length > 0 && text->data[0] == c;
    *text = (Span){text->data + found, text->length - found};
    return found;
}

/* Whether it was a minus. */
static bool take_sign(Span *text)
{
    return !take(text, '+') && take(text, '-');
}

/* Also appends the digits to `*number`, which wraps around if they are many. */
static Span take_digits(Span *text, uint64_t *number)
{
    size_t count = 0;
    for (; count < text->length && text->data[count] >= '0' && text->data[count] <= '9'; count++)
        *number = *number * 10 + (text->data[count] - '0');
    Span digits = {text->data, count};
    *text = (Span){text->data + count, text->length - count};
    return digits;
}

static bool take_exponent(Span *text, int64_t *exponent)
{
    if (!take(text, 'e') && !take(text, 'E'))
        return true;
    bool is_negative = take_sign(text);
    Span digits = take_digits(text, &(uint64_t){0});
    for (size_t i = 0; i < digits.length && *exponent < HUGE_EXPONENT / 10; i++)
        *exponent = *exponent * 10 + (digits.data[i] - '0');
    *exponent = is_negative ? -*exponent : *exponent;
    return digits.length > 0;
}

/* The digits of `whole` and then `fraction`, times 10**exponent. */
static double parse_long(Span whole, Span fraction, int64_t exponent)
{
    char text[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    bool inexact = false;
    for (size_t i = 0; i < whole.length + fraction.length; i++) {
        char digit = i < whole.length ? whole.data[i] : fraction.data[i - whole.length];
        if (length == DECIDING_DIGITS) {
            inexact |= digit != '0';
            exponent++;
        } else if (length > 1 || digit != '0') {
            text[length++] = digit;
        }
    }
    snprintf(text + length, sizeof text - length, "%de%lld", inexact, (long long)exponent - 1);
    return strtod(text, NULL);
}

bool float_parse(Span text, double *out)
{
    if (text.length == 0)
        return false;
    uint64_t digits = 0;
    int64_t exponent = 0;
    bool is_negative = take_sign(&text);
    Span whole = take_digits(&text, &digits);
    Span fraction = take(&text, '.') ? take_digits(&text, &digits) : SPAN("");
    size_t count = whole.length + fraction.length;
    if (count == 0 || !take_exponent(&text, &exponent) || text.length > 0)
        return false;
    exponent -= (int64_t)fraction.length;
    double real = count <= WORD_DIGITS ? decimal_to_real((Decimal){digits, (int)exponent})
                                       : parse_long(whole, fraction, exponent);
    *out = is_negative ? -real : real;
    return true;
}
