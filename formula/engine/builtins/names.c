/* Finds built-ins, modules, members and methods by name. */
#include <math.h>

#include "base/suggest.h"
#include "formula/engine/builtins/builtins.h"

typedef struct {
    const char *name;
    double value;
} Constant;

typedef struct {
    const char *name;
    const Builtin *functions;
    const Constant *constants;
    const char *inert; /* names that may be imported, but mean nothing outside annotations */
} Module;

static const Constant MATH_CONSTANTS[] = {{"pi", M_PI},      {"e", M_E},   {"tau", 2 * M_PI},
                                          {"inf", INFINITY}, {"nan", NAN}, {0}};

static const Module MODULES[] = {
    {"math", MATH_FUNCTIONS, MATH_CONSTANTS},
    {"datetime", DATETIME_CLASSES},
    {"typing", .inert = "Any Callable Dict Final Iterable List Literal Mapping Optional Sequence "
                        "Tuple Union"},
    {"__future__", .inert = "annotations division print_function"},
};

static const Module INERT = {"typing"};

static const Builtin *const GLOBALS[] = {NUMBER_BUILTINS, ITERATION_BUILTINS, OBJECT_BUILTINS,
                                         UNIT_BUILTINS, EXCEPTION_CLASSES};

/* For each type, its methods and those that it inherits; then the methods of its class. */
static const struct {
    const Builtin *methods[2], *class_methods;
} TYPES[VALUE_EXCEPTION + 1] = {
    [VALUE_FLOAT] = {{FLOAT_METHODS}},
    [VALUE_STRING] = {{STRING_CASE_METHODS, STRING_METHODS}},
    [VALUE_DATE] = {{DATE_METHODS}, DATE_CLASS_METHODS},
    [VALUE_DATETIME] = {{DATETIME_METHODS, DATE_METHODS}, DATETIME_CLASS_METHODS},
    [VALUE_TIMEDELTA] = {{TIMEDELTA_METHODS}},
    [VALUE_TUPLE] = {{SEQUENCE_METHODS}},
    [VALUE_LIST] = {{LIST_METHODS, SEQUENCE_METHODS}},
    [VALUE_DICT] = {{DICT_METHODS}, DICT_CLASS_METHODS},
};

static const Builtin *find(const Builtin *table, const char *name)
{
    for (; table && table->name; table++)
        if (table->name[0] == name[0] && strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

static Value builtin_value(const Builtin *builtin)
{
    return (Value){.type = builtin ? VALUE_BUILTIN : VALUE_UNSET, .shared = builtin};
}

static Value module_value(const Module *module)
{
    return (Value){.type = VALUE_MODULE, .shared = module};
}

Value builtin_named(const char *name)
{
    if (strcmp(name, "__name__") == 0)
        return value_string(SPAN("__main__"));
    if (strcmp(name, "math") == 0)
        return module_named(name);
    const Builtin *builtin = NULL;
    for (size_t i = 0; i < COUNT_OF(GLOBALS) && !builtin; i++)
        builtin = find(GLOBALS[i], name);
    return builtin_value(builtin);
}

Value module_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(MODULES); i++)
        if (strcmp(MODULES[i].name, name) == 0)
            return module_value(&MODULES[i]);
    return (Value){0};
}

static const Builtin *functions_of(Value owner)
{
    if (owner.type == VALUE_MODULE)
        return ((const Module *)owner.shared)->functions;
    return is_class(owner) ? TYPES[((const Builtin *)owner.shared)->makes].class_methods : NULL;
}

Value member_named(Value owner, const char *name)
{
    if (owner.type == VALUE_MODULE) {
        const Module *module = owner.shared;
        for (const Constant *constant = module->constants; constant && constant->name; constant++)
            if (strcmp(constant->name, name) == 0)
                return value_float(constant->value);
        for (Span rest = span_of(module->inert), word; span_split(&rest, ' ', &word);)
            if (span_is(word, name))
                return module_value(&INERT);
    }
    return builtin_value(find(functions_of(owner), name));
}

const char *member_name(Value owner, size_t index)
{
    for (const Builtin *member = functions_of(owner); member && member->name; member++)
        if (index-- == 0)
            return member->name;
    const Module *module = owner.type == VALUE_MODULE ? owner.shared : NULL;
    for (const Constant *member = module ? module->constants : NULL; member && member->name;
         member++)
        if (!isnan(member->value) && index-- == 0)
            return member->name;
    return NULL;
}

const char *member_nearest(Value owner, const char *name)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; member_name(owner, i); i++)
        suggestion_offer(&suggestion, member_name(owner, i));
    return suggestion.nearest;
}

const char *module_that_has(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(MODULES); i++)
        if (member_named(module_value(&MODULES[i]), name).type != VALUE_UNSET)
            return MODULES[i].name;
    return NULL;
}

static const Builtin *method_named(ValueType type, const char *name)
{
    return find(TYPES[type].methods[0], name) ?: find(TYPES[type].methods[1], name);
}

bool attribute_exists(const char *name)
{
    for (size_t type = 0; type < COUNT_OF(TYPES); type++)
        if (method_named(type, name) || find(TYPES[type].class_methods, name))
            return true;
    return module_that_has(name) != NULL;
}

Value attribute_get(Machine *m, Value owner, const char *name)
{
    const Builtin *builtin = method_named(owner.type, name);
    if (builtin && builtin->is_property)
        return builtin->call(m, &(Arguments){.builtin = builtin, .self = owner});
    if (builtin) {
        Method *method = HEAP_NEW(m, Method);
        *method = (Method){builtin, owner};
        return (Value){.type = VALUE_METHOD, .shared = method};
    }
    Value member = member_named(owner, name);
    if (member.type == VALUE_FLOAT && isnan(member.real))
        refuse_nan(m);
    if (member.type != VALUE_UNSET)
        return member;
    refuse_if_quantity(m, owner);
    refuse(m, PY_ATTRIBUTE_ERROR,
           owner.type == VALUE_DICT ? "Read a dict's item with brackets, as in d[\"name\"]." : NULL,
           "'%s' object has no attribute '%s'", value_type_name(owner), name);
}

bool is_instance(Value value, const Builtin *class)
{
    if (value.type == VALUE_EXCEPTION && class->makes == VALUE_EXCEPTION)
        return exception_derives(((const Exception *)value.shared)->type, class->variant);
    return value.type == class->makes || (value.type == VALUE_BOOL && class->makes == VALUE_INT)
        || (value.type == VALUE_DATETIME && class->makes == VALUE_DATE);
}

static const Builtin *find_class(const Builtin *table, ValueType type)
{
    for (; table->name; table++)
        if (table->makes == type)
            return table;
    return NULL;
}

Value class_of(Value instance)
{
    if (instance.type == VALUE_EXCEPTION)
        return builtin_value(&EXCEPTION_CLASSES[((const Exception *)instance.shared)->type]);
    const Builtin *class = find_class(DATETIME_CLASSES, instance.type);
    for (size_t i = 0; i < COUNT_OF(GLOBALS) && !class; i++)
        class = find_class(GLOBALS[i], instance.type);
    return builtin_value(class);
}
