/* Building and reading strings during a run. */
#pragma once

#include "formula/engine/text/repr.h"
#include "formula/engine/vm/runtime.h"

/* A string is built at the end of the machine's scratch buffer: begin, append, finish. Others may
 * be built and finished in the meantime. */
static inline size_t text_begin(const Machine *m)
{
    return m->scratch.length;
}

void text_append(Machine *m, Span text);
void text_repeat(Machine *m, Span text, size_t count);
void text_append_character(Machine *m, uint32_t code_point);
void text_printf(Machine *m, const char *format, ...) PRINTF_LIKE(2);
/* The string has a NUL after it. */
Value text_finish(Machine *m, size_t start);
/* str(), repr() or ascii(). */
Value text_of(Machine *m, Value value, ReprStyle style);

/* A string's text, or a TypeError. */
Span to_text(Machine *m, Value value);

/* These count in characters. */
size_t text_length(Machine *m, Span text);
Span text_skip(Span text, size_t count);
Span text_take(Span text, size_t count);
/* Takes the first character off `*text`, which is not empty. */
uint32_t text_next(Span *text);

/* The first place of `needle`, or NULL. */
const char *text_find(Machine *m, Span text, Span needle);
bool text_is_ascii(Span text);
/* As str.isspace. */
bool is_space_character(uint32_t code_point);
/* Takes `c` off the front, if it is there. */
bool text_accept(Span *text, char c);
/* Takes the first character and returns it if it is among the ASCII `choices`; 0 otherwise. */
char text_accept_any(Span *text, const char *choices);
/* Takes ASCII digits off the front; -1 if there are none. Huge numbers come out as INT32_MAX. */
int64_t text_accept_number(Span *text);

enum { STRIP_LEFT = 1, STRIP_RIGHT = 2, STRIP_BOTH = 3 };

/* Drops the characters of `set`, or white space if its `data` is NULL, from those `sides`. */
Span text_strip(Machine *m, Span text, Span set, int sides);
