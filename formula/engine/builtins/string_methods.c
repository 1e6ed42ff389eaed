/* The methods of str that search, cut and pad. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

typedef enum { AT_START, AT_END } Side;

static Span between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static const char *end_of(Span text)
{
    return text.data + text.length;
}

/* How many times at most; a negative number, or none, means no limit. */
static uint64_t to_limit(Machine *m, Value count)
{
    return count.type == VALUE_UNSET ? UINT64_MAX : (uint64_t)to_integer(m, count);
}

static Span to_separator(Machine *m, Value separator)
{
    if (to_text(m, separator).length == 0)
        raise_error(m, PY_VALUE_ERROR, NULL, "empty separator");
    return value_span(separator);
}

static Value method_strip(Machine *m, const Arguments *args)
{
    Span set = is_given(args->items[0]) ? to_text(m, args->items[0]) : (Span){0};
    return value_string(text_strip(m, value_span(args->self), set, args->builtin->variant));
}

static void split_at_spaces(Machine *m, Span text, uint64_t limit, List *words)
{
    spend(m, text.length);
    while ((text = text_strip(m, text, (Span){0}, STRIP_LEFT)).length > 0) {
        const char *start = text.data;
        bool is_last = words->count == limit;
        for (Span ahead = text; ahead.length > 0; text = ahead)
            if (is_space_character(text_next(&ahead)) && !is_last)
                break;
        list_append(m, words, value_string(between(start, text.data)));
    }
}

static Value method_split(Machine *m, const Arguments *args)
{
    Span text = value_span(args->self);
    uint64_t limit = to_limit(m, args->items[1]);
    Value parts = sequence_new(m, VALUE_LIST, 0);
    if (!is_given(args->items[0])) {
        split_at_spaces(m, text, limit, parts.list);
        return parts;
    }
    Span separator = to_separator(m, args->items[0]);
    for (const char *found; parts.list->count < limit && (found = text_find(m, text, separator));) {
        list_append(m, parts.list, value_string(between(text.data, found)));
        text = between(found + separator.length, end_of(text));
    }
    list_append(m, parts.list, value_string(text));
    return parts;
}

static Value method_partition(Machine *m, const Arguments *args)
{
    Span text = value_span(args->self);
    Span separator = to_separator(m, args->items[0]);
    const char *found = text_find(m, text, separator);
    const char *start = found ?: end_of(text);
    const char *end = found ? found + separator.length : start;
    Value parts[] = {value_string(between(text.data, start)), value_string(between(start, end)),
                     value_string(between(end, end_of(text)))};
    return sequence_of(m, VALUE_TUPLE, parts, COUNT_OF(parts));
}

static Value method_join(Machine *m, const Arguments *args)
{
    const List *parts = sequence_from(m, VALUE_LIST, args->items[0]).list;
    size_t start = text_begin(m);
    for (size_t i = 0; i < parts->count; i++) {
        if (i > 0)
            text_append(m, value_span(args->self));
        text_append(m, to_text(m, parts->items[i]));
    }
    return text_finish(m, start);
}

static Value method_replace(Machine *m, const Arguments *args)
{
    Span text = value_span(args->self);
    Span old = to_text(m, args->items[0]);
    Span new = to_text(m, args->items[1]);
    uint64_t limit = to_limit(m, args->items[2]);
    size_t start = text_begin(m);
    for (const char *found; limit > 0 && (found = text_find(m, text, old)); limit--) {
        text_append(m, between(text.data, found));
        text_append(m, new);
        text = between(found + old.length, end_of(text));
        if (text.length == 0)
            break;
        /* The empty string is found before each character. */
        if (old.length == 0) {
            text_append(m, text_take(text, 1));
            text = text_skip(text, 1);
        }
    }
    text_append(m, text);
    return text_finish(m, start);
}

static bool has_affix(Machine *m, Span text, Span affix, Side side)
{
    spend_on_bytes(m, 4 + affix.length);
    return affix.length <= text.length
        && memcmp(side == AT_START ? text.data : end_of(text) - affix.length, affix.data,
                  affix.length)
               == 0;
}

static Value method_has_affix(Machine *m, const Arguments *args)
{
    Value given = args->items[0];
    List affixes = given.type == VALUE_TUPLE ? *given.list : (List){&given, 1};
    for (size_t i = 0; i < affixes.count; i++)
        if (has_affix(m, value_span(args->self), to_text(m, affixes.items[i]),
                      args->builtin->variant))
            return value_bool(true);
    return value_bool(false);
}

static Value method_remove_affix(Machine *m, const Arguments *args)
{
    Span text = value_span(args->self);
    Span affix = to_text(m, args->items[0]);
    Side side = args->builtin->variant;
    if (!has_affix(m, text, affix, side))
        return args->self;
    return value_string(
        (Span){text.data + (side == AT_START ? affix.length : 0), text.length - affix.length});
}

/* find and index. The variant says whether it is an error to find nothing. */
static Value method_find(Machine *m, const Arguments *args)
{
    Span text = value_span(args->self);
    const char *found = text_find(m, text, to_text(m, args->items[0]));
    if (!found && args->builtin->variant)
        raise_verbatim(m, PY_VALUE_ERROR, NULL, SPAN("substring not found"));
    return value_int(found ? (int64_t)text_length(m, between(text.data, found)) : -1);
}

static Value method_count(Machine *m, const Arguments *args)
{
    Span text = value_span(args->self);
    Span needle = to_text(m, args->items[0]);
    if (needle.length == 0)
        return value_int(length_of(m, args->self) + 1);
    int64_t count = 0;
    for (const char *found; (found = text_find(m, text, needle)); count++)
        text = between(found + needle.length, end_of(text));
    return value_int(count);
}

/* The variant is the alignment, as a format writes it. */
static Value method_justify(Machine *m, const Arguments *args)
{
    int64_t width = to_integer(m, args->items[0]);
    Span fill = args->items[1].type == VALUE_UNSET ? SPAN(" ") : to_text(m, args->items[1]);
    if (text_length(m, fill) != 1)
        raise_error(m, PY_TYPE_ERROR, NULL,
                    "The fill character must be exactly one character long");
    int64_t length = length_of(m, args->self);
    int64_t missing = width > length ? width - length : 0;
    int64_t centred = missing / 2 + (missing & width & 1);
    int64_t before = args->builtin->variant == '^' ? centred
                   : args->builtin->variant == '>' ? missing
                                                   : 0;
    size_t start = text_begin(m);
    text_repeat(m, fill, before);
    text_append(m, value_span(args->self));
    text_repeat(m, fill, missing - before);
    return text_finish(m, start);
}

static Value method_zfill(Machine *m, const Arguments *args)
{
    int64_t width = to_integer(m, args->items[0]);
    int64_t length = length_of(m, args->self);
    Span text = value_span(args->self);
    size_t start = text_begin(m);
    char sign = text_accept_any(&text, "+-");
    if (sign)
        text_append_character(m, sign);
    text_repeat(m, SPAN("0"), width > length ? width - length : 0);
    text_append(m, text);
    return text_finish(m, start);
}

const Builtin STRING_METHODS[] = {
    {"format", format_template, 0, VARIADIC, "*"},
    {"strip", method_strip, 0, 1, NULL, STRIP_BOTH},
    {"lstrip", method_strip, 0, 1, NULL, STRIP_LEFT},
    {"rstrip", method_strip, 0, 1, NULL, STRIP_RIGHT},
    {"split", method_split, 0, 2, "sep maxsplit"},
    {"partition", method_partition, 1, 1},
    {"join", method_join, 1, 1},
    {"replace", method_replace, 2, 3},
    {"startswith", method_has_affix, 1, 1, NULL, AT_START},
    {"endswith", method_has_affix, 1, 1, NULL, AT_END},
    {"removeprefix", method_remove_affix, 1, 1, NULL, AT_START},
    {"removesuffix", method_remove_affix, 1, 1, NULL, AT_END},
    {"find", method_find, 1, 1, NULL, false},
    {"index", method_find, 1, 1, NULL, true},
    {"count", method_count, 1, 1},
    {"ljust", method_justify, 1, 2, NULL, '<'},
    {"rjust", method_justify, 1, 2, NULL, '>'},
    {"center", method_justify, 1, 2, NULL, '^'},
    {"zfill", method_zfill, 1, 1},
    {0},
};
