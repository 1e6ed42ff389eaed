/* Landlock: a second wall under the namespaces, or the only one around files without them. */
#pragma once

#include "confine/jail.h"

/* Under namespaces a kernel without a usable Landlock is no failure; `jail->layers` tells. */
bool landlock_restrict(Jail *jail, Error *err);
