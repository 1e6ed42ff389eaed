/* repr() of a float, and reading one back. */
#include <math.h>
#include <stdio.h>

#include "formula/engine/text/decimal.h"
#include "formula/numeral.h"

/* Between these places of the point, repr() writes no exponent. */
enum { FIRST_PLAIN_POINT = -3, LAST_PLAIN_POINT = 16 };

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

bool float_parse(Span text, double *out)
{
    Numeral numeral;
    size_t length = numeral_read(text, '.', &numeral);
    *out = numeral.real;
    return length > 0 && length == text.length;
}
