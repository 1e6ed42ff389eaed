#include "base/utf8.h"
#include "formula/engine/compiler/compiler.h"
#include "formula/engine/objects/operators.h"

static Register compile_mistake(Compiler *c, Mistake mistake, Register into)
{
    return emit_into(c, into, (Instruction){DO_MISTAKE, mistake});
}

static Value constant_value(const Node *node)
{
    switch (node->constant.type) {
    case CONSTANT_NONE:
        return value_none();
    case CONSTANT_TRUE:
    case CONSTANT_FALSE:
        return value_bool(node->constant.type == CONSTANT_TRUE);
    case CONSTANT_INT:
        return value_int(node->constant.integer);
    case CONSTANT_FLOAT:
        return value_float(node->constant.real);
    default:
        return (Value){0};
    }
}

Value literal_value(const Node *node)
{
    bool is_negated = node->kind == NODE_UNARY_OP && node->op == OP_USUB;
    const Node *literal = is_negated ? node->operand : node;
    Value value = literal->kind == NODE_CONSTANT ? constant_value(literal) : (Value){0};
    if (!is_negated)
        return value;
    if (value.type == VALUE_FLOAT)
        return value_float(-value.real);
    return value.type == VALUE_INT ? value_int(-value.integer) : (Value){0};
}

static Register compile_constant(Compiler *c, const Node *node, Register into)
{
    ConstantType type = node->constant.type;
    switch (type) {
    case CONSTANT_BIG_INT:
        return compile_mistake(c, MISTAKE_LARGE_INTEGER, into);
    case CONSTANT_STRING:
        if (utf8_valid_length(node->constant.text) < node->constant.text.length)
            return reject_construct(c, node, "surrogates in strings");
        return emit_move(c, into, constant(c, program_string(c, node->constant.text)));
    default:
        return reject_construct(c, node,
                                type == CONSTANT_BYTES       ? "bytes"
                                : type == CONSTANT_IMAGINARY ? "complex numbers"
                                                             : "`...` as a value");
    }
}

static Register reject_operator(Compiler *c, const Node *node)
{
    return reject_construct(c, node,
                            arena_printf(c->scratch, "the operator %s", operator_symbol(node->op)));
}

static Register compile_unary(Compiler *c, const Node *node, Register into)
{
    if (node->op == OP_INVERT)
        return reject_operator(c, node);
    Register operand = compile_expression(c, node->operand, NOWHERE);
    locate(c, node);
    return emit_into(c, into, (Instruction){DO_UNARY, node->op, .b = operand});
}

/* (1,5) * 2 would repeat a tuple. Tuples are rightly joined with +, and given to %. */
static Register compile_operand(Compiler *c, const Node *operation, const Node *operand)
{
    if (operation->op != OP_ADD && operation->op != OP_MOD && has_decimal_comma(c, operand))
        compile_mistake(c, MISTAKE_DECIMAL_COMMA, NOWHERE);
    return compile_expression(c, operand, NOWHERE);
}

Register compile_operator(Compiler *c, const Node *node, Register left, Register into)
{
    static const Opcode quick[OP_NOT_IN + 1] = {[OP_ADD] = DO_ADD,
                                                [OP_SUB] = DO_SUBTRACT,
                                                [OP_MULT] = DO_MULTIPLY,
                                                [OP_DIV] = DO_DIVIDE,
                                                [OP_POW] = DO_POWER};
    Operator op = node->op;
    bool updates = node->kind == NODE_AUG_ASSIGN;
    Register right = compile_operand(c, node, node->binary.right);
    locate(c, node);
    if (op == OP_MAT_MULT || op == OP_LSHIFT || op == OP_RSHIFT)
        return reject_operator(c, node);
    if (op == OP_BIT_XOR)
        return compile_mistake(c, MISTAKE_CARET, into);
    if (quick[op])
        return emit_into(c, into, (Instruction){quick[op], updates, .b = left, .c = right});
    return emit_into(c, into,
                     (Instruction){updates ? DO_UPDATE : DO_BINARY, op, .b = left, .c = right});
}

static Register compile_subscript(Compiler *c, const Node *node, Register into)
{
    const Node *index = node->binary.right;
    Instruction read = {DO_INDEX, .b = compile_expression(c, node->binary.left, NOWHERE)};
    if (index->kind == NODE_SLICE) {
        Node *bounds[] = {index->slice.lower, index->slice.upper, index->slice.step};
        read.opcode = DO_SLICE;
        read.c = compile_consecutive(c, (NodeList){bounds, COUNT_OF(bounds)});
    } else {
        read.c = compile_several(c, index);
    }
    locate(c, node);
    return emit_into(c, into, read);
}

static Register compile_formatted(Compiler *c, const Node *node, Register into)
{
    Register value = compile_expression(c, node->formatted.value, NOWHERE);
    Register spec = node->formatted.spec ? compile_expression(c, node->formatted.spec, NOWHERE)
                                         : constant(c, value_string(SPAN("")));
    return emit_into(c, into,
                     (Instruction){DO_FORMAT, node->formatted.conversion, .b = value, .c = spec});
}

static Register compile_joined(Compiler *c, NodeList parts, Register into)
{
    if (parts.count == 1)
        return compile_expression(c, parts.items[0], into);
    Register first = compile_consecutive(c, parts);
    return emit_into(c, into, (Instruction){DO_JOIN, .b = first, .c = (int32_t)parts.count});
}

static Register compile_named(Compiler *c, const Node *node, Register into)
{
    NodeKind around = c->scope->node->kind;
    if (around != NODE_MODULE && around != NODE_FUNCTION_DEF)
        return reject_construct(c, node, ":= inside a comprehension or a lambda");
    Register value = compile_expression(c, node->binary.right, temporaries(c, 1));
    compile_store(c, node->binary.left, value);
    return emit_move(c, into, value);
}

/* 1,5 and (1,5*2) are taken for mistakes, but (1,5) is an ordinary pair. */
static Register compile_tuple(Compiler *c, const Node *node, Register into)
{
    NodeList items = node->items;
    if (has_decimal_comma(c, node)) {
        bool is_bare = !node->in_parentheses && node->start == items.items[0]->start;
        bool has_sum = items.items[0]->kind == NODE_BIN_OP || items.items[1]->kind == NODE_BIN_OP;
        if (is_bare || (has_sum && items.count == 2))
            compile_mistake(c, MISTAKE_DECIMAL_COMMA, NOWHERE);
    }
    return compile_sequence(c, VALUE_TUPLE, items, into);
}

static const char *describe(const Node *node)
{
    switch (node->kind) {
    case NODE_LAMBDA:
        return "lambda, except for key=, map() and filter(); write a def";
    case NODE_SET:
    case NODE_SET_COMP:
        return "sets, except after `in`; write a list";
    case NODE_YIELD:
    case NODE_YIELD_FROM:
        return "yield";
    case NODE_AWAIT:
        return "await";
    default:
        return "this kind of expression here";
    }
}

static Register compile_kind(Compiler *c, const Node *node, Register into)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        return compile_constant(c, node, into);
    case NODE_NAME:
        return compile_name(c, node, into);
    case NODE_ATTRIBUTE:
        return compile_attribute(c, node, into);
    case NODE_UNARY_OP:
        return compile_unary(c, node, into);
    case NODE_BIN_OP:
        return compile_operator(c, node, compile_operand(c, node, node->binary.left), into);
    case NODE_COMPARE:
        return compile_comparison(c, node, into);
    case NODE_BOOL_OP:
        return compile_boolean(c, node, into);
    case NODE_IF_EXP:
        return compile_conditional(c, node, into);
    case NODE_CALL:
        return compile_call(c, node, into);
    case NODE_SUBSCRIPT:
        return compile_subscript(c, node, into);
    case NODE_TUPLE:
        return compile_tuple(c, node, into);
    case NODE_LIST:
        return compile_sequence(c, VALUE_LIST, node->items, into);
    case NODE_DICT:
        return compile_dict(c, node, into);
    case NODE_LIST_COMP:
    case NODE_DICT_COMP:
    case NODE_GENERATOR_EXP:
        return compile_comprehension(c, node, into);
    case NODE_JOINED_STR:
        return compile_joined(c, node->items, into);
    case NODE_FORMATTED_VALUE:
        return compile_formatted(c, node, into);
    case NODE_NAMED_EXPR:
        return compile_named(c, node, into);
    default:
        return reject_construct(c, node, describe(node));
    }
}

Register compile_expression(Compiler *c, const Node *node, Register into)
{
    Register first_free = c->next_temporary;
    Value literal = literal_value(node);
    locate(c, node);
    if (literal.type != VALUE_UNSET)
        return emit_move(c, into, constant(c, literal));
    Register result = compile_kind(c, node, into);
    c->next_temporary = result >= first_free ? result + 1 : first_free;
    return result;
}
