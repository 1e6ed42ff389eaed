/* Without a mount namespace the scratch is a folder on the host, which only its owner can enter. */
#pragma once

#include "confine/jail.h"

/* Makes the folders that every scratch has. */
bool scratch_furnish(int scratch);

/* Makes the plan's folder, as `jail->scratch` and the current folder. */
bool private_folder_make(Jail *jail, Error *err);
/* Removes it however deep it is and whatever its modes, once nothing runs in it. "" is allowed. */
void private_folder_remove(const char *path);

typedef struct {
    uint64_t bytes, files;
} DiskUse;

/* What is beneath `folder`. A tree too deep to walk counts as more files than any limit. */
DiskUse private_folder_measure(int folder);
