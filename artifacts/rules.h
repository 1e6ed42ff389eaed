/* The rules of rules/artifact_rules.def, and what a policy makes of them. */
#pragma once

#include "artifacts/scanner.h"

typedef enum {
#define RULE(constant, ...) RULE_##constant,
#include "rules/artifact_rules.def"
#undef RULE
    SCAN_RULE_COUNT
} ScanRuleId;

/* What a rule does to a file: the verdict that it leads to. VERDICT_CLEAN means that it is off. */
typedef struct {
    uint8_t of[SCAN_RULE_COUNT];
} RuleVerdicts;

/* Findings listed for one file. The first of each rule is listed even past this. */
enum { MAX_FINDINGS = 100 };

RuleVerdicts rule_verdicts(RuleSettings settings);
/* Appends a finding, whose texts it copies, and worsens the verdict. `where` may be empty.
 * If memory runs out the arena is marked as failed. */
void artifact_add_finding(Arena *arena, Artifact *artifact, ScanRuleId rule,
                          ArtifactVerdict verdict, Span where, Span message);
