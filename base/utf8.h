/* Strict UTF-8: no overlong forms, no surrogates, nothing past U+10FFFF. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum { UTF8_REPLACEMENT = 0xFFFD };

/* The length of the character that starts `text`, or 0 if it is empty or malformed. */
size_t utf8_decode(Span text, uint32_t *code_point);
void utf8_append(Buffer *out, uint32_t code_point);
/* How many leading bytes are valid; `text.length` if all are. */
size_t utf8_valid_length(Span text);
/* Characters, counting each malformed byte as one. */
size_t utf8_count(Span text);
/* C0, DEL and C1. */
bool unicode_is_control(uint32_t code_point);
/* The embeddings, overrides and isolates, which make text display in another order. */
bool unicode_is_bidi_control(uint32_t code_point);
