.PHONY: demo
demo:
	@tools/ensure-packages build demo
	@$(MAKE) all
	@AIRLOCK_PYTHON=$(PYTHON) examples/demo $(BUILD)/airlock $(BUILD)/demo
