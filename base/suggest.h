/* "Did you mean": finds the known name nearest to a mistyped one. */
#pragma once

#include <stddef.h>

/* Start from {.typed = NAME}, offer each known name, then read `nearest`: NULL if none is close. */
typedef struct {
    const char *typed;
    const char *nearest;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);
