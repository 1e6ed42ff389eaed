/* Whether a relative path is safe to show and to create, for files and archive members alike. */
#pragma once

#include "base/span.h"

enum { MAX_PATH_BYTES = 2048, MAX_NAME_BYTES = 255, MAX_PATH_DEPTH = 64 };

/* NULL if it is safe; otherwise what is wrong, to follow "the name". */
const char *file_name_problem(Span path);
