#include "analyzer/rules/catalog.h"

#include <pthread.h>

#include "base/embed.h"

EMBED(source_rules, "rules/gate/source.txt")
EMBED(escape_rules, "rules/gate/escapes.txt")
EMBED(host_rules, "rules/gate/host.txt")
EMBED(module_lists, "rules/gate/modules.txt")
EMBED(call_lists, "rules/gate/calls.txt")

enum { MAX_RULES = 96, MAX_ENTRIES = 3072, SLOTS = 4096, INDENT = 4 };

static Rule rules[MAX_RULES];
static size_t rule_count;
static Entry entries[MAX_ENTRIES];
static uint16_t entry_count = TREE_WORDS + 1;
static uint16_t slots[SLOTS];
static Span malformed; /* the first line that made no sense */

/* What the [heading] in force says of each name beneath it. */
typedef struct {
    Entry mark;
    Rule *rule;
    Tree aliases;
} Section;

static uint16_t *find_slot(uint16_t parent, Span name)
{
    for (uint32_t i = name_hash(parent, name);; i++) {
        uint16_t *slot = &slots[i % SLOTS];
        const Entry *entry = &entries[*slot];
        if (!*slot
            || (entry->parent == parent && span_equal((Span){entry->name, entry->length}, name)))
            return slot;
    }
}

static uint16_t add_child(uint16_t parent, Span name)
{
    uint16_t *slot = find_slot(parent, name);
    if (*slot || entry_count == MAX_ENTRIES || name.length == 0 || name.length > UINT8_MAX)
        return *slot;
    *slot = entry_count++;
    entries[*slot] = (Entry){.name = name.data, .length = (uint8_t)name.length, .parent = parent};
    if (name.data[name.length - 1] == '*') {
        entries[*slot].next_glob = entries[parent].first_glob;
        entries[parent].first_glob = *slot;
    }
    return *slot;
}

/* 0 on failure. */
static uint16_t add_name(uint16_t parent, Span name)
{
    char separator = parent == TREE_PATHS ? '/' : parent == TREE_FILES ? ' ' : '.';
    Span rest = span_skip(name, parent == TREE_PATHS), part;
    while (parent && span_split(&rest, separator, &part))
        parent = add_child(parent, part);
    return parent;
}

static bool next_word(Span *rest, Span *word)
{
    const char *at = rest->data, *end = at + rest->length;
    while (at < end && *at <= ' ')
        at++;
    word->data = at;
    while (at<end && * at> ' ')
        at++;
    word->length = (size_t)(at - word->data);
    *rest = (Span){at, (size_t)(end - at)};
    return word->length > 0;
}

static bool mark_names(uint16_t parent, Span names, Entry mark)
{
    Span name;
    while (next_word(&names, &name)) {
        uint16_t number = add_name(parent, name);
        Entry *entry = &entries[number];
        if (!number || (entry->rule && mark.rule) || (entry->role && mark.role))
            return false;
        entry->rule |= mark.rule;
        entry->role |= mark.role;
        entry->is_allowed |= mark.is_allowed;
        entry->traits |= mark.traits;
        entry->same |= mark.same;
    }
    return true;
}

static int position_of(Span word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(word, words[i]))
            return (int)i;
    return -1;
}

static bool read_heading(Span title, Section *section)
{
#define AS_WORD(name, word) #word,
    static const char *const traits[] = {TRAITS(AS_WORD)}, *const roles[] = {ROLES(AS_WORD)};
    *section = (Section){.aliases = span_is(title, "usual") ? TREE_USUAL_NAMES : TREE_MODULES};
    int found = 0;
    if (span_starts_with(title, "trait ")) {
        found = position_of(span_skip(title, strlen("trait ")), traits, COUNT_OF(traits));
        section->mark.traits = found < 0 ? 0 : (uint16_t)(1U << found);
    } else if (span_starts_with(title, "role ")) {
        found = position_of(span_skip(title, strlen("role ")), roles, COUNT_OF(roles));
        section->mark.role = (uint8_t)found;
    } else if (memchr(title.data, '.', title.length) && rule_count < MAX_RULES) {
        section->rule = &rules[rule_count++];
        *section->rule = (Rule){.id = title, .action = ACTION_REJECT};
        section->mark.rule = (uint8_t)rule_count;
    } else {
        section->mark.is_allowed = span_is(title, "allowed");
        return section->mark.is_allowed || span_is(title, "usual") || span_is(title, "aliases");
    }
    return found >= 0;
}

static bool read_rule_field(Rule *rule, Span key, Span value)
{
    static const char *const keys[] = {"summary", "says", "hint", "policy", "trips", "passes"};
    Span *const fields[] = {&rule->summary, &rule->says,  &rule->hint,
                            &rule->policy,  &rule->trips, &rule->passes};
    int found = position_of(key, keys, COUNT_OF(keys));
    if (found >= 0) {
        *fields[found] = value;
        return true;
    }
    value = span_trim(value);
    rule->action = span_is(value, "flag") ? ACTION_FLAG : ACTION_REJECT;
    rule->is_fixed = span_is(value, "always");
    return span_is(key, "action") && (rule->is_fixed || span_is(value, action_name(rule->action)));
}

static bool read_field(const Section *section, Span key, Span value)
{
    static const char *const trees[] = {"names", "", "attributes", "paths", "files", "words"};
    int tree = position_of(key, trees, COUNT_OF(trees));
    if (tree >= 0)
        return mark_names((uint16_t)(TREE_MODULES + tree), value, section->mark);
    if (span_starts_with(key, "in "))
        return mark_names(add_name(TREE_MODULES, span_skip(key, strlen("in "))), value,
                          section->mark);
    if (span_starts_with(key, "same ")) {
        Entry mark = {.same = add_name(TREE_MODULES, span_skip(key, strlen("same ")))};
        return mark_names(section->aliases, value, mark);
    }
    return section->rule && read_rule_field(section->rule, key, value);
}

/* A line, with the indented lines that follow it. */
static bool next_item(Span *rest, Span *item)
{
    Span more;
    if (!span_split(rest, '\n', item))
        return false;
    while (rest->length > 0 && rest->data[0] == ' ' && span_split(rest, '\n', &more))
        item->length += 1 + more.length;
    return true;
}

static void read_file(Span rest)
{
    Section section = {0};
    Span item;
    while (!malformed.data && next_item(&rest, &item)) {
        if (item.length == 0 || item.data[0] == '#')
            continue;
        Span value = item, key;
        bool understood =
            item.data[0] == '['
                ? item.length > 2 && read_heading((Span){item.data + 1, item.length - 2}, &section)
                : span_split(&value, ':', &key) && read_field(&section, key, value);
        if (!understood)
            malformed = item;
    }
}

static void read_files(void)
{
    const Span files[] = {source_rules(), escape_rules(), host_rules(), module_lists(),
                          call_lists()};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        read_file(files[i]);
}

bool catalog_load(Error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_files);
    return !malformed.data
        || error_set(err, ERROR_INTERNAL, "bad line in rules/gate: %.*s", SPAN_FORMAT(malformed));
}

const Entry *catalog_tree(Tree tree)
{
    return &entries[tree];
}

const Entry *catalog_entry(uint16_t number)
{
    return number && number < entry_count ? &entries[number] : NULL;
}

const Entry *entry_child(const Entry *parent, Span name)
{
    if (!parent)
        return NULL;
    uint16_t found = *find_slot((uint16_t)(parent - entries), name);
    for (uint16_t i = parent->first_glob; i && !found; i = entries[i].next_glob) {
        size_t stem = entries[i].length - 1U;
        if (name.length >= stem
            && span_equal((Span){name.data, stem}, (Span){entries[i].name, stem}))
            found = i;
    }
    return catalog_entry(found);
}

const Rule *entry_rule(const Entry *entry)
{
    return entry && entry->rule ? &rules[entry->rule - 1] : NULL;
}

const Rule *catalog_rules(size_t *count)
{
    *count = rule_count;
    return rules;
}

const Rule *catalog_rule(const char *id)
{
    Span wanted = span_of(id);
    for (size_t i = 0; i < rule_count; i++)
        if (span_equal(rules[i].id, wanted))
            return &rules[i];
    return NULL;
}

static const char *unfold(Arena *arena, Span field, char between_lines)
{
    char *text = arena_alloc(arena, field.length + 1);
    size_t length = 0;
    field = span_trim(field);
    for (size_t i = 0; text && i < field.length; i++) {
        bool breaks = field.data[i] == '\n';
        text[length++] = breaks ? between_lines : field.data[i];
        i += breaks ? INDENT : 0;
    }
    return text;
}

const char *catalog_text(Arena *arena, Span field)
{
    return unfold(arena, field, ' ');
}

const char *catalog_block(Arena *arena, Span field)
{
    return unfold(arena, field, '\n');
}
