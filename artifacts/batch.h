/* Copies, judges and delivers the files that passed screening, spread over the cores. */
#pragma once

#include "artifacts/entry.h"
#include "artifacts/rules.h"

typedef struct {
    const ScanOptions *options;
    const Delivery *delivery;
    RuleVerdicts verdicts;
    const char *spool_folder;
    Entries entries;
} Batch;

/* Completes each artifact of `report` that is not yet blocked. */
bool batch_run(const Batch *batch, ScanReport *report, Error *err);
