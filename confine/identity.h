/* Who the code is: never root, and without privilege. */
#pragma once

#include "confine/jail.h"

/* For the supervisor: the id that a jail should take on the host, or 0 if we are not root. */
uid_t identity_choose(void);

/* Root is exempt from RLIMIT_NPROC and owns the host's files, even in a user namespace, so it
 * becomes the plan's `host_id` first. Without namespaces, a path such as /root/.pyenv is then out
 * of reach; only then the right to pass closed folders is kept, and Landlock bounds its use. */
bool identity_leave_root(Jail *jail, Error *err);
/* Makes us JAIL_USER_ID in a new user namespace. */
bool identity_map(const Jail *jail, Error *err);
/* Gives up all capabilities, and every way to gain one. */
bool identity_drop(const Jail *jail, Error *err);
