#include <math.h>

#include "formula/engine/builtins/builtins.h"
#include "formula/engine/compiler/compiler.h"

static Value source_module(const Node *statement)
{
    bool is_absolute = statement->import.level == 0 && statement->import.module;
    return is_absolute ? module_named(statement->import.module) : (Value){0};
}

static void import_members(Compiler *c, const Node *alias, Value module, ImportVisitor *bind)
{
    const char *name = alias->alias.name;
    if (strcmp(name, "*") != 0) {
        Value member = member_named(module, name);
        bool is_nan = member.type == VALUE_FLOAT && isnan(member.real);
        bind(c, alias, alias->alias.as_name ?: name, is_nan ? (Value){0} : member);
        return;
    }
    for (size_t i = 0; (name = member_name(module, i)); i++)
        bind(c, alias, name, member_named(module, name));
}

void each_imported_name(Compiler *c, const Node *statement, ImportVisitor *bind)
{
    for (size_t i = 0; i < statement->import.names.count; i++) {
        const Node *alias = statement->import.names.items[i];
        if (statement->kind == NODE_IMPORT_FROM)
            import_members(c, alias, source_module(statement), bind);
        else
            bind(c, alias, alias->alias.as_name ?: alias->alias.name,
                 module_named(alias->alias.name));
    }
}

static void reject_import(Compiler *c, const Node *node, const char *name)
{
    const char *hint = strcmp(name, "numpy") == 0
                         ? "Use math and ** in its place, or `airlock run` for full Python."
                         : NULL;
    reject(c, node, FORMULA_RULE_IMPORT, hint, "formulas cannot import %s", name);
}

static void compile_binding(Compiler *c, const Node *alias, const char *name, Value value)
{
    Variable *variable = variable_named(c, name);
    if (value.type == VALUE_UNSET)
        reject_import(c, alias, alias->alias.name);
    emit_move(c, variable_register(c, variable), constant(c, value));
    note_value(c, variable);
}

void compile_import(Compiler *c, const Node *statement)
{
    if (statement->kind == NODE_IMPORT_FROM && source_module(statement).type == VALUE_UNSET)
        reject_import(c, statement,
                      statement->import.level ? "from a package" : statement->import.module);
    else
        each_imported_name(c, statement, compile_binding);
}
