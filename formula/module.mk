CORE_SOURCES += $(wildcard formula/engine/*.c formula/engine/*/*.c)

include $(filter-out %/module.mk,$(wildcard formula/*.mk))
