/* Matches the arguments of a call to the parameters of what is called. */
#include "formula/engine/objects/collections.h"
#include "formula/engine/vm/call.h"

static bool takes_position(const Parameter *parameter)
{
    return parameter->kind == PARAMETER_POSITIONAL_ONLY || parameter->kind == PARAMETER_ORDINARY;
}

static bool takes_keyword(const Parameter *parameter)
{
    return parameter->kind == PARAMETER_ORDINARY || parameter->kind == PARAMETER_KEYWORD_ONLY;
}

static void bind_positions(Machine *m, const Function *function, const Arguments *args,
                           Value *places)
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Parameter *parameter = &function->parameters[i];
        if (takes_position(parameter) && used < args->count) {
            places[i] = args->items[used++];
        } else if (parameter->kind == PARAMETER_STAR) {
            places[i] = sequence_of(m, VALUE_TUPLE, args->items + used, args->count - used);
            used = args->count;
        } else if (parameter->kind == PARAMETER_DOUBLE_STAR) {
            places[i] = dict_new(m);
        }
    }
    if (used < args->count)
        raise_error(m, PY_TYPE_ERROR, NULL, "%s() takes %u positional argument%s but %u were given",
                    function->name, used, used == 1 ? "" : "s", args->count);
}

static void bind_keyword(Machine *m, const Function *function, Value keyword, Value argument,
                         Value *places)
{
    spend(m, function->parameter_count * (1 + (size_t)keyword.length / 64));
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Parameter *parameter = &function->parameters[i];
        if (parameter->kind == PARAMETER_DOUBLE_STAR) {
            dict_set(m, places[i].dict, keyword, argument);
            return;
        }
        if (!takes_keyword(parameter) || !span_equal(value_span(keyword), parameter->name))
            continue;
        if (places[i].type != VALUE_UNSET)
            raise_error(m, PY_TYPE_ERROR, NULL, "%s() got multiple values for argument '%s'",
                        function->name, parameter->name.data);
        places[i] = argument;
        return;
    }
    raise_error(m, PY_TYPE_ERROR, NULL, "%s() got an unexpected keyword argument '%.*s'",
                function->name, SPAN_FORMAT(value_span(keyword)));
}

void bind_parameters(Machine *m, const Closure *closure, const Arguments *args, Value *places)
{
    const Function *function = closure->function;
    if (function->is_plain && args->count == function->parameter_count && !args->keyword_count) {
        for (uint32_t i = 0; i < args->count; i++)
            places[i] = args->items[i];
        return;
    }
    bind_positions(m, function, args, places);
    for (uint32_t i = 0; i < args->keyword_count; i++)
        bind_keyword(m, function, args->keywords[i], args->items[args->count + i], places);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Parameter *parameter = &function->parameters[i];
        if (places[i].type != VALUE_UNSET)
            continue;
        if (parameter->default_index < 0)
            raise_error(m, PY_TYPE_ERROR, NULL, "%s() missing required argument '%s'",
                        function->name, parameter->name.data);
        places[i] = closure->defaults[parameter->default_index];
    }
}

/* A built-in of ours may take fewer forms than Python's, so none of its complaints can be caught.
 */
static size_t keyword_place(Machine *m, const Builtin *builtin, Value keyword)
{
    Span rest = span_of(builtin->parameters);
    Span name;
    for (size_t place = 0; span_split(&rest, ' ', &name); place++)
        if (span_is(name, "*") || (!span_is(name, "_") && span_equal(name, value_span(keyword))))
            return place;
    refuse(m, PY_TYPE_ERROR, NULL, "%s() got an unexpected keyword argument '%.*s'", builtin->name,
           SPAN_FORMAT(value_span(keyword)));
}

static NO_RETURN void refuse_count(Machine *m, const Builtin *builtin, uint32_t count)
{
    bool too_many = builtin->most != VARIADIC && count > builtin->most;
    unsigned bound = too_many ? builtin->most : builtin->least;
    refuse(m, PY_TYPE_ERROR, too_many ? "Write decimals with a point, not a comma." : NULL,
           "%s() takes at %s %u argument%s (%u given)", builtin->name, too_many ? "most" : "least",
           bound, bound == 1 ? "" : "s", count);
}

static Value call_padded(Machine *m, const Builtin *builtin, const Arguments *args)
{
    Value places[MAX_BUILTIN_PARAMETERS] = {0};
    if (args->count > builtin->most)
        refuse_count(m, builtin, args->count);
    for (uint32_t i = 0; i < args->count; i++)
        places[i] = args->items[i];
    for (uint32_t i = 0; i < args->keyword_count; i++) {
        size_t place = keyword_place(m, builtin, args->keywords[i]);
        if (place < args->count)
            refuse(m, PY_TYPE_ERROR, NULL, "%s() got multiple values for argument '%.*s'",
                   builtin->name, SPAN_FORMAT(value_span(args->keywords[i])));
        places[place] = args->items[args->count + i];
    }
    for (uint32_t i = 0; i < builtin->least; i++)
        if (places[i].type == VALUE_UNSET)
            refuse_count(m, builtin, i);
    return builtin->call(m, &(Arguments){places, builtin->most, 0, NULL, builtin, args->self});
}

Value call_builtin(Machine *m, const Builtin *builtin, Arguments *args)
{
    args->builtin = builtin;
    if (builtin->most != VARIADIC) {
        bool is_complete = args->count == builtin->most && args->keyword_count == 0;
        return is_complete ? builtin->call(m, args) : call_padded(m, builtin, args);
    }
    if (args->count < builtin->least)
        refuse_count(m, builtin, args->count);
    for (uint32_t i = 0; i < args->keyword_count; i++)
        keyword_place(m, builtin, args->keywords[i]);
    return builtin->call(m, args);
}

Value keyword_argument(const Arguments *args, const char *name)
{
    for (uint32_t i = 0; i < args->keyword_count; i++)
        if (span_is(value_span(args->keywords[i]), name))
            return args->items[args->count + i];
    return (Value){0};
}
