#include <sys/param.h>

#include "base/utf8.h"
#include "formula/engine/text/repr.h"
#include "formula/engine/text/text.h"
#include "formula/engine/vm/call.h"

enum { LONGEST_RESULT = 200 };

/* Unlike repr() in a formula, this cannot fail: explaining must not change the outcome. */
static const char *short_repr(Machine *m, Value value)
{
    size_t start = text_begin(m);
    ReprStatus status = repr_append(&m->scratch, value, STYLE_REPR, LONGEST_RESULT);
    Span text = span_skip(buffer_span(&m->scratch), start);
    text.length = utf8_valid_length((Span){text.data, MIN(text.length, (size_t)LONGEST_RESULT)});
    const char *copy = arena_printf(&m->heap, "%.*s%s", SPAN_FORMAT(text), status ? "..." : "");
    buffer_truncate(&m->scratch, start);
    return m->scratch.failed ? NULL : copy;
}

static bool is_scalar(Value value)
{
    return value.type < VALUE_TUPLE && value.type != VALUE_QUANTITY
        && !(value.type == VALUE_FLOAT && __builtin_isinf(value.real))
        && !(value.type == VALUE_STRING && value.length > LONGEST_RESULT);
}

void trace_record(Machine *m, TraceKind kind, Span subject, Value result, const char *text)
{
    if (!m->program->traces)
        return;
    m->needs_reset = true;
    if (m->trace.count == FORMULA_MAX_TRACE) {
        m->trace.dropped++;
        return;
    }
    TraceStep step = {kind, current_line(m), arena_copy(&m->heap, subject),
                      text ?: short_repr(m, result), is_scalar(result) ? result : (Value){0}};
    if (!step.subject || !step.result || !ARENA_PUSH(&m->heap, &m->trace, step))
        reach_limit(m, FAULT_INTERNAL);
}
