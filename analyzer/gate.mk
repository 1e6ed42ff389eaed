CORE_SOURCES += $(wildcard analyzer/names/*.c analyzer/rules/*.c)
$(OBJ)/analyzer/rules/catalog.o: $(wildcard rules/gate/*.txt)
