/* Bytes that grow. Failure is sticky, so a writer appends freely and checks once at the end. */
#pragma once

#include <stdarg.h>

#include "base/error.h"
#include "base/span.h"

/* Start from {0}. Once anything was appended, a NUL follows the `length` bytes of `data`. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
    bool failed; /* memory ran out, and appends since then were dropped */
} Buffer;

#define AUTO_BUFFER __attribute__((cleanup(buffer_free))) Buffer

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_append_span(Buffer *buffer, Span span);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_append_byte(Buffer *buffer, char byte);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);

/* Room for `length` more bytes, or NULL. Write there, then commit what was written. */
char *buffer_reserve(Buffer *buffer, size_t length);
void buffer_commit(Buffer *buffer, size_t length);

void buffer_truncate(Buffer *buffer, size_t length);
/* Drops the first `length` bytes. */
void buffer_consume(Buffer *buffer, size_t length);
/* The contents. Its `data` is never NULL and ends with a NUL. */
Span buffer_span(const Buffer *buffer);
/* False, with `err` set, if an append was dropped. */
bool buffer_check(const Buffer *buffer, Error *err);
void buffer_free(Buffer *buffer);
