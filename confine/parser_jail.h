/* Confines a process that parses hostile bytes. It needs no namespaces and no privilege. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Afterwards the process can compute, use at most `memory_bytes`, and use the descriptors that it
 * has or is sent. It cannot open a file, make a socket, start a program or signal anyone. */
bool parser_jail_enter(uint64_t memory_bytes, Error *err);
