# The tree-sitter runtime and its Python grammar, from their makers' npm tarballs.
# A source release carries the same tarballs in grammars/, and then nothing is fetched.

RUNTIME_VERSION := 0.25.1
RUNTIME_SHA512 := 9ab70476462d1dfacad40e9fb373ba171901a344228395d45ea1e1c54390bb46e63e8d34405e17692c7879da5acdd1f0c674828e518a1a022a59d68de1dbd32c
GRAMMAR_VERSION := 0.25.0
GRAMMAR_SHA512 := 782989c7acd06b7e46c5a0ad403fb05c73a162a07110bf9ba7bd56fecddf70332ed3a32bb739155d1e37edd46b0ab6eb0dbc8bb940c9a4083272cee772780b5f

DEPS ?= build/deps
RUNTIME := $(DEPS)/tree-sitter-$(RUNTIME_VERSION)
GRAMMAR := $(DEPS)/tree-sitter-python-$(GRAMMAR_VERSION)
RUNTIME_LIB := $(RUNTIME)/vendor/tree-sitter/lib

$(RUNTIME)/.unpacked:
	@grammars/fetch tree-sitter $(RUNTIME_VERSION) $(RUNTIME_SHA512) $(DEPS) vendor/tree-sitter/lib

$(GRAMMAR)/.unpacked:
	@grammars/fetch tree-sitter-python $(GRAMMAR_VERSION) $(GRAMMAR_SHA512) $(DEPS) src

GENERATED += $(RUNTIME)/.unpacked
TREE_SITTER_INCLUDE := -isystem $(RUNTIME_LIB)/include
$(OBJ)/analyzer/%.o: DEFINES += $(TREE_SITTER_INCLUDE)

# Not our code, so not our warnings.
COMPILE_THIRD_PARTY = $(CC) $(DEFINES) $(CPPFLAGS) $(CODEGEN) $(INSTRUMENT) $(CFLAGS) -w \
	-DTREE_SITTER_HIDE_SYMBOLS

$(OBJ)/grammars/runtime.o: $(RUNTIME)/.unpacked
	$(call quiet,CC) $(COMPILE_THIRD_PARTY) -I$(RUNTIME_LIB)/include -I$(RUNTIME_LIB)/src \
		-c $(RUNTIME_LIB)/src/lib.c -o $@

$(OBJ)/grammars/parser.o $(OBJ)/grammars/scanner.o: $(OBJ)/grammars/%.o: $(GRAMMAR)/.unpacked
	$(call quiet,CC) $(COMPILE_THIRD_PARTY) -I$(GRAMMAR)/src -c $(GRAMMAR)/src/$*.c -o $@

CORE_OBJECTS += $(addprefix $(OBJ)/grammars/,runtime.o parser.o scanner.o)
