#include "artifacts/rules.h"

#define NAME_FLAG "flag"
#define NAME_SANITIZE "sanitize"
#define NAME_BLOCK "block"
#define NAME_REFUSE "block"

static const ScanRule RULES[] = {
#define RULE(constant, id, effect, summary, hint) {id, NAME_##effect, summary, hint},
#include "rules/artifact_rules.def"
#undef RULE
};

typedef enum { FLAG = VERDICT_FLAGGED, SANITIZE, BLOCK, REFUSE } Effect;

static const Effect EFFECTS[] = {
#define RULE(constant, id, effect, ...) effect,
#include "rules/artifact_rules.def"
#undef RULE
};

const ScanRule *scanner_rules(size_t *count)
{
    *count = COUNT_OF(RULES);
    return RULES;
}

RuleVerdicts rule_verdicts(RuleSettings settings)
{
    static const ArtifactVerdict by_action[] = {VERDICT_CLEAN, VERDICT_FLAGGED, VERDICT_BLOCKED};
    RuleVerdicts verdicts;
    for (size_t i = 0; i < SCAN_RULE_COUNT; i++) {
        const RuleSetting *setting = rule_setting_find(settings, RULES[i].id);
        if (EFFECTS[i] == REFUSE)
            verdicts.of[i] = VERDICT_BLOCKED;
        else
            verdicts.of[i] = setting ? by_action[setting->action] : (ArtifactVerdict)EFFECTS[i];
    }
    return verdicts;
}

void artifact_add_finding(Arena *arena, Artifact *artifact, ScanRuleId rule,
                          ArtifactVerdict verdict, Span where, Span message)
{
    static const char *const actions[] = {NULL, NAME_FLAG, NAME_SANITIZE, NAME_BLOCK};
    if (verdict == VERDICT_CLEAN)
        return;
    if (verdict > artifact->verdict)
        artifact->verdict = verdict;
    ArtifactFinding finding = {
        .rule = RULES[rule].id,
        .action = actions[verdict],
        .where = where.length ? arena_copy(arena, where) : NULL,
        .message = arena_copy(arena, message),
        .hint = RULES[rule].hint,
    };
    ARENA_PUSH(arena, &artifact->findings, finding);
}
