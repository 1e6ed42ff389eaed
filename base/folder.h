/* Lists a folder by descriptor. */
#pragma once

#include <dirent.h>

#define AUTO_FOLDER __attribute__((cleanup(folder_close))) DIR *

/* Does not follow a symlink in the last place. NULL, with errno, on failure. */
DIR *folder_open(int parent, const char *name);
/* The next name but "." and "..", or NULL at the end. It lasts until the next call. */
const char *folder_next(DIR *folder);
/* Closes `*folder` unless it is NULL. Keeps errno. */
void folder_close(DIR **folder);
