/* The encodings that spreadsheets save in. Decoding and encoding again gives back every byte. */
#pragma once

#include "base/buffer.h"

typedef enum {
    ENCODING_UNKNOWN, /* UTF-8 or cp1252: nothing has told them apart yet */
    ENCODING_UTF8,
    ENCODING_CP1252,
    ENCODING_UTF16, /* of a byte order that is not known yet */
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
} Encoding;

/* Fails with ERROR_USAGE. */
bool encoding_named(const char *name, Encoding *encoding, Error *err);
/* Settles `*encoding` as far as the first bytes of a file allow. Fails with ERROR_INPUT if they are
 * no text, or if their byte order mark contradicts it. */
bool encoding_detect(Span start, Encoding *encoding, Error *err);

static inline bool encoding_is_wide(Encoding encoding)
{
    return encoding >= ENCODING_UTF16;
}

/* Appends UTF-16 as UTF-8, in which a lone surrogate takes three bytes. Returns how many bytes it
 * used: it leaves a character that is cut short. */
size_t utf16_decode(Span bytes, Encoding encoding, bool at_end, Buffer *out);
/* The reverse. */
void utf16_encode(Span text, Encoding encoding, Buffer *out);

void cp1252_decode(Span bytes, Buffer *out);
/* What cp1252 lacks becomes "?". */
void cp1252_encode(Span text, Buffer *out);
