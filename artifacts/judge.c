#include "artifacts/judge.h"

#include <fcntl.h>
#include <nettle/sha2.h>
#include <signal.h>
#include <stdio.h>

#include "artifacts/file_type.h"
#include "base/clock.h"
#include "base/io.h"

enum {
    BASE_TIMEOUT_MS = 60000,
    TIMEOUT_MS_PER_MIB = 1000,
    /* Escaping grows a page sixfold at most; a repacked archive is bounded by what it unpacks to.
     */
    MAX_GROWTH = 512,
    GROWTH_ALLOWANCE = 32 << 20,
};

/* One request and its answer. */
typedef struct {
    Judge *judge;
    const Spool *input;
    Arena *arena;
    Artifact *artifact;
    Error *err;
    double deadline;
    Spool output;
    bool rewritten; /* the hash is now of the output */
    struct sha256_ctx hash;
    uint64_t hashed, input_hashed;
    bool finished, needs_pdf, host_failed;
} Exchange;

static WireResult fail_to_store(Exchange *x)
{
    error_set_errno(x->err, ERROR_INTERNAL, "cannot keep a copy of %s", x->artifact->path);
    x->host_failed = true;
    return WIRE_BROKEN;
}

static void append_names(Buffer *out, StringList names)
{
    for (size_t i = 0; i < names.count; i++)
        buffer_append(out, names.items[i], strlen(names.items[i]) + 1);
}

static void write_request(const Exchange *x, bool has_scratch, Buffer *out)
{
    const ScanOptions *options = x->judge->options;
    ParseRequest request;
    memset(&request, 0, sizeof request);
    buffer_append(out, &request, sizeof request);
    append_names(out, (StringList){&x->artifact->path, 1});
    append_names(out, options->extensions_allowed);
    append_names(out, options->extensions_denied);
    request.size = x->input->size;
    request.max_file_bytes = options->max_file_bytes;
    request.names_bytes = (uint32_t)(out->length - sizeof request);
    request.allowed_count = (uint32_t)options->extensions_allowed.count;
    request.denied_count = (uint32_t)options->extensions_denied.count;
    request.has_input = x->input->fd >= 0;
    request.has_scratch = has_scratch;
    request.html = options->html;
    request.verdicts = *x->judge->verdicts;
    if (!out->failed)
        memcpy(out->data, &request, sizeof request);
    buffer_append_span(out, buffer_span(&x->input->memory));
}

/* Without /proc this fails; but then the copy itself is never linked into the output folder. */
static int reopen_read_only(int fd)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool may_need_scratch(const Exchange *x)
{
    Format format = file_type_of(span_of(x->artifact->path))->format;
    return x->input->fd >= 0 || format == FORMAT_ZIP || format == FORMAT_GZIP
        || format == FORMAT_OFFICE;
}

static WireResult send_request(Exchange *x)
{
    int descriptors[MAX_REQUEST_DESCRIPTORS];
    size_t count = 0;
    AUTO_FD input = x->input->fd < 0 ? -1 : reopen_read_only(x->input->fd);
    AUTO_FD scratch = may_need_scratch(x) ? spool_open_file(x->input->folder) : -1;
    if (x->input->fd >= 0)
        descriptors[count++] = input >= 0 ? input : x->input->fd;
    if (scratch >= 0)
        descriptors[count++] = scratch;
    AUTO_BUFFER request = {0};
    write_request(x, scratch >= 0, &request);
    if (request.failed)
        return fail_to_store(x);
    return parser_process_send(&x->judge->parser, buffer_span(&request), descriptors, count,
                               x->deadline);
}

static bool has_input_to_hash(const Exchange *x)
{
    return !x->rewritten && x->hashed < x->input->size && x->artifact->verdict != VERDICT_BLOCKED;
}

static WireResult hash_some_input(Exchange *x)
{
    uint64_t left = x->input->size - x->hashed;
    size_t length = left < MAX_FRAME_BYTES ? left : MAX_FRAME_BYTES;
    if (!spool_read(x->input, x->hashed, x->judge->frame.data, length))
        return fail_to_store(x);
    sha256_update(&x->hash, length, (const uint8_t *)x->judge->frame.data);
    x->hashed += length;
    x->judge->on_progress(x->judge->context, length);
    return WIRE_OK;
}

static WireResult take_output(Exchange *x, Span bytes)
{
    if (!x->rewritten) {
        sha256_init(&x->hash);
        x->input_hashed = x->hashed;
        x->hashed = 0;
        x->rewritten = true;
    }
    sha256_update(&x->hash, bytes.length, (const uint8_t *)bytes.data);
    x->hashed += bytes.length;
    if (x->hashed > x->input_hashed)
        x->judge->on_progress(x->judge->context, bytes.length);
    if (x->hashed > x->input->size * MAX_GROWTH + GROWTH_ALLOWANCE)
        return WIRE_BROKEN;
    return !x->judge->keep_output || spool_append(&x->output, bytes) ? WIRE_OK : fail_to_store(x);
}

static WireResult take_finding(Exchange *x, FrameHeader header, Span text)
{
    Span where;
    if (header.rule >= SCAN_RULE_COUNT || header.verdict > VERDICT_BLOCKED
        || x->artifact->findings.count > MAX_FINDINGS + 3 * SCAN_RULE_COUNT
        || !span_split(&text, '\0', &where))
        return WIRE_BROKEN;
    artifact_add_finding(x->arena, x->artifact, header.rule, header.verdict, where, text);
    return WIRE_OK;
}

static WireResult take_frame(Exchange *x, FrameHeader header, Span body)
{
    ParserProcess *parser = &x->judge->parser;
    if (!parser->confined && header.kind == FRAME_UNCONFINED) {
        error_set(x->err, ERROR_ISOLATION, "cannot confine the file parser: %.*s",
                  SPAN_FORMAT(body));
        x->host_failed = true;
        return WIRE_BROKEN;
    }
    switch (header.kind) {
    case FRAME_READY:
        parser->confined = true;
        return WIRE_OK;
    case FRAME_OUTPUT:
        return take_output(x, body);
    case FRAME_FINDING:
        return take_finding(x, header, body);
    case FRAME_NEEDS_PDF:
        x->finished = x->needs_pdf = !parser->reads_pdf;
        return x->finished ? WIRE_OK : WIRE_BROKEN;
    case FRAME_DONE:
        x->finished = body.length == sizeof(uint64_t);
        if (x->finished)
            memcpy(&x->artifact->findings_omitted, body.data, body.length);
        return x->finished ? WIRE_OK : WIRE_BROKEN;
    default:
        return WIRE_BROKEN;
    }
}

static WireResult receive_frame(Exchange *x)
{
    ParserProcess *parser = &x->judge->parser;
    char *body = x->judge->frame.data;
    FrameHeader header;
    WireResult result = parser_process_receive(parser, &header, sizeof header, x->deadline);
    if (result == WIRE_OK && header.length > MAX_FRAME_BYTES)
        return WIRE_BROKEN;
    if (result == WIRE_OK)
        result = parser_process_receive(parser, body, header.length, x->deadline);
    return result == WIRE_OK ? take_frame(x, header, (Span){body, header.length}) : result;
}

/* Most files are clean, so the wait for the answer is spent on hashing the input. */
static WireResult converse(Exchange *x)
{
    ParserProcess *parser = &x->judge->parser;
    WireResult result = WIRE_OK;
    while (result == WIRE_OK && !parser->confined)
        result = receive_frame(x);
    if (result == WIRE_OK)
        result = send_request(x);
    while (result == WIRE_OK && !x->finished) {
        bool idle = has_input_to_hash(x) && !parser_process_has_spoken(parser);
        result = idle ? hash_some_input(x) : receive_frame(x);
    }
    while (result == WIRE_OK && !x->needs_pdf && has_input_to_hash(x))
        result = hash_some_input(x);
    bool consistent = x->needs_pdf || x->artifact->verdict == VERDICT_BLOCKED
                   || x->rewritten == (x->artifact->verdict == VERDICT_SANITIZED);
    return result == WIRE_OK && !consistent ? WIRE_BROKEN : result;
}

static bool block_for_failure(Exchange *x, WireResult result)
{
    bool had_started = x->judge->parser.confined;
    int signal = parser_process_stop(&x->judge->parser);
    if (x->host_failed)
        return false;
    if (!had_started && result == WIRE_BROKEN && signal == 0) {
        error_set(x->err, ERROR_INTERNAL, "the file parser did not start");
        return error_hint(x->err, "Check that expat, gumbo, zlib and qpdf are installed.");
    }
    char message[80] = "the parser stopped before it reached a verdict";
    if (result == WIRE_LATE)
        snprintf(message, sizeof message, "the parser ran out of time");
    else if (signal && signal != SIGKILL)
        snprintf(message, sizeof message, "the parser crashed with signal %d", signal);
    artifact_add_finding(x->arena, x->artifact, RULE_FILE_PARSER, VERDICT_BLOCKED, SPAN(""),
                         span_of(message));
    return true;
}

static bool ask(Exchange *x, bool reads_pdf)
{
    ParserProcess *parser = &x->judge->parser;
    if (reads_pdf && !parser->reads_pdf)
        parser_process_stop(parser);
    if (!parser->pid && !parser_process_start(parser, reads_pdf, x->err))
        return false;
    uint64_t timeout = x->judge->options->parse_timeout_ms;
    if (!timeout)
        timeout = BASE_TIMEOUT_MS + (x->input->size >> 20) * TIMEOUT_MS_PER_MIB;
    x->deadline = clock_now_ms() + (double)timeout;
    sha256_init(&x->hash);
    WireResult result = converse(x);
    return result == WIRE_OK || block_for_failure(x, result);
}

static void settle(Exchange *x, Spool *contents)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&x->hash, sizeof digest, digest);
    hex_write(digest, sizeof digest, x->artifact->sha256);
    x->artifact->size = x->hashed;
    if (x->rewritten) {
        Spool original = *contents;
        *contents = x->output;
        x->output = original;
    }
}

bool judge_file(Judge *judge, Spool *contents, Arena *arena, Artifact *artifact, Error *err)
{
    if (!buffer_reserve(&judge->frame, MAX_FRAME_BYTES))
        return error_no_memory(err);
    const Artifact unjudged = *artifact;
    const Exchange fresh = {judge,    contents, arena,
                            artifact, err,      .output = SPOOL_IN(contents->folder)};
    Exchange x = fresh;
    bool answered = ask(&x, file_type_of(span_of(artifact->path))->format == FORMAT_PDF);
    if (answered && x.needs_pdf) {
        spool_free(&x.output);
        *artifact = unjudged;
        x = fresh;
        answered = ask(&x, true);
    }
    if (answered && artifact->verdict != VERDICT_BLOCKED)
        settle(&x, contents);
    spool_free(&x.output);
    return answered;
}

void judge_free(Judge *judge)
{
    parser_process_stop(&judge->parser);
    buffer_free(&judge->frame);
}
