/* if, for and try. */
#include "formula/engine/compiler/compiler.h"

/* What became of one of several paths. */
typedef struct {
    Variables with_value;
    bool is_unreachable;
} Path;

static Path compile_path(Compiler *c, NodeList statements)
{
    size_t certain = c->with_value.count;
    bool was_unreachable = c->is_unreachable;
    compile_block(c, statements);
    Path path = {forget_values(c, certain), c->is_unreachable};
    c->is_unreachable = was_unreachable;
    return path;
}

static void note_values(Compiler *c, Variables variables)
{
    for (size_t i = 0; i < variables.count; i++)
        note_value(c, variables.items[i]);
}

/* A variable has a value afterwards if it got one on each path that goes on. */
static void join_paths(Compiler *c, Path first, Path second)
{
    c->is_unreachable = first.is_unreachable && second.is_unreachable;
    if (first.is_unreachable || second.is_unreachable) {
        note_values(c, first.is_unreachable ? second.with_value : first.with_value);
        return;
    }
    size_t certain = c->with_value.count;
    Variables both = {0};
    note_values(c, first.with_value);
    for (size_t i = 0; i < second.with_value.count; i++)
        if (second.with_value.items[i]->has_value)
            ARENA_PUSH(c->scratch, &both, second.with_value.items[i]);
    forget_values(c, certain);
    note_values(c, both);
}

void compile_if(Compiler *c, const Node *node)
{
    Jumps otherwise = {0};
    Jumps done = {0};
    compile_jump(c, node->branch.test, false, &otherwise);
    emit_branch_trace(c, node->branch.test, true);
    Path taken = compile_path(c, node->branch.body);
    if (node->branch.orelse.count > 0 || c->program->traces)
        emit_jump(c, &done, (Instruction){DO_JUMP});
    land_jumps(c, &otherwise);
    emit_branch_trace(c, node->branch.test, false);
    Path other = compile_path(c, node->branch.orelse);
    land_jumps(c, &done);
    join_paths(c, taken, other);
}

uint32_t begin_loop(Compiler *c, Register iterator, const Node *target, Jumps *exits)
{
    uint32_t top = next_address(c);
    Register item = temporaries(c, 1);
    emit_jump(c, exits, (Instruction){DO_NEXT, .b = item, .c = iterator});
    compile_store(c, target, item);
    return top;
}

void compile_for(Compiler *c, const Node *node)
{
    if (node->is_async)
        reject_construct(c, node, "async");
    Register iterable = compile_several(c, node->for_loop.iterable);
    Register iterator = emit_into(c, NOWHERE, (Instruction){DO_ITERATE, .b = iterable});
    size_t certain = c->with_value.count;
    Jumps exhausted = {0};
    Loop loop = {.handler = c->handler};
    Loop *outer = c->loop;
    uint32_t top = begin_loop(c, iterator, node->for_loop.target, &exhausted);
    c->loop = &loop;
    compile_path(c, node->for_loop.body);
    c->loop = outer;
    land_jumps(c, &loop.continues);
    locate(c, node);
    emit(c, (Instruction){DO_LOOP, .a = (int32_t)top});
    forget_values(c, certain);
    land_jumps(c, &exhausted);
    compile_path(c, node->for_loop.orelse);
    land_jumps(c, &loop.breaks);
}

/* From here on, errors go to `handler`, or out of the function if it is NULL. */
static void emit_handler(Compiler *c, Handler *handler)
{
    Instruction set = {DO_HANDLER, .b = current_function(c)->handler};
    if (handler)
        emit_jump(c, &handler->uses, set);
    else
        emit(c, set);
}

void compile_loop_exit(Compiler *c, const Node *node)
{
    if (!c->loop) {
        reject(c, node, FORMULA_RULE_SYNTAX, NULL, "'break' or 'continue' outside loop");
        return;
    }
    if (c->handler != c->loop->handler)
        emit_handler(c, c->loop->handler);
    emit_jump(c, node->kind == NODE_BREAK ? &c->loop->breaks : &c->loop->continues,
              (Instruction){DO_JUMP});
    c->is_unreachable = true;
}

static void compile_except(Compiler *c, const Node *node, Jumps *done)
{
    Jumps no_match = {0};
    size_t certain = c->with_value.count;
    if (node->handler.type) {
        Register classes = compile_expression(c, node->handler.type, NOWHERE);
        Register catches =
            emit_into(c, NOWHERE, (Instruction){DO_CATCHES, .b = c->caught, .c = classes});
        emit_jump(c, &no_match, (Instruction){DO_JUMP_UNLESS, .b = catches});
    }
    Variable *name = node->handler.name ? variable_named(c, node->handler.name) : NULL;
    if (name) {
        if (name->in_handler || name->is_volatile)
            reject_construct(c, node, "naming an exception with a variable that is in use outside");
        emit_move(c, variable_register(c, name), c->caught);
        note_value(c, name);
        name->in_handler = true;
    }
    compile_path(c, node->handler.body);
    if (name)
        name->in_handler = false;
    emit_jump(c, done, (Instruction){DO_JUMP});
    forget_values(c, certain);
    land_jumps(c, &no_match);
}

static void compile_excepts(Compiler *c, NodeList clauses, Jumps *done)
{
    Register outer = c->caught;
    emit_handler(c, c->handler);
    c->caught = emit_move(c, temporaries(c, 1), current_function(c)->handler + 1);
    for (size_t i = 0; i < clauses.count; i++)
        compile_except(c, clauses.items[i], done);
    emit(c, (Instruction){DO_RAISE, .a = c->caught});
    c->caught = outer;
}

void compile_try(Compiler *c, const Node *node)
{
    if (node->try_block.finally.count > 0)
        reject_construct(c, node, "`finally`");
    Handler handler = {0};
    Handler *outer = c->handler;
    Jumps done = {0};
    size_t certain = c->with_value.count;
    current_function(c)->has_handler = true;
    emit_handler(c, &handler);
    c->handler = &handler;
    Path body = compile_path(c, node->try_block.body);
    c->handler = outer;
    emit_handler(c, outer);
    note_values(c, body.with_value);
    compile_path(c, node->try_block.orelse);
    emit_jump(c, &done, (Instruction){DO_JUMP});
    forget_values(c, certain);
    land_jumps(c, &handler.uses);
    compile_excepts(c, node->try_block.handlers, &done);
    land_jumps(c, &done);
}
