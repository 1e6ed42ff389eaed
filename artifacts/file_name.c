#include "artifacts/file_name.h"

#include "base/utf8.h"

/* Joiners are left out: Persian and the Indic scripts need them. */
static bool is_invisible(uint32_t c)
{
    return c == 0x061C || c == 0x200B || c == 0x200E || c == 0x200F || c == 0x2028 || c == 0x2029
        || c == 0xFEFF;
}

static const char *character_problem(Span path)
{
    while (path.length > 0) {
        uint32_t c;
        size_t length = utf8_decode(path, &c);
        if (length == 0)
            return "is not UTF-8";
        if (unicode_is_control(c))
            return "has a control character";
        if (unicode_is_bidi_control(c) || is_invisible(c))
            return "has a bidi or invisible character, which can disguise its extension";
        if (c == '\\')
            return "has a backslash, which Windows reads as a folder separator";
        path = span_skip(path, length);
    }
    return NULL;
}

static const char *component_problem(Span name)
{
    if (span_is(span_trim(name), ".."))
        return "escapes its folder";
    if (name.length == 0 || span_is(name, "."))
        return "has an empty part";
    return name.length > MAX_NAME_BYTES ? "has a part of more than 255 bytes" : NULL;
}

const char *file_name_problem(Span path)
{
    if (path.length == 0 || span_ends_with(path, "/"))
        return "is empty";
    if (path.data[0] == '/' || span_starts_with(span_skip(path, 1), ":/"))
        return "is an absolute path";
    if (path.length > MAX_PATH_BYTES)
        return "is longer than 2048 bytes";
    const char *problem = character_problem(path);
    Span name;
    for (size_t depth = 1; !problem && span_split(&path, '/', &name); depth++)
        problem = depth > MAX_PATH_DEPTH ? "is more than 64 levels deep" : component_problem(name);
    return problem;
}
