/* From the next row to the calculator's inputs. */
#include <sys/param.h>

#include "formula/table/state.h"

static Span cell_in(Table *table, size_t column, CellScratch *scratch)
{
    if (column >= MIN(table->record.count, RECORD_MAX_FIELDS))
        return SPAN("");
    return cell_text(table->record.fields[column], &table->stream.encoding, scratch);
}

Span table_cell(Table *table, size_t column)
{
    return cell_in(table, column, &table->cell);
}

/* Asks for twice as much each time, so that a long row is not split over and over. */
static bool read_record(Table *table, bool *found, Error *err)
{
    Stream *stream = &table->stream;
    for (;;) {
        Span rest = stream_rest(stream);
        *found =
            rest.length && record_split(rest, table->delimiter, stream->at_end, &table->record);
        if ((*found ? table->record.text.length : rest.length / 2) > RECORD_MAX_BYTES)
            return error_set(err, ERROR_INPUT, "the row on line %zu is longer than %d MiB",
                             table->lines_read + 1, RECORD_MAX_BYTES >> 20);
        if (*found || stream->at_end)
            return true;
        size_t wanted = rest.length < STREAM_BLOCK_BYTES ? rest.length + 1 : 2 * rest.length;
        if (!stream_fill(stream, wanted, err))
            return false;
    }
}

static void set_written_number(Table *table, size_t input, Span cell, Span unit)
{
    Error why;
    if (decimal_normalize(&cell, table->decimal, &table->number, &why))
        calculator_set_text(table->calculator, input, cell, unit);
    else
        calculator_refuse(table->calculator, input, "ValueError", &why);
}

static void set_input(Table *table, size_t input)
{
    const Binding *binding = &table->bindings[input];
    InputKind kind = table->inputs.items[input].kind;
    Span cell = table_cell(table, (size_t)binding->column), unit = binding->unit;
    Numeral number;
    if (binding->unit_column != NO_COLUMN) {
        Span own = cell_in(table, (size_t)binding->unit_column, &table->unit_cell);
        unit = own.length ? own : unit;
    }
    if (kind != INPUT_NUMBER && kind != INPUT_ANY)
        calculator_set_text(table->calculator, input, cell, unit);
    else if (decimal_read_plain(cell, table->decimal, &number))
        calculator_set_numeral(table->calculator, input, &number, unit);
    else
        set_written_number(table, input, cell, unit);
}

/* A cell too many usually is half of a number or of a name, and has moved the cells after it. */
static bool has_extra_cells(Table *table)
{
    if (table->record.count > table->width + table->trailing)
        return true;
    for (size_t i = table->width; i < table->record.count; i++) {
        if (table_cell(table, i).length)
            return true;
    }
    return false;
}

static const Fault *find_row_fault(Table *table)
{
    if (!table->record.open_quote && !has_extra_cells(table))
        return NULL;
    table->fault = (Fault){FAULT_ERROR, "ValueError", "a quote in this row is never closed",
                           "Close it, and double each quote inside a cell."};
    if (table->record.open_quote)
        return &table->fault;
    buffer_truncate(&table->message, 0);
    buffer_printf(&table->message, "the row has %zu cells, but the header has %zu",
                  table->record.count, table->width);
    table->fault.message = buffer_span(&table->message).data;
    table->fault.hint =
        "Put quotes around a cell that holds the delimiter, as a decimal comma may.";
    return &table->fault;
}

/* In a table of one column, "" is how a missing value is told from an empty line. */
static bool is_empty_row(const Table *table)
{
    return record_is_blank(&table->record)
        && !(table->width == 1 && span_is(table->record.text, "\"\""));
}

static bool check_scratch(const Table *table, Error *err)
{
    bool failed = table->cell.unquoted.failed || table->cell.decoded.failed
               || table->unit_cell.unquoted.failed || table->unit_cell.decoded.failed
               || table->number.failed || table->message.failed;
    return !failed || error_no_memory(err);
}

bool table_next(Table *table, TableRow *row, Error *err)
{
    bool found = false;
    *row = (TableRow){ROW_END, table->lines_read + 1};
    if (!read_record(table, &found, err))
        return false;
    if (!found)
        return true;
    size_t index = table->records_read++;
    table->stream.used += record_size(&table->record);
    table->lines_read += 1 + table->record.line_breaks;
    bool is_data = index > table->header_row && index != table->units_row && !is_empty_row(table);
    table->kind = row->kind = is_data ? ROW_DATA : ROW_OTHER;
    row->fault = is_data ? find_row_fault(table) : NULL;
    for (size_t i = 0; is_data && i < table->inputs.count; i++) {
        if (table->bindings[i].column == NO_COLUMN)
            continue;
        if (row->fault)
            calculator_set_text(table->calculator, i, SPAN(""), SPAN(""));
        else
            set_input(table, i);
    }
    return check_scratch(table, err);
}
