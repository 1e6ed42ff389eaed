#include "base/finding.h"

const char *action_name(Action action)
{
    static const char *const names[] = {"allow", "flag", "reject"};
    return names[action];
}

bool rule_is_named(const char *rule, const char *name)
{
    size_t length = strlen(name);
    return strncmp(rule, name, length) == 0 && (rule[length] == '\0' || rule[length] == '.');
}

static bool outranks(const RuleSetting *a, const RuleSetting *b)
{
    return a->layer != b->layer ? a->layer > b->layer : strlen(a->name) >= strlen(b->name);
}

const RuleSetting *rule_setting_find(RuleSettings settings, const char *rule)
{
    const RuleSetting *best = NULL;
    for (size_t i = 0; i < settings.count; i++) {
        const RuleSetting *setting = &settings.items[i];
        if (rule_is_named(rule, setting->name) && (!best || outranks(setting, best)))
            best = setting;
    }
    return best;
}
