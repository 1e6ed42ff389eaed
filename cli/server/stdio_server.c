#include "cli/server/stdio_server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/io.h"
#include "cli/interrupt.h"
#include "cli/server/lock.h"

enum { READ_SIZE = 64 << 10 };

typedef struct {
    Service *service;
    Rpc *rpc;
    int wake_fd;   /* for signals too */
    Buffer line;   /* one that has not ended yet */
    bool skipping; /* the rest of one that was too long */
    bool input_ended;
    atomic_bool client_gone;
    pthread_mutex_t writing;
    int write_errno;
} Stdio;

static void wake(void *context)
{
    const Stdio *stdio = context;
    eventfd_write(stdio->wake_fd, 1);
}

static void send_line(void *context, Span line)
{
    Stdio *stdio = context;
    HOLD(&stdio->writing);
    if (stdio->client_gone || fd_write_all(STDOUT_FILENO, line.data, line.length))
        return;
    stdio->write_errno = errno;
    stdio->client_gone = true;
    wake(stdio);
}

/* A line that memory could not hold is cut short, and so is answered as malformed. */
static void take_piece(Stdio *stdio, Span piece, bool ends_line)
{
    Buffer *line = &stdio->line;
    if (stdio->skipping) {
        stdio->skipping = !ends_line;
    } else if (ends_line && line->length == 0) {
        rpc_receive(stdio->rpc, piece);
    } else {
        buffer_append_span(line, piece);
        if (!ends_line && !line->failed
            && line->length <= stdio->service->options.max_request_bytes)
            return;
        rpc_receive(stdio->rpc, line->length > 0 ? buffer_span(line) : piece);
        stdio->skipping = !ends_line;
        buffer_free(line);
    }
}

static void read_input(Stdio *stdio)
{
    static char bytes[READ_SIZE];
    ssize_t count = fd_read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0) {
        take_piece(stdio, SPAN(""), true);
        stdio->input_ended = true;
        rpc_end_input(stdio->rpc);
        return;
    }
    for (Span rest = {bytes, (size_t)count}; rest.length > 0;) {
        const char *end = memchr(rest.data, '\n', rest.length);
        size_t length = end ? (size_t)(end - rest.data) : rest.length;
        take_piece(stdio, (Span){rest.data, length}, end != NULL);
        rest = span_skip(rest, length + 1);
    }
}

/* While it drains it goes on reading, for cancels and for the answers of host tools. */
static void serve(Stdio *stdio, bool term_drains)
{
    enum { INPUT, OUTPUT, WAKE };
    struct pollfd events[] = {{STDIN_FILENO, POLLIN}, {STDOUT_FILENO, 0}, {stdio->wake_fd, POLLIN}};
    while (!stdio->client_gone) {
        int signal = interrupt_signal();
        if (signal && !(signal == SIGTERM && term_drains))
            break;
        stdio->service->draining = signal != 0;
        if ((stdio->input_ended || signal) && rpc_is_idle(stdio->rpc))
            return;
        events[INPUT].fd = stdio->input_ended ? -1 : STDIN_FILENO;
        if (poll(events, COUNT_OF(events), -1) <= 0)
            continue;
        if (events[WAKE].revents)
            eventfd_read(stdio->wake_fd, &(eventfd_t){0});
        else if (events[OUTPUT].revents)
            stdio->client_gone = true;
        else
            read_input(stdio);
    }
    rpc_cancel_all(stdio->rpc);
}

bool stdio_serve(Service *service, const Dialect *dialect, Error *err)
{
    Stdio stdio = {
        .service = service, .wake_fd = interrupt_watch(err), .writing = PTHREAD_MUTEX_INITIALIZER};
    if (stdio.wake_fd < 0)
        return false;
    stdio.rpc = rpc_open(service, dialect, (RpcPeer){&stdio, send_line, wake});
    if (!stdio.rpc)
        return error_no_memory(err);
    serve(&stdio, dialect->term_drains);
    service_stop(service);
    rpc_free(stdio.rpc);
    buffer_free(&stdio.line);
    errno = stdio.write_errno;
    return errno == 0 || errno == EPIPE || errno == ECONNRESET
        || error_set_errno(err, ERROR_INTERNAL, "cannot write to standard output");
}
