/* The Model Context Protocol as a dialect of JSON-RPC: the revisions that begin with `initialize`,
 * and those that carry their version in each request. */
#pragma once

#include "cli/server/mcp_tools.h"
#include "cli/server/rpc.h"

/* `notebook` starts from {0} and outlives the service. */
Dialect mcp_dialect(Notebook *notebook);
