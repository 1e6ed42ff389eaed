#include "formula/engine/text/text.h"

#include <sys/param.h>

#include "base/utf8.h"

static void check_scratch(Machine *m)
{
    heap_reserve(m, &m->scratch, 0);
}

void text_append(Machine *m, Span text)
{
    text_repeat(m, text, 1);
}

void text_repeat(Machine *m, Span text, size_t count)
{
    size_t length = 0;
    if (__builtin_mul_overflow(text.length, count, &length))
        reach_limit(m, FAULT_MEMORY);
    char *room = heap_reserve(m, &m->scratch, length);
    spend(m, 1 + length / 16);
    for (size_t done = 0; done < length; done += text.length)
        memcpy(room + done, text.data, text.length);
    buffer_commit(&m->scratch, length);
}

void text_append_character(Machine *m, uint32_t code_point)
{
    spend(m, 1);
    utf8_append(&m->scratch, code_point);
    check_scratch(m);
}

void text_printf(Machine *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&m->scratch, format, arguments);
    va_end(arguments);
    check_scratch(m);
}

Value text_finish(Machine *m, size_t start)
{
    check_scratch(m);
    Span text = span_skip(buffer_span(&m->scratch), start);
    text.data = heap_copy(m, text);
    buffer_truncate(&m->scratch, start);
    return value_string(text);
}

Value text_of(Machine *m, Value value, ReprStyle style)
{
    if (value.type == VALUE_STRING && style == STYLE_STR)
        return value;
    size_t start = text_begin(m);
    ReprStatus status = repr_append(&m->scratch, value, style, FORMULA_MAX_OUTPUT);
    check_scratch(m);
    spend(m, 4 * (m->scratch.length - start));
    if (status == REPR_UNKNOWN && value.type == VALUE_EXCEPTION) {
        /* The formula wants to show why it failed, so let it fail for that reason. */
        m->sealed++;
        raise_exception(m, value.shared);
    }
    if (status == REPR_UNKNOWN)
        refuse_unsupported(m, "turning a function, a module or a generator into text");
    if (status != REPR_OK)
        reach_limit(m, status == REPR_TOO_DEEP ? FAULT_DEPTH : FAULT_OUTPUT);
    return text_finish(m, start);
}

Span to_text(Machine *m, Value value)
{
    if (value.type != VALUE_STRING)
        raise_wrong_type(m, "expected str, not %s", value);
    return value_span(value);
}

static bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

size_t text_length(Machine *m, Span text)
{
    size_t count = 0;
    spend_on_bytes(m, text.length);
    for (size_t i = 0; i < text.length; i++)
        count += !is_continuation(text.data[i]);
    return count;
}

Span text_take(Span text, size_t count)
{
    size_t length = 0;
    for (; count > 0 && length < text.length; count--)
        do
            length++;
        while (length < text.length && is_continuation(text.data[length]));
    return (Span){text.data, length};
}

Span text_skip(Span text, size_t count)
{
    size_t length = text_take(text, count).length;
    return (Span){text.data + length, text.length - length};
}

uint32_t text_next(Span *text)
{
    uint32_t code_point = UTF8_REPLACEMENT;
    utf8_decode(*text, &code_point);
    *text = text_skip(*text, 1);
    return code_point;
}

const char *text_find(Machine *m, Span text, Span needle)
{
    const char *found = memmem(text.data, text.length, needle.data, needle.length);
    spend_on_bytes(m, 4 + needle.length + (found ? (size_t)(found - text.data) : text.length));
    return found;
}

bool text_is_ascii(Span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] & 0x80)
            return false;
    return true;
}

bool is_space_character(uint32_t code_point)
{
    uint32_t c = code_point;
    return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ') || c == 0x85 || c == 0xA0
        || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F
        || c == 0x205F || c == 0x3000;
}

char text_accept_any(Span *text, const char *choices)
{
    if (text->length == 0 || !text->data[0] || !strchr(choices, text->data[0]))
        return 0;
    text->length--;
    return *text->data++;
}

bool text_accept(Span *text, char c)
{
    return text_accept_any(text, (char[]){c, 0});
}

int64_t text_accept_number(Span *text)
{
    int64_t number = -1;
    for (char digit; (digit = text_accept_any(text, "0123456789"));)
        number = MIN(MAX(number, 0) * 10 + (digit - '0'), INT32_MAX);
    return number;
}

static bool is_stripped(Machine *m, Span character, Span set)
{
    spend(m, 1);
    return set.data ? text_find(m, set, character) != NULL
                    : is_space_character(text_next(&character));
}

Span text_strip(Machine *m, Span text, Span set, int sides)
{
    while ((sides & STRIP_LEFT) && text.length > 0 && is_stripped(m, text_take(text, 1), set))
        text = text_skip(text, 1);
    while ((sides & STRIP_RIGHT) && text.length > 0) {
        size_t last = text.length - 1;
        while (last > 0 && is_continuation(text.data[last]))
            last--;
        if (!is_stripped(m, span_skip(text, last), set))
            break;
        text.length = last;
    }
    return text;
}
