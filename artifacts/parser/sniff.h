/* What a file's bytes say that it is, whatever its name. */
#pragma once

#include "artifacts/file_type.h"

typedef enum { CONTENT_UNKNOWN, CONTENT_FORMAT, CONTENT_PROGRAM, CONTENT_PICKLE } ContentKind;

typedef struct {
    ContentKind kind;
    Format format;           /* FORMAT_OPAQUE for what has no parser */
    const char *description; /* such as "a PNG image" */
} Content;

Content sniff(Span bytes);
/* Judges by the first few kilobytes of decoded text. */
bool sniff_is_text(Span text);
/* Whether a program that guesses types would take it for a page or an XML document. */
bool sniff_is_markup(Span text);
