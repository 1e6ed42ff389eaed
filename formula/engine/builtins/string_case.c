/* The methods of str that depend on what kind of character each one is. */
#include <utf8proc.h>

#include "formula/engine/builtins/builtins.h"
#include "formula/engine/text/text.h"

typedef enum { TO_LOWER, TO_UPPER, TO_TITLE, TO_SENTENCE, TO_FOLDED } Casing;
typedef enum { CLASS_DIGIT, CLASS_ALPHA, CLASS_ALNUM, CLASS_SPACE } CharacterClass;

enum { MICRO_SIGN = 0xB5 };

/* Latin, Greek and Cyrillic letters that change case one for one, whatever is around them. */
static const struct {
    uint32_t first, last;
} SIMPLE_LETTERS[] = {{MICRO_SIGN, MICRO_SIGN}, {0xC0, 0xDE},   {0xE0, 0x12F},  {0x131, 0x137},
                      {0x139, 0x148},           {0x14A, 0x17E}, {0x391, 0x3A1}, {0x3A4, 0x3A9},
                      {0x3AC, 0x3AF},           {0x3B1, 0x3C1}, {0x3C3, 0x3CE}, {0x400, 0x45F}};

static utf8proc_category_t category_of(uint32_t c)
{
    return utf8proc_category((int32_t)c);
}

static bool is_letter(uint32_t c)
{
    return category_of(c) >= UTF8PROC_CATEGORY_LU && category_of(c) <= UTF8PROC_CATEGORY_LO;
}

static bool is_cased(uint32_t c)
{
    return category_of(c) == UTF8PROC_CATEGORY_LU || category_of(c) == UTF8PROC_CATEGORY_LL;
}

static bool has_no_case(uint32_t c)
{
    utf8proc_category_t category = category_of(c);
    bool is_script_without_case = category == UTF8PROC_CATEGORY_LO && c > 0xFF;
    bool is_enclosed_letter = (c >= 0x24B6 && c <= 0x24E9) || (c >= 0x1F130 && c <= 0x1F189);
    return is_script_without_case || (category >= UTF8PROC_CATEGORY_NO && !is_enclosed_letter);
}

/* Takes the next character, if its case is simple enough to be sure of. */
static uint32_t next_simple(Machine *m, Span *text)
{
    uint32_t c = text_next(text);
    if (c < 0x80 || has_no_case(c))
        return c;
    for (size_t i = 0; i < COUNT_OF(SIMPLE_LETTERS); i++)
        if (c >= SIMPLE_LETTERS[i].first && c <= SIMPLE_LETTERS[i].last)
            return c;
    refuse_unsupported(m, "the case of letters outside plain Latin, Greek and Cyrillic");
}

static uint32_t recase(uint32_t c, bool upper)
{
    return (uint32_t)(upper ? utf8proc_toupper : utf8proc_tolower)((int32_t)c);
}

static Value method_recase(Machine *m, const Arguments *args)
{
    Casing casing = args->builtin->variant;
    size_t start = text_begin(m);
    bool in_word = false;
    for (Span text = value_span(args->self); text.length > 0;) {
        bool upper = casing == TO_UPPER || (casing == TO_TITLE && !in_word)
                  || (casing == TO_SENTENCE && text.data == args->self.text);
        if (span_starts_with(text, "ß")) {
            text_next(&text);
            text_append(m, span_of(casing == TO_UPPER    ? "SS"
                                   : upper               ? "Ss"
                                   : casing == TO_FOLDED ? "ss"
                                                         : "ß"));
            in_word = true;
            continue;
        }
        uint32_t c = next_simple(m, &text);
        text_append_character(
            m, recase(casing == TO_FOLDED && c == MICRO_SIGN ? recase(c, true) : c, upper));
        in_word = is_cased(c);
    }
    return text_finish(m, start);
}

/* islower and isupper. The variant is the category that every cased letter must have. */
static Value method_is_case(Machine *m, const Arguments *args)
{
    bool found = false;
    spend(m, args->self.length);
    for (Span text = value_span(args->self); text.length > 0;) {
        uint32_t c = next_simple(m, &text);
        if (is_cased(c) && (int)category_of(c) != args->builtin->variant)
            return value_bool(false);
        found |= is_cased(c);
    }
    return value_bool(found);
}

static bool is_in_class(Machine *m, uint32_t c, CharacterClass class)
{
    if (class == CLASS_SPACE)
        return is_space_character(c);
    if (class == CLASS_ALPHA || (class == CLASS_ALNUM && is_letter(c)))
        return is_letter(c);
    utf8proc_category_t category = category_of(c);
    if (category == UTF8PROC_CATEGORY_LO || category == UTF8PROC_CATEGORY_NL
        || category == UTF8PROC_CATEGORY_NO)
        refuse_unsupported(m, "asking whether such a character is a number");
    return category == UTF8PROC_CATEGORY_ND;
}

static Value method_is_class(Machine *m, const Arguments *args)
{
    spend(m, args->self.length);
    for (Span text = value_span(args->self); text.length > 0;)
        if (!is_in_class(m, text_next(&text), args->builtin->variant))
            return value_bool(false);
    return value_bool(args->self.length > 0);
}

const Builtin STRING_CASE_METHODS[] = {
    {"lower", method_recase, .variant = TO_LOWER},
    {"upper", method_recase, .variant = TO_UPPER},
    {"title", method_recase, .variant = TO_TITLE},
    {"capitalize", method_recase, .variant = TO_SENTENCE},
    {"casefold", method_recase, .variant = TO_FOLDED},
    {"islower", method_is_case, .variant = UTF8PROC_CATEGORY_LL},
    {"isupper", method_is_case, .variant = UTF8PROC_CATEGORY_LU},
    {"isdigit", method_is_class, .variant = CLASS_DIGIT},
    {"isdecimal", method_is_class, .variant = CLASS_DIGIT},
    {"isnumeric", method_is_class, .variant = CLASS_DIGIT},
    {"isalpha", method_is_class, .variant = CLASS_ALPHA},
    {"isalnum", method_is_class, .variant = CLASS_ALNUM},
    {"isspace", method_is_class, .variant = CLASS_SPACE},
    {0},
};
