/* Expressions that evaluate only some of their parts. */
#include "formula/engine/compiler/compiler.h"

/* A set can only be asked what it holds, and a dict of its items answers the same. */
static Register compile_comparand(Compiler *c, const Node *comparison, size_t index)
{
    const Node *node = comparison->compare.rights.items[index];
    Operator op = comparison->compare.ops[index];
    bool is_last = index + 1 == comparison->compare.rights.count;
    if (node->kind != NODE_SET || !is_last || (op != OP_IN && op != OP_NOT_IN))
        return compile_expression(c, node, NOWHERE);
    Register set = emit_into(c, NOWHERE, (Instruction){DO_DICT});
    for (size_t i = 0; i < node->items.count; i++) {
        Register item = compile_expression(c, node->items.items[i], NOWHERE);
        emit(c, (Instruction){DO_STORE_INDEX, 0, set, item, item});
    }
    return set;
}

static void jump_unless_chain(Compiler *c, const Node *node, Jumps *jumps)
{
    Register left = compile_expression(c, node->compare.left, NOWHERE);
    size_t certain = 0;
    for (size_t i = 0; i < node->compare.rights.count; i++) {
        Register right = compile_comparand(c, node, i);
        certain = i == 0 ? c->with_value.count : certain;
        locate(c, node);
        emit_jump(c, jumps,
                  (Instruction){DO_JUMP_UNLESS_COMPARE, node->compare.ops[i], 0, left, right});
        left = right;
    }
    forget_values(c, certain);
}

static void jump_on_boolean(Compiler *c, const Node *node, bool when, Jumps *jumps)
{
    bool settles = node->op == OP_OR;
    Jumps settled = {0};
    size_t certain = 0;
    for (size_t i = 0; i < node->items.count; i++) {
        bool goes_out = when == settles || i + 1 == node->items.count;
        compile_jump(c, node->items.items[i], goes_out ? when : settles,
                     goes_out ? jumps : &settled);
        certain = i == 0 ? c->with_value.count : certain;
    }
    land_jumps(c, &settled);
    forget_values(c, certain);
}

void compile_jump(Compiler *c, const Node *node, bool when, Jumps *jumps)
{
    Register first_free = c->next_temporary;
    if (node->kind == NODE_UNARY_OP && node->op == OP_NOT) {
        compile_jump(c, node->operand, !when, jumps);
    } else if (node->kind == NODE_BOOL_OP) {
        jump_on_boolean(c, node, when, jumps);
    } else if (node->kind == NODE_COMPARE && !when) {
        jump_unless_chain(c, node, jumps);
    } else {
        Register value = compile_expression(c, node, NOWHERE);
        emit_jump(c, jumps, (Instruction){when ? DO_JUMP_IF : DO_JUMP_UNLESS, .b = value});
    }
    c->next_temporary = first_free;
}

Register compile_comparison(Compiler *c, const Node *node, Register into)
{
    if (node->compare.rights.count == 1) {
        Register left = compile_expression(c, node->compare.left, NOWHERE);
        Register right = compile_comparand(c, node, 0);
        locate(c, node);
        return emit_into(c, into, (Instruction){DO_COMPARE, node->compare.ops[0], 0, left, right});
    }
    Jumps failed = {0};
    Register result = emit_move(c, temporaries(c, 1), constant(c, value_bool(false)));
    jump_unless_chain(c, node, &failed);
    emit_move(c, result, constant(c, value_bool(true)));
    land_jumps(c, &failed);
    return emit_move(c, into, result);
}

Register compile_boolean(Compiler *c, const Node *node, Register into)
{
    Jumps settled = {0};
    Register result = compile_expression(c, node->items.items[0], temporaries(c, 1));
    size_t certain = c->with_value.count;
    for (size_t i = 1; i < node->items.count; i++) {
        emit_jump(c, &settled,
                  (Instruction){node->op == OP_OR ? DO_JUMP_IF : DO_JUMP_UNLESS, .b = result});
        compile_expression(c, node->items.items[i], result);
    }
    land_jumps(c, &settled);
    forget_values(c, certain);
    return emit_move(c, into, result);
}

/* `0.7 if female else 0.9` needs no jump. Each constant lies just below the one made before it. */
static Register compile_selection(Compiler *c, const Node *node, Register into)
{
    Register test = compile_expression(c, node->if_exp.test, NOWHERE);
    constant(c, literal_value(node->if_exp.orelse));
    Register choices = constant(c, literal_value(node->if_exp.body));
    return emit_into(c, into, (Instruction){DO_SELECT, .b = test, .c = choices});
}

Register compile_conditional(Compiler *c, const Node *node, Register into)
{
    if (!c->program->traces && literal_value(node->if_exp.body).type != VALUE_UNSET
        && literal_value(node->if_exp.orelse).type != VALUE_UNSET)
        return compile_selection(c, node, into);
    Jumps otherwise = {0};
    Jumps done = {0};
    Register result = into == NOWHERE ? temporaries(c, 1) : into;
    compile_jump(c, node->if_exp.test, false, &otherwise);
    size_t certain = c->with_value.count;
    emit_branch_trace(c, node->if_exp.test, true);
    compile_expression(c, node->if_exp.body, result);
    emit_jump(c, &done, (Instruction){DO_JUMP});
    forget_values(c, certain);
    land_jumps(c, &otherwise);
    emit_branch_trace(c, node->if_exp.test, false);
    compile_expression(c, node->if_exp.orelse, result);
    land_jumps(c, &done);
    forget_values(c, certain);
    return result;
}
