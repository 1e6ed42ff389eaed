/* Finds airlock's own helper programs and modules, wherever the tree was moved to. */
#pragma once

#include <limits.h>

#include "base/error.h"

/* Looks in helpers/ and ../lib/airlock/, from the program or library that holds this code. */
bool helper_path(const char *name, char path[PATH_MAX], Error *err);
