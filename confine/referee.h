/* Answers the system calls that the filter hands to the reaper. It judges them by their numeric
 * arguments alone, which the code cannot change while it waits. */
#pragma once

#include "confine/jail.h"

/* Answers one call. `*tasks` is at least the number of tasks in the jail; start it at 1. */
void referee_answer(const Jail *jail, uint64_t *tasks);
