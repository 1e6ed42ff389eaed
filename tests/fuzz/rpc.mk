$(BUILD)/tests/fuzz/fuzz_rpc: $(call objects,$(filter-out %/startup.c %/stdio_server.c, \
	$(wildcard cli/server/*.c)))
