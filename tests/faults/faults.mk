$(BUILD)/tests/fail_allocation.so: $(OBJ)/tests/faults/fail_allocation.o
	$(call quiet,LD) $(LINK) -shared $^ -o $@

test-programs: $(BUILD)/tests/fail_allocation.so
