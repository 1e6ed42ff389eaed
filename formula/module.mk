CORE_SOURCES += $(wildcard formula/engine/*.c formula/engine/*/*.c)

include $(filter-out %/module.mk,$(wildcard formula/*.mk))

# GCC would merge the ends of the interpreter's instructions, which adds two jumps to each.
$(OBJ)/formula/engine/vm/execute.o: CODEGEN += \
	$(if $(findstring clang,$(shell $(CC) --version)),,-fno-crossjumping -fno-gcse)
