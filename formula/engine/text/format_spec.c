/* Reads the format-spec mini-language, and checks it against the value. */
#include "formula/engine/objects/dates.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

static NO_RETURN void raise_bad_spec(Machine *m, Span text, Value value)
{
    raise_error(m, PY_VALUE_ERROR,
                value.type == VALUE_FLOAT ? "A float takes a format such as .2f; for d, round() it."
                                          : NULL,
                "Invalid format specifier '%.*s' for object of type '%s'", SPAN_FORMAT(text),
                value_type_name(value));
}

static void read_alignment(Span *text, FormatSpec *spec)
{
    Span after_fill = text_skip(*text, 1);
    spec->align = text_accept_any(&after_fill, "<>=^");
    if (spec->align) {
        spec->fill = text_take(*text, 1);
        *text = after_fill;
    } else {
        spec->align = text_accept_any(text, "<>=^");
    }
}

static bool read_spec(Machine *m, Span text, bool for_number, FormatSpec *spec)
{
    *spec = (FormatSpec){.precision = -1};
    read_alignment(&text, spec);
    if (!text_is_ascii(text))
        refuse_unsupported(m, "a format with characters outside ASCII, other than its fill");
    spec->sign = text_accept_any(&text, "+- ");
    spec->no_negative_zero = text_accept(&text, 'z');
    spec->alternate = text_accept(&text, '#');
    bool zeros = !spec->fill.data && text_accept(&text, '0');
    if (!spec->fill.data)
        spec->fill = zeros ? SPAN("0") : SPAN(" ");
    if (!spec->align)
        spec->align = !for_number ? '<' : zeros ? '=' : '>';
    spec->width = text_accept_number(&text);
    spec->grouping = text_accept_any(&text, ",_");
    if (text_accept(&text, '.')) {
        spec->precision = text_accept_number(&text);
        if (spec->precision < 0)
            return false;
    }
    spec->type = text_accept_any(&text, "bcdeEfFgGnosxX%");
    return text.length == 0;
}

/* Whether the type is among `types`, or left out. */
static bool type_is(const FormatSpec *spec, const char *types)
{
    return strchr(types, spec->type) != NULL;
}

static bool apply_to_integer(Machine *m, int64_t integer, const FormatSpec *spec)
{
    bool is_character = spec->type == 'c';
    if (spec->precision >= 0 || spec->no_negative_zero
        || (is_character && (spec->sign || spec->alternate)))
        return false;
    (is_character ? format_character : format_integer)(m, integer, spec);
    return true;
}

static bool apply(Machine *m, Value value, const FormatSpec *spec)
{
    if (value.type == VALUE_STRING) {
        format_text(m, value_span(value), spec);
        return type_is(spec, "s") && !spec->sign && !spec->no_negative_zero && !spec->alternate
            && !spec->grouping && spec->align != '=';
    }
    if (spec->grouping && !type_is(spec, spec->grouping == ',' ? "deEfFgG%" : "deEfFgG%boxX"))
        return false;
    if (is_integer(value) && type_is(spec, "bcdnoxX"))
        return apply_to_integer(m, value.integer, spec);
    if (!type_is(spec, "eEfFgGn%"))
        return false;
    format_real(m, to_real(m, value), spec);
    return true;
}

Value format_value(Machine *m, Value value, Span spec)
{
    if (spec.length == 0)
        return text_of(m, value, STYLE_STR);
    if (is_date(value))
        return date_format(m, value, spec);
    if (!is_number(value) && value.type != VALUE_STRING)
        raise_wrong_type(m, "unsupported format string passed to %s.__format__", value);
    FormatSpec parsed;
    size_t start = text_begin(m);
    spend(m, spec.length);
    if (!read_spec(m, spec, is_number(value), &parsed) || !apply(m, value, &parsed))
        raise_bad_spec(m, spec, value);
    return text_finish(m, start);
}

Value convert_for_format(Machine *m, Value value, char conversion)
{
    if (!conversion)
        return value;
    return text_of(m, value,
                   conversion == 's'   ? STYLE_STR
                   : conversion == 'r' ? STYLE_REPR
                                       : STYLE_ASCII);
}
