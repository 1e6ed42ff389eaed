/* From what the user gave to the value that the formula sees, or to the reason why not. */
#include <ctype.h>

#include "base/json_read.h"
#include "base/utf8.h"
#include "formula/calculator_state.h"
#include "formula/spelling.h"

static const char VALUE_ERROR[] = "ValueError", UNIT_ERROR[] = "UnitError";

static const Input *input_at(const Calculator *calculator, size_t index)
{
    return &calculator->declaration.inputs.items[index];
}

void calculator_store(Calculator *calculator, size_t index, Value value, bool given)
{
    Slot *slot = &calculator->slots[index];
    slot->state = (InputState){value, given};
    slot->refusal = NULL;
    if (slot->machine_slot >= 0)
        machine_set(calculator->machine, (size_t)slot->machine_slot, value);
}

static Span keep(Calculator *calculator, Buffer *buffer, Span text)
{
    buffer_truncate(buffer, 0);
    buffer_append_span(buffer, text);
    calculator->out_of_memory |= buffer->failed;
    return buffer_span(buffer);
}

void calculator_refuse(Calculator *calculator, size_t index, const char *type, const Error *why)
{
    Slot *slot = &calculator->slots[index];
    calculator_store(calculator, index, (Value){0}, true);
    keep(calculator, &slot->text, (Span){why->message, strlen(why->message) + 1});
    buffer_append_text(&slot->text, why->hint);
    calculator->out_of_memory |= slot->text.failed;
    slot->refusal = type;
}

static void refuse(Calculator *calculator, size_t index, Span text, const char *what,
                   const char *hint)
{
    Error why = {0};
    error_set(&why, ERROR_INPUT, "\"%.*s\" %s", SPAN_BRIEF(text), what);
    error_hint(&why, "%s", hint);
    calculator_refuse(calculator, index, VALUE_ERROR, &why);
}

/* Only an optional input may be left blank: a blank criterion is not a "no". */
static void set_missing(Calculator *calculator, size_t index)
{
    if (input_at(calculator, index)->fallback.type == VALUE_NONE) {
        calculator_store(calculator, index, value_none(), false);
        return;
    }
    Error why = {0};
    measure_parse(SPAN(""), &(Measure){0}, &why);
    calculator_refuse(calculator, index, VALUE_ERROR, &why);
}

/* ---- Numbers ---- */

/* Makes `unit` the slot's. A run over a table finds it there already. */
static bool adopt_unit(Calculator *calculator, size_t index, Span unit)
{
    Slot *slot = &calculator->slots[index];
    const Input *input = input_at(calculator, index);
    if (slot->has_conversion && span_equal(unit, buffer_span(&slot->unit)))
        return true;
    Error why = {0};
    unit = keep(calculator, &slot->unit, unit);
    slot->has_conversion = input_find_conversion(input, unit, &slot->conversion, &why);
    if (slot->has_conversion)
        return true;
    if (input->unit.length && unit_is_known(unit))
        error_hint(&why, "Give %s in %.*s.", input->name, SPAN_FORMAT(input->unit));
    calculator_refuse(calculator, index, UNIT_ERROR, &why);
    return false;
}

static void __attribute__((noinline))
refuse_number(Calculator *calculator, size_t index, double number, Span unit, double converted)
{
    Error why = {0};
    input_explain_range(input_at(calculator, index), number, unit, converted, &why);
    calculator_refuse(calculator, index, VALUE_ERROR, &why);
}

static void set_declared_number(Calculator *calculator, size_t index, double number, Span unit)
{
    Slot *slot = &calculator->slots[index];
    double converted = unit.length ? conversion_apply(&slot->conversion, number) : number;
    Value value = input_number_value(input_at(calculator, index), converted);
    if (!value.type || !isfinite(converted)) {
        refuse_number(calculator, index, number, unit, converted);
        return;
    }
    calculator_store(calculator, index, value, true);
    if (unit.length) {
        slot->state.amount = number;
        slot->state.given_unit = buffer_span(&slot->unit);
    }
}

/* A choice or a criterion may be given as a number, such as 1. */
static void set_number_as_word(Calculator *calculator, size_t index, double number)
{
    char text[FLOAT_REPR_SIZE];
    Span word = {text, float_repr(number, text)};
    word.length -= span_ends_with(word, ".0") ? 2 : 0;
    calculator_set_text(calculator, index, word, SPAN(""));
}

void calculator_set_number(Calculator *calculator, size_t index, double number, Span unit)
{
    Slot *slot = &calculator->slots[index];
    InputKind kind = input_at(calculator, index)->kind;
    if (!isfinite(number)) {
        refuse_number(calculator, index, number, unit, number);
    } else if (kind != INPUT_NUMBER && kind != INPUT_ANY) {
        set_number_as_word(calculator, index, number);
    } else if (unit.length && !adopt_unit(calculator, index, unit)) {
        return;
    } else if (kind == INPUT_NUMBER) {
        set_declared_number(calculator, index, number, unit);
    } else if (unit.length) {
        slot->quantity = (Measurement){number, buffer_span(&slot->unit)};
        calculator_store(calculator, index, value_quantity(&slot->quantity), true);
    } else {
        calculator_store(calculator, index, value_float(number), true);
    }
}

void calculator_set_numeral(Calculator *calculator, size_t index, const Numeral *number, Span unit)
{
    if (!number->is_integer || unit.length || input_at(calculator, index)->kind != INPUT_ANY) {
        calculator_set_number(calculator, index, number->real, unit);
    } else if (number->is_exact) {
        calculator_store(calculator, index, value_int(number->digits), true);
    } else {
        Error why = {0};
        error_set(&why, ERROR_INPUT, "the integer does not fit in 64 bits");
        error_hint(&why, "Write it as a float, or use `airlock run`.");
        calculator_refuse(calculator, index, "OverflowError", &why);
    }
}

/* ---- Text ---- */

static bool has_unknown_unit(Span text)
{
    Numeral ignored;
    size_t length = numeral_read(text, '.', &ignored);
    Span rest = span_trim(span_skip(text, length));
    return length && rest.length && !isdigit((unsigned char)rest.data[0])
        && !strchr(",.-", rest.data[0]);
}

static void set_measure(Calculator *calculator, size_t index, Span text, Span unit)
{
    Error why = {0};
    Measure measure;
    if (measure_parse(text, &measure, &why))
        calculator_set_number(calculator, index, measure.value,
                              measure.unit.length ? measure.unit : unit);
    else if (measure_is_missing(text))
        set_missing(calculator, index);
    else
        calculator_refuse(calculator, index, has_unknown_unit(text) ? UNIT_ERROR : VALUE_ERROR,
                          &why);
}

static void refuse_choice(Calculator *calculator, size_t index, Span text)
{
    const Input *input = input_at(calculator, index);
    AUTO_BUFFER hint = {0};
    for (size_t i = 0; i < input->choices.count; i++)
        buffer_printf(&hint, "%s%s", i ? ", " : "Give one of: ", input->choices.items[i].name);
    buffer_append_byte(&hint, '.');
    calculator->out_of_memory |= hint.failed;
    refuse(calculator, index, text, "is not an option", buffer_span(&hint).data);
}

static void set_date(Calculator *calculator, size_t index, Span text)
{
    Error why = {0};
    Value date;
    if (date_read(text, &date, &why))
        calculator_store(calculator, index, date, true);
    else
        calculator_refuse(calculator, index, VALUE_ERROR, &why);
}

static void set_declared_text(Calculator *calculator, size_t index, Span text, Span unit)
{
    const Input *input = input_at(calculator, index);
    const char *choice = NULL;
    bool yes = false;
    if (input->kind == INPUT_NUMBER)
        set_measure(calculator, index, text, unit);
    else if (input->kind == INPUT_CHOICE && (choice = choice_find(input, text)))
        calculator_store(calculator, index, value_string(span_of(choice)), true);
    else if (input->kind == INPUT_YES_NO && yes_no_read(text, &yes))
        calculator_store(calculator, index, value_bool(yes), true);
    else if (measure_is_missing(text))
        set_missing(calculator, index);
    else if (input->kind == INPUT_CHOICE)
        refuse_choice(calculator, index, text);
    else if (input->kind == INPUT_YES_NO)
        refuse(calculator, index, text, "is neither yes nor no", "Give yes or no.");
    else
        set_date(calculator, index, text);
}

static void set_string(Calculator *calculator, size_t index, Span text)
{
    Measure measure;
    if (measure_recognize(text, &measure))
        calculator_set_number(calculator, index, measure.value, measure.unit);
    else if (measure_is_bound(text))
        set_measure(calculator, index, text, SPAN(""));
    else if (utf8_valid_length(text) < text.length || text.length > FORMULA_MAX_MEMORY)
        refuse(calculator, index, text, "is not UTF-8, or is too long", "");
    else
        calculator_store(calculator, index,
                         value_string(keep(calculator, &calculator->slots[index].text, text)),
                         true);
}

/* "1,5" and "NA" are not meant as strings, but "none" and "unknown" may well be categories. */
static bool is_failed_number(Span text)
{
    Numeral ignored;
    if (text.length && numeral_read(text, ',', &ignored) == text.length)
        return true;
    return measure_is_missing(text) && !span_is_nocase(text, "none")
        && !span_is_nocase(text, "unknown");
}

static void set_free_text(Calculator *calculator, size_t index, Span text, Span unit)
{
    Numeral number;
    if (text.length && numeral_read(text, '.', &number) == text.length)
        calculator_set_numeral(calculator, index, &number, unit);
    else if (span_is_nocase(text, "true") || span_is_nocase(text, "false"))
        calculator_store(calculator, index, value_bool(span_is_nocase(text, "true")), true);
    else if (is_failed_number(text) || span_is_nocase(text, "inf") || span_is_nocase(text, "-inf")
             || calculator->slots[index].wants_number)
        set_measure(calculator, index, text, unit);
    else
        set_string(calculator, index, text);
}

void calculator_set_text(Calculator *calculator, size_t index, Span text, Span unit)
{
    if (input_at(calculator, index)->kind == INPUT_ANY)
        set_free_text(calculator, index, span_trim(text), unit);
    else
        set_declared_text(calculator, index, span_trim(text), unit);
}

/* ---- JSON ---- */

static Span decode(Calculator *calculator, Span string, Buffer *out)
{
    if (json_type(string) == JSON_STRING)
        json_decode_string(string, out);
    calculator->out_of_memory |= out->failed;
    return buffer_span(out);
}

static void set_json_string(Calculator *calculator, size_t index, Span json)
{
    AUTO_BUFFER decoded = {0};
    Span text = decode(calculator, json, &decoded), trimmed = span_trim(text);
    Numeral ignored;
    size_t digits = numeral_read(trimmed, '.', &ignored);
    if (input_at(calculator, index)->kind != INPUT_ANY)
        set_declared_text(calculator, index, trimmed, SPAN(""));
    else if (calculator->slots[index].wants_number && (digits || measure_is_missing(text)))
        set_free_text(calculator, index, trimmed, SPAN(""));
    else
        set_string(calculator, index, text);
}

/* {"value": 97, "unit": "umol/L"}, with the other members that a FHIR Quantity may have. */
static bool is_quantity(Span json)
{
    Span key, value;
    if (!json_member(json, "value").length || !json_member(json, "unit").length)
        return false;
    while (json_next_member(&json, &key, &value)) {
        if (!json_string_is(key, "value") && !json_string_is(key, "unit")
            && !json_string_is(key, "system") && !json_string_is(key, "code")
            && !json_string_is(key, "comparator"))
            return false;
    }
    return true;
}

static void set_json_quantity(Calculator *calculator, size_t index, Span json)
{
    AUTO_BUFFER unit_text = {0};
    AUTO_BUFFER amount_text = {0};
    Span amount = json_member(json, "value"), unit = json_member(json, "unit");
    if (json_type(amount) == JSON_STRING)
        amount = decode(calculator, amount, &amount_text);
    if (json_type(json_member(json, "comparator")) > JSON_NULL)
        refuse(calculator, index, json, "is a bound, not a value", "Give one number.");
    else if (json_type(unit) != JSON_STRING && json_type(unit) != JSON_NULL)
        refuse(calculator, index, unit, "is not a unit", "Give the unit as a string.");
    else
        set_measure(calculator, index, amount, span_trim(decode(calculator, unit, &unit_text)));
}

static void set_json_data(Calculator *calculator, size_t index, Span json)
{
    Arena *arena = &calculator->slots[index].json;
    Error why = {0};
    Value value;
    arena_free(arena);
    char *copy = arena_copy(arena, json);
    if (copy && value_from_json(arena, (Span){copy, json.length}, &value, &why))
        calculator_store(calculator, index, value, true);
    else
        calculator_refuse(calculator, index, VALUE_ERROR, &why);
    calculator->out_of_memory |= arena->failed || why.kind == ERROR_INTERNAL;
}

void calculator_set_json(Calculator *calculator, size_t index, Span json)
{
    JsonType type = json_type(json);
    Numeral number;
    if (type == JSON_STRING)
        set_json_string(calculator, index, json);
    else if (is_quantity(json))
        set_json_quantity(calculator, index, json);
    else if (type == JSON_NUMBER && numeral_read(json, '.', &number) == json.length)
        calculator_set_numeral(calculator, index, &number, SPAN(""));
    else if (input_at(calculator, index)->kind == INPUT_ANY)
        set_json_data(calculator, index, json);
    else
        set_declared_text(calculator, index, json, SPAN(""));
}

void calculator_set_members(Calculator *calculator, Span object)
{
    AUTO_BUFFER name = {0};
    for (Span key, value; object.length && json_next_member(&object, &key, &value);) {
        buffer_truncate(&name, 0);
        int index = calculator_claim(calculator, decode(calculator, key, &name));
        if (index >= 0)
            calculator_set_json(calculator, (size_t)index, value);
    }
}
