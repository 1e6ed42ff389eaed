#include "formula/engine/vm/call.h"

#include "formula/engine/objects/collections.h"

typedef enum { GENERATOR_WAITING, GENERATOR_RUNNING, GENERATOR_DONE } GeneratorState;

/* Every comprehension is one of these. Between items it keeps its window here. */
typedef struct {
    Iterator iterator;
    const Closure *closure;
    const Instruction *resume;
    Value *window;
    uint64_t activation;
    GeneratorState state;
} Generator;

static uint64_t *activation_of(Machine *m, const Function *function)
{
    return &m->activations[function - m->program->functions.items];
}

static size_t window_bytes(const Function *function)
{
    return function->window_size * sizeof(Value);
}

/* Variables live in their function's window, so they are gone once its call has ended. */
static void require_enclosing_calls(Machine *m, const Closure *closure)
{
    uint32_t outer = closure->function->parent;
    for (uint32_t i = 0; i < closure->function->reach; i++) {
        if (m->activations[outer] != closure->enclosing[i])
            refuse_unsupported(m, "a function or generator that is used outside the call whose "
                                  "variables it reads");
        outer = m->program->functions.items[outer].parent;
    }
}

static void push_frame(Machine *m, const Function *function, uint64_t activation)
{
    descend(m);
    spend(m, function->length + function->window_size);
    uint64_t *owner = activation_of(m, function);
    if (*owner) {
        size_t size = window_bytes(function);
        memcpy(heap_reserve(m, &m->saved_windows, size), &m->registers[function->window], size);
        buffer_commit(&m->saved_windows, size);
    }
    m->frames[m->frame_count++] = (Frame){function, *owner};
    *owner = activation;
}

static void pop_frame(Machine *m)
{
    Frame frame = m->frames[--m->frame_count];
    *activation_of(m, frame.function) = frame.outer_activation;
    if (frame.outer_activation) {
        size_t size = window_bytes(frame.function);
        size_t start = m->saved_windows.length - size;
        memcpy(&m->registers[frame.function->window], m->saved_windows.data + start, size);
        buffer_truncate(&m->saved_windows, start);
    }
    ascend(m);
}

/* Runs from `start`. NULL if it failed, with the calls that it made unwound. */
static const Instruction *attempt(Machine *m, const Instruction *start)
{
    jmp_buf escape;
    jmp_buf *const outer = m->escape;
    const uint32_t frame_count = m->frame_count;
    const uint32_t depth = m->depth;
    const size_t scratch_length = m->scratch.length;
    if (setjmp(escape) == 0) {
        m->escape = &escape;
        const Instruction *end = execute(m, start);
        m->escape = outer;
        return end;
    }
    m->escape = outer;
    while (m->frame_count > frame_count)
        pop_frame(m);
    m->depth = depth;
    buffer_truncate(&m->scratch, scratch_length);
    return NULL;
}

const Instruction *run_function(Machine *m, const Function *function, const Instruction *start)
{
    if (!function->has_handler)
        return execute(m, start);
    Value *handler = &m->registers[function->handler];
    handler[0] = value_int(0);
    for (;;) {
        const Instruction *end = attempt(m, start);
        if (end)
            return end;
        if (!m->raised || m->sealed || handler[0].integer == 0)
            fault_propagate(m);
        handler[1] = (Value){.type = VALUE_EXCEPTION, .shared = m->raised};
        start = &m->program->code.items[handler[0].integer];
    }
}

static Value call_closure(Machine *m, const Closure *closure, Arguments *args)
{
    const Function *function = closure->function;
    const Instruction *caller = m->at;
    require_enclosing_calls(m, closure);
    /* In recursion the arguments lie in the same window, but among its temporaries. */
    Value *window = &m->registers[function->window];
    push_frame(m, function, ++m->last_activation);
    for (uint32_t i = 0; i < function->variable_count; i++)
        window[i] = (Value){0};
    bind_parameters(m, closure, args, window);
    const Instruction *end = run_function(m, function, &m->program->code.items[function->entry]);
    Value result = m->registers[end->a];
    pop_frame(m);
    m->at = caller;
    return result;
}

Value call_value(Machine *m, Value callee, Arguments *args)
{
    if (callee.type == VALUE_BUILTIN)
        return call_builtin(m, callee.shared, args);
    if (callee.type == VALUE_FUNCTION)
        return call_closure(m, callee.shared, args);
    if (callee.type == VALUE_METHOD) {
        const Method *method = callee.shared;
        args->self = method->self;
        return call_builtin(m, method->builtin, args);
    }
    if (is_number(callee))
        raise_error(m, PY_TYPE_ERROR, "To multiply, write the *, as in 2 * (a + b).",
                    "'%s' object is not callable", value_type_name(callee));
    raise_wrong_type(m, "'%s' object is not callable", callee);
}

Value call_with_one(Machine *m, Value callee, Value argument)
{
    descend(m);
    Value result = call_value(m, callee, &(Arguments){&argument, 1});
    ascend(m);
    return result;
}

Value closure_new(Machine *m, const Function *function, const Value *defaults)
{
    uint64_t *enclosing = heap_array(m, function->reach, sizeof *enclosing);
    uint32_t outer = function->parent;
    for (uint32_t i = 0; i < function->reach; i++) {
        enclosing[i] = m->activations[outer];
        outer = m->program->functions.items[outer].parent;
    }
    Closure *closure = HEAP_NEW(m, Closure);
    *closure = (Closure){function, NULL, enclosing};
    if (function->default_count > 0)
        closure->defaults =
            sequence_of(m, VALUE_TUPLE, defaults, function->default_count).list->items;
    return (Value){.type = VALUE_FUNCTION, .shared = closure};
}

static bool generator_next(Machine *m, Iterator *iterator, Value *item)
{
    Generator *generator = (Generator *)iterator;
    if (generator->state == GENERATOR_DONE)
        return false;
    if (generator->state == GENERATOR_RUNNING)
        refuse_unsupported(m, "using a generator that has failed or is still running");
    const Function *function = generator->closure->function;
    const Instruction *caller = m->at;
    Value *window = &m->registers[function->window];
    require_enclosing_calls(m, generator->closure);
    push_frame(m, function, generator->activation);
    memcpy(window, generator->window, window_bytes(function));
    generator->state = GENERATOR_RUNNING;
    const Instruction *end = execute(m, generator->resume);
    generator->state = end->opcode == DO_YIELD ? GENERATOR_WAITING : GENERATOR_DONE;
    generator->resume = end + 1;
    *item = m->registers[end->a];
    memcpy(generator->window, window, window_bytes(function));
    pop_frame(m);
    m->at = caller;
    return generator->state == GENERATOR_WAITING;
}

Value generator_new(Machine *m, const Function *function, Value iterator)
{
    Generator *generator = HEAP_NEW(m, Generator);
    generator->iterator = (Iterator){generator_next, "generator"};
    generator->closure = closure_new(m, function, NULL).shared;
    generator->resume = &m->program->code.items[function->entry];
    generator->window = heap_array(m, function->window_size, sizeof(Value));
    generator->window[0] = iterator;
    generator->activation = ++m->last_activation;
    return iterator_value(&generator->iterator);
}
