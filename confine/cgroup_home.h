/* Finds where this process may make cgroups: always beneath its own, in version 1 or 2. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    CGROUP_MEMORY = 1,
    CGROUP_PIDS = 2,
    CGROUP_CPU = 4,
    CGROUP_CPU_TIME = 8,
    MAX_HIERARCHIES = 4,
};

#define CGROUP_NAME_PREFIX "airlock-"

typedef struct {
    int folder;
    bool unified;         /* version 2 */
    unsigned controllers; /* that a child of `folder` gets */
} Hierarchy;

typedef struct {
    Hierarchy items[MAX_HIERARCHIES];
    size_t count;
} CgroupHome;

/* Never fails: a host that offers nothing gives an empty home. Removes the cgroups that a killed
 * airlock left there. The home is shared by the process, until the last release. */
const CgroupHome *cgroup_home_acquire(void);
void cgroup_home_release(void);
