/* Simple statements, and the choice among all statements. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/compiler/compiler.h"

Register compile_several(Compiler *c, const Node *node)
{
    return node->kind == NODE_TUPLE ? compile_sequence(c, VALUE_TUPLE, node->items, NOWHERE)
                                    : compile_expression(c, node, NOWHERE);
}

static void trace_store(Compiler *c, const Node *target, Register value)
{
    NodeKind around = c->scope->node->kind;
    locate(c, target);
    if (around == NODE_MODULE || around == NODE_FUNCTION_DEF)
        emit_trace(c, TRACE_ASSIGN, target, value);
}

static void compile_unpacking(Compiler *c, const Node *target, Register value)
{
    NodeList targets = target->items;
    Instruction unpack = {DO_UNPACK, 0, temporaries(c, targets.count), value,
                          (int32_t)targets.count};
    for (size_t i = 0; i < targets.count; i++) {
        if (targets.items[i]->kind == NODE_STARRED && (unpack.op || i >= UINT8_MAX))
            reject_construct(c, targets.items[i], "a starred target in this place");
        else if (targets.items[i]->kind == NODE_STARRED)
            unpack.op = i + 1;
    }
    emit(c, unpack);
    for (size_t i = 0; i < targets.count; i++) {
        const Node *item = targets.items[i];
        compile_store(c, item->kind == NODE_STARRED ? item->operand : item, unpack.a + (Register)i);
    }
}

static bool is_item(const Node *target)
{
    return target->kind == NODE_SUBSCRIPT && target->binary.right->kind != NODE_SLICE;
}

void compile_store(Compiler *c, const Node *target, Register value)
{
    if (target->kind == NODE_TUPLE || target->kind == NODE_LIST) {
        compile_unpacking(c, target, value);
        return;
    }
    if (target->kind == NODE_NAME) {
        Variable *variable = variable_named(c, target->name);
        emit_move(c, variable_register(c, variable), value);
        note_value(c, variable);
    } else if (is_item(target)) {
        Register container = compile_expression(c, target->binary.left, NOWHERE);
        Register index = compile_several(c, target->binary.right);
        emit(c, (Instruction){DO_STORE_INDEX, 0, container, index, value});
    } else {
        reject_construct(c, target, "assigning to an attribute or a slice");
    }
    trace_store(c, target, value);
}

static Register place_of(Compiler *c, const Node *name)
{
    return variable_register(c, variable_named(c, name->name));
}

static bool is_parallel(const Node *target, const Node *source)
{
    return target->kind == NODE_TUPLE && source->kind == NODE_TUPLE
        && target->items.count == source->items.count && !has_star(target->items)
        && !has_star(source->items);
}

/* `a, b = b, a` makes no tuple. */
static void compile_parallel(Compiler *c, NodeList targets, NodeList sources)
{
    Register *values = arena_array(c->scratch, sources.count, sizeof *values);
    for (size_t i = 0; i < sources.count; i++) {
        bool is_literal = literal_value(sources.items[i]).type != VALUE_UNSET;
        values[i] =
            compile_expression(c, sources.items[i], is_literal ? NOWHERE : temporaries(c, 1));
    }
    for (size_t i = 0; i < targets.count; i++)
        compile_store(c, targets.items[i], values[i]);
}

static void compile_assignment(Compiler *c, NodeList targets, const Node *source)
{
    const Node *first = targets.items[0];
    Register value = NOWHERE;
    if (targets.count == 1 && is_parallel(first, source)) {
        compile_parallel(c, first->items, source->items);
        return;
    }
    if (targets.count == 1 && first->kind == NODE_NAME)
        value = compile_expression(c, source, place_of(c, first));
    else if (targets.count == 1 && first->kind == NODE_TUPLE)
        value = compile_several(c, source);
    else
        value = compile_expression(c, source, temporaries(c, 1));
    for (size_t i = 0; i < targets.count; i++)
        compile_store(c, targets.items[i], value);
}

static void compile_augmented(Compiler *c, const Node *node)
{
    const Node *target = node->binary.left;
    if (!is_item(target)) {
        bool is_name = target->kind == NODE_NAME;
        Register old = is_name ? compile_name(c, target, NOWHERE) : 0;
        compile_store(c, target,
                      compile_operator(c, node, old, is_name ? place_of(c, target) : NOWHERE));
        return;
    }
    Register container = compile_expression(c, target->binary.left, NOWHERE);
    Register index = compile_several(c, target->binary.right);
    Register item = emit_into(c, NOWHERE, (Instruction){DO_INDEX, .b = container, .c = index});
    compile_operator(c, node, item, item);
    emit(c, (Instruction){DO_STORE_INDEX, 0, container, index, item});
    trace_store(c, target, item);
}

static void compile_annotated(Compiler *c, const Node *node)
{
    Node *target = node->ann_assign.target;
    if (node->ann_assign.value)
        compile_assignment(c, (NodeList){&target, 1}, node->ann_assign.value);
    else if (target->kind != NODE_NAME)
        reject_construct(c, target, "annotating anything but a name");
    /* Python does not evaluate the annotations of a function's variables. */
    if (!c->scope->parent)
        compile_annotation(c, node->ann_assign.annotation);
}

static void compile_definition(Compiler *c, const Node *node)
{
    if (node->is_async || node->function.decorators.count || node->function.type_parameters.count) {
        reject_construct(c, node, "async, decorators or type parameters");
        return;
    }
    Variable *variable = variable_named(c, node->function.name);
    compile_closure(c, node, variable_register(c, variable));
    note_value(c, variable);
}

static void compile_return(Compiler *c, const Node *node)
{
    if (!c->scope->parent)
        reject(c, node, FORMULA_RULE_SYNTAX, "End the formula with the expression alone.",
               "'return' outside function");
    Register value =
        node->operand ? compile_expression(c, node->operand, NOWHERE) : constant(c, value_none());
    locate(c, node);
    emit_trace(c, TRACE_RETURN, c->scope->node, value);
    emit(c, (Instruction){DO_RETURN, .a = value});
    c->is_unreachable = true;
}

static void compile_raise(Compiler *c, const Node *node)
{
    const Node *cause = node->raise.cause;
    Register exception = c->caught;
    if (node->raise.exception)
        exception = compile_expression(c, node->raise.exception, NOWHERE);
    else if (exception == NOWHERE)
        exception = reject_construct(c, node, "a bare raise outside an except clause");
    /* A cause shows only in a traceback, and formulas have none. */
    bool is_plain_cause = !cause
                       || (cause->kind == NODE_CONSTANT && cause->constant.type == CONSTANT_NONE)
                       || (cause->kind == NODE_NAME && variable_named(c, cause->name)->in_handler);
    if (!is_plain_cause)
        reject_construct(c, cause, "a cause other than None or the exception that was caught");
    locate(c, node);
    emit(c, (Instruction){DO_RAISE, .a = exception});
    c->is_unreachable = true;
}

static void compile_assertion(Compiler *c, const Node *node)
{
    Jumps holds = {0};
    compile_jump(c, node->assertion.test, true, &holds);
    size_t certain = c->with_value.count;
    Register exception = constant(c, builtin_named("AssertionError"));
    if (node->assertion.message) {
        CallSite site = {compile_expression(c, node->assertion.message, NOWHERE), 1};
        ARENA_PUSH(&c->program->arena, &c->program->sites, site);
        exception = emit_into(
            c, NOWHERE,
            (Instruction){DO_CALL, .b = exception, .c = (int32_t)c->program->sites.count - 1});
    }
    locate(c, node);
    emit(c, (Instruction){DO_RAISE, .a = exception});
    forget_values(c, certain);
    land_jumps(c, &holds);
}

static void reject_statement(Compiler *c, const Node *node)
{
    static const char *const keywords[NODE_KIND_COUNT] = {
        [NODE_WHILE] = "while", [NODE_CLASS_DEF] = "class", [NODE_WITH] = "with",
        [NODE_MATCH] = "match", [NODE_DELETE] = "del",      [NODE_TRY_STAR] = "except*"};
    const char *hint =
        node->kind != NODE_WHILE
            ? NULL
            : "Loop with `for` over a range or a list, or use `airlock run` for full Python.";
    reject(c, node, FORMULA_RULE_CONSTRUCT, hint, "formulas do not support `%s`",
           keywords[node->kind] ?: node_kind_name(node->kind));
}

static void compile_statement(Compiler *c, const Node *node)
{
    switch (node->kind) {
    case NODE_EXPR:
        if (node->operand->kind != NODE_CONSTANT)
            compile_expression(c, node->operand, NOWHERE);
        return;
    case NODE_ASSIGN:
        return compile_assignment(c, node->assign.targets, node->assign.value);
    case NODE_AUG_ASSIGN:
        return compile_augmented(c, node);
    case NODE_ANN_ASSIGN:
        return compile_annotated(c, node);
    case NODE_FUNCTION_DEF:
        return compile_definition(c, node);
    case NODE_RETURN:
        return compile_return(c, node);
    case NODE_RAISE:
        return compile_raise(c, node);
    case NODE_ASSERT:
        return compile_assertion(c, node);
    case NODE_IF:
        return compile_if(c, node);
    case NODE_FOR:
        return compile_for(c, node);
    case NODE_BREAK:
    case NODE_CONTINUE:
        return compile_loop_exit(c, node);
    case NODE_TRY:
        return compile_try(c, node);
    case NODE_IMPORT:
    case NODE_IMPORT_FROM:
        return compile_import(c, node);
    case NODE_PASS:
    case NODE_GLOBAL:
    case NODE_NONLOCAL:
        return;
    default:
        return reject_statement(c, node);
    }
}

void compile_block(Compiler *c, NodeList statements)
{
    Register first_free = c->next_temporary;
    for (size_t i = 0; i < statements.count; i++) {
        locate(c, statements.items[i]);
        compile_statement(c, statements.items[i]);
        c->next_temporary = first_free;
    }
}
