CORE_SOURCES += $(wildcard analyzer/names/*.c analyzer/rules/*.c)

$(OBJ)/analyzer/index-catalog: analyzer/rules/generate/index_catalog.c base/span.c \
		$(wildcard analyzer/rules/catalog*.h)
	$(call quiet,CC) $(HOST_CC) -I. -D_GNU_SOURCE -O1 $(WARNINGS) $(filter %.c,$^) -o $@

# `airlock rules` lists them in this order.
$(OBJ)/analyzer/catalog_tables.h: $(OBJ)/analyzer/index-catalog \
		$(patsubst %,rules/gate/%.txt,source escapes host modules calls)
	$(call quiet,GEN) $^ >$@

GENERATED += $(OBJ)/analyzer/catalog_tables.h

.PHONY: rule-reference
rule-reference: $(BUILD)/airlock
	$(PYTHON) tools/rule_reference.py $< >docs/rules.md
