/* The service over HTTP, with a thread for each connection. */
#pragma once

#include "cli/server/http_guard.h"
#include "cli/server/http_listener.h"
#include "cli/server/microhttpd.h"
#include "cli/server/service.h"

typedef struct {
    Microhttpd library;
    Listener listener;
    Guard guard;
    uint64_t read_timeout_ms;
} HttpOptions;

/* Serves until a signal comes. SIGTERM lets the requests in flight finish; others cancel them. */
bool http_serve(Service *service, const HttpOptions *options, Error *err);
