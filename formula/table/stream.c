#include "formula/table/stream.h"

#include "base/io.h"

static bool read_block(Stream *stream, Buffer *into, size_t size, Error *err)
{
    char *room = buffer_reserve(into, size);
    if (!room)
        return error_no_memory(err);
    ssize_t count = fd_read(stream->fd, room, size);
    if (count < 0)
        return error_set_errno(err, ERROR_INPUT, "cannot read the table");
    buffer_commit(into, (size_t)count);
    stream->at_end = count == 0;
    return true;
}

static bool decode(Stream *stream, Error *err)
{
    Buffer *bytes = &stream->undecoded;
    buffer_consume(
        bytes, utf16_decode(buffer_span(bytes), stream->encoding, stream->at_end, &stream->text));
    if (stream->at_end && bytes->length)
        return error_set(err, ERROR_INPUT, "the table ends in the middle of a UTF-16 character");
    return buffer_check(&stream->text, err);
}

/* Exactly one block, so that what is learnt from it does not depend on how a pipe was fed. */
bool stream_start(Stream *stream, Error *err)
{
    while (!stream->at_end && stream->text.length < STREAM_BLOCK_BYTES) {
        if (!read_block(stream, &stream->text, STREAM_BLOCK_BYTES - stream->text.length, err))
            return false;
    }
    if (!encoding_detect(buffer_span(&stream->text), &stream->encoding, err))
        return false;
    if (!encoding_is_wide(stream->encoding))
        return true;
    stream->undecoded = stream->text;
    stream->text = (Buffer){0};
    return decode(stream, err);
}

bool stream_fill(Stream *stream, size_t wanted, Error *err)
{
    bool wide = encoding_is_wide(stream->encoding);
    buffer_consume(&stream->text, stream->used);
    stream->used = 0;
    while (!stream->at_end && stream->text.length < wanted) {
        if (!read_block(stream, wide ? &stream->undecoded : &stream->text, STREAM_BLOCK_BYTES, err)
            || (wide && !decode(stream, err)))
            return false;
    }
    return true;
}

void stream_free(Stream *stream)
{
    buffer_free(&stream->text);
    buffer_free(&stream->undecoded);
}
