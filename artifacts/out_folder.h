/* The folder that files are delivered to. A file appears there whole or not at all. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "artifacts/spool.h"

/* The folder itself, or else the nearest one above it that exists. */
void out_folder_nearest(const char *folder, char nearest[PATH_MAX]);
/* Fails with ERROR_USAGE unless `folder` is missing or empty. */
bool out_folder_check_new(const char *folder, Error *err);
/* Whether `folder` is, or would be made, at or beneath the folder `other`. */
bool out_folder_is_within(const char *folder, const struct stat *other);
/* Opens it, making it and the folders above it if need be. -1 on failure. */
int out_folder_open(const char *folder, Error *err);
/* Gives `contents` the name `path`, in place of any file or link there. False with errno. */
bool out_folder_put(int folder, const char *path, const Spool *contents);
