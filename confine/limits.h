/* Puts the worker under its limits: the cgroup where there is one, rlimits and affinity besides. */
#pragma once

#include "confine/jail.h"

bool limits_apply(const Jail *jail, Error *err);
