/* Whatever is written as items between commas: lists, tuples, dicts and calls. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/compiler/compiler.h"

enum { MOST_PAIRS_AT_ONCE = 15 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_byte(char c)
{
    return c == '_' || (c & 0x80) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Not x1,2, whose digit belongs to a name, nor 0.5,1.5, where both have their point. */
static bool splits_number(const char *code, uint32_t comma)
{
    if (code[comma] != ',' || !is_digit(code[comma + 1]))
        return false;
    uint32_t start = comma;
    while (start > 0 && is_digit(code[start - 1]))
        start--;
    char before = start > 0 ? code[start - 1] : ' ';
    char after = code[comma + 1 + strspn(code + comma + 1, "0123456789")];
    return start < comma && !is_name_byte(before) && !(before == '.' && after == '.');
}

static bool any_splits_number(const Compiler *c, NodeList items)
{
    for (size_t i = 0; i + 1 < items.count; i++)
        if (splits_number(c->source->code.data, items.items[i]->end))
            return true;
    return false;
}

bool has_decimal_comma(const Compiler *c, const Node *node)
{
    return node->kind == NODE_TUPLE && any_splits_number(c, node->items);
}

/* Whoever writes min(x, 1,5) puts a space after the commas that separate. */
static void check_spacing(Compiler *c, NodeList items)
{
    bool is_spaced = false;
    for (size_t i = 0; i + 1 < items.count; i++)
        is_spaced |= strncmp(c->source->code.data + items.items[i]->end, ", ", 2) == 0;
    if (is_spaced && any_splits_number(c, items))
        emit(c, (Instruction){DO_MISTAKE, MISTAKE_DECIMAL_COMMA});
}

Register compile_consecutive(Compiler *c, NodeList nodes)
{
    Register first = temporaries(c, nodes.count);
    for (size_t i = 0; i < nodes.count; i++) {
        if (nodes.items[i])
            compile_expression(c, nodes.items[i], first + (Register)i);
        else
            emit_move(c, first + (Register)i, constant(c, value_none()));
    }
    return first;
}

bool has_star(NodeList nodes)
{
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i]->kind == NODE_STARRED
            || (nodes.items[i]->kind == NODE_KEYWORD && !nodes.items[i]->keyword.name))
            return true;
    return false;
}

Register compile_sequence(Compiler *c, ValueType type, NodeList items, Register into)
{
    check_spacing(c, items);
    if (!has_star(items)) {
        Register first = compile_consecutive(c, items);
        return emit_into(c, into,
                         (Instruction){DO_SEQUENCE, type, .b = first, .c = (int32_t)items.count});
    }
    Register sequence = emit_into(c, NOWHERE, (Instruction){DO_SEQUENCE, type});
    for (size_t i = 0; i < items.count; i++) {
        const Node *item = items.items[i];
        bool spreads = item->kind == NODE_STARRED;
        Register value = compile_expression(c, spreads ? item->operand : item, NOWHERE);
        emit(c, (Instruction){spreads ? DO_EXTEND : DO_APPEND, 0, sequence, value});
        c->next_temporary = sequence + 1;
    }
    return emit_move(c, into, sequence);
}

/* Compiles pairs from `first` up to a `**`, and returns how many. As in CPython, a short run is
 * evaluated before any of its keys is hashed, which decides the error that comes first. */
static size_t compile_pairs(Compiler *c, const Node *node, size_t first, Register dict)
{
    Instruction stores[MOST_PAIRS_AT_ONCE];
    NodeList keys = node->dict.keys;
    size_t count = 0;
    for (size_t i = first; i < keys.count && keys.items[i] && count < COUNT_OF(stores); i++) {
        Register key = compile_expression(c, keys.items[i], NOWHERE);
        Register value = compile_expression(c, node->dict.values.items[i], NOWHERE);
        stores[count++] = (Instruction){DO_STORE_INDEX, 0, dict, key, value};
    }
    for (size_t i = 0; i < count; i++)
        emit(c, stores[i]);
    return count;
}

Register compile_dict(Compiler *c, const Node *node, Register into)
{
    Register dict = emit_into(c, NOWHERE, (Instruction){DO_DICT});
    for (size_t i = 0; i < node->dict.keys.count;) {
        if (node->dict.keys.items[i]) {
            i += compile_pairs(c, node, i, dict);
        } else {
            Register other = compile_expression(c, node->dict.values.items[i++], NOWHERE);
            emit(c, (Instruction){DO_MERGE, MERGE_DICT, dict, other});
        }
        c->next_temporary = dict + 1;
    }
    return emit_move(c, into, dict);
}

static void compile_argument(Compiler *c, const Node *node, bool may_be_lambda, Register into)
{
    if (may_be_lambda && node->kind == NODE_LAMBDA)
        compile_closure(c, node, into);
    else
        compile_expression(c, node, into);
}

static Value compile_keyword(Compiler *c, const Node *keyword, Register into)
{
    Span name = span_of(keyword->keyword.name);
    compile_argument(c, keyword->keyword.value, span_is(name, "key"), into);
    return program_string(c, name);
}

/* Leaves a list of the arguments, and after it a dict of the keywords. */
static Register compile_spread_arguments(Compiler *c, const Node *node)
{
    Register list = temporaries(c, 4);
    Register named = list + 1;
    Register addition = list + 2;
    Register value = list + 3;
    compile_sequence(c, VALUE_LIST, node->call.args, list);
    emit_into(c, named, (Instruction){DO_DICT});
    for (size_t i = 0; i < node->call.keywords.count; i++) {
        const Node *keyword = node->call.keywords.items[i];
        if (keyword->keyword.name) {
            Register name = constant(c, compile_keyword(c, keyword, value));
            emit_into(c, addition, (Instruction){DO_DICT});
            emit(c, (Instruction){DO_STORE_INDEX, 0, addition, name, value});
        } else {
            compile_expression(c, keyword->keyword.value, addition);
        }
        emit(c, (Instruction){DO_MERGE, MERGE_KEYWORDS, named, addition});
    }
    return list;
}

static bool applies_first_argument(const Node *callee)
{
    return callee->kind == NODE_NAME
        && (!strcmp(callee->name, "map") || !strcmp(callee->name, "filter"));
}

/* Returns the number of the call site. */
static int32_t compile_arguments(Compiler *c, const Node *node)
{
    NodeList args = node->call.args;
    NodeList keywords = node->call.keywords;
    Value *names = arena_array(&c->program->arena, keywords.count, sizeof *names);
    CallSite site = {temporaries(c, args.count + keywords.count), args.count, keywords.count,
                     names};
    Register next = site.first;
    check_spacing(c, args);
    for (size_t i = 0; i < args.count; i++)
        compile_argument(c, args.items[i], i == 0 && applies_first_argument(node->call.function),
                         next++);
    for (size_t i = 0; i < keywords.count; i++)
        names[i] = compile_keyword(c, keywords.items[i], next++);
    ARENA_PUSH(&c->program->arena, &c->program->sites, site);
    return (int32_t)c->program->sites.count - 1;
}

/* The comparison that the second argument must win, if this is min(a, b) or max(a, b). */
static Operator extreme_test(const Node *call, Value callee)
{
    if (callee.type != VALUE_BUILTIN || call->call.args.count != 2 || call->call.keywords.count > 0)
        return OP_NONE;
    const char *name = ((const Builtin *)callee.shared)->name;
    return !strcmp(name, "min") ? OP_LT : !strcmp(name, "max") ? OP_GT : OP_NONE;
}

static Register compile_extreme(Compiler *c, const Node *node, Operator test, Register into)
{
    Register first = compile_expression(c, node->call.args.items[0], NOWHERE);
    Register second = compile_expression(c, node->call.args.items[1], NOWHERE);
    locate(c, node);
    return emit_into(c, into, (Instruction){DO_EXTREME, test, .b = first, .c = second});
}

Register compile_call(Compiler *c, const Node *node, Register into)
{
    Register callee = compile_expression(c, node->call.function, NOWHERE);
    bool spreads = has_star(node->call.args) || has_star(node->call.keywords);
    Operator test = spreads ? OP_NONE : extreme_test(node, constant_in(c, callee));
    if (test != OP_NONE)
        return compile_extreme(c, node, test, into);
    int32_t arguments = spreads ? compile_spread_arguments(c, node) : compile_arguments(c, node);
    locate(c, node);
    return emit_into(
        c, into, (Instruction){spreads ? DO_CALL_SPREAD : DO_CALL, .b = callee, .c = arguments});
}
