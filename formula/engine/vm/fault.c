#include <stdio.h>

#include "base/utf8.h"
#include "formula/engine/vm/runtime.h"

enum { MESSAGE_SIZE = 1024 };

static const struct {
    const char *name;
    ExceptionType base;
} TYPES[] = {
#define X(type, name, base) {name, PY_##base},
    EXCEPTION_TYPES(X)
#undef X
};

static const Fault LIMITS[] = {
    [FAULT_STEPS] = {FAULT_STEPS, "TimeoutError", "the formula took more than 20 million steps",
                     "Loop over less, or use `airlock run` for long computations."},
    [FAULT_DEPTH] = {FAULT_DEPTH, "RecursionError",
                     "calls are nested more than 200 deep, or containers more than 100",
                     "Check that the recursion ends, and that no list holds itself."},
    [FAULT_MEMORY] = {FAULT_MEMORY, "MemoryError", "the formula needs more than 64 MiB of memory",
                      "Build smaller lists and strings, or use `airlock run`."},
    [FAULT_OUTPUT] = {FAULT_OUTPUT, "MemoryError", "the formula's output is larger than 1 MiB",
                      "Print or return less, or use `airlock run`."},
    [FAULT_INTERNAL] = {FAULT_INTERNAL, "MemoryError", "out of memory"},
};

const char *exception_name(ExceptionType type)
{
    return TYPES[type].name;
}

bool exception_derives(ExceptionType type, ExceptionType base)
{
    while (type != base && type != PY_BASE_EXCEPTION)
        type = TYPES[type].base;
    return type == base;
}

uint32_t current_line(const Machine *m)
{
    return m->at ? m->program->lines.items[m->at - m->program->code.items] : 0;
}

void fault_propagate(Machine *m)
{
    m->needs_reset = true;
    longjmp(*m->escape, 1);
}

void reach_limit(Machine *m, FaultKind kind)
{
    m->fault = LIMITS[kind];
    m->fault.line = current_line(m);
    m->raised = NULL;
    fault_propagate(m);
}

static NO_RETURN void fail_with(Machine *m, Exception exception, bool can_be_caught)
{
    Exception *raised = HEAP_NEW(m, Exception);
    *raised = exception;
    raised->message.data = heap_copy(m, exception.message);
    raised->line = exception.line ? exception.line : current_line(m);
    m->fault = (Fault){FAULT_ERROR, exception_name(raised->type), raised->message.data,
                       raised->hint, raised->line};
    m->raised = can_be_caught ? raised : NULL;
    fault_propagate(m);
}

static Span format_message(Machine *m, const char *format, va_list arguments)
{
    char text[MESSAGE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    Span message = {text, utf8_valid_length(span_of(text))};
    return (Span){heap_copy(m, message), message.length};
}

void raise_exception(Machine *m, const Exception *exception)
{
    fail_with(m, *exception, true);
}

void raise_verbatim(Machine *m, ExceptionType type, const char *hint, Span message)
{
    fail_with(m, (Exception){type, message, .is_verbatim = true, .hint = hint}, true);
}

void raise_error(Machine *m, ExceptionType type, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Span message = format_message(m, format, arguments);
    va_end(arguments);
    fail_with(m, (Exception){type, message, .hint = hint}, true);
}

void refuse(Machine *m, ExceptionType type, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Span message = format_message(m, format, arguments);
    va_end(arguments);
    fail_with(m, (Exception){type, message, .hint = hint}, false);
}

void refuse_unsupported(Machine *m, const char *what)
{
    refuse(m, PY_NOT_IMPLEMENTED_ERROR, "Use `airlock run` for full Python.",
           "formulas do not support %s", what);
}

void refuse_large_integer(Machine *m)
{
    refuse(m, PY_OVERFLOW_ERROR,
           "Use a float, as in 1e23 or 10.0 ** 23, or `airlock run` for integers of any size.",
           "the integer is beyond the supported range, -2**63 to 2**63 - 1");
}

void refuse_nan(Machine *m)
{
    refuse(m, PY_VALUE_ERROR,
           "NaN compares false with everything, so formulas never hold it. Use None for a missing "
           "value, and test for it with `is None`.",
           "the result is NaN (not a number)");
}

void refuse_if_quantity(Machine *m, Value value)
{
    if (value.type != VALUE_QUANTITY)
        return;
    char amount[FLOAT_REPR_SIZE];
    float_repr(value.quantity->amount, amount);
    refuse(m, PY_UNIT_ERROR,
           "Say which unit the formula needs, as in convert(x, \"mg/dL\"), or "
           "convert(x, \"mg/dL\", \"creatinine\") between mass and moles.",
           "%s %.*s has a unit, so it cannot be used until it is converted", amount,
           SPAN_FORMAT(value.quantity->unit));
}

static const char *wrong_type_hint(Value value)
{
    if (value.type == VALUE_NONE)
        return "A value is missing (None). Give it, or test for it with `is None`.";
    if (value.type == VALUE_STRING)
        return "A value is text. Give a number, or a number with a known unit for convert().";
    if (value.type == VALUE_TUPLE)
        return "A comma makes a tuple. Write decimals with a point: 1.5.";
    if (value.type == VALUE_BUILTIN)
        return "The name is one of Python's built-ins. Call it, or give an input of that name.";
    return NULL;
}

void raise_wrong_type(Machine *m, const char *format, Value value)
{
    refuse_if_quantity(m, value);
    raise_error(m, PY_TYPE_ERROR, wrong_type_hint(value), format, value_type_name(value));
}

void raise_wrong_types(Machine *m, const char *format, const char *symbol, Value left, Value right)
{
    refuse_if_quantity(m, left);
    refuse_if_quantity(m, right);
    const char *hint = wrong_type_hint(left) ?: wrong_type_hint(right);
    raise_error(m, PY_TYPE_ERROR, hint, format, symbol, value_type_name(left),
                value_type_name(right));
}
