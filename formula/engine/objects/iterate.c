#include "formula/engine/objects/collections.h"
#include "formula/engine/text/text.h"

/* A place in a list, tuple, range, string or dict. */
typedef struct {
    Iterator iterator;
    Value source; /* unset once it has run out, for good */
    int64_t index, step;
    uint32_t version;
} Cursor;

Value range_new(Machine *m, int64_t start, int64_t stop, int64_t step)
{
    if (step == 0)
        raise_error(m, PY_VALUE_ERROR, NULL, "range() arg 3 must not be zero");
    __int128 distance = step > 0 ? (__int128)stop - start : (__int128)start - stop;
    __int128 count = distance > 0 ? (distance - 1) / magnitude(step) + 1 : 0;
    Range *range = HEAP_NEW(m, Range);
    *range = (Range){start, stop, step, checked_integer(m, count).integer};
    return (Value){.type = VALUE_RANGE, .shared = range};
}

Value range_item(const Range *range, int64_t index)
{
    return value_int((int64_t)(range->start + (__int128)index * range->step));
}

static Value view_item(Machine *m, const Cursor *cursor)
{
    const DictEntry *entry = &cursor->source.dict->entries[cursor->index];
    if (cursor->source.length == VIEW_ITEMS)
        return pair_of(m, entry->key, entry->value);
    return cursor->source.length == VIEW_KEYS ? entry->key : entry->value;
}

static bool cursor_next(Machine *m, Iterator *iterator, Value *item)
{
    Cursor *cursor = (Cursor *)iterator;
    Value source = cursor->source;
    if (source.type == VALUE_VIEW && source.dict->version != cursor->version)
        refuse(m, PY_RUNTIME_ERROR, "Loop over a copy, such as list(d).",
               "dictionary changed size during iteration");
    if (source.type == VALUE_UNSET || cursor->index < 0 || cursor->index >= length_of(m, source)) {
        cursor->source = (Value){0};
        return false;
    }
    if (source.type == VALUE_RANGE)
        *item = range_item(source.shared, cursor->index);
    else
        *item = is_sequence(source) ? source.list->items[cursor->index] : view_item(m, cursor);
    cursor->index += cursor->step;
    return true;
}

static bool character_next(Machine *m, Iterator *iterator, Value *item)
{
    (void)m;
    Cursor *cursor = (Cursor *)iterator;
    Span rest = value_span(cursor->source);
    if (rest.length == 0)
        return false;
    Span after = text_skip(rest, 1);
    *item = value_string((Span){rest.data, rest.length - after.length});
    cursor->source = value_string(after);
    return true;
}

static Cursor *cursor_new(Machine *m, Value source)
{
    if (!has_length(source))
        raise_wrong_type(m, "'%s' object is not iterable", source);
    if (source.type == VALUE_DICT)
        source = (Value){.type = VALUE_VIEW, .length = VIEW_KEYS, .dict = source.dict};
    Cursor *cursor = HEAP_NEW(m, Cursor);
    cursor->iterator.next = source.type == VALUE_STRING ? character_next : cursor_next;
    cursor->iterator.type_name = "iterator";
    cursor->source = source;
    cursor->step = 1;
    cursor->version = source.type == VALUE_VIEW ? source.dict->version : 0;
    return cursor;
}

Iterator *iterate(Machine *m, Value iterable)
{
    return iterable.type == VALUE_ITERATOR ? iterable.object : &cursor_new(m, iterable)->iterator;
}

Iterator *iterate_backwards(Machine *m, Value iterable)
{
    if (iterable.type == VALUE_STRING)
        iterable = sequence_from(m, VALUE_TUPLE, iterable);
    Cursor *cursor = cursor_new(m, iterable);
    cursor->index = length_of(m, iterable) - 1;
    cursor->step = -1;
    return &cursor->iterator;
}

bool iterator_next(Machine *m, Iterator *iterator, Value *item)
{
    Value next;
    spend(m, 1);
    if (!iterator->next(m, iterator, &next))
        return false;
    *item = next;
    return true;
}

static NO_RETURN void raise_too_few(Machine *m, int expected, size_t got)
{
    raise_error(m, PY_VALUE_ERROR, NULL, "not enough values to unpack (expected %d, got %zu)",
                expected, got);
}

static void unpack_starred(Machine *m, Value iterable, Value *targets, int count, int starred)
{
    const List *all = sequence_from(m, VALUE_LIST, iterable).list;
    if (all->count + 1 < (size_t)count)
        raise_too_few(m, count - 1, all->count);
    size_t taken = all->count + 1 - count;
    for (int i = 0; i < count; i++)
        if (i != starred)
            targets[i] = all->items[i < starred ? (size_t)i : i + taken - 1];
    targets[starred] = sequence_of(m, VALUE_LIST, all->items + starred, taken);
}

void unpack(Machine *m, Value iterable, Value *targets, int count, int starred)
{
    if (starred >= 0) {
        unpack_starred(m, iterable, targets, count, starred);
        return;
    }
    if (is_sequence(iterable) && iterable.list->count == (size_t)count) {
        memcpy(targets, iterable.list->items, count * sizeof(Value));
        return;
    }
    Iterator *items = iterate(m, iterable);
    for (int i = 0; i < count; i++)
        if (!iterator_next(m, items, &targets[i]))
            raise_too_few(m, count, i);
    if (iterator_next(m, items, &(Value){0}))
        raise_error(m, PY_VALUE_ERROR, NULL, "too many values to unpack (expected %d)", count);
}
