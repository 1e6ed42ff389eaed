BENCH_PROGRAMS += $(BUILD)/tests/bench/formula_loop

$(BUILD)/tests/bench/formula_loop: $(OBJ)/tests/bench/formula_loop.o $(CORE)
	$(call quiet,LD) $(LINK) -pie $^ $(CORE_LIBS) $(call libs,muparser) -o $@
