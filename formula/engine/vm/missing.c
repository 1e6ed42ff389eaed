/* Explains a name that has no value. */
#include "formula/engine/builtins/builtins.h"
#include "formula/engine/text/text.h"

/* The likely cause, if the name is that of something in a module. */
static const char *import_hint(Machine *m, const char *name)
{
    const char *module = module_that_has(name);
    if (!module)
        return NULL;
    size_t start = text_begin(m);
    text_printf(m, "For the one in %s, start with `from %s import %s`.", module, module, name);
    return text_finish(m, start).text;
}

static bool is_missing(const Machine *m, size_t slot, Register failed)
{
    Register place = m->program->input_registers.items[slot];
    return place == failed
        || (m->program->inputs.items[slot].required && m->registers[place].type == VALUE_UNSET);
}

static const char *inputs_hint(Machine *m, const char *name, size_t count)
{
    const char *from_module = import_hint(m, name);
    size_t start = text_begin(m);
    text_printf(m, "Give %s as an input, such as %s=1, or assign it first.",
                count == 1 ? "it" : "each", name);
    if (from_module)
        text_printf(m, " %s", from_module);
    return text_finish(m, start).text;
}

/* Only a read fails, as in Python; but then the caller learns of every input that it left out. */
static NO_RETURN void refuse_missing_inputs(Machine *m, Register failed, const char *name)
{
    size_t count = 0;
    size_t start = text_begin(m);
    for (size_t slot = 0; slot < m->program->inputs.count; slot++)
        if (is_missing(m, slot, failed))
            text_printf(m, "%s'%s'", count++ ? ", " : "", m->program->inputs.items[slot].name);
    Value names = text_finish(m, start);
    if (count <= 1)
        refuse(m, PY_NAME_ERROR, inputs_hint(m, name, 1), "name '%s' is not defined", name);
    text_printf(m, "names %s are not defined", names.text);
    Exception missing = {PY_NAME_ERROR, value_span(text_finish(m, start))};
    missing.hint = inputs_hint(m, name, count);
    m->sealed++;
    raise_exception(m, &missing);
}

void fail_check(Machine *m, const Instruction *check)
{
    const char *name = m->registers[check->b].text;
    if (check->c == CHECK_GLOBAL)
        refuse_missing_inputs(m, check->a, name);
    if (check->c == CHECK_CALLEE)
        refuse(m, PY_NAME_ERROR,
               import_hint(m, name) ?: "Define the function before the line that calls it.",
               "name '%s' is not defined", name);
    refuse(m, PY_UNBOUND_LOCAL_ERROR, "Give it a value on every path that leads here.",
           "cannot access local variable '%s' where it is not associated with a value", name);
}
