#include "formula/engine/text/repr.h"

#include <inttypes.h>
#include <utf8proc.h>

#include "base/utf8.h"
#include "formula/engine/objects/collections.h"
#include "formula/engine/objects/dates.h"
#include "formula/engine/text/decimal.h"
#include "formula/engine/vm/call.h"

typedef struct {
    Buffer *out;
    size_t end; /* give up once `out` is longer */
    bool ascii_only;
    ReprStatus status;
} Writer;

static const char *const VIEW_NAMES[] = {"dict_keys", "dict_values", "dict_items"};

static const char *const TYPE_NAMES[] = {
    [VALUE_UNSET] = "unset",
    [VALUE_NONE] = "NoneType",
    [VALUE_BOOL] = "bool",
    [VALUE_INT] = "int",
    [VALUE_FLOAT] = "float",
    [VALUE_STRING] = "str",
    [VALUE_QUANTITY] = "quantity",
    [VALUE_DATE] = "datetime.date",
    [VALUE_DATETIME] = "datetime.datetime",
    [VALUE_TIMEDELTA] = "datetime.timedelta",
    [VALUE_TUPLE] = "tuple",
    [VALUE_LIST] = "list",
    [VALUE_DICT] = "dict",
    [VALUE_RANGE] = "range",
    [VALUE_FUNCTION] = "function",
    [VALUE_BUILTIN] = "builtin_function_or_method",
    [VALUE_METHOD] = "builtin_function_or_method",
    [VALUE_MODULE] = "module",
};

const char *value_type_name(Value value)
{
    if (value.type == VALUE_BUILTIN && ((const Builtin *)value.shared)->makes)
        return "type";
    if (value.type == VALUE_VIEW)
        return VIEW_NAMES[value.length];
    if (value.type == VALUE_ITERATOR)
        return ((const Iterator *)value.shared)->type_name;
    if (value.type == VALUE_EXCEPTION)
        return exception_name(((const Exception *)value.shared)->type);
    return TYPE_NAMES[value.type];
}

static bool can_go_on(Writer *w)
{
    if (w->status == REPR_OK && (w->out->length > w->end || w->out->failed))
        w->status = REPR_TOO_LONG;
    return w->status == REPR_OK;
}

static bool is_printable(uint32_t c)
{
    utf8proc_category_t category = utf8proc_category((int32_t)c);
    return c == ' ' || (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS);
}

static void write_character(Writer *w, uint32_t c, char quote)
{
    if (c == (uint32_t)quote || c == '\\')
        buffer_printf(w->out, "\\%c", (int)c);
    else if (c == '\n' || c == '\r' || c == '\t')
        buffer_append_text(w->out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
    else if (is_printable(c) && (c < 0x80 || !w->ascii_only))
        utf8_append(w->out, c);
    else
        buffer_printf(w->out, c < 0x100 ? "\\x%02x" : c < 0x10000 ? "\\u%04x" : "\\U%08x", c);
}

static void write_string(Writer *w, Span text)
{
    bool has_single = memchr(text.data, '\'', text.length);
    char quote = has_single && !memchr(text.data, '"', text.length) ? '"' : '\'';
    buffer_append_byte(w->out, quote);
    while (text.length > 0 && can_go_on(w)) {
        uint32_t c = UTF8_REPLACEMENT;
        text = span_skip(text, utf8_decode(text, &c) ?: 1);
        write_character(w, c, quote);
    }
    buffer_append_byte(w->out, quote);
}

void date_append_iso(Buffer *out, Value date, Span separator)
{
    Civil civil = date_fields(date);
    const int64_t *field = civil.field;
    buffer_printf(out, "%04d-%02d-%02d", (int)field[YEAR], (int)field[MONTH], (int)field[DAY]);
    if (date.type == VALUE_DATE)
        return;
    buffer_append_span(out, separator);
    buffer_printf(out, "%02d:%02d:%02d", (int)field[HOUR], (int)field[MINUTE], (int)field[SECOND]);
    if (field[MICROSECOND])
        buffer_printf(out, ".%06d", (int)field[MICROSECOND]);
}

static void append_date_repr(Buffer *out, Value date)
{
    Civil civil = date_fields(date);
    int last = date.type == VALUE_DATE ? DAY : MICROSECOND;
    while (last > MINUTE && civil.field[last] == 0)
        last--;
    buffer_append_text(out, value_type_name(date));
    for (int i = 0; i <= last; i++)
        buffer_printf(out, "%s%" PRId64, i ? ", " : "(", civil.field[i]);
    buffer_append_byte(out, ')');
}

static void append_timedelta_str(Buffer *out, Duration duration)
{
    int seconds = (int)duration.seconds;
    if (duration.days)
        buffer_printf(out, "%" PRId64 " day%s, ", duration.days,
                      magnitude(duration.days) == 1 ? "" : "s");
    buffer_printf(out, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (duration.microseconds)
        buffer_printf(out, ".%06d", (int)duration.microseconds);
}

static void append_timedelta_repr(Buffer *out, Duration duration)
{
    static const char *const names[] = {"days", "seconds", "microseconds"};
    int64_t parts[] = {duration.days, duration.seconds, duration.microseconds};
    int written = 0;
    buffer_append_text(out, "datetime.timedelta(");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            buffer_printf(out, "%s%s=%" PRId64, written++ ? ", " : "", names[i], parts[i]);
    buffer_append_text(out, written ? ")" : "0)");
}

static void append_real(Buffer *out, double real)
{
    char text[FLOAT_REPR_SIZE];
    buffer_append(out, text, float_repr(real, text));
}

static void append_integer(Buffer *out, int64_t integer)
{
    char text[24] = "-";
    size_t sign = integer < 0;
    buffer_append(out, text, sign + decimal_write(magnitude(integer), text + sign));
}

static void append_range(Buffer *out, const Range *range)
{
    buffer_printf(out, "range(%" PRId64 ", %" PRId64, range->start, range->stop);
    if (range->step != 1)
        buffer_printf(out, ", %" PRId64, range->step);
    buffer_append_byte(out, ')');
}

static void write_repr(Writer *w, Value value, int depth);

static void write_sequence(Writer *w, Value sequence, int depth)
{
    const List *list = sequence.list;
    buffer_append_text(w->out, sequence.type == VALUE_LIST ? "[" : "(");
    for (size_t i = 0; i < list->count && can_go_on(w); i++) {
        buffer_append_text(w->out, i ? ", " : "");
        write_repr(w, list->items[i], depth + 1);
    }
    buffer_append_text(w->out, sequence.type == VALUE_LIST ? "]" : list->count == 1 ? ",)" : ")");
}

static void write_entries(Writer *w, Value value, int depth)
{
    bool is_dict = value.type == VALUE_DICT;
    ViewKind kind = is_dict ? VIEW_ITEMS : value.length;
    bool as_pairs = kind == VIEW_ITEMS && !is_dict;
    buffer_printf(w->out, is_dict ? "{" : "%s([", VIEW_NAMES[kind]);
    for (size_t i = 0; i < value.dict->count && can_go_on(w); i++) {
        buffer_printf(w->out, "%s%s", i ? ", " : "", as_pairs ? "(" : "");
        if (kind != VIEW_VALUES)
            write_repr(w, value.dict->entries[i].key, depth + 1);
        buffer_append_text(w->out, is_dict ? ": " : as_pairs ? ", " : "");
        if (kind != VIEW_KEYS)
            write_repr(w, value.dict->entries[i].value, depth + 1);
        buffer_append_text(w->out, as_pairs ? ")" : "");
    }
    buffer_append_text(w->out, is_dict ? "}" : "])");
}

static void write_internal(Writer *w, Value value, int depth)
{
    const Builtin *class = value.shared;
    const Exception *exception = value.shared;
    if (value.type == VALUE_BUILTIN && class->makes) {
        bool is_exception = class->makes == VALUE_EXCEPTION;
        buffer_printf(w->out, "<class '%s'>",
                      is_exception ? class->name : TYPE_NAMES[class->makes]);
    } else if (value.type == VALUE_EXCEPTION && exception->argument.type != VALUE_UNSET) {
        buffer_printf(w->out, "%s(", exception_name(exception->type));
        write_repr(w, exception->argument, depth + 1);
        buffer_append_byte(w->out, ')');
    } else {
        buffer_printf(w->out, "<%s>", value_type_name(value));
        w->status = REPR_UNKNOWN;
    }
}

static void write_repr(Writer *w, Value value, int depth)
{
    if (value.type >= VALUE_TUPLE && depth == FORMULA_MAX_NESTING) {
        w->status = REPR_TOO_DEEP;
        return;
    }
    switch (value.type) {
    case VALUE_NONE:
        return buffer_append_text(w->out, "None");
    case VALUE_BOOL:
        return buffer_append_text(w->out, value.integer ? "True" : "False");
    case VALUE_INT:
        return append_integer(w->out, value.integer);
    case VALUE_FLOAT:
        return append_real(w->out, value.real);
    case VALUE_STRING:
        return write_string(w, value_span(value));
    case VALUE_QUANTITY:
        append_real(w->out, value.quantity->amount);
        return buffer_printf(w->out, " %.*s", SPAN_FORMAT(value.quantity->unit));
    case VALUE_DATE:
    case VALUE_DATETIME:
        return append_date_repr(w->out, value);
    case VALUE_TIMEDELTA:
        return append_timedelta_repr(w->out, timedelta_fields(value));
    case VALUE_TUPLE:
    case VALUE_LIST:
        return write_sequence(w, value, depth);
    case VALUE_DICT:
    case VALUE_VIEW:
        return write_entries(w, value, depth);
    case VALUE_RANGE:
        return append_range(w->out, value.shared);
    default:
        return write_internal(w, value, depth);
    }
}

static void write_str(Writer *w, Value value)
{
    const Exception *exception = value.shared;
    if (value.type == VALUE_STRING)
        buffer_append_span(w->out, value_span(value));
    else if (is_date(value))
        date_append_iso(w->out, value, SPAN(" "));
    else if (value.type == VALUE_TIMEDELTA)
        append_timedelta_str(w->out, timedelta_fields(value));
    else if (value.type == VALUE_EXCEPTION && exception->is_verbatim)
        buffer_append_span(w->out, exception->message);
    else
        write_repr(w, value, 0);
}

ReprStatus repr_append(Buffer *out, Value value, ReprStyle style, size_t limit)
{
    Writer w = {out, out->length + limit, style == STYLE_ASCII};
    if (style == STYLE_STR)
        write_str(&w, value);
    else
        write_repr(&w, value, 0);
    can_go_on(&w);
    return w.status;
}

void value_append_repr(Buffer *out, Value value)
{
    if (value.type == VALUE_FLOAT)
        append_real(out, value.real);
    else
        repr_append(out, value, STYLE_REPR, PTRDIFF_MAX);
}

void value_append_str(Buffer *out, Value value)
{
    if (value.type == VALUE_FLOAT)
        append_real(out, value.real);
    else
        repr_append(out, value, STYLE_STR, PTRDIFF_MAX);
}
