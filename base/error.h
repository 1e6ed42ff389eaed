/* Why an operation could not be done. A verdict on the user's code or file is never an Error. */
#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_NONE,
    ERROR_USAGE,     /* a bad flag, parameter or request */
    ERROR_POLICY,    /* a policy that cannot be used */
    ERROR_INPUT,     /* a file, folder or interpreter that cannot be used */
    ERROR_ISOLATION, /* this host cannot give the isolation asked for */
    ERROR_INTERNAL,  /* airlock itself failed: no memory, a full disk */
} ErrorKind;

/* Fixed buffers, so that running out of memory can be reported too. Start from {0}. */
typedef struct {
    ErrorKind kind;
    int system_errno;
    char message[1024];
    char hint[512];
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* All of these return false, for `return error_set(...)`. */
bool error_set(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
/* As error_set, followed by ": " and the text of errno. Running short of memory or descriptors
 * is ERROR_INTERNAL, whatever was being done. */
bool error_set_errno(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
bool error_no_memory(Error *err);
/* Says how to fix the error that was just set. */
bool error_hint(Error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts "CONTEXT: " before the message. */
bool error_wrap(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* The public `error.type`, such as "UsageError". */
const char *error_type_name(ErrorKind kind);
/* Whether the caller can put it right: exit code 2, as against 5. */
bool error_is_callers(const Error *err);
