/* The inside of a Table, for formula/table/. */
#pragma once

#include "formula/table/decimal.h"
#include "formula/table/record.h"
#include "formula/table/stream.h"
#include "formula/table/table.h"

enum { NO_COLUMN = -1, TABLE_MAX_TITLE_ROWS = 100 };

/* Where an input comes from. */
typedef struct {
    Span wanted;     /* the header to look for */
    bool is_named;   /* by --column */
    bool is_given;   /* a value for all rows */
    bool unit_given; /* by --unit */
    int column;
    int unit_column; /* gives each row's unit */
    Span unit;       /* for cells that have none; may be empty */
} Binding;

struct Table {
    Arena arena;
    Calculator *calculator;
    Inputs inputs;
    Binding *bindings; /* one for each input */
    const char *value_name, *error_name;

    Stream stream;
    char delimiter;
    DecimalStyle decimal;
    Span mark;         /* a byte order mark that has not been written yet */
    size_t header_row; /* counting every record from 0 */
    size_t units_row;  /* the same; 0 if there is none */
    size_t width;      /* how many cells the header has */
    size_t trailing;   /* how many more every row has, all empty */

    Record record;
    size_t records_read, lines_read;
    RowKind kind;
    Fault fault;
    CellScratch cell, unit_cell;
    Buffer number, message, added, narrow, wide;
};

/* Splits off the next record of the first block. False when that has no more. */
bool table_sample(Table *table, Span *rest);
/* The text of a cell of the current record; empty if it has none there. */
Span table_cell(Table *table, size_t column);

/* Finds the delimiter and the header, and leaves `*rest` at the row after it. */
bool table_find_header(Table *table, Span *rest, Error *err);
/* With the header as the current record, finds each input's column and unit. */
bool table_bind_columns(Table *table, bool read_only, Error *err);
/* How many inputs have a column, if the current record is the header. */
size_t table_count_matches(Table *table);
/* Learns what the rows under the header show: a row of units, the decimal mark, spare cells. */
void table_study_rows(Table *table, Span rest);
