/* Bytes as text: base64, SHA-256 in hex, random ids. */
#pragma once

#include "base/buffer.h"

enum { SHA256_HEX_SIZE = 65 }; /* with the NUL */

void base64_append(Buffer *out, Span bytes);
/* Appends the decoded bytes. White space is skipped. False if `text` is not base64. */
bool base64_read(Span text, Buffer *out);
/* Writes 2 * `length` digits and a NUL. */
void hex_write(const void *bytes, size_t length, char *out);
void sha256_hex(Span bytes, char out[SHA256_HEX_SIZE]);

enum { RANDOM_ID_SIZE = 33 }; /* 128 bits in hex, with the NUL */

/* An id that cannot be guessed. */
bool random_id(char out[RANDOM_ID_SIZE], Error *err);
