/* print, text from values, types, and the exception classes. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/objects/collections.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

static void write_output(Machine *m, Span text)
{
    spend(m, 1);
    if (text.length > FORMULA_MAX_OUTPUT - m->output.length)
        reach_limit(m, FAULT_OUTPUT);
    memcpy(heap_reserve(m, &m->output, text.length), text.data, text.length);
    buffer_commit(&m->output, text.length);
}

static Span text_keyword(Machine *m, const Arguments *args, const char *name, Span fallback)
{
    Value given = keyword_argument(args, name);
    return is_given(given) ? to_text(m, given) : fallback;
}

static Value builtin_print(Machine *m, const Arguments *args)
{
    Span separator = text_keyword(m, args, "sep", SPAN(" "));
    Span end = text_keyword(m, args, "end", SPAN("\n"));
    for (uint32_t i = 0; i < args->count; i++) {
        if (i > 0)
            write_output(m, separator);
        write_output(m, value_span(text_of(m, args->items[i], STYLE_STR)));
    }
    write_output(m, end);
    return value_none();
}

static Value builtin_text(Machine *m, const Arguments *args)
{
    if (args->items[0].type == VALUE_UNSET)
        return value_string(SPAN(""));
    return text_of(m, args->items[0], args->builtin->variant);
}

static Value builtin_format(Machine *m, const Arguments *args)
{
    Value spec = args->items[1];
    return format_value(m, args->items[0], spec.type == VALUE_UNSET ? SPAN("") : to_text(m, spec));
}

static Value make_none(Machine *m, const Arguments *args)
{
    (void)m;
    (void)args;
    return value_none();
}

static Value builtin_type(Machine *m, const Arguments *args)
{
    static const Builtin none_type = {"NoneType", make_none, .makes = VALUE_NONE};
    if (args->items[0].type == VALUE_NONE)
        return (Value){.type = VALUE_BUILTIN, .shared = &none_type};
    refuse_if_quantity(m, args->items[0]);
    Value class = class_of(args->items[0]);
    if (class.type == VALUE_UNSET)
        refuse_unsupported(m, "type() of anything but data");
    return class;
}

static Value builtin_isinstance(Machine *m, const Arguments *args)
{
    Value given = args->items[1];
    List classes = given.type == VALUE_TUPLE ? *given.list : (List){&given, 1};
    refuse_if_quantity(m, args->items[0]);
    spend(m, classes.count);
    for (size_t i = 0; i < classes.count; i++) {
        if (!is_class(classes.items[i]))
            refuse(m, PY_TYPE_ERROR, NULL, "isinstance() arg 2 must be a type or a tuple of types");
        if (is_instance(args->items[0], classes.items[i].shared))
            return value_bool(true);
    }
    return value_bool(false);
}

static Value make_exception(Machine *m, const Arguments *args)
{
    Exception *exception = HEAP_NEW(m, Exception);
    *exception = (Exception){args->builtin->variant, SPAN(""), .is_verbatim = true};
    if (args->count == 1) {
        ReprStyle style = exception->type == PY_KEY_ERROR ? STYLE_REPR : STYLE_STR;
        exception->message = value_span(text_of(m, args->items[0], style));
        exception->argument = args->items[0];
    } else if (args->count > 1) {
        Value all = sequence_of(m, VALUE_TUPLE, args->items, args->count);
        exception->message = value_span(text_of(m, all, STYLE_STR));
        exception->is_verbatim = exception->type != PY_SYNTAX_ERROR;
    }
    return (Value){.type = VALUE_EXCEPTION, .shared = exception};
}

const Builtin OBJECT_BUILTINS[] = {
    {"print", builtin_print, 0, VARIADIC, "sep end flush"},
    {"str", builtin_text, 0, 1, "object", STYLE_STR, .makes = VALUE_STRING},
    {"repr", builtin_text, 1, 1, NULL, STYLE_REPR},
    {"format", builtin_format, 1, 2},
    {"type", builtin_type, 1, 1},
    {"isinstance", builtin_isinstance, 2, 2},
    {0},
};

const Builtin EXCEPTION_CLASSES[] = {
#define X(type, name, base) {name, make_exception, 0, VARIADIC, NULL, PY_##type, VALUE_EXCEPTION},
    EXCEPTION_TYPES(X)
#undef X
        {0},
};
