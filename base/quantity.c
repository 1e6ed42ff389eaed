#include "base/quantity.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/span.h"

typedef struct {
    const char *spellings; /* between spaces; the first is the one that is printed */
    uint64_t factor;
} Scale;

typedef struct {
    const char *noun;
    const char *examples;
    uint64_t bare_factor;
    Scale scales[6]; /* largest first */
} Measure;

static const Measure SIZE = {
    .noun = "size",
    .examples = "512M, 1G or a number of bytes",
    .bare_factor = 1,
    .scales = {{"T TB TiB Ti", 1ULL << 40},
               {"G GB GiB Gi", 1ULL << 30},
               {"M MB MiB Mi", 1ULL << 20},
               {"K KB KiB Ki", 1ULL << 10},
               {" B", 1}},
};

static const Measure DURATION = {
    .noun = "duration",
    .examples = "500ms, 30s, 2m or a number of seconds",
    .bare_factor = 1000,
    .scales = {{"h", 3600000}, {"m min", 60000}, {"s sec", 1000}, {"ms", 1}},
};

static const Measure COUNT = {.noun = "whole number", .examples = "1 or 128", .bare_factor = 1};

/* Keeps every quantity exact in a double, and so in any JSON reader. */
static const uint64_t LARGEST = 1ULL << 53;
enum { MAX_DIGITS = 18 };

static uint64_t factor_of(const Measure *measure, Span suffix)
{
    if (suffix.length == 0)
        return measure->bare_factor;
    for (const Scale *scale = measure->scales; scale->spellings; scale++) {
        Span spelling;
        for (Span rest = span_of(scale->spellings); span_split(&rest, ' ', &spelling);) {
            if (spelling.length == suffix.length
                && !strncasecmp(spelling.data, suffix.data, suffix.length))
                return scale->factor;
        }
    }
    return 0;
}

static bool parse(const Measure *measure, const char *text, uint64_t *out, Error *err)
{
    unsigned __int128 amount = 0;
    uint64_t divisor = 1;
    int digits = 0;
    bool in_fraction = false;
    const char *at = text;
    for (; digits < MAX_DIGITS; at++) {
        if (*at == '.' && !in_fraction && measure != &COUNT) {
            in_fraction = true;
            continue;
        }
        if (*at < '0' || *at > '9')
            break;
        amount = amount * 10 + (unsigned)(*at - '0');
        divisor *= in_fraction ? 10 : 1;
        digits++;
    }
    uint64_t factor = factor_of(measure, span_trim(span_of(at)));
    if (digits == 0 || factor == 0) {
        error_set(err, ERROR_USAGE, "\"%s\" is not a %s", text, measure->noun);
        return error_hint(err, "Write it like %s.", measure->examples);
    }
    amount = amount * factor / divisor;
    if (amount > LARGEST)
        return error_set(err, ERROR_USAGE, "\"%s\" is too large", text);
    *out = (uint64_t)amount;
    return true;
}

static QuantityText format(const Measure *measure, uint64_t amount)
{
    QuantityText out = {"0"};
    const Scale *scale = measure->scales;
    while (amount % scale->factor != 0)
        scale++;
    if (amount > 0)
        snprintf(out.text, sizeof out.text, "%" PRIu64 "%.*s", amount / scale->factor,
                 (int)strcspn(scale->spellings, " "), scale->spellings);
    return out;
}

bool size_parse(const char *text, uint64_t *bytes, Error *err)
{
    return parse(&SIZE, text, bytes, err);
}

bool duration_parse(const char *text, uint64_t *milliseconds, Error *err)
{
    return parse(&DURATION, text, milliseconds, err);
}

bool count_parse(const char *text, uint64_t *count, Error *err)
{
    return parse(&COUNT, text, count, err);
}

QuantityText size_text(uint64_t bytes)
{
    return format(&SIZE, bytes);
}

QuantityText duration_text(uint64_t milliseconds)
{
    return format(&DURATION, milliseconds);
}
