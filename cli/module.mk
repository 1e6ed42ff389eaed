# Each cli/command_NAME.c defines COMMAND(NAME), and so becomes a command.
COMMANDS := $(sort $(patsubst cli/command_%.c,%,$(wildcard cli/command_*.c)))
DEFINES_FOR_MAIN := -DCOMMANDS='$(foreach name,$(COMMANDS),X($(name)))'
TIDY_FLAGS += $(DEFINES_FOR_MAIN)
$(OBJ)/cli/main.o: DEFINES += $(DEFINES_FOR_MAIN)
$(OBJ)/cli/main.o: $(wildcard cli/command_*.c)

include $(filter-out %/module.mk,$(wildcard cli/*.mk))
