/* A row as it was read, with the two cells of its result. */
#include "base/utf8.h"
#include "formula/table/state.h"

/* `table->added` is text that must stay text in a spreadsheet. */
static void append_added_text(Table *table, Buffer *out)
{
    Span text = buffer_span(&table->added);
    Buffer *cell = &table->narrow;
    buffer_truncate(cell, 0);
    buffer_append(cell, "'", cell_looks_like_formula(text));
    if (table->stream.encoding == ENCODING_CP1252)
        cp1252_encode(text, cell);
    else
        buffer_append_span(cell, text);
    cell_append(out, buffer_span(cell), table->delimiter);
    out->failed |= table->added.failed || cell->failed;
    buffer_truncate(&table->added, 0);
}

static void append_float(const Table *table, double real, Buffer *out)
{
    char text[FLOAT_REPR_SIZE];
    Span number = {text, float_repr(real, text)};
    char *point = table->decimal.mark == ',' ? strchr(text, '.') : NULL;
    if (point)
        *point = ',';
    if (point && table->delimiter == ',')
        cell_append(out, number, ',');
    else
        buffer_append_span(out, number);
}

static void append_value(Table *table, Value value, Buffer *out)
{
    if (value.type == VALUE_FLOAT) {
        append_float(table, value.real, out);
    } else if (value.type == VALUE_INT || value.type == VALUE_BOOL) {
        value_append_str(out, value);
    } else if (value.type != VALUE_NONE) {
        value_append_str(&table->added, value);
        append_added_text(table, out);
    }
}

static void append_fault(Table *table, const Fault *fault, Buffer *out)
{
    Buffer *text = &table->added;
    buffer_printf(text, "%s: %s%s%s", fault->type, fault->message, fault->hint ? ". " : "",
                  fault->hint ? fault->hint : "");
    /* One line of valid text, whatever the cell that it quotes. */
    for (size_t at = 0; at < text->length;) {
        uint32_t code = 0;
        size_t length = utf8_decode(span_skip(buffer_span(text), at), &code);
        if (!length || code < ' ')
            text->data[at] = length ? ' ' : '?';
        at += length ? length : 1;
    }
    append_added_text(table, out);
}

static void append_results(Table *table, Value value, const Fault *fault, Buffer *out)
{
    bool is_header = table->records_read == table->header_row + 1;
    buffer_append_byte(out, table->delimiter);
    if (is_header) {
        buffer_append_text(&table->added, table->value_name);
        append_added_text(table, out);
    } else if (table->kind == ROW_DATA && !fault) {
        append_value(table, value, out);
    }
    buffer_append_byte(out, table->delimiter);
    if (is_header) {
        buffer_append_text(&table->added, table->error_name);
        append_added_text(table, out);
    } else if (table->kind == ROW_DATA && fault) {
        append_fault(table, fault, out);
    }
}

/* The results go under their headers, however many cells the row has. A quote that was left open
 * is closed, so that it does not swallow the rows below for the next reader. */
static void append_record(Table *table, Value value, const Fault *fault, Buffer *out)
{
    const Record *record = &table->record;
    size_t before = record->text.length;
    if (record->count > table->width)
        before = (size_t)(record->fields[table->width].data - record->text.data) - 1;
    bool closes_first = record->open_quote && record->count <= table->width;
    buffer_append(out, record->text.data, before);
    buffer_append(out, "\"", closes_first);
    for (size_t i = record->count; i < table->width; i++)
        buffer_append_byte(out, table->delimiter);
    append_results(table, value, fault, out);
    buffer_append_span(out, span_skip(record->text, before));
    buffer_append(out, "\"", record->open_quote && !closes_first);
}

void table_append_row(Table *table, Value value, const Fault *fault, Buffer *out)
{
    bool wide = encoding_is_wide(table->stream.encoding);
    Buffer *text = wide ? &table->wide : out;
    const Record *record = &table->record;
    bool is_title = table->records_read <= table->header_row;
    bool is_empty_line = table->kind == ROW_OTHER && record->count == 1
                      && table->records_read != table->header_row + 1;
    buffer_append_span(text, table->mark);
    table->mark.length = 0;
    if (is_title || is_empty_line)
        buffer_append_span(text, record->text);
    else
        append_record(table, value, fault, text);
    buffer_append_span(text, record->ending);
    if (wide) {
        utf16_encode(buffer_span(text), table->stream.encoding, out);
        out->failed |= text->failed;
        buffer_truncate(text, 0);
    }
}
