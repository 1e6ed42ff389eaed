#include "base/utf8.h"

static size_t sequence_length(uint8_t lead)
{
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    return lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

size_t utf8_decode(Span text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (text.length == 0)
        return 0;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    size_t length = sequence_length(bytes[0]);
    if (length == 0 || length > text.length)
        return 0;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3F);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return length;
}

void utf8_append(Buffer *out, uint32_t code_point)
{
    static const uint8_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    uint8_t bytes[4];
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = 0x80 | (code_point & 0x3F);
        code_point >>= 6;
    }
    bytes[0] = (uint8_t)(lead[length] | code_point);
    buffer_append(out, bytes, length);
}

static bool next_word_is_ascii(Span text, size_t at)
{
    uint64_t word = 0;
    if (text.length - at < sizeof word)
        return false;
    memcpy(&word, text.data + at, sizeof word);
    return (word & 0x8080808080808080U) == 0;
}

size_t utf8_valid_length(Span text)
{
    size_t at = 0;
    for (;;) {
        while (next_word_is_ascii(text, at))
            at += sizeof(uint64_t);
        uint32_t ignored = 0;
        size_t length = utf8_decode(span_skip(text, at), &ignored);
        if (length == 0)
            return at;
        at += length;
    }
}

size_t utf8_count(Span text)
{
    size_t count = 0;
    for (; text.length > 0; count++) {
        uint32_t ignored = 0;
        size_t length = utf8_decode(text, &ignored);
        text = span_skip(text, length ? length : 1);
    }
    return count;
}

bool unicode_is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F);
}

bool unicode_is_bidi_control(uint32_t code_point)
{
    return (code_point >= 0x202A && code_point <= 0x202E)
        || (code_point >= 0x2066 && code_point <= 0x2069);
}
