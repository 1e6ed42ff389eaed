/* What can be decided before a file is read: its kind, its name, its links and the limits. */
#pragma once

#include "artifacts/entry.h"
#include "artifacts/rules.h"

/* Starts `report` with one artifact for each entry. Those that are not blocked are yet to be read.
 */
bool screen_entries(Entries entries, const ScanOptions *options, const RuleVerdicts *verdicts,
                    ScanReport *report, Error *err);
/* Fails with ERROR_USAGE if two entries could not both be delivered to one folder. */
bool screen_collisions(Entries entries, Error *err);
