#include <sys/param.h>

#include "formula/engine/objects/collections.h"
#include "formula/engine/vm/call.h"

enum { FIRST_CAPACITY = 4 };

static void reserve(Machine *m, List *list, size_t count)
{
    if (count <= list->capacity)
        return;
    size_t capacity = MAX(count, MAX(2 * list->capacity, (size_t)FIRST_CAPACITY));
    Value *items = heap_array(m, capacity, sizeof(Value));
    if (list->count > 0)
        memcpy(items, list->items, list->count * sizeof(Value));
    list->items = items;
    list->capacity = capacity;
}

static void append_all(Machine *m, List *list, const Value *items, size_t count)
{
    reserve(m, list, list->count + count);
    spend(m, count / 4);
    for (size_t i = 0; i < count; i++)
        list->items[list->count++] = items[i];
}

Value sequence_new(Machine *m, ValueType type, size_t capacity)
{
    List *list = HEAP_NEW(m, List);
    *list = (List){heap_array(m, capacity, sizeof(Value)), 0, capacity};
    return (Value){.type = type, .list = list};
}

Value sequence_of(Machine *m, ValueType type, const Value *items, size_t count)
{
    Value sequence = sequence_new(m, type, count);
    append_all(m, sequence.list, items, count);
    return sequence;
}

Value sequence_from(Machine *m, ValueType type, Value iterable)
{
    bool is_counted = has_length(iterable) && iterable.type != VALUE_STRING;
    Value sequence = sequence_new(m, type, is_counted ? length_of(m, iterable) : 0);
    list_extend(m, sequence.list, iterable);
    return sequence;
}

Value pair_of(Machine *m, Value first, Value second)
{
    return sequence_of(m, VALUE_TUPLE, (Value[]){first, second}, 2);
}

void list_append(Machine *m, List *list, Value item)
{
    append_all(m, list, &item, 1);
}

void list_extend(Machine *m, List *list, Value iterable)
{
    if (is_sequence(iterable)) {
        append_all(m, list, iterable.list->items, iterable.list->count);
        return;
    }
    Iterator *items = iterate(m, iterable);
    for (Value item; iterator_next(m, items, &item);)
        list_append(m, list, item);
}

void list_reverse(Machine *m, List *list)
{
    spend(m, list->count);
    for (size_t low = 0, high = list->count; low + 1 < high; low++, high--) {
        Value item = list->items[low];
        list->items[low] = list->items[high - 1];
        list->items[high - 1] = item;
    }
}

size_t list_find(Machine *m, const List *list, Value item)
{
    size_t place = 0;
    while (place < list->count && !values_equal(m, list->items[place], item))
        place++;
    return place;
}

typedef struct {
    const Value *keys;
    Operator precedes;
    size_t count;
} Sort;

/* Merges each two neighbouring runs of `width` places in `from` into one run in `to`. */
static void merge_runs(Machine *m, const Sort *sort, const uint32_t *from, uint32_t *to,
                       size_t width)
{
    spend(m, sort->count);
    for (size_t start = 0; start < sort->count; start += 2 * width) {
        size_t middle = MIN(start + width, sort->count);
        size_t end = MIN(middle + width, sort->count);
        size_t left = start;
        size_t right = middle;
        for (size_t i = start; i < end; i++) {
            bool take_right = left == middle
                           || (right < end
                               && compare_values(m, sort->precedes, sort->keys[from[right]],
                                                 sort->keys[from[left]]));
            to[i] = from[take_right ? right++ : left++];
        }
    }
}

void list_sort(Machine *m, List *list, Value key, Value reverse)
{
    bool descending = reverse.type != VALUE_UNSET && to_integer(m, reverse) != 0;
    size_t count = list->count;
    const Value *items = sequence_of(m, VALUE_LIST, list->items, count).list->items;
    Value *keys = list->items;
    uint32_t *order = heap_array(m, count, sizeof *order);
    uint32_t *spare = heap_array(m, count, sizeof *spare);
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        if (is_given(key))
            keys[i] = call_with_one(m, key, items[i]);
    }
    Sort sort = {keys, descending ? OP_GT : OP_LT, count};
    for (size_t width = 1; width < count; width *= 2) {
        merge_runs(m, &sort, order, spare, width);
        uint32_t *merged = spare;
        spare = order;
        order = merged;
    }
    for (size_t i = 0; i < count; i++)
        list->items[i] = items[order[i]];
}
