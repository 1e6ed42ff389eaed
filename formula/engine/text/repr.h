/* repr() and str(), which need no machine. */
#pragma once

#include "formula/value.h"

typedef enum { STYLE_STR, STYLE_REPR, STYLE_ASCII } ReprStyle;

typedef enum {
    REPR_OK,
    REPR_TOO_LONG,
    REPR_TOO_DEEP,
    REPR_UNKNOWN, /* only CPython could say: it shows an address, or one of its own messages */
} ReprStatus;

/* Appends the text, and gives up soon after `limit` bytes. */
ReprStatus repr_append(Buffer *out, Value value, ReprStyle style, size_t limit);
/* Appends isoformat() of a date or datetime. */
void date_append_iso(Buffer *out, Value date, Span separator);
