#include "formula/engine/rules.h"

#define USE_RUN "Use `airlock run` for full Python."

static const FormulaRule RULES[] = {
    [FORMULA_RULE_SYNTAX] = {"formula.syntax", "The formula cannot be read as Python",
                             "Write a Python expression, such as `weight / height ** 2`."},
    [FORMULA_RULE_CONSTRUCT] =
        {"formula.construct", "A statement, operator or literal that formulas do not have",
         "Formulas have assignments, if, def, for, lists and dicts. " USE_RUN},
    [FORMULA_RULE_IMPORT] = {"formula.import", "A module that formulas do not have",
                             "Formulas can import math and datetime. " USE_RUN},
    [FORMULA_RULE_BUILTIN] = {"formula.builtin", "A built-in that formulas do not have",
                              "Formulas have no I/O and no introspection. " USE_RUN},
    [FORMULA_RULE_ATTRIBUTE] = {"formula.attribute", "An attribute that formulas do not have",
                                "Formulas have the common methods of str, list, dict and "
                                "dates. " USE_RUN},
    [FORMULA_RULE_SIZE] = {"formula.size", "The formula is too large or too deeply nested",
                           "Split it into shorter statements. " USE_RUN},
    [FORMULA_RULE_DECLARATION] = {"formula.declaration",
                                  "A formula file declares itself or an input wrongly",
                                  "See the format of formula files in docs/formulas.md."},
};

const FormulaRule *formula_rule(FormulaRuleId id)
{
    return &RULES[id];
}

const FormulaRule *formula_rules(size_t *count)
{
    *count = COUNT_OF(RULES);
    return RULES;
}
