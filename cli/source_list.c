#include "cli/source_list.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_source(const FTSENT *entry, StringList suffixes)
{
    struct stat status;
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
        return false;
    for (size_t i = 0; i < suffixes.count; i++)
        if (span_ends_with(span_of(entry->fts_name), suffixes.items[i]))
            return stat(entry->fts_path, &status) != 0 || S_ISREG(status.st_mode);
    return false;
}

static bool add(Arena *arena, SourceList *list, const char *path, int problem)
{
    const char *copy = arena_copy(arena, span_of(path));
    return copy && problem != ENOMEM && ARENA_PUSH(arena, list, (ListedSource){copy, problem});
}

static bool add_folder(Arena *arena, SourceList *list, const char *path, StringList suffixes)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *walk =
        fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, compare_names);
    if (!walk)
        return add(arena, list, path, errno);
    bool added = true;
    FTSENT *entry;
    while (added && (errno = 0, entry = fts_read(walk))) {
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && !strcmp(entry->fts_name, ".git"))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR
                 || entry->fts_info == FTS_NS)
            added = add(arena, list, entry->fts_path, entry->fts_errno);
        else if (is_source(entry, suffixes))
            added = add(arena, list, entry->fts_path, 0);
    }
    if (added && errno)
        added = add(arena, list, path, errno);
    fts_close(walk);
    return added;
}

bool source_list_add(Arena *arena, SourceList *list, const char *path, StringList suffixes,
                     Error *err)
{
    struct stat status;
    bool is_folder = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return (is_folder ? add_folder(arena, list, path, suffixes) : add(arena, list, path, 0))
        || error_no_memory(err);
}
