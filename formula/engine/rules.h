/* The reasons for which a formula is rejected. */
#pragma once

#include "formula/program.h"

typedef enum {
    FORMULA_RULE_SYNTAX,
    FORMULA_RULE_CONSTRUCT,
    FORMULA_RULE_IMPORT,
    FORMULA_RULE_BUILTIN,
    FORMULA_RULE_ATTRIBUTE,
    FORMULA_RULE_SIZE,
    FORMULA_RULE_DECLARATION,
} FormulaRuleId;

const FormulaRule *formula_rule(FormulaRuleId id);
