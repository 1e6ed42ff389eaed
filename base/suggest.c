#include "base/suggest.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_NAME = 64 };

/* Levenshtein's. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    size_t row[LONGEST_NAME + 1];
    if (length > LONGEST_NAME)
        return SIZE_MAX;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (a[i] != b[j - 1]);
            size_t inserted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, inserted);
        }
    }
    return row[length];
}

void suggestion_offer(Suggestion *suggestion, const char *known)
{
    size_t distance = edit_distance(known, suggestion->typed);
    size_t tolerated = (strlen(known) + 2) / 3;
    if (distance > tolerated || (suggestion->nearest && distance >= suggestion->distance))
        return;
    suggestion->nearest = known;
    suggestion->distance = distance;
}
