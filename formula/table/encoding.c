#include "formula/table/encoding.h"

#include "base/utf8.h"
#include "formula/spelling.h"

bool encoding_named(const char *name, Encoding *encoding, Error *err)
{
    static const struct {
        const char *name;
        Encoding encoding;
    } NAMES[] = {
        {"utf-8", ENCODING_UTF8},        {"utf8", ENCODING_UTF8},
        {"utf-8-sig", ENCODING_UTF8},    {"ascii", ENCODING_UTF8},
        {"utf-16", ENCODING_UTF16},      {"utf16", ENCODING_UTF16},
        {"utf-16le", ENCODING_UTF16_LE}, {"utf-16-le", ENCODING_UTF16_LE},
        {"utf-16be", ENCODING_UTF16_BE}, {"utf-16-be", ENCODING_UTF16_BE},
        {"cp1252", ENCODING_CP1252},     {"windows-1252", ENCODING_CP1252},
        {"latin-1", ENCODING_CP1252},    {"latin1", ENCODING_CP1252},
        {"iso-8859-1", ENCODING_CP1252},
    };
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (spelling_equal(span_of(name), span_of(NAMES[i].name))) {
            *encoding = NAMES[i].encoding;
            return true;
        }
    }
    error_set(err, ERROR_USAGE, "--encoding does not know \"%.80s\"", name);
    return error_hint(err, "Give utf-8, utf-16, utf-16le, utf-16be, cp1252 or latin-1.");
}

static bool starts_with_bytes(Span span, Span prefix)
{
    return span.length >= prefix.length && memcmp(span.data, prefix.data, prefix.length) == 0;
}

static bool check_is_text(Span start, Error *err)
{
    static const struct {
        Span signature;
        const char *what;
    } OTHERS[] = {
        {{"PK\3\4", 4}, "a workbook or a zip archive"},
        {{"\xD0\xCF\x11\xE0", 4}, "an Excel 97 workbook"},
        {{"\x1F\x8B", 2}, "compressed with gzip"},
        {{"\xFF\xFE\0\0", 4}, "in UTF-32"},
        {{"\0\0\xFE\xFF", 4}, "in UTF-32"},
    };
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        if (starts_with_bytes(start, OTHERS[i].signature)) {
            error_set(err, ERROR_INPUT, "the table is %s", OTHERS[i].what);
            return error_hint(err, "Save it as CSV, in UTF-8.");
        }
    }
    return true;
}

static Encoding marked_encoding(Span start)
{
    return span_starts_with(start, "\xEF\xBB\xBF") ? ENCODING_UTF8
         : span_starts_with(start, "\xFF\xFE")     ? ENCODING_UTF16_LE
         : span_starts_with(start, "\xFE\xFF")     ? ENCODING_UTF16_BE
                                                   : ENCODING_UNKNOWN;
}

/* In UTF-16, digits and delimiters each have a zero byte, always on the same side. */
static Encoding guess_encoding(Span start)
{
    const size_t longest_character = 4;
    size_t zeros[2] = {0};
    for (size_t i = 0; i < start.length; i++)
        zeros[i % 2] += start.data[i] == 0;
    if (zeros[0] + zeros[1] > start.length / 4)
        return zeros[1] >= zeros[0] ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
    bool malformed = utf8_valid_length(start) + longest_character <= start.length;
    return malformed ? ENCODING_CP1252 : ENCODING_UNKNOWN;
}

bool encoding_detect(Span start, Encoding *encoding, Error *err)
{
    if (!check_is_text(start, err))
        return false;
    Encoding marked = marked_encoding(start);
    if (*encoding == ENCODING_UTF16 && marked != ENCODING_UTF8) {
        bool big = (marked ? marked : guess_encoding(start)) == ENCODING_UTF16_BE;
        *encoding = big ? ENCODING_UTF16_BE : ENCODING_UTF16_LE;
    } else if (!*encoding) {
        *encoding = marked ? marked : guess_encoding(start);
    }
    if (!marked || marked == *encoding)
        return true;
    error_set(err, ERROR_INPUT, "the table's byte order mark contradicts --encoding");
    return error_hint(err, "Leave --encoding out.");
}

static uint32_t unit_at(Span bytes, size_t at, Encoding encoding)
{
    const unsigned char *pair = (const unsigned char *)bytes.data + at;
    return encoding == ENCODING_UTF16_LE ? pair[0] | pair[1] << 8 : pair[1] | pair[0] << 8;
}

static void append_unit(Buffer *out, uint32_t unit, Encoding encoding)
{
    bool little = encoding == ENCODING_UTF16_LE;
    char pair[2] = {(char)(little ? unit : unit >> 8), (char)(little ? unit >> 8 : unit)};
    buffer_append(out, pair, sizeof pair);
}

size_t utf16_decode(Span bytes, Encoding encoding, bool at_end, Buffer *out)
{
    size_t at = 0;
    for (; at + 2 <= bytes.length; at += 2) {
        uint32_t unit = unit_at(bytes, at, encoding);
        bool is_high = (unit & 0xFC00) == 0xD800, has_next = at + 4 <= bytes.length;
        if (is_high && !has_next && !at_end)
            break;
        if (is_high && has_next && (unit_at(bytes, at + 2, encoding) & 0xFC00) == 0xDC00) {
            at += 2;
            utf8_append(out,
                        0x10000 + ((unit & 0x3FF) << 10 | (unit_at(bytes, at, encoding) & 0x3FF)));
        } else if ((unit & 0xF800) == 0xD800) {
            char lone[3] = {(char)0xED, (char)(0x80 | (unit >> 6 & 0x3F)),
                            (char)(0x80 | (unit & 0x3F))};
            buffer_append(out, lone, sizeof lone);
        } else {
            utf8_append(out, unit);
        }
    }
    return at;
}

void utf16_encode(Span text, Encoding encoding, Buffer *out)
{
    while (text.length) {
        uint32_t code = 0;
        size_t length = utf8_decode(text, &code);
        if (!length) {
            bool is_lone = text.length >= 3 && text.data[0] == (char)0xED;
            code = is_lone ? 0xD000 | (text.data[1] & 0x3F) << 6 | (text.data[2] & 0x3F) : '?';
            length = is_lone ? 3 : 1;
        }
        if (code >= 0x10000)
            append_unit(out, 0xD800 + ((code - 0x10000) >> 10), encoding);
        append_unit(out, code >= 0x10000 ? 0xDC00 + (code & 0x3FF) : code, encoding);
        text = span_skip(text, length);
    }
}

/* Bytes 0x80 to 0x9F. The others are their own code points. */
static const uint16_t CP1252[32] = {
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178,
};

void cp1252_decode(Span bytes, Buffer *out)
{
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = bytes.data[i];
        utf8_append(out, byte >= 0x80 && byte < 0xA0 ? CP1252[byte - 0x80] : byte);
    }
}

static char cp1252_byte(uint32_t code)
{
    if (code < 0x80 || (code >= 0xA0 && code <= 0xFF))
        return (char)code;
    for (size_t i = 0; i < COUNT_OF(CP1252); i++) {
        if (CP1252[i] == code)
            return (char)(0x80 + i);
    }
    return '?';
}

void cp1252_encode(Span text, Buffer *out)
{
    while (text.length) {
        uint32_t code = 0;
        size_t length = utf8_decode(text, &code);
        buffer_append_byte(out, length ? cp1252_byte(code) : '?');
        text = span_skip(text, length ? length : 1);
    }
}
