#include <sys/param.h>

#include "base/utf8.h"
#include "formula/engine/compiler/compiler.h"

enum { MOST_FINDINGS = 50, LONGEST_SUBJECT = 200 };

Register reject(Compiler *c, const Node *node, FormulaRuleId rule, const char *hint,
                const char *format, ...)
{
    if (c->findings.count == MOST_FINDINGS)
        return 0;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(c->scratch, format, arguments);
    va_end(arguments);
    Finding finding = {formula_rule(rule)->id, ACTION_REJECT,
                       source_locate(c->source, node->start, node->end), .message = message,
                       .hint = hint ?: formula_rule(rule)->hint};
    ARENA_PUSH(c->scratch, &c->findings, finding);
    return 0;
}

Register reject_construct(Compiler *c, const Node *node, const char *what)
{
    return reject(c, node, FORMULA_RULE_CONSTRUCT, NULL, "formulas do not support %s", what);
}

void locate(Compiler *c, const Node *node)
{
    size_t low = 0;
    for (size_t high = c->line_ends.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (c->line_ends.items[middle] < node->start)
            low = middle + 1;
        else
            high = middle;
    }
    c->line = low + 1;
}

void emit(Compiler *c, Instruction instruction)
{
    ARENA_PUSH(&c->program->arena, &c->program->code, instruction);
    ARENA_PUSH(&c->program->arena, &c->program->lines, c->line);
}

Register emit_into(Compiler *c, Register into, Instruction instruction)
{
    instruction.a = into == NOWHERE ? temporaries(c, 1) : into;
    emit(c, instruction);
    return instruction.a;
}

Register emit_move(Compiler *c, Register into, Register from)
{
    if (into == NOWHERE || into == from)
        return from;
    return emit_into(c, into, (Instruction){DO_MOVE, .b = from});
}

void emit_jump(Compiler *c, Jumps *jumps, Instruction instruction)
{
    ARENA_PUSH(c->scratch, jumps, next_address(c));
    emit(c, instruction);
}

void land_jumps(Compiler *c, const Jumps *jumps)
{
    for (size_t i = 0; i < jumps->count; i++)
        c->program->code.items[jumps->items[i]].a = (int32_t)next_address(c);
}

/* The node as written, on one line. */
static Span subject_text(Compiler *c, const Node *node)
{
    if (node->kind == NODE_FUNCTION_DEF)
        return span_of(node->function.name);
    char *text = arena_alloc(c->scratch, LONGEST_SUBJECT);
    size_t length = 0;
    bool in_indent = false;
    for (uint32_t i = node->start; i < node->end && length < LONGEST_SUBJECT; i++) {
        char byte = c->source->code.data[i];
        if (!in_indent || (byte != ' ' && byte != '\t' && byte != '\n'))
            text[length++] = byte == '\n' ? ' ' : byte;
        in_indent = byte == '\n' || (in_indent && (byte == ' ' || byte == '\t'));
    }
    return (Span){text, utf8_valid_length((Span){text, length})};
}

void emit_trace(Compiler *c, TraceKind kind, const Node *subject, Register value)
{
    if (c->program->traces)
        emit(c, (Instruction){DO_TRACE, kind,
                              constant(c, program_string(c, subject_text(c, subject))), value});
}

void emit_branch_trace(Compiler *c, const Node *test, bool outcome)
{
    if (!c->program->traces)
        return;
    locate(c, test);
    emit_trace(c, TRACE_BRANCH, test, constant(c, value_bool(outcome)));
}

Register temporaries(Compiler *c, size_t count)
{
    Function *function = current_function(c);
    Register first = c->next_temporary;
    c->next_temporary += (Register)count;
    function->window_size =
        MAX(function->window_size, (uint32_t)(c->next_temporary - function->window));
    return first;
}

Register constant(Compiler *c, Value value)
{
    ARENA_PUSH(&c->program->arena, &c->program->constants, value);
    return -(Register)c->program->constants.count;
}

Value constant_in(const Compiler *c, Register place)
{
    return place < 0 ? c->program->constants.items[-1 - place] : (Value){0};
}

Value program_string(Compiler *c, Span text)
{
    return value_string((Span){arena_copy(&c->program->arena, text), text.length});
}
