/* Decides, by Python's rules, which variable each name means. */
#include <sys/param.h>

#include "formula/engine/compiler/compiler.h"

enum { FIRST_CAPACITY = 64 };

/* Maps a scope and a name to a Variable, and a node and "" to its Scope. */
struct NameEntry {
    const void *owner;
    const char *name;
    void *meaning;
};

/* A name that is read, kept until all the bindings are known. */
typedef struct {
    Scope *scope;
    const char *name;
    bool is_called;
} Use;

typedef struct {
    Compiler *c;
    struct {
        Use *items;
        size_t count;
    } uses;
} Walk;

static NameEntry *entry_for(Compiler *c, const void *owner, const char *name)
{
    uint64_t hash = (uintptr_t)owner;
    for (const char *byte = name; *byte; byte++)
        hash = (hash ^ (unsigned char)*byte) * UINT64_C(0x100000001B3);
    for (size_t slot = hash * UINT64_C(0x9E3779B97F4A7C15) >> 32;; slot++) {
        NameEntry *entry = &c->names.entries[slot & (c->names.capacity - 1)];
        if (!entry->owner || (entry->owner == owner && strcmp(entry->name, name) == 0))
            return entry;
    }
}

static void grow_names(Compiler *c)
{
    const NameEntry *old = c->names.entries;
    size_t old_capacity = c->names.capacity;
    c->names.capacity = MAX(2 * old_capacity, (size_t)FIRST_CAPACITY);
    c->names.entries = arena_array(c->scratch, c->names.capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].owner)
            *entry_for(c, old[i].owner, old[i].name) = old[i];
}

static void remember(Compiler *c, const void *owner, const char *name, void *meaning)
{
    if (2 * ++c->names.count > c->names.capacity)
        grow_names(c);
    *entry_for(c, owner, name) = (NameEntry){owner, name, meaning};
}

Scope *scope_for(Compiler *c, const Node *node)
{
    return entry_for(c, node, "")->meaning;
}

static Variable *variable_in(Compiler *c, Scope *scope, const char *name)
{
    Variable *variable = entry_for(c, scope, name)->meaning;
    if (variable)
        return variable;
    variable = ARENA_NEW(c->scratch, Variable);
    *variable = (Variable){name, scope, scope->variables.count};
    ARENA_PUSH(c->scratch, &scope->variables, variable);
    remember(c, scope, name, variable);
    return variable;
}

/* A name that no enclosing function binds is a global. */
static Variable *resolve(Compiler *c, Scope *scope, const char *name)
{
    for (; scope->parent; scope = scope->parent) {
        Variable *variable = entry_for(c, scope, name)->meaning;
        if (variable)
            return variable;
    }
    return variable_in(c, scope, name);
}

Variable *variable_named(Compiler *c, const char *name)
{
    return resolve(c, c->scope, name);
}

static Variable *bind_name(Compiler *c, const char *name)
{
    Variable *variable = variable_in(c, c->scope, name);
    variable->is_bound = true;
    variable->is_volatile |= variable->scope != c->scope;
    variable->imported = (Value){0};
    return variable;
}

static void bind_import(Compiler *c, const Node *alias, const char *name, Value value)
{
    (void)alias;
    Variable before = *variable_in(c, c->scope, name);
    Variable *variable = bind_name(c, name);
    variable->is_defined = true;
    if (!before.is_bound
        || (before.imported.type == value.type && before.imported.shared == value.shared))
        variable->imported = value;
}

static void open_scope(Compiler *c, const Node *node)
{
    Scope *scope = ARENA_NEW(c->scratch, Scope);
    *scope = (Scope){node, c->scope, c->scopes.count, c->scope ? c->scope->depth + 1 : 0};
    ARENA_PUSH(c->scratch, &c->scopes, scope);
    ARENA_PUSH(&c->program->arena, &c->program->functions,
               (Function){.parent = c->scope ? c->scope->index : 0});
    remember(c, node, "", scope);
    c->scope = scope;
}

static bool walk(const Node *node, void *context);

static void walk_all(Walk *w, NodeList nodes)
{
    for (size_t i = 0; i < nodes.count; i++)
        walk(nodes.items[i], w);
}

static void use(Walk *w, const char *name, bool is_called)
{
    ARENA_PUSH(w->c->scratch, &w->uses, (Use){w->c->scope, name, is_called});
}

static void walk_function(Walk *w, const Node *node, NodeList parameters, NodeList body)
{
    Compiler *c = w->c;
    walk_all(w, parameters);
    open_scope(c, node);
    for (size_t i = 0; i < parameters.count; i++) {
        const Node *parameter = parameters.items[i];
        if (bind_name(c, parameter->parameter.name)->index != i)
            reject(c, parameter, FORMULA_RULE_SYNTAX, NULL, "duplicate argument in a definition");
    }
    walk_all(w, body);
    c->scope = c->scope->parent;
}

/* Only the first iterable belongs to the scope around it. */
static void walk_comprehension(Walk *w, const Node *node)
{
    NodeList clauses = node->comp.generators;
    walk(clauses.items[0]->generator.iterable, w);
    open_scope(w->c, node);
    bind_name(w->c, ".iterator");
    walk(clauses.items[0]->generator.target, w);
    walk_all(w, clauses.items[0]->generator.conditions);
    walk_all(w, (NodeList){clauses.items + 1, clauses.count - 1});
    walk(node->comp.element, w);
    if (node->comp.value)
        walk(node->comp.value, w);
    w->c->scope = w->c->scope->parent;
}

/* `global` and `nonlocal`. The second works only below the variable's first binding. */
static void declare_outer(Walk *w, const Node *statement, const Node *name)
{
    Compiler *c = w->c;
    bool is_global = statement->kind == NODE_GLOBAL;
    if (is_global && !c->scope->parent)
        return;
    Variable *outer = resolve(c, is_global ? c->scopes.items[0] : c->scope->parent ?: c->scope, name->name);
    Variable *inner = entry_for(c, c->scope, name->name)->meaning;
    if ((inner && inner != outer) || (!is_global && !outer->scope->parent))
        reject_construct(
            c, statement,
            "this declaration before the outer variable is assigned, or after its use");
    else
        remember(c, c->scope, name->name, outer);
    use(w, name->name, false);
}

static bool walk(const Node *node, void *context)
{
    Walk *w = context;
    switch (node->kind) {
    case NODE_NAME:
        if (node->context == CONTEXT_LOAD)
            use(w, node->name, false);
        else
            bind_name(w->c, node->name);
        break;
    case NODE_CALL:
        if (node->call.function->kind == NODE_NAME)
            use(w, node->call.function->name, true);
        break;
    case NODE_NAMED_EXPR:
        bind_name(w->c, node->binary.left->name)->is_volatile = true;
        break;
    case NODE_EXCEPT_HANDLER:
        if (node->handler.name)
            bind_name(w->c, node->handler.name)->names_exception = true;
        break;
    case NODE_IMPORT:
    case NODE_IMPORT_FROM:
        each_imported_name(w->c, node, bind_import);
        break;
    case NODE_GLOBAL:
    case NODE_NONLOCAL:
        for (size_t i = 0; i < node->items.count; i++)
            declare_outer(w, node, node->items.items[i]);
        return true;
    case NODE_FUNCTION_DEF:
        bind_name(w->c, node->function.name)->is_defined = true;
        if (node->function.returns)
            walk(node->function.returns, w);
        walk_function(w, node, node->function.parameters, node->function.body);
        return true;
    case NODE_LAMBDA:
        walk_function(w, node, node->lambda.parameters, (NodeList){(Node **)&node->lambda.body, 1});
        return true;
    case NODE_LIST_COMP:
    case NODE_DICT_COMP:
    case NODE_GENERATOR_EXP:
        walk_comprehension(w, node);
        return true;
    default:
        break;
    }
    return node_each_child(node, walk, w);
}

static void resolve_use(Compiler *c, Use used)
{
    Variable *variable = resolve(c, used.scope, used.name);
    variable->is_called |= used.is_called;
    uint32_t home = variable->scope->depth;
    for (const Scope *scope = used.scope; home > 0 && scope->depth > home; scope = scope->parent) {
        Function *function = &c->program->functions.items[scope->index];
        function->reach = MAX(function->reach, scope->depth - home);
    }
}

void find_scopes(Compiler *c, const Node *module)
{
    Walk w = {c};
    open_scope(c, module);
    c->scope->is_made = true;
    walk_all(&w, module->block);
    for (size_t i = 0; i < w.uses.count; i++)
        resolve_use(c, w.uses.items[i]);
}
