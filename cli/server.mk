# What `serve` and `mcp` are made of.
SERVER_SOURCES := $(wildcard cli/server/*.c)
CLI_SOURCES += $(SERVER_SOURCES)
$(OBJ)/cli/server/http_routes.o: cli/server/openapi.json

# These test the request handler without a command around it.
$(BUILD)/tests/fuzz/fuzz_rpc $(BUILD)/tests/unit/test_service: \
	$(call objects,$(filter-out %/startup.c %/stdio_server.c %/http_server.c,$(SERVER_SOURCES)))
