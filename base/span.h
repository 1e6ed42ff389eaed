/* Borrowed bytes with a length. Users' text may hold NUL, so it never travels as a C string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} Span;

typedef struct {
    const char **items;
    size_t count;
} StringList;

#define SPAN(literal) ((Span){"" literal, sizeof(literal) - 1})
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define STRING_LIST(array) ((StringList){(array), COUNT_OF(array)})
/* The two arguments of a "%.*s". */
#define SPAN_FORMAT(span) (int)(span).length, (span).data

static inline Span span_of(const char *text)
{
    return (Span){text, text ? strlen(text) : 0};
}

static inline bool span_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool span_is(Span span, const char *text)
{
    return span_equal(span, span_of(text));
}

/* What follows the first `count` bytes; empty if there are fewer. */
static inline Span span_skip(Span span, size_t count)
{
    return count < span.length ? (Span){span.data + count, span.length - count} : SPAN("");
}

bool span_starts_with(Span span, const char *prefix);
bool span_ends_with(Span span, const char *suffix);
/* Compares ASCII letters without case, whatever the locale. */
bool span_is_nocase(Span span, const char *text);
bool span_starts_with_nocase(Span span, const char *prefix);
/* Drops ASCII white space from both ends. */
Span span_trim(Span span);
/* Takes the next field off `rest`. False once `rest` is empty. */
bool span_split(Span *rest, char separator, Span *field);

bool string_list_has(StringList list, const char *text);
/* `words` are separated by spaces. `wanted` may be NULL. */
bool word_list_has(const char *words, const char *wanted);
