#include "base/secrets.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "base/embed.h"
#include "base/trigram_filter.h"

EMBED(secret_rules, "rules/secrets.txt")

enum { MAX_KINDS = 64, MAX_WORDS = 255, MAX_PATTERN_BYTES = 512 };
enum { PREFIX_BYTES = 3, SLOT_BITS = 12, LOOK_BEHIND_BYTES = 8 };

typedef struct {
    Span name, source;
    _Atomic(Pattern *) pattern;
} Kind;

typedef struct {
    Span text;
    Kind *kind;
    uint8_t next; /* another word in the same slot, or 0 */
} Word;

static Kind kinds[MAX_KINDS];
static Word words[MAX_WORDS + 1];
/* The words, by a hash of their first bytes, for the positions that the filter lets through. */
static uint8_t slots[1 << SLOT_BITS];
static TrigramFilter filter;

static size_t slot_of(const char *text)
{
    uint32_t prefix = 0;
    memcpy(&prefix, text, PREFIX_BYTES);
    return ((prefix | 0x20202020) * 0x9E3779B1U) >> (32 - SLOT_BITS);
}

static bool next_line(Span *rest, Span *line)
{
    while (span_split(rest, '\n', line)) {
        *line = span_trim(*line);
        if (line->length > 0 && line->data[0] != '#')
            return true;
    }
    return false;
}

static void index_rules(void)
{
    Span rest = secret_rules(), starts, word;
    uint8_t count = 0;
    for (Kind *kind = kinds; kind < kinds + MAX_KINDS; kind++) {
        if (!next_line(&rest, &kind->name) || !next_line(&rest, &starts)
            || !next_line(&rest, &kind->source))
            return;
        while (count < MAX_WORDS && span_split(&starts, ' ', &word)) {
            uint8_t *slot = &slots[slot_of(word.data)];
            words[++count] = (Word){word, kind, *slot};
            *slot = count;
            trigram_filter_add(&filter, word);
        }
    }
}

static const Pattern *pattern_of(Kind *kind)
{
    Pattern *known = atomic_load(&kind->pattern);
    if (known)
        return known;
    char source[MAX_PATTERN_BYTES];
    Error ignored = {0};
    snprintf(source, sizeof source, "\\G(?:%.*s)", SPAN_FORMAT(kind->source));
    Pattern *compiled = pattern_compile(source, &ignored);
    if (atomic_compare_exchange_strong(&kind->pattern, &known, compiled))
        return compiled;
    pattern_free(compiled);
    return known;
}

static bool word_starts(Span text, Span word)
{
    if (text.length < word.length)
        return false;
    for (size_t i = 0; i < word.length; i++) {
        char c = text.data[i];
        if ((c >= 'A' && c <= 'Z' ? c | 0x20 : c) != word.data[i])
            return false;
    }
    return true;
}

static PatternResult match_at(Span text, size_t at, const Word *word, Secret *secret)
{
    if (!word_starts(span_skip(text, at), word->text))
        return PATTERN_NO_MATCH;
    const Pattern *pattern = pattern_of(word->kind);
    if (!pattern)
        return PATTERN_GAVE_UP;
    size_t before = at < LOOK_BEHIND_BYTES ? at : LOOK_BEHIND_BYTES;
    Span window = span_skip(text, at - before);
    if (window.length > before + SECRET_MAX_BYTES)
        window.length = before + SECRET_MAX_BYTES;
    secret->kind = word->kind->name;
    return pattern_find(pattern, window, before, &secret->value);
}

PatternResult secret_find(Span text, size_t from, Secret *secret)
{
    static pthread_once_t indexed = PTHREAD_ONCE_INIT;
    if (span_skip(text, from).length < PREFIX_BYTES)
        return PATTERN_NO_MATCH;
    pthread_once(&indexed, index_rules);
    for (size_t at = from; (at = trigram_filter_next(&filter, text, at)) < text.length; at++) {
        for (uint8_t i = slots[slot_of(text.data + at)]; i; i = words[i].next) {
            PatternResult result = match_at(text, at, &words[i], secret);
            if (result != PATTERN_NO_MATCH)
                return result;
        }
    }
    return PATTERN_NO_MATCH;
}

void secrets_mask(char *text, size_t length)
{
    Secret secret;
    PatternResult result;
    size_t from = 0;
    while ((result = secret_find((Span){text, length}, from, &secret)) == PATTERN_MATCH) {
        size_t start = (size_t)(secret.value.data - text);
        memset(text + start, '*', secret.value.length);
        from = start + secret.value.length;
    }
    if (result == PATTERN_GAVE_UP)
        memset(text, '*', length);
}
