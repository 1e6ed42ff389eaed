/* The module, defs, lambdas and comprehensions: making them, and their bodies. */
#include "formula/engine/compiler/compiler.h"

enum { HANDLER_REGISTERS = 2 };

/* Returns the number of its Function. */
static int32_t note_made(Compiler *c, const Node *node)
{
    Scope *scope = scope_for(c, node);
    scope->is_made = true;
    scope->made_at = next_address(c);
    return (int32_t)scope->index;
}

static NodeList parameters_of(const Node *node)
{
    return node->kind == NODE_LAMBDA ? node->lambda.parameters : node->function.parameters;
}

Register compile_closure(Compiler *c, const Node *node, Register into)
{
    NodeList parameters = parameters_of(node);
    NodeList defaults = {0};
    for (size_t i = 0; i < parameters.count; i++)
        if (parameters.items[i]->parameter.default_value)
            ARENA_PUSH(c->scratch, &defaults, parameters.items[i]->parameter.default_value);
    Register first = compile_consecutive(c, defaults);
    for (size_t i = 0; i < parameters.count; i++)
        compile_annotation(c, parameters.items[i]->parameter.annotation);
    if (node->kind == NODE_FUNCTION_DEF)
        compile_annotation(c, node->function.returns);
    return emit_into(c, into, (Instruction){DO_FUNCTION, .b = note_made(c, node), .c = first});
}

Register compile_comprehension(Compiler *c, const Node *node, Register into)
{
    Register iterable =
        compile_expression(c, node->comp.generators.items[0]->generator.iterable, NOWHERE);
    Register iterator = emit_into(c, NOWHERE, (Instruction){DO_ITERATE, .b = iterable});
    Instruction make = {DO_GENERATOR, .b = note_made(c, node), .c = iterator};
    if (node->kind == NODE_GENERATOR_EXP)
        return emit_into(c, into, make);
    Register generator = emit_into(c, iterator, make);
    bool is_list = node->kind == NODE_LIST_COMP;
    Register result = emit_into(
        c, NOWHERE, is_list ? (Instruction){DO_SEQUENCE, VALUE_LIST} : (Instruction){DO_DICT});
    emit(c, is_list ? (Instruction){DO_EXTEND, 0, result, generator}
                    : (Instruction){DO_MERGE, MERGE_PAIRS, result, generator});
    return emit_move(c, into, result);
}

typedef struct {
    uint32_t top;
    Jumps skips, exits;
} Clause;

static Clause begin_clause(Compiler *c, const Node *node, bool is_first)
{
    Clause clause = {0};
    Register iterator = current_function(c)->window;
    if (node->is_async)
        reject_construct(c, node, "async");
    if (!is_first) {
        Register iterable = compile_expression(c, node->generator.iterable, NOWHERE);
        iterator = emit_into(c, NOWHERE, (Instruction){DO_ITERATE, .b = iterable});
    }
    clause.top = begin_loop(c, iterator, node->generator.target, &clause.exits);
    for (size_t i = 0; i < node->generator.conditions.count; i++)
        compile_jump(c, node->generator.conditions.items[i], false, &clause.skips);
    return clause;
}

/* A dict comprehension yields pairs. */
static Register compile_generator_body(Compiler *c, const Node *node)
{
    NodeList nodes = node->comp.generators;
    Clause *clauses = arena_array(c->scratch, nodes.count, sizeof *clauses);
    for (size_t i = 0; i < nodes.count; i++)
        clauses[i] = begin_clause(c, nodes.items[i], i == 0);
    Node *pair[] = {node->comp.element, node->comp.value};
    Register item = node->comp.value
                      ? compile_sequence(c, VALUE_TUPLE, (NodeList){pair, 2}, NOWHERE)
                      : compile_expression(c, node->comp.element, NOWHERE);
    emit(c, (Instruction){DO_YIELD, .a = item});
    for (size_t i = nodes.count; i-- > 0;) {
        land_jumps(c, &clauses[i].skips);
        emit(c, (Instruction){DO_LOOP, .a = (int32_t)clauses[i].top});
        land_jumps(c, &clauses[i].exits);
    }
    return constant(c, value_none());
}

static void describe_parameters(Compiler *c, NodeList nodes)
{
    Function *function = current_function(c);
    Parameter *parameters = arena_array(&c->program->arena, nodes.count, sizeof *parameters);
    function->parameters = parameters;
    function->parameter_count = nodes.count;
    function->is_plain = true;
    for (size_t i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        parameters[i] = (Parameter){
            value_span(program_string(c, span_of(node->parameter.name))), node->parameter.kind,
            node->parameter.default_value ? (int)function->default_count++ : -1};
        function->is_plain &= node->parameter.kind <= PARAMETER_ORDINARY;
        note_value(c, variable_named(c, node->parameter.name));
    }
}

static Register compile_function_body(Compiler *c, const Node *node)
{
    bool is_lambda = node->kind == NODE_LAMBDA;
    current_function(c)->name =
        is_lambda ? "<lambda>" : program_string(c, span_of(node->function.name)).text;
    describe_parameters(c, parameters_of(node));
    if (is_lambda)
        return compile_expression(c, node->lambda.body, NOWHERE);
    compile_block(c, node->function.body);
    return constant(c, value_none());
}

static Register compile_module_body(Compiler *c, NodeList body)
{
    const Node *last = body.count > 0 ? body.items[body.count - 1] : NULL;
    bool has_value = last && last->kind == NODE_EXPR;
    compile_block(c, (NodeList){body.items, body.count - has_value});
    return has_value ? compile_expression(c, last->operand, NOWHERE) : constant(c, value_none());
}

void compile_body(Compiler *c, Scope *scope)
{
    c->scope = scope;
    c->with_value = (Variables){0};
    c->is_unreachable = false;
    c->caught = NOWHERE;
    Function *function = current_function(c);
    function->entry = next_address(c);
    function->variable_count = scope->variables.count;
    function->window = c->next_temporary = (Register)c->program->register_count;
    temporaries(c, function->variable_count);
    function->handler = temporaries(c, HANDLER_REGISTERS);

    const Node *node = scope->node;
    bool is_function = node->kind == NODE_FUNCTION_DEF || node->kind == NODE_LAMBDA;
    locate(c, node);
    Register result = node->kind == NODE_MODULE ? compile_module_body(c, node->block)
                    : is_function               ? compile_function_body(c, node)
                                                : compile_generator_body(c, node);
    emit(c, (Instruction){DO_RETURN, .a = result});
    function->length = next_address(c) - function->entry;
    c->program->register_count += function->window_size;
}
