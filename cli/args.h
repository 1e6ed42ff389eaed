/* Reads a command line against a command's tables. Commands use the accessors in command.h. */
#pragma once

#include "cli/command.h"

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

struct Args {
    Arena arena;
    bool json; /* known even when the rest cannot be parsed */
    StringList operands;
    struct {
        GivenOption *items;
        size_t count;
    } given;
};

/* `words` ends with NULL. */
bool words_ask_for_json(char **words);
bool args_parse(Args *args, const Command *command, char **words, Error *err);

/* A command's options, its own and then the common ones; NULL past the last. */
const Option *command_option(const Command *command, size_t index);
/* "-" or "--". */
const char *option_dashes(const Option *option);
