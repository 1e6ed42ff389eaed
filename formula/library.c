#include "formula/library.h"

#include "base/embed.h"
#include "base/suggest.h"

#define FORMULA(name) EMBED(formula_file_##name, "rules/formulas/" #name ".formula")
#include "formula/library.inc"
#undef FORMULA

static const struct {
    const char *name;
    Span (*text)(void);
} FILES[] = {
#define FORMULA(name) {#name, formula_file_##name},
#include "formula/library.inc"
#undef FORMULA
};

size_t library_count(void)
{
    return COUNT_OF(FILES);
}

const char *library_name(size_t index)
{
    return FILES[index].name;
}

bool library_find(const char *name, Span *text, Error *err)
{
    Suggestion suggestion = {.typed = name};
    const char *containing = NULL;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (strcmp(FILES[i].name, name) == 0) {
            *text = FILES[i].text();
            return true;
        }
        suggestion_offer(&suggestion, FILES[i].name);
        if (!containing && *name && strstr(FILES[i].name, name))
            containing = FILES[i].name;
    }
    error_set(err, ERROR_USAGE, "the library has no formula \"%.80s\"", name);
    const char *nearest = containing ? containing : suggestion.nearest;
    if (nearest)
        return error_hint(err, "Did you mean %s? `airlock calc --list` has them all.", nearest);
    return error_hint(err, "`airlock calc --list` has them all.");
}
