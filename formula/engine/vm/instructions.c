/* The instructions that build and take apart objects. bytecode.h says what each one does. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"
#include "formula/engine/objects/operators.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

/* `r` is the array of registers. */
typedef void Handler(Machine *m, Value *r, const Instruction *at);

static void do_binary(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = binary_operation(m, at->op, r[at->b], r[at->c]);
}

static void do_update(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = update_operation(m, at->op, r[at->b], r[at->c]);
}

static void do_unary(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = unary_operation(m, at->op, r[at->b]);
}

static void do_attribute(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = attribute_get(m, r[at->b], r[at->c].text);
}

static void do_index(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = subscript_get(m, r[at->b], r[at->c]);
}

static void do_slice(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = subscript_slice(m, r[at->b], &r[at->c]);
}

static void do_store_index(Machine *m, Value *r, const Instruction *at)
{
    subscript_set(m, r[at->a], r[at->b], r[at->c]);
}

static void do_sequence(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = sequence_of(m, at->op, &r[at->b], at->c);
}

static void do_append(Machine *m, Value *r, const Instruction *at)
{
    list_append(m, r[at->a].list, r[at->b]);
}

static void do_extend(Machine *m, Value *r, const Instruction *at)
{
    list_extend(m, r[at->a].list, r[at->b]);
}

static void do_dict(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = dict_new(m);
}

static void do_merge(Machine *m, Value *r, const Instruction *at)
{
    Dict *dict = r[at->a].dict;
    if (at->op != MERGE_PAIRS && r[at->b].type != VALUE_DICT)
        raise_wrong_type(m, "'%s' object is not a mapping", r[at->b]);
    size_t before = dict->count;
    dict_update(m, dict, r[at->b]);
    if (at->op == MERGE_KEYWORDS && dict->count != before + r[at->b].dict->count)
        raise_error(m, PY_TYPE_ERROR, NULL, "got multiple values for a keyword argument");
}

static void do_unpack(Machine *m, Value *r, const Instruction *at)
{
    unpack(m, r[at->b], &r[at->a], at->c, at->op - 1);
}

static void do_iterate(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = iterator_value(iterate(m, r[at->b]));
}

static void do_format(Machine *m, Value *r, const Instruction *at)
{
    Value value = convert_for_format(m, r[at->b], (char)at->op);
    r[at->a] = format_value(m, value, value_span(r[at->c]));
}

static void do_join(Machine *m, Value *r, const Instruction *at)
{
    size_t start = text_begin(m);
    for (int32_t i = 0; i < at->c; i++)
        text_append(m, value_span(r[at->b + i]));
    r[at->a] = text_finish(m, start);
}

static void do_function(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = closure_new(m, &m->program->functions.items[at->b], &r[at->c]);
}

static void do_generator(Machine *m, Value *r, const Instruction *at)
{
    r[at->a] = generator_new(m, &m->program->functions.items[at->b], r[at->c]);
}

static void do_call_spread(Machine *m, Value *r, const Instruction *at)
{
    List *items = r[at->c].list;
    const Dict *named = r[at->c + 1].dict;
    uint32_t count = items->count;
    Value *keywords = heap_array(m, named->count, sizeof(Value));
    for (size_t i = 0; i < named->count; i++) {
        keywords[i] = named->entries[i].key;
        if (keywords[i].type != VALUE_STRING)
            raise_error(m, PY_TYPE_ERROR, NULL, "keywords must be strings");
        list_append(m, items, named->entries[i].value);
    }
    r[at->a] = call_value(m, r[at->b], &(Arguments){items->items, count, named->count, keywords});
}

static void do_raise(Machine *m, Value *r, const Instruction *at)
{
    Value raised = r[at->a];
    if (is_exception_class(raised))
        raised = call_value(m, raised, &(Arguments){0});
    if (raised.type != VALUE_EXCEPTION)
        raise_error(m, PY_TYPE_ERROR, "Write raise ValueError(\"...\").",
                    "exceptions must derive from BaseException");
    raise_exception(m, raised.shared);
}

static void do_catches(Machine *m, Value *r, const Instruction *at)
{
    bool is_tuple = r[at->c].type == VALUE_TUPLE;
    List classes = is_tuple ? *r[at->c].list : (List){&r[at->c], 1};
    bool catches = false;
    spend(m, classes.count);
    for (size_t i = 0; i < classes.count; i++) {
        if (!is_exception_class(classes.items[i]))
            raise_wrong_type(m, "except needs an exception class, not '%s'", classes.items[i]);
        catches |= is_instance(r[at->b], classes.items[i].shared);
    }
    r[at->a] = value_bool(catches);
}

static void do_handler(Machine *m, Value *r, const Instruction *at)
{
    (void)m;
    r[at->b] = value_int(at->a);
}

static void do_mistake(Machine *m, Value *r, const Instruction *at)
{
    (void)r;
    if (at->op == MISTAKE_LARGE_INTEGER)
        refuse_large_integer(m);
    if (at->op == MISTAKE_CARET)
        refuse(
            m, PY_TYPE_ERROR,
            "Write ** for a power, as in height ** 2. For exclusive or, use != or `airlock run`.",
            "^ is not a power: in Python it is a bitwise exclusive or");
    refuse(m, PY_SYNTAX_ERROR, DECIMAL_COMMA_HINT,
           "a comma between digits is not a decimal comma: Python reads two numbers");
}

static void do_trace(Machine *m, Value *r, const Instruction *at)
{
    trace_record(m, at->op, value_span(r[at->a]), r[at->b], NULL);
}

static Handler *const HANDLERS[OPCODE_COUNT] = {
    [DO_BINARY] = do_binary,
    [DO_UPDATE] = do_update,
    [DO_UNARY] = do_unary,
    [DO_ATTRIBUTE] = do_attribute,
    [DO_INDEX] = do_index,
    [DO_SLICE] = do_slice,
    [DO_STORE_INDEX] = do_store_index,
    [DO_SEQUENCE] = do_sequence,
    [DO_APPEND] = do_append,
    [DO_EXTEND] = do_extend,
    [DO_DICT] = do_dict,
    [DO_MERGE] = do_merge,
    [DO_UNPACK] = do_unpack,
    [DO_ITERATE] = do_iterate,
    [DO_FORMAT] = do_format,
    [DO_JOIN] = do_join,
    [DO_FUNCTION] = do_function,
    [DO_GENERATOR] = do_generator,
    [DO_CALL_SPREAD] = do_call_spread,
    [DO_RAISE] = do_raise,
    [DO_CATCHES] = do_catches,
    [DO_HANDLER] = do_handler,
    [DO_MISTAKE] = do_mistake,
    [DO_TRACE] = do_trace,
};

void execute_seldom(Machine *m, const Instruction *instruction)
{
    HANDLERS[instruction->opcode](m, m->registers, instruction);
}
