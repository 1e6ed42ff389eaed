/* The confined program that reads files for one thread of one scan. It starts when first asked,
 * and again after a file that it did not survive. */
#pragma once

#include <sys/types.h>

#include "artifacts/spool.h"
#include "artifacts/wire.h"

/* Start from {0}. */
typedef struct {
    pid_t pid; /* 0 when it is not running */
    int socket;
    bool reads_pdf;
    bool confined; /* it has said so */
} ParserProcess;

typedef enum {
    WIRE_OK,
    WIRE_BROKEN, /* the program ended, or broke the protocol */
    WIRE_LATE,
} WireResult;

bool parser_process_start(ParserProcess *parser, bool reads_pdf, Error *err);
/* Ends it. Returns the signal that it had died of, or 0. */
int parser_process_stop(ParserProcess *parser);

/* `deadline` is on the clock of clock_now_ms(). */
WireResult parser_process_send(ParserProcess *parser, Span bytes, const int *descriptors,
                               size_t count, double deadline);
WireResult parser_process_receive(ParserProcess *parser, void *bytes, size_t length,
                                  double deadline);
bool parser_process_has_spoken(const ParserProcess *parser);
