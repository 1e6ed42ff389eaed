/* str.format */
#include "formula/engine/objects/collections.h"
#include "formula/engine/text/format.h"
#include "formula/engine/text/text.h"

typedef struct {
    const Arguments *args;
    int64_t next_index;
    bool is_numbered; /* a field has given its index */
} Fields;

static NO_RETURN void refuse_template(Machine *m, const char *problem)
{
    refuse(m, PY_VALUE_ERROR, "Write {{ and }} for braces, and {} or {name:.2f} for a value.",
           "%s in format string", problem);
}

static Span take_until(Span *text, const char *stops)
{
    size_t length = 0;
    while (length < text->length && (!text->data[length] || !strchr(stops, text->data[length])))
        length++;
    Span taken = {text->data, length};
    *text = (Span){text->data + length, text->length - length};
    return taken;
}

/* An int if it is all digits. */
static Value key_of(Machine *m, Span name)
{
    Span rest = name;
    int64_t number = text_accept_number(&rest);
    if (number == INT32_MAX || !text_is_ascii(text_take(rest, 1)))
        refuse_unsupported(m, "this name for a format field");
    return number >= 0 && rest.length == 0 ? value_int(number) : value_string(name);
}

static Value argument_named(Machine *m, Fields *fields, Span name)
{
    const Arguments *args = fields->args;
    Value key = key_of(m, name);
    if (name.length > 0 && key.type == VALUE_STRING) {
        for (uint32_t i = 0; i < args->keyword_count; i++)
            if (values_equal(m, args->keywords[i], key))
                return args->items[args->count + i];
        raise_key_error(m, key);
    }
    int64_t index = name.length > 0 ? key.integer : fields->next_index++;
    fields->is_numbered |= name.length > 0;
    if (fields->is_numbered && fields->next_index > 0)
        refuse_template(m, "both automatic and manual field numbering");
    if (index >= args->count)
        raise_error(m, PY_INDEX_ERROR, NULL,
                    "Replacement index %d out of range for positional args tuple", (int)index);
    return args->items[index];
}

static Value field_value(Machine *m, Fields *fields, Span *field)
{
    Value value = argument_named(m, fields, take_until(field, ".[!:{"));
    while (text_accept(field, '[')) {
        Span key = take_until(field, "]{}");
        if (key.length == 0 || !text_accept(field, ']'))
            refuse_template(m, "an empty or unclosed '['");
        value = subscript_get(m, value, key_of(m, key));
    }
    if (text_accept(field, '.'))
        refuse_unsupported(m, "attributes in a format string");
    return value;
}

/* `text` follows an opening brace. Takes what is inside, and the closing brace. */
static Span take_field(Machine *m, Span *text)
{
    int open = 1;
    for (size_t i = 0; i < text->length; i++) {
        open += (text->data[i] == '{') - (text->data[i] == '}');
        if (open == 0) {
            Span field = {text->data, i};
            *text = span_skip(*text, i + 1);
            return field;
        }
    }
    refuse_template(m, "a single '{'");
}

static Value expand(Machine *m, Fields *fields, Span template, int depth);

static Value expand_field(Machine *m, Fields *fields, Span field, int depth)
{
    if (depth > 1)
        refuse_template(m, "fields nested too deeply");
    Value value = field_value(m, fields, &field);
    bool converts = text_accept(&field, '!');
    char conversion = converts ? text_accept_any(&field, "sra") : 0;
    if ((converts && !conversion) || (field.length > 0 && !text_accept(&field, ':')))
        refuse_template(m, "a malformed field");
    value = convert_for_format(m, value, conversion);
    return format_value(m, value, value_span(expand(m, fields, field, depth + 1)));
}

static Value expand(Machine *m, Fields *fields, Span template, int depth)
{
    size_t start = text_begin(m);
    spend(m, template.length);
    while (template.length > 0) {
        text_append(m, take_until(&template, "{}"));
        char brace = text_accept_any(&template, "{}");
        if (brace && text_accept(&template, brace))
            text_append_character(m, brace);
        else if (brace == '}')
            refuse_template(m, "a single '}'");
        else if (brace == '{')
            text_append(m, value_span(expand_field(m, fields, take_field(m, &template), depth)));
    }
    return text_finish(m, start);
}

Value format_template(Machine *m, const Arguments *args)
{
    return expand(m, &(Fields){args}, value_span(args->self), 0);
}
