/* The built-ins that make or go through collections. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"

/* An iterator that draws on others: zip, enumerate, map or filter. */
typedef struct {
    Iterator iterator;
    Iterator **sources;
    uint32_t count;
    Value extra; /* the next number, or the function */
} Adapter;

static Value adapter_new(Machine *m, Iterator kind, const Value *sources, uint32_t count,
                         Value extra)
{
    Adapter *adapter = HEAP_NEW(m, Adapter);
    *adapter = (Adapter){kind, heap_array(m, count, sizeof(Iterator *)), count, extra};
    for (uint32_t i = 0; i < count; i++)
        adapter->sources[i] = iterate(m, sources[i]);
    return iterator_value(&adapter->iterator);
}

static bool draw(Machine *m, Iterator *source, Value *item)
{
    descend(m);
    bool found = iterator_next(m, source, item);
    ascend(m);
    return found;
}

static bool zip_next(Machine *m, Iterator *iterator, Value *item)
{
    Adapter *zip = (Adapter *)iterator;
    *item = sequence_new(m, VALUE_TUPLE, zip->count);
    for (List *row = item->list; row->count < zip->count; row->count++)
        if (!draw(m, zip->sources[row->count], &row->items[row->count]))
            return false;
    return zip->count > 0;
}

static bool enumerate_next(Machine *m, Iterator *iterator, Value *item)
{
    Adapter *enumerate = (Adapter *)iterator;
    if (!draw(m, enumerate->sources[0], item))
        return false;
    *item = pair_of(m, enumerate->extra, *item);
    enumerate->extra = number_operation(m, OP_ADD, enumerate->extra, value_int(1));
    return true;
}

static bool map_next(Machine *m, Iterator *iterator, Value *item)
{
    if (!zip_next(m, iterator, item))
        return false;
    descend(m);
    Arguments args = {item->list->items, item->list->count};
    *item = call_value(m, ((Adapter *)iterator)->extra, &args);
    ascend(m);
    return true;
}

static bool filter_next(Machine *m, Iterator *iterator, Value *item)
{
    Adapter *filter = (Adapter *)iterator;
    while (draw(m, filter->sources[0], item))
        if (is_true(m, is_given(filter->extra) ? call_with_one(m, filter->extra, *item) : *item))
            return true;
    return false;
}

static Value builtin_zip(Machine *m, const Arguments *args)
{
    return adapter_new(m, (Iterator){zip_next, "zip"}, args->items, args->count, value_none());
}

static Value builtin_enumerate(Machine *m, const Arguments *args)
{
    int64_t start = args->items[1].type == VALUE_UNSET ? 0 : to_integer(m, args->items[1]);
    return adapter_new(m, (Iterator){enumerate_next, "enumerate"}, args->items, 1,
                       value_int(start));
}

static Value builtin_map(Machine *m, const Arguments *args)
{
    return adapter_new(m, (Iterator){map_next, "map"}, args->items + 1, args->count - 1,
                       args->items[0]);
}

static Value builtin_filter(Machine *m, const Arguments *args)
{
    return adapter_new(m, (Iterator){filter_next, "filter"}, args->items + 1, 1, args->items[0]);
}

static Value builtin_iter(Machine *m, const Arguments *args)
{
    return iterator_value(iterate(m, args->items[0]));
}

static Value builtin_reversed(Machine *m, const Arguments *args)
{
    return iterator_value(iterate_backwards(m, args->items[0]));
}

static Value builtin_next(Machine *m, const Arguments *args)
{
    if (args->items[0].type != VALUE_ITERATOR)
        raise_wrong_type(m, "'%s' object is not an iterator", args->items[0]);
    Value item = args->items[1];
    if (draw(m, args->items[0].object, &item) || item.type != VALUE_UNSET)
        return item;
    /* On its way out of a call, Python's map() or a generator could give it another meaning. */
    m->sealed += m->depth > 0;
    raise_verbatim(m, PY_STOP_ITERATION,
                   "Nothing matched. Cover every case, or give next() a default.", SPAN(""));
}

static Value builtin_range(Machine *m, const Arguments *args)
{
    int64_t first = to_integer(m, args->items[0]);
    if (args->items[1].type == VALUE_UNSET)
        return range_new(m, 0, first, 1);
    int64_t stop = to_integer(m, args->items[1]);
    return range_new(m, first, stop,
                     args->items[2].type == VALUE_UNSET ? 1 : to_integer(m, args->items[2]));
}

static Value builtin_len(Machine *m, const Arguments *args)
{
    return value_int(length_of(m, args->items[0]));
}

static Value builtin_sequence(Machine *m, const Arguments *args)
{
    if (args->items[0].type == VALUE_UNSET)
        return sequence_new(m, args->builtin->makes, 0);
    return sequence_from(m, args->builtin->makes, args->items[0]);
}

static Value builtin_dict(Machine *m, const Arguments *args)
{
    Value dict = dict_new(m);
    dict_update_from_call(m, dict.dict, args);
    return dict;
}

static Value builtin_sorted(Machine *m, const Arguments *args)
{
    if (args->count != 1)
        refuse(m, PY_TYPE_ERROR, NULL, "sorted() takes exactly 1 positional argument");
    Value sorted = sequence_from(m, VALUE_LIST, args->items[0]);
    list_sort(m, sorted.list, keyword_argument(args, "key"), keyword_argument(args, "reverse"));
    return sorted;
}

/* any and all. The variant is the truth that settles it. */
static Value builtin_quantifier(Machine *m, const Arguments *args)
{
    bool decisive = args->builtin->variant;
    Iterator *items = iterate(m, args->items[0]);
    for (Value item; iterator_next(m, items, &item);)
        if (is_true(m, item) == decisive)
            return value_bool(decisive);
    return value_bool(!decisive);
}

const Builtin ITERATION_BUILTINS[] = {
    {"len", builtin_len, 1, 1},
    {"range", builtin_range, 1, 3, .makes = VALUE_RANGE},
    {"list", builtin_sequence, 0, 1, .makes = VALUE_LIST},
    {"tuple", builtin_sequence, 0, 1, .makes = VALUE_TUPLE},
    {"dict", builtin_dict, 0, VARIADIC, "*", .makes = VALUE_DICT},
    {"sorted", builtin_sorted, 1, VARIADIC, "key reverse"},
    {"reversed", builtin_reversed, 1, 1},
    {"any", builtin_quantifier, 1, 1, NULL, true},
    {"all", builtin_quantifier, 1, 1, NULL, false},
    {"zip", builtin_zip, 0, VARIADIC},
    {"enumerate", builtin_enumerate, 1, 2, "iterable start"},
    {"map", builtin_map, 2, VARIADIC},
    {"filter", builtin_filter, 2, 2},
    {"iter", builtin_iter, 1, 1},
    {"next", builtin_next, 1, 2},
    {0},
};
