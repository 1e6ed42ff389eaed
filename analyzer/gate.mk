CORE_SOURCES += $(wildcard analyzer/names/*.c analyzer/rules/*.c)
$(OBJ)/analyzer/rules/catalog.o: $(wildcard rules/gate/*.txt)

.PHONY: rule-reference
rule-reference: $(BUILD)/airlock
	$(PYTHON) tools/rule_reference.py $< >docs/rules.md
