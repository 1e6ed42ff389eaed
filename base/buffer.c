#include "base/buffer.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

static bool grow(Buffer *buffer, size_t length)
{
    if (length > PTRDIFF_MAX / 4 - buffer->length)
        return false;
    size_t needed = buffer->length + length + 1;
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
    if (capacity < needed)
        capacity = needed;
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    data[buffer->length] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

char *buffer_reserve(Buffer *buffer, size_t length)
{
    if (!buffer->failed && length >= buffer->capacity - buffer->length)
        buffer->failed = !grow(buffer, length);
    return buffer->failed ? NULL : buffer->data + buffer->length;
}

void buffer_commit(Buffer *buffer, size_t length)
{
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    char *room = buffer_reserve(buffer, length);
    if (!room || length == 0)
        return;
    memcpy(room, bytes, length);
    buffer_commit(buffer, length);
}

void buffer_append_span(Buffer *buffer, Span span)
{
    buffer_append(buffer, span.data, span.length);
}

void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_byte(Buffer *buffer, char byte)
{
    buffer_append(buffer, &byte, 1);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    buffer->failed |= length < 0;
    char *room = buffer_reserve(buffer, (size_t)length);
    if (!room)
        return;
    vsnprintf(room, (size_t)length + 1, format, arguments);
    buffer_commit(buffer, (size_t)length);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_truncate(Buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

void buffer_consume(Buffer *buffer, size_t length)
{
    size_t kept = length < buffer->length ? buffer->length - length : 0;
    if (kept > 0)
        memmove(buffer->data, buffer->data + length, kept);
    buffer_truncate(buffer, kept);
}

Span buffer_span(const Buffer *buffer)
{
    return buffer->data ? (Span){buffer->data, buffer->length} : SPAN("");
}

bool buffer_check(const Buffer *buffer, Error *err)
{
    return !buffer->failed || error_no_memory(err);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
