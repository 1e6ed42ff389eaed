/* The jail's own users, mounts, processes, network, IPC and host name. */
#pragma once

#include "confine/jail.h"

/* As fork(), with the child new in every namespace. It runs no fork handlers. */
pid_t namespaces_clone(int more_flags, Error *err);
/* Names the host, raises loopback, and opens the proxy's port if the plan has one. */
bool namespaces_furnish(Jail *jail, Error *err);
