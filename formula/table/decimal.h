/* Numbers in cells, where a comma or a point may be the decimal mark or may group thousands. */
#pragma once

#include "base/buffer.h"
#include "formula/numeral.h"

typedef enum {
    DECIMAL_GUESSED, /* 1,234 and 1.234 are both ambiguous */
    DECIMAL_EVIDENT, /* the table shows its mark, but not that the other one groups thousands */
    DECIMAL_CERTAIN, /* the user named the mark, or the table has a number such as 1,234.5 */
} DecimalCertainty;

typedef struct {
    char mark;
    DecimalCertainty certainty;
    bool takes_other_mark; /* where it is unmistakable, as in 1,5 */
} DecimalStyle;

/* Counts of the cells whose marks can be read in only one way. */
typedef struct {
    size_t points, commas; /* as the decimal mark */
    size_t both;           /* the other mark groups the thousands in the same cell */
} DecimalEvidence;

void decimal_observe(DecimalEvidence *evidence, Span cell);

/* Whether all of `cell` is a number that needs no second look. */
bool decimal_read_plain(Span cell, DecimalStyle style, Numeral *number);
/* If `*cell` is a number, with or without a unit, writes it in `scratch` with a point and no
 * grouping, and points `*cell` there. Fails with ERROR_INPUT if it could mean two numbers. */
bool decimal_normalize(Span *cell, DecimalStyle style, Buffer *scratch, Error *err);
