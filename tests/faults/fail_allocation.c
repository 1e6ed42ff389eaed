/* For LD_PRELOAD: makes the allocation numbered FAIL_ALLOCATION fail, in this process alone.
 * With 0, none fails, and the number of allocations is written to stderr at exit. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static atomic_long made;
static long doomed;

__attribute__((constructor)) static void start(void)
{
    doomed = strtol(getenv("FAIL_ALLOCATION") ?: "0", NULL, 10);
    unsetenv("LD_PRELOAD");
    made = 0;
}

__attribute__((destructor)) static void finish(void)
{
    if (doomed == 0)
        fprintf(stderr, "\n%ld\n", (long)made);
}

static bool fails(void)
{
    if (++made != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

EXPORTED void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : __libc_calloc(nmemb, size);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : __libc_realloc(ptr, size);
}
