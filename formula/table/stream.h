/* A file as text that is read a block at a time. UTF-16 is decoded; other bytes stay as they are.
 */
#pragma once

#include "formula/table/encoding.h"

enum { STREAM_BLOCK_BYTES = 64 << 10 };

/* Start from {.fd = FD}, with `encoding` if the user gave one. */
typedef struct {
    int fd;
    Encoding encoding;
    Buffer text;
    size_t used;      /* of `text` */
    Buffer undecoded; /* UTF-16 */
    bool at_end;
} Stream;

/* Reads one whole block, or the whole file if it is shorter, and settles the encoding. */
bool stream_start(Stream *stream, Error *err);
/* Drops what was used, and reads until at least `wanted` bytes are left or the file ends. */
bool stream_fill(Stream *stream, size_t wanted, Error *err);
void stream_free(Stream *stream);

static inline Span stream_rest(const Stream *stream)
{
    return span_skip((Span){stream->text.data, stream->text.length}, stream->used);
}
