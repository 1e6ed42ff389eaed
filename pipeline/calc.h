/* Formulas for every transport. Needs no Python and no sandbox; safe from any thread. */
#pragma once

#include "analyzer/syntax.h"
#include "base/buffer.h"

typedef struct {
    SourceInput source;  /* a free formula or a formula file, unless `formula` is set */
    const char *formula; /* the name of a library formula, or NULL */
    Span variables;      /* a valid JSON object, or empty */
    bool explain;
} CalcRequest;

typedef enum { CALC_OK, CALC_ERROR, CALC_REJECTED, CALC_LIMIT } CalcStatus;

/* Appends the result object. False, with nothing appended, when there is no verdict: an unknown
 * library name is ERROR_USAGE. */
bool calc_to_json(Buffer *out, const CalcRequest *request, CalcStatus *status, Error *err);
/* Appends the object that describes the library. */
bool calc_list_to_json(Buffer *out, Error *err);
