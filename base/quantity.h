/* Sizes, durations and counts as people write them. Parsers fail with ERROR_USAGE. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* "512M", "1.5G", "64KiB" (powers of 1024), or a bare number of bytes. */
bool size_parse(const char *text, uint64_t *bytes, Error *err);
/* "500ms", "30s", "2m", "1h", or a bare number of seconds. */
bool duration_parse(const char *text, uint64_t *milliseconds, Error *err);
bool count_parse(const char *text, uint64_t *count, Error *err);

/* Returned by value, for use as `size_text(n).text` in a format. */
typedef struct {
    char text[32];
} QuantityText;

/* Exact, in the largest unit that divides it, so that it parses back to the same number. */
QuantityText size_text(uint64_t bytes);
QuantityText duration_text(uint64_t milliseconds);
