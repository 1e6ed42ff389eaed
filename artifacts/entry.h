/* The files of a scan, as they were found and before any is read. */
#pragma once

#include "artifacts/scanner.h"
#include "artifacts/spool.h"

/* A folder being scanned. One that the user named is opened again for each file, so that any
 * number of them can be named. */
typedef struct {
    const char *path; /* or NULL, and then: */
    int fd;           /* borrowed; its entries may be unlocked, since they are a run's own */
} Root;

typedef enum { ENTRY_BENEATH, ENTRY_NAMED, ENTRY_BYTES, ENTRY_SPOOLED } EntryKind;

typedef struct {
    EntryKind kind;
    const char *path; /* as reported and delivered */
    Root root;        /* for ENTRY_NAMED, `path` is the file itself */
    Span bytes;
    Spool *spool;
    uint64_t size;
    mode_t mode;
    dev_t device;
    ino_t inode;
    nlink_t links;
    int open_errno; /* why it could not be listed or examined, or 0 */
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} Entries;

Entry entry_from_status(EntryKind kind, Root root, const char *path, const struct stat *status);
/* Opens an entry that is on disk, for reading. -1 with errno on failure. */
int entry_open(const Entry *entry, int flags);
/* Appends all but the folders beneath `root`, sorted by path. A folder that cannot be entered is
 * an entry too. `filter` may be NULL. */
bool entries_add_tree(Arena *arena, Entries *entries, Root root, ScanFilter *filter, void *context,
                      Error *err);
/* Orders paths so that a folder's contents come straight after its own name. */
int path_compare(const char *a, const char *b);
