/* How a text file is encoded, as far as that changes where its ASCII syntax lies. */
#pragma once

#include "artifacts/parser/stash.h"

typedef struct {
    unsigned unit; /* bytes in a code unit: 1 for UTF-8 and the legacy code pages, 2 or 4 */
    bool big_endian;
    size_t mark; /* the length of its byte order mark */
} Encoding;

/* By the byte order mark; without one, UTF-16 is known by where its NULs fall. */
Encoding encoding_detect(Span bytes);
/* The text without its mark. Wide text is turned into UTF-8, in `stash`. False if that fails. */
bool encoding_decode(Span bytes, Encoding encoding, Stash *stash, Span *text);
/* Whether a declared encoding is one where an ASCII byte always means its ASCII character. */
bool encoding_is_plain(Span name);
