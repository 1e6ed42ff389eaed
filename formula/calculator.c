/* Compiles a formula with its declarations, and runs it once its inputs are in order. */
#include <stdlib.h>

#include "base/stack.h"
#include "base/suggest.h"
#include "formula/calculator_state.h"
#include "formula/library.h"
#include "formula/spelling.h"

static bool is_free(const Calculator *calculator)
{
    return !calculator->declaration.title;
}

static void mark_number(Calculator *calculator, const Node *operand)
{
    int index =
        operand->kind == NODE_NAME ? calculator_find(calculator, span_of(operand->name)) : -1;
    if (index >= 0 && calculator->slots[index].required)
        calculator->slots[index].wants_number = true;
}

/* Whether a chain of "+" has a string in it, and so joins text. */
static bool joins_text(const Node *node)
{
    for (;; node = node->binary.left) {
        bool is_sum = node->kind == NODE_BIN_OP || node->kind == NODE_AUG_ASSIGN;
        const Node *last = is_sum ? node->binary.right : node;
        if (last->kind == NODE_JOINED_STR
            || (last->kind == NODE_CONSTANT && last->constant.type == CONSTANT_STRING))
            return true;
        if (!is_sum)
            return false;
    }
}

static bool is_arithmetic(const Node *node)
{
    if (node->kind != NODE_BIN_OP && node->kind != NODE_AUG_ASSIGN)
        return false;
    return node->op == OP_SUB || node->op == OP_MULT || node->op == OP_DIV
        || node->op == OP_FLOOR_DIV || node->op == OP_POW
        || (node->op == OP_ADD && node->kind == NODE_BIN_OP && !joins_text(node));
}

/* Python's "70" * 2 is "7070". Knowing which inputs meet arithmetic lets such text be refused. */
static bool mark_numbers(const Node *node, void *calculator)
{
    if (is_arithmetic(node)) {
        mark_number(calculator, node->binary.left);
        mark_number(calculator, node->binary.right);
    }
    return node_each_child(node, mark_numbers, calculator);
}

static void mark_all_numbers(void *calculator)
{
    mark_numbers(((Calculator *)calculator)->syntax.module, calculator);
}

/* A free formula's inputs are the machine's, in the same order. */
static bool list_free_inputs(Calculator *calculator)
{
    size_t count = 0;
    const ProgramInput *read = program_inputs(calculator->program, &count);
    Input *inputs = arena_array(&calculator->arena, count + 1, sizeof *inputs);
    calculator->slots = arena_array(&calculator->arena, count + 1, sizeof(Slot));
    if (!inputs || !calculator->slots)
        return false;
    for (size_t i = 0; i < count; i++) {
        inputs[i] = (Input){read[i].name, INPUT_ANY};
        calculator->slots[i] = (Slot){.machine_slot = (int)i, .required = read[i].required};
    }
    calculator->declaration.inputs = (Inputs){inputs, count};
    return !count || stack_call_with_room(mark_all_numbers, calculator);
}

static bool reject_undeclared(Calculator *calculator, const ProgramInput *read)
{
    Arena *arena = &calculator->arena;
    const char *message = arena_printf(arena, "%s is neither declared nor assigned", read->name);
    const char *hint = arena_printf(arena, "Declare it: %s = number(\"What it is\").", read->name);
    Location location = {read->line, 1, read->line, 1};
    return message && hint
        && ARENA_PUSH(arena, &calculator->findings, declaration_finding(location, message, hint));
}

static bool link_declared_inputs(Calculator *calculator)
{
    Inputs inputs = calculator->declaration.inputs;
    if (!(calculator->slots = arena_array(&calculator->arena, inputs.count + 1, sizeof(Slot))))
        return false;
    for (size_t i = 0; i < inputs.count; i++) {
        calculator->slots[i] = (Slot){
            .machine_slot = program_find_input(calculator->program, span_of(inputs.items[i].name)),
            .required = !inputs.items[i].fallback.type,
            .wants_number = inputs.items[i].kind == INPUT_NUMBER,
        };
    }
    size_t count = 0;
    const ProgramInput *read = program_inputs(calculator->program, &count);
    for (size_t i = 0; i < count; i++) {
        int index = calculator_find(calculator, span_of(read[i].name));
        if (read[i].required && (index < 0 || calculator->slots[index].machine_slot != (int)i))
            return reject_undeclared(calculator, &read[i]);
    }
    return true;
}

static bool compile_body(Calculator *calculator, bool explain, Error *err)
{
    Arena *arena = &calculator->arena;
    Syntax body = calculator->syntax;
    Node module;
    if (body.status == SYNTAX_OK) {
        if (!declaration_read(arena, &body, &calculator->declaration, &calculator->findings, err))
            return false;
        module = *body.module;
        module.block = calculator->declaration.body;
        body.module = &module;
    }
    return calculator->findings.count
        || program_compile(arena, &body, (ProgramOptions){.trace = explain}, &calculator->program,
                           &calculator->findings, err);
}

static bool compile(Calculator *calculator, SourceInput source, bool explain, Error *err)
{
    if (!(source.bytes.data = arena_copy(&calculator->arena, source.bytes)))
        return error_no_memory(err);
    if (!syntax_parse(&calculator->arena, source, &calculator->syntax, err)
        || !compile_body(calculator, explain, err))
        return false;
    if (calculator->program
        && (!(is_free(calculator) ? list_free_inputs : link_declared_inputs)(calculator)
            || !(calculator->machine = machine_new(calculator->program))))
        return error_no_memory(err);
    if (calculator->findings.count)
        calculator->declaration.inputs.count = 0;
    calculator_clear(calculator);
    return true;
}

Calculator *calculator_new(const CalculatorOptions *options, Error *err)
{
    SourceInput source = options->name ? (SourceInput){.is_text = true} : options->source;
    if (options->name && !library_find(options->name, &source.bytes, err))
        return NULL;
    Calculator *calculator = calloc(1, sizeof *calculator);
    if (!calculator) {
        error_no_memory(err);
        return NULL;
    }
    if (!compile(calculator, source, options->explain, err))
        calculator_release(&calculator);
    return calculator;
}

void calculator_free(Calculator *calculator)
{
    if (!calculator)
        return;
    for (size_t i = 0; calculator->slots && i < calculator->declaration.inputs.count; i++) {
        buffer_free(&calculator->slots[i].text);
        buffer_free(&calculator->slots[i].unit);
        arena_free(&calculator->slots[i].json);
    }
    if (calculator->machine)
        machine_free(calculator->machine);
    if (calculator->program)
        program_free(calculator->program);
    buffer_free(&calculator->message);
    buffer_free(&calculator->hint);
    arena_free(&calculator->arena);
    free(calculator);
}

void calculator_release(Calculator **calculator)
{
    calculator_free(*calculator);
    *calculator = NULL;
}

Findings calculator_findings(const Calculator *calculator)
{
    return calculator->findings;
}

const Source *calculator_source(const Calculator *calculator)
{
    return &calculator->syntax.source;
}

const Declaration *calculator_declaration(const Calculator *calculator)
{
    return &calculator->declaration;
}

int calculator_find(const Calculator *calculator, Span name)
{
    Inputs inputs = calculator->declaration.inputs;
    if (is_free(calculator) && inputs.count)
        return program_find_input(calculator->program, name);
    for (size_t i = 0; i < inputs.count; i++) {
        if (spelling_equal(name, span_of(inputs.items[i].name)))
            return (int)i;
    }
    return -1;
}

static void note_unknown_name(Calculator *calculator, Span name)
{
    Inputs inputs = calculator->declaration.inputs;
    AUTO_BUFFER typed = {0};
    AUTO_BUFFER names = {0};
    buffer_printf(&typed, "%.*s", SPAN_BRIEF(name));
    Suggestion suggestion = {.typed = buffer_span(&typed).data};
    for (size_t i = 0; i < inputs.count; i++) {
        suggestion_offer(&suggestion, inputs.items[i].name);
        buffer_printf(&names, "%s%s", i ? ", " : "", inputs.items[i].name);
    }
    Error *why = &calculator->unknown_name;
    error_set(why, ERROR_INPUT, "this formula has no input \"%s\"", suggestion.typed);
    if (suggestion.nearest)
        error_hint(why, "Did you mean %s?", suggestion.nearest);
    else
        error_hint(why, "Its inputs are: %s.", inputs.count ? buffer_span(&names).data : "none");
    calculator->out_of_memory |= typed.failed || names.failed;
}

int calculator_claim(Calculator *calculator, Span name)
{
    int index = calculator_find(calculator, name);
    if (index < 0 && !is_free(calculator) && !calculator->unknown_name.kind)
        note_unknown_name(calculator, name);
    return index;
}

bool calculator_wants_number(const Calculator *calculator, size_t index)
{
    return calculator->slots[index].wants_number;
}

bool calculator_requires(const Calculator *calculator, size_t index)
{
    return calculator->slots[index].required;
}

const InputState *calculator_input(const Calculator *calculator, size_t index)
{
    return &calculator->slots[index].state;
}

void calculator_clear(Calculator *calculator)
{
    Inputs inputs = calculator->declaration.inputs;
    calculator->unknown_name.kind = ERROR_NONE;
    for (size_t i = 0; i < inputs.count; i++)
        calculator_store(calculator, i, inputs.items[i].fallback, false);
}

static bool fail(Calculator *calculator, const char *type, const char *message, const char *hint)
{
    calculator->fault = (Fault){FAULT_ERROR, type, message, *hint ? hint : NULL};
    if (calculator->out_of_memory || calculator->message.failed || calculator->hint.failed)
        calculator->fault = (Fault){FAULT_INTERNAL, "MemoryError", "out of memory"};
    return false;
}

static bool is_missing(const Calculator *calculator, const Slot *slot)
{
    return !slot->state.value.type && !slot->refusal && !is_free(calculator);
}

static void append_request(Buffer *hint, const Input *input)
{
    buffer_printf(hint, "%s%s%s%.*s", hint->length ? "; " : "Give ", input->name,
                  input->unit.length ? " in " : "", SPAN_FORMAT(input->unit));
    for (size_t i = 0; i < input->choices.count; i++)
        buffer_printf(hint, "%s%s", i ? " or " : " as ", input->choices.items[i].name);
}

/* Names every input that is refused or missing, so that one more try can put all of them right. */
static bool fail_for_inputs(Calculator *calculator)
{
    Inputs inputs = calculator->declaration.inputs;
    Buffer *message = &calculator->message;
    const Slot *first = NULL;
    buffer_truncate(message, 0);
    buffer_truncate(&calculator->hint, 0);
    for (size_t i = 0; i < inputs.count; i++) {
        const Slot *slot = &calculator->slots[i];
        if (!slot->refusal)
            continue;
        buffer_printf(message, "%s%s: %s", first ? "; " : "", inputs.items[i].name,
                      buffer_span(&slot->text).data);
        first = first ? first : slot;
    }
    const char *lead = first ? "; missing inputs: " : "missing inputs: ";
    for (size_t i = 0; i < inputs.count; i++) {
        if (!is_missing(calculator, &calculator->slots[i]))
            continue;
        buffer_printf(message, "%s%s", lead, inputs.items[i].name);
        append_request(&calculator->hint, &inputs.items[i]);
        lead = ", ";
    }
    buffer_append_byte(&calculator->hint, '.');
    if (!first)
        return fail(calculator, "NameError", buffer_span(message).data,
                    buffer_span(&calculator->hint).data);
    Span text = buffer_span(&first->text);
    return fail(calculator, first->refusal, buffer_span(message).data,
                span_skip(text, strlen(text.data) + 1).data);
}

bool calculator_run(Calculator *calculator, Value *value)
{
    calculator->ran = false;
    if (calculator->unknown_name.kind || calculator->out_of_memory)
        return fail(calculator, "NameError", calculator->unknown_name.message,
                    calculator->unknown_name.hint);
    for (size_t i = 0; i < calculator->declaration.inputs.count; i++) {
        if (calculator->slots[i].refusal || is_missing(calculator, &calculator->slots[i]))
            return fail_for_inputs(calculator);
    }
    calculator->ran = true;
    return machine_run(calculator->machine, value);
}

const Fault *calculator_fault(const Calculator *calculator)
{
    return calculator->ran ? machine_fault(calculator->machine) : &calculator->fault;
}

Span calculator_output(const Calculator *calculator)
{
    return calculator->ran ? machine_output(calculator->machine) : SPAN("");
}

const Trace *calculator_trace(const Calculator *calculator)
{
    static const Trace none;
    return calculator->ran ? machine_trace(calculator->machine) : &none;
}
