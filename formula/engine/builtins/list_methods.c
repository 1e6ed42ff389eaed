#include <sys/param.h>

#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"

static size_t place_of(Machine *m, const Arguments *args)
{
    size_t place = list_find(m, args->self.list, args->items[0]);
    if (place == args->self.list->count)
        raise_error(m, PY_VALUE_ERROR, NULL, "%s(x): x is not in the %s", args->builtin->name,
                    value_type_name(args->self));
    return place;
}

static Value take_out(Machine *m, List *list, size_t place)
{
    Value item = list->items[place];
    size_t after = --list->count - place;
    spend(m, after / 4);
    memmove(&list->items[place], &list->items[place + 1], after * sizeof(Value));
    return item;
}

static Value method_index(Machine *m, const Arguments *args)
{
    return value_int((int64_t)place_of(m, args));
}

static Value method_count(Machine *m, const Arguments *args)
{
    int64_t count = 0;
    for (size_t i = 0; i < args->self.list->count; i++)
        count += values_equal(m, args->self.list->items[i], args->items[0]);
    return value_int(count);
}

static Value method_append(Machine *m, const Arguments *args)
{
    list_append(m, args->self.list, args->items[0]);
    return value_none();
}

static Value method_extend(Machine *m, const Arguments *args)
{
    list_extend(m, args->self.list, args->items[0]);
    return value_none();
}

static Value method_insert(Machine *m, const Arguments *args)
{
    List *list = args->self.list;
    int64_t count = (int64_t)list->count;
    int64_t index = to_integer(m, args->items[0]);
    int64_t place = index < 0 ? MAX(index + count, 0) : MIN(index, count);
    list_append(m, list, value_none());
    spend(m, (count - place) / 4);
    memmove(&list->items[place + 1], &list->items[place], (count - place) * sizeof(Value));
    list->items[place] = args->items[1];
    return value_none();
}

static Value method_pop(Machine *m, const Arguments *args)
{
    Value index = args->items[0].type == VALUE_UNSET ? value_int(-1) : args->items[0];
    return take_out(m, args->self.list,
                    resolve_index(m, args->self, index, length_of(m, args->self)));
}

static Value method_remove(Machine *m, const Arguments *args)
{
    take_out(m, args->self.list, place_of(m, args));
    return value_none();
}

static Value method_clear(Machine *m, const Arguments *args)
{
    (void)m;
    args->self.list->count = 0;
    return value_none();
}

static Value method_copy(Machine *m, const Arguments *args)
{
    return sequence_from(m, VALUE_LIST, args->self);
}

static Value method_reverse(Machine *m, const Arguments *args)
{
    list_reverse(m, args->self.list);
    return value_none();
}

/* As in CPython, the key function sees an empty list. The order that a failed sort leaves behind
 * depends on the algorithm, so that failure cannot be caught. */
static Value method_sort(Machine *m, const Arguments *args)
{
    if (args->count > 0)
        raise_error(m, PY_TYPE_ERROR, NULL, "sort() takes no positional arguments");
    List *list = args->self.list;
    List sorted = *list;
    *list = (List){0};
    m->sealed++;
    list_sort(m, &sorted, keyword_argument(args, "key"), keyword_argument(args, "reverse"));
    if (list->capacity > 0)
        raise_error(m, PY_VALUE_ERROR, NULL, "list modified during sort");
    m->sealed--;
    *list = sorted;
    return value_none();
}

const Builtin SEQUENCE_METHODS[] = {
    {"index", method_index, 1, 1},
    {"count", method_count, 1, 1},
    {0},
};

const Builtin LIST_METHODS[] = {
    {"append", method_append, 1, 1},
    {"extend", method_extend, 1, 1},
    {"insert", method_insert, 2, 2},
    {"pop", method_pop, 0, 1},
    {"remove", method_remove, 1, 1},
    {"clear", method_clear},
    {"copy", method_copy},
    {"reverse", method_reverse},
    {"sort", method_sort, 0, VARIADIC, "key reverse"},
    {0},
};
