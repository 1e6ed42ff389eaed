#include "cli/settings.h"

#include "base/io.h"
#include "base/json_read.h"
#include "base/quantity.h"

enum { VARIABLE_MAX_BYTES = 1 << 30 };

const Option CODE_OPTIONS[] = {{"c", "CODE", "Take the source from this argument"}, {0}};

const Option GATE_OPTIONS[] = {
    {"allow-import", "MODULE", "Let this module be imported. Repeatable"},
    {"prelude", "FILE", "Your own code, which comes first and is not judged"},
    {"fail-on", "flag|reject", "The least verdict that refuses the code (reject)"},
    {"markdown", NULL, "The source is a model's reply; take its Python blocks"},
    {0},
};

const Option RUN_OPTIONS[] = {
    {"input", "PATH", "A file or folder for the code. Repeatable"},
    {"var", "NAME=JSON", "A global variable; NAME=@FILE reads it. Repeatable"},
    {"result", "NAME", "Take the value from this global, not the last expression"},
    {"out", "DIR", "Where artifacts go"},
    {"python", "PATH", "The interpreter, which also supplies the packages"},
    {"mount", "PATH", "One more read-only path. Repeatable"},
    {"env", "NAME=VALUE", "One more environment variable. Repeatable"},
    {"timeout", "DURATION", "Wall-clock limit, such as 30s"},
    {"memory", "SIZE", "Memory limit, such as 1G"},
    {"cpus", "N", "How many CPUs the code may use"},
    {"processes", "N", "Limit on processes and threads"},
    {"disk", "SIZE", "Limit on all that the code writes"},
    {"max-output", "SIZE", "How much of stdout, stderr and the value is kept, each"},
    {"allow-host", "HOST[:PORT]", "Allow HTTP and HTTPS to this host. Repeatable"},
    {"isolation", "full|landlock", "landlock is weaker, for hosts without user namespaces"},
    {"label", "TEXT", "Your trace id, echoed in the result"},
    {"log", "FILE", "Append one audit line a run, with no code or data"},
    {0},
};

static bool override_limits(const Args *args, Limits *limits, Error *err)
{
    static const char *const flags[] = {"timeout",   "memory", "cpus",
                                        "processes", "disk",   "max-output"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *text = args_value(args, flags[i]);
        const char *name = strcmp(flags[i], "max-output") == 0 ? "max_output" : flags[i];
        if (text && !limits_set(limits, name, text, err))
            return error_wrap(err, "--%s", flags[i]);
    }
    return true;
}

static bool allow_each(Args *args, const char *option, Policy *policy,
                       bool (*allow)(Policy *, const char *, Error *), Error *err)
{
    StringList values = {0};
    if (!args_values(args, option, &values, err))
        return false;
    for (size_t i = 0; i < values.count; i++) {
        if (!allow(policy, values.items[i], err))
            return error_wrap(err, "--%s", option);
    }
    return true;
}

bool settings_policy(Args *args, Policy *policy, Error *err)
{
    return policy_load(args_value(args, "policy"), policy, err)
        && override_limits(args, &policy->limits, err)
        && allow_each(args, "allow-import", policy, policy_allow_import, err)
        && allow_each(args, "allow-host", policy, policy_allow_host, err);
}

/* An option with two values, of which `usual` is the default. */
static bool read_switch(const Args *args, const char *option, const char *usual, const char *other,
                        bool *is_other, Error *err)
{
    const char *value = args_value(args, option) ?: usual;
    *is_other = strcmp(value, other) == 0;
    return *is_other || strcmp(value, usual) == 0
        || error_set(err, ERROR_USAGE, "--%s takes %s or %s, not \"%s\"", option, usual, other,
                     value);
}

bool settings_fail_on_flag(const Args *args, bool *fail_on_flag, Error *err)
{
    return read_switch(args, "fail-on", "reject", "flag", fail_on_flag, err);
}

bool settings_isolation(const Args *args, IsolationLevel *level, Error *err)
{
    bool landlock = false;
    bool known = read_switch(args, "isolation", "full", "landlock", &landlock, err);
    *level = landlock ? ISOLATION_LANDLOCK : ISOLATION_FULL;
    return known;
}

bool settings_read_file(Args *args, const char *path, size_t limit, Span *contents, Error *err)
{
    AUTO_BUFFER bytes = {0};
    if (!file_read(path, limit, &bytes, err))
        return false;
    *contents = (Span){arena_copy(args_arena(args), buffer_span(&bytes)), bytes.length};
    return contents->data || error_no_memory(err);
}

bool settings_prelude(Args *args, SourceInput *prelude, Error *err)
{
    const char *path = args_value(args, "prelude");
    *prelude = (SourceInput){0};
    return !path || settings_read_file(args, path, SOURCE_MAX_BYTES, &prelude->bytes, err);
}

static bool read_variable_value(Args *args, const char *text, Span *json, Error *err)
{
    if (text[0] != '@') {
        return json_parse(span_of(text), JSON_PYTHON, json, err)
            || error_hint(err, "The value is JSON, so text needs quotes: --var 'name=\"Ada\"'.");
    }
    Span contents;
    if (!settings_read_file(args, text + 1, VARIABLE_MAX_BYTES, &contents, err))
        return false;
    if (contents.length > VARIABLE_MAX_BYTES) {
        error_set(err, ERROR_INPUT, "%s is larger than %s", text + 1,
                  size_text(VARIABLE_MAX_BYTES).text);
        return error_hint(err, "Pass it with --input instead.");
    }
    if (span_starts_with(contents, "\xFF\xFE") || span_starts_with(contents, "\xFE\xFF"))
        return error_set(err, ERROR_INPUT, "%s is UTF-16; save it as UTF-8", text + 1);
    return json_parse(contents, JSON_PYTHON, json, err) || error_wrap(err, "%s", text + 1);
}

static bool read_variables(Args *args, Variables *variables, Error *err)
{
    StringList given = {0};
    if (!args_values(args, "var", &given, err))
        return false;
    for (size_t i = 0; i < given.count; i++) {
        const char *equals = strchr(given.items[i], '=');
        if (!equals)
            return error_set(err, ERROR_USAGE, "--var takes NAME=JSON or NAME=@FILE");
        Span name = {given.items[i], (size_t)(equals - given.items[i])};
        Variable variable = {.name = arena_copy(args_arena(args), name)};
        if (!read_variable_value(args, equals + 1, &variable.json, err))
            return error_wrap(err, "--var %.*s", SPAN_FORMAT(name));
        if (!variable.name || !ARENA_PUSH(args_arena(args), variables, variable))
            return error_no_memory(err);
    }
    return true;
}

static bool read_environment(Args *args, StringList *environment, Error *err)
{
    if (!args_values(args, "env", environment, err))
        return false;
    for (size_t i = 0; i < environment->count; i++) {
        const char *entry = environment->items[i];
        if (entry[0] == '=' || !strchr(entry, '='))
            return error_set(err, ERROR_USAGE, "--env takes NAME=VALUE, not \"%s\"", entry);
    }
    return true;
}

bool settings_pipeline(Args *args, const Policy *policy, PipelineOptions *options, Error *err)
{
    *options = (PipelineOptions){
        .policy = policy,
        .executor = {.python = args_value(args, "python")},
        .result_name = args_value(args, "result"),
        .label = args_value(args, "label"),
        .log_path = args_value(args, "log"),
    };
    return settings_fail_on_flag(args, &options->fail_on_flag, err)
        && settings_isolation(args, &options->executor.isolation, err)
        && settings_prelude(args, &options->prelude, err)
        && read_variables(args, &options->variables, err)
        && read_environment(args, &options->executor.environment, err)
        && args_values(args, "input", &options->executor.inputs, err)
        && args_values(args, "mount", &options->executor.mounts, err);
}
