/* Tells the cells that start with a sign and are data from those that are formulas. */
#pragma once

#include "base/span.h"

/* The length of the =, +, - or @, in any width, that starts `text`; 0 if there is none. `sign` is
 * set for + and -. */
size_t csv_trigger_length(Span text, bool *sign);

/* `rest` runs from just after the sign to the end of the file. `opener` is the separator or line
 * break before the cell, `quoted` whether a quote came after that, and `separators` all of them. */
bool csv_signed_cell_is_data(Span rest, char opener, bool quoted, const char *separators);
