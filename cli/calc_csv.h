/* `airlock calc --csv`. */
#pragma once

#include "cli/command.h"
#include "formula/calculator.h"

extern const Option TABLE_OPTIONS[];

/* Runs `calculator` on each row, and prints the rows as they are done. */
ExitCode calc_csv(Args *args, Calculator *calculator);
