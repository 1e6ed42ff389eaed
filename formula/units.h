/* Units of measure and analytes, from rules/units.txt and rules/analytes.txt. Thread-safe. */
#pragma once

#include "base/error.h"
#include "base/span.h"

/* Every function here that fails sets ERROR_INPUT, with a message and a hint fit for a UnitError.
 */

/* A number with the unit that it was given in. */
typedef struct {
    double value;
    Span unit; /* borrowed from the text; empty for a bare number */
} Measure;

/* Whether `text` is a number followed by a known unit, as "97 umol/L" is. */
bool measure_recognize(Span text, Measure *measure);
/* Reads "97 umol/L" or "97". Refuses a missing value, a bound such as "<0.5", a range, a decimal
 * comma and an unknown unit, each with its own message. */
bool measure_parse(Span text, Measure *measure, Error *err);

/* Converts `value` from one unit to another. `analyte` may be empty unless the conversion is
 * between mass, moles and equivalents. */
bool units_convert(double value, Span from, Span to, Span analyte, double *result, Error *err);
