#pragma once

#include "cli/command.h"

/* `commands` ends with NULL. */
void help_for_program(Buffer *out, const Command *const *commands);
void help_for_command(Buffer *out, const Command *command);
