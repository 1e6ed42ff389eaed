/* printf-style formatting with the % operator. */
#include <math.h>

#include "formula/engine/objects/collections.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

typedef struct {
    Value whole;
    const Value *next;
    size_t left;
    Value named; /* what the last "%(name)" picked */
} Operands;

static Value next_operand(Machine *m, Operands *operands)
{
    if (operands->left == 0)
        raise_error(m, PY_TYPE_ERROR, "Write %% for a percent sign.",
                    "not enough arguments for format string");
    operands->left--;
    return *operands->next++;
}

static void read_name(Machine *m, Span *template, Operands *operands)
{
    const char *end = memchr(template->data, ')', template->length);
    Span name = {template->data, end ? (size_t)(end - template->data) : 0};
    if (!end || memchr(name.data, '(', name.length) || operands->whole.type != VALUE_DICT)
        refuse(m, PY_TYPE_ERROR, NULL, "%%(name) needs a plain name and a dict");
    *template = span_skip(*template, name.length + 1);
    operands->named = subscript_get(m, operands->whole, value_string(name));
    operands->next = &operands->named;
    operands->left = 1;
}

/* Digits, or a `*` for the next operand; 0 if there is neither. */
static int64_t read_size(Machine *m, Span *template, Operands *operands)
{
    if (!text_accept(template, '*')) {
        int64_t size = text_accept_number(template);
        return size < 0 ? 0 : size;
    }
    int64_t size = to_integer(m, next_operand(m, operands));
    if (magnitude(size) > INT32_MAX)
        refuse_unsupported(m, "so large a width or precision");
    return size;
}

static FormatSpec read_spec(Machine *m, Span *template, Operands *operands)
{
    FormatSpec spec = {SPAN(" "), '>', .precision = -1};
    bool zeros = false;
    for (char flag; (flag = text_accept_any(template, "-+ #0"));) {
        spec.align = flag == '-' ? '<' : spec.align;
        spec.sign = flag == '+' || (flag == ' ' && !spec.sign) ? flag : spec.sign;
        spec.alternate |= flag == '#';
        zeros |= flag == '0';
    }
    int64_t width = read_size(m, template, operands);
    spec.width = (int64_t)magnitude(width);
    spec.align = width < 0 ? '<' : spec.align;
    if (text_accept(template, '.')) {
        int64_t precision = read_size(m, template, operands);
        spec.precision = precision < 0 ? 0 : precision;
    }
    text_accept_any(template, "hlL");
    if (template->length == 0)
        raise_error(m, PY_VALUE_ERROR, "Write %% for a percent sign.", "incomplete format");
    spec.type = text_accept_any(template, "diuoxXeEfFgGcsra") ?: '?';
    if (zeros && spec.align == '>' && !strchr("csra", spec.type)) {
        spec.fill = SPAN("0");
        spec.align = '=';
    }
    return spec;
}

static void append_operand(Machine *m, Value value, FormatSpec *spec)
{
    if (strchr("sra", spec->type)) {
        format_text(m, value_span(convert_for_format(m, value, spec->type)), spec);
    } else if (strchr("diu", spec->type) && value.type == VALUE_FLOAT) {
        format_integer(m, integer_from_real(m, trunc(value.real)).integer, spec);
    } else if (strchr("diuoxX", spec->type)) {
        format_integer(m, to_integer(m, value), spec);
    } else if (strchr("eEfFgG", spec->type)) {
        format_real(m, to_real(m, value), spec);
    } else if (spec->type != 'c') {
        raise_error(m, PY_VALUE_ERROR, "Write %% for a percent sign.",
                    "unsupported format character");
    } else if (value.type == VALUE_STRING && length_of(m, value) == 1) {
        spec->precision = -1;
        format_text(m, value_span(value), spec);
    } else {
        format_character(m, to_integer(m, value), spec);
    }
}

Value format_percent(Machine *m, Span template, Value values)
{
    bool is_tuple = values.type == VALUE_TUPLE;
    Operands operands = {values, is_tuple ? values.list->items : &values,
                         is_tuple ? values.list->count : 1};
    size_t start = text_begin(m);
    spend(m, template.length);
    while (template.length > 0) {
        uint32_t c = text_next(&template);
        if (c != '%' || text_accept(&template, '%')) {
            text_append_character(m, c);
            continue;
        }
        if (text_accept(&template, '('))
            read_name(m, &template, &operands);
        FormatSpec spec = read_spec(m, &template, &operands);
        append_operand(m, next_operand(m, &operands), &spec);
    }
    /* Python takes anything with subscripts for a mapping, which need not be used up. */
    bool is_mapping =
        values.type == VALUE_DICT || values.type == VALUE_LIST || values.type == VALUE_RANGE;
    if (operands.left > 0 && !is_mapping)
        raise_error(m, PY_TYPE_ERROR, "If the left side should be a number, it was given as text.",
                    "not all arguments converted during string formatting");
    return text_finish(m, start);
}
