#include "base/span.h"

static int ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool span_starts_with(Span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span.length >= length && span_is((Span){span.data, length}, prefix);
}

bool span_ends_with(Span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.length >= length && span_is(span_skip(span, span.length - length), suffix);
}

bool span_starts_with_nocase(Span span, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++) {
        if (i == span.length || ascii_lower(span.data[i]) != ascii_lower(prefix[i]))
            return false;
    }
    return true;
}

bool span_is_nocase(Span span, const char *text)
{
    return span.length == strlen(text) && span_starts_with_nocase(span, text);
}

Span span_trim(Span span)
{
    while (span.length > 0 && is_space(span.data[span.length - 1]))
        span.length--;
    while (span.length > 0 && is_space(span.data[0])) {
        span.data++;
        span.length--;
    }
    return span;
}

bool span_split(Span *rest, char separator, Span *field)
{
    if (rest->length == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->length);
    *field = (Span){rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = span_skip(*rest, field->length + 1);
    return true;
}

bool string_list_has(StringList list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.items[i], text) == 0)
            return true;
    }
    return false;
}

bool word_list_has(const char *words, const char *wanted)
{
    Span rest = span_of(words), word;
    while (wanted && span_split(&rest, ' ', &word)) {
        if (span_is(word, wanted))
            return true;
    }
    return false;
}
