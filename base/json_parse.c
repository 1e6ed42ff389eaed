/* The validating half of json_read.h. It does not recurse. */
#include "base/json_read.h"

#include <ctype.h>

#include "base/utf8.h"

typedef struct {
    Span rest;
    JsonDialect dialect;
    const char *problem;
    size_t depth;
    char closers[JSON_MAX_DEPTH];
} Parser;

static bool fail(Parser *parser, const char *problem)
{
    parser->problem = problem;
    return false;
}

static char peek(const Parser *parser)
{
    if (parser->rest.length == 0)
        return '\0';
    return parser->rest.data[0];
}

static void advance(Parser *parser, size_t count)
{
    parser->rest.data += count;
    parser->rest.length -= count;
}

static bool accept_one_of(Parser *parser, const char *characters)
{
    if (peek(parser) == '\0' || !strchr(characters, peek(parser)))
        return false;
    advance(parser, 1);
    return true;
}

static bool accept_word(Parser *parser, const char *word)
{
    if (peek(parser) != word[0] || !span_starts_with(parser->rest, word))
        return false;
    advance(parser, strlen(word));
    return true;
}

static void skip_space(Parser *parser)
{
    for (char c = peek(parser); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = peek(parser))
        advance(parser, 1);
}

static bool accept_digits(Parser *parser)
{
    const char *start = parser->rest.data;
    while (peek(parser) >= '0' && peek(parser) <= '9')
        advance(parser, 1);
    return parser->rest.data != start;
}

static bool parse_number(Parser *parser)
{
    accept_word(parser, "-");
    if (!accept_word(parser, "0") && !accept_digits(parser))
        return fail(parser, "expected a value");
    if (accept_word(parser, ".") && !accept_digits(parser))
        return fail(parser, "expected a digit after the point");
    if (!accept_one_of(parser, "eE"))
        return true;
    accept_one_of(parser, "+-");
    return accept_digits(parser) || fail(parser, "expected a digit in the exponent");
}

static bool parse_escape(Parser *parser)
{
    if (accept_one_of(parser, "\"\\/bfnrt"))
        return true;
    if (!accept_word(parser, "u"))
        return fail(parser, "unknown escape in a string");
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)peek(parser)))
            return fail(parser, "\\u needs four hex digits");
        advance(parser, 1);
    }
    return true;
}

static size_t plain_length(Span text)
{
    size_t length = 0;
    for (; length < text.length; length++) {
        unsigned char c = (unsigned char)text.data[length];
        if (c < ' ' || c > 0x7F || c == '"' || c == '\\')
            break;
    }
    return length;
}

/* From just after the opening quote. */
static bool parse_string(Parser *parser)
{
    for (;;) {
        advance(parser, plain_length(parser->rest));
        if (accept_word(parser, "\""))
            return true;
        if (accept_word(parser, "\\")) {
            if (!parse_escape(parser))
                return false;
            continue;
        }
        uint32_t code_point = 0;
        size_t length = utf8_decode(parser->rest, &code_point);
        if (parser->rest.length == 0)
            return fail(parser, "a string is not closed");
        if (length <= 1)
            return fail(parser, length ? "a raw control character in a string" : "not UTF-8");
        advance(parser, length);
    }
}

static bool parse_scalar(Parser *parser)
{
    if (accept_word(parser, "\""))
        return parse_string(parser);
    if (accept_word(parser, "true") || accept_word(parser, "false") || accept_word(parser, "null"))
        return true;
    if (parser->dialect == JSON_PYTHON
        && (accept_word(parser, "NaN") || accept_word(parser, "Infinity")
            || accept_word(parser, "-Infinity")))
        return true;
    return parse_number(parser);
}

/* What comes before a value in the innermost container: nothing, or a name and a colon. */
static bool parse_key(Parser *parser)
{
    if (parser->depth == 0 || parser->closers[parser->depth - 1] != '}')
        return true;
    skip_space(parser);
    if (!accept_word(parser, "\""))
        return fail(parser, "expected a name in double quotes");
    if (!parse_string(parser))
        return false;
    skip_space(parser);
    return accept_word(parser, ":") || fail(parser, "expected a colon");
}

/* Opens containers down to the first scalar or empty container. */
static bool descend(Parser *parser)
{
    while (parse_key(parser)) {
        skip_space(parser);
        char opener = peek(parser);
        if (opener != '[' && opener != '{')
            return parse_scalar(parser);
        if (parser->depth == JSON_MAX_DEPTH)
            return fail(parser, "nested too deeply");
        advance(parser, 1);
        char closer = opener == '[' ? ']' : '}';
        parser->closers[parser->depth++] = closer;
        skip_space(parser);
        if (peek(parser) == closer)
            return true;
    }
    return false;
}

static void close_containers(Parser *parser)
{
    skip_space(parser);
    while (parser->depth > 0 && peek(parser) == parser->closers[parser->depth - 1]) {
        parser->depth--;
        advance(parser, 1);
        skip_space(parser);
    }
}

static bool parse_document(Parser *parser)
{
    while (descend(parser)) {
        close_containers(parser);
        if (parser->depth == 0)
            return parser->rest.length == 0 || fail(parser, "more text after the value");
        if (!accept_word(parser, ","))
            return fail(parser, "expected a comma or a closing bracket");
    }
    return false;
}

static bool report(Span before, const char *problem, Error *err)
{
    size_t line = 1;
    size_t line_start = 0;
    for (size_t i = 0; i < before.length; i++) {
        if (before.data[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    return error_set(err, ERROR_INPUT, "invalid JSON at line %zu, column %zu: %s", line,
                     utf8_count(span_skip(before, line_start)) + 1, problem);
}

bool json_parse(Span text, JsonDialect dialect, Span *value, Error *err)
{
    if (span_starts_with(text, "\xEF\xBB\xBF"))
        text = span_skip(text, 3);
    Parser parser = {.rest = text, .dialect = dialect};
    if (!parse_document(&parser))
        return report((Span){text.data, text.length - parser.rest.length}, parser.problem, err);
    *value = span_trim(text);
    return true;
}
