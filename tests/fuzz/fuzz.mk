# `make fuzz` runs every target for FUZZ_SECONDS; F='csv policy' picks some. Ordinary builds link
# the same targets with replay.c. One that needs more than the core library gets more objects as
# prerequisites of $(BUILD)/tests/fuzz/fuzz_NAME, and EXTRA_LIBS, in a .mk file beside this one.

FUZZ_SECONDS ?= 300
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/fuzz_%)
F ?= $(FUZZ_NAMES)

ifeq ($(findstring fuzzer,$(SANITIZE)),)
$(FUZZERS): $(OBJ)/tests/fuzz/replay.o
else
$(FUZZERS): EXTRA_LINKING := -fsanitize=fuzzer
endif

$(FUZZERS): $(BUILD)/%: $(OBJ)/%.o $(CORE) | $(BUILD)/tests/lib/airlock
	$(call quiet,LD) $(LINK) $(EXTRA_LINKING) $(filter %.o,$^) $(CORE) $(CORE_LIBS) $(EXTRA_LIBS) -o $@

test-programs: $(FUZZERS)

.PHONY: fuzz
fuzz:
	@tools/ensure-packages build fuzz
	@$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined $(F:%=fuzz-%)

FUZZ_CC ?= clang

fuzz-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/found
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -artifact_prefix=$(BUILD)/found/$*- \
		$(BUILD)/corpus/$* tests/fuzz/kept/$* >$(BUILD)/$*.log 2>&1 \
		|| { tail -n 40 $(BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"
