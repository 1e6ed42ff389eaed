/* The files of rules/formulas/, built into the program as text. */
#pragma once

#include "base/error.h"
#include "base/span.h"

size_t library_count(void);
/* In alphabetical order. */
const char *library_name(size_t index);
/* The text of that formula. An unknown name is ERROR_USAGE, with the nearest as a hint. */
bool library_find(const char *name, Span *text, Error *err);
