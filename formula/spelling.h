/* The ways in which people write names, options, yes and no, and dates. */
#pragma once

#include "formula/declaration.h"

/* Compares without ASCII case, and takes any run of spaces, "-" and "_" for the same gap. */
bool spelling_equal(Span a, Span b);

/* The name of the option that has this spelling in the declaration, or NULL. */
const char *choice_find_declared(const Input *input, Span text);
/* The same, but it also knows everyday words for "female" and "male". */
const char *choice_find(const Input *input, Span text);

/* yes, no, y, n, true, false, 1, 0, present, absent and the like. */
bool yes_no_read(Span text, bool *yes);

/* 2024-03-09, 2024/3/9, 9.3.2024, 9 Mar 2024 or March 9, 2024; 13/3/2024 and 3/13/2024, but not
 * 9/3/2024, which could be either. A time of day may follow. Fails with ERROR_INPUT. */
bool date_read(Span text, Value *date, Error *err);
