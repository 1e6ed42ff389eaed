RUNNER_SOURCES := $(sort $(wildcard executor/runner/*.py)) executor/runner_boot.py \
	executor/runner_compiler.py
GENERATED += $(OBJ)/executor/runner_digest.inc

# Names the compiled runner in the user's cache.
$(OBJ)/executor/runner_digest.inc: $(RUNNER_SOURCES)
	$(call quiet,GEN) printf '#define RUNNER_DIGEST "%.16s"\n' "$$(cat $^ | sha256sum)" >$@

$(OBJ)/executor/runner_bundle.o: $(RUNNER_SOURCES)
$(OBJ)/executor/font_cache.o: executor/font_cache_builder.py

include $(filter-out %/module.mk,$(wildcard executor/*.mk))
