/* The jail's file system: a read-only root that holds the plan's view and nothing else, and one
 * sized tmpfs, the scratch, behind every place that can be written. */
#pragma once

#include "confine/jail.h"

/* Takes hold of the view's sources before root is given up, if we are root and the host lets us. */
bool mounts_open_as_root(Jail *jail, Error *err);
/* Builds the root and makes it ours. In a fork of the template, replaces the writable places. */
bool mounts_enter(Jail *jail, Error *err);
/* Sizes the scratch to hold the limit and the inputs. */
bool mounts_resize(const Jail *jail);
