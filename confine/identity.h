/* Who the code is: never root, and without privilege. */
#pragma once

#include <sys/stat.h>

#include "confine/jail.h"

/* For the supervisor: the id that a jail should take on the host, or 0 if we are not root. */
uid_t identity_choose(void);
/* Whether a jail of this user, who was given `host_id` this time, may have run as `id`. */
bool identity_is_jails(uid_t id, uid_t host_id);

static inline bool mode_admits_strangers(mode_t mode)
{
    mode_t needed = S_ISDIR(mode) ? S_IROTH | S_IXOTH : S_IROTH;
    return (mode & needed) == needed;
}

/* Root is exempt from RLIMIT_NPROC and owns the host's files, even in a user namespace, so it
 * becomes the plan's `host_id` first. Without namespaces, a path under a closed home is then out
 * of reach; only then the right to pass closed folders is kept, and Landlock bounds its use. */
bool identity_leave_root(Jail *jail, Error *err);
/* For root: a user namespace that maps this user and group to the plan's `host_id`, or -1. */
int identity_mapping(const Jail *jail, uid_t user, gid_t group);
/* Makes us JAIL_USER_ID in a new user namespace. */
bool identity_map(const Jail *jail, Error *err);
/* Gives up all capabilities, and every way to gain one. */
bool identity_drop(const Jail *jail, Error *err);
