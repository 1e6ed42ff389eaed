/* The reaper's life once the worker has started. */
#pragma once

#include "confine/jail.h"

/* Serves the supervisor until the worker ends, a sampled limit is passed or the lifeline closes.
 * Then kills all that is left, reports, and returns once the jail's files are no longer needed. */
void reaper_watch(Jail *jail);
