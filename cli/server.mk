# What `serve` and `mcp` are made of.
SERVER_SOURCES := $(wildcard cli/server/*.c)
CLI_SOURCES += $(SERVER_SOURCES)
$(OBJ)/cli/server/http_routes.o: cli/server/openapi.json
