/* Linked into a copy of airlock-jail with --wrap, to fail one of its calls. The file "fault" beside
 * the program says which, counting over all the jail's processes, and is told the call's name. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_CALLS = 1024 };

typedef struct {
    int target;
    _Atomic int calls;
    char name[56];
    uintptr_t places[MAX_CALLS]; /* the same for calls that a loop repeats */
} Fault;

static Fault *fault;

__attribute__((constructor)) static void map_fault(void)
{
    char path[PATH_MAX];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes this pointer as a number
    const char *program = (const char *)getauxval(AT_EXECFN);
    snprintf(path, sizeof path, "%.*s/fault", (int)(strrchr(program, '/') - program), program);
    int file = open(path, O_RDWR | O_CLOEXEC);
    Fault *mapped = mmap(NULL, sizeof *fault, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(file);
    fault = mapped;
}

static bool is_due(const char *name, long first_argument, const void *caller)
{
    int number = fault ? ++fault->calls : MAX_CALLS;
    if (number >= MAX_CALLS)
        return false;
    fault->places[number] = (uintptr_t)caller ^ (uintptr_t)__builtin_frame_address(0) << 24;
    if (number != fault->target)
        return false;
    snprintf(fault->name, sizeof fault->name, "%s(%ld)", name, first_argument);
    errno = EIO;
    return true;
}

/* Every argument of these calls travels as one word, so one signature serves for all. */
#define WRAP(name)                                                                                 \
    long __real_##name(long, long, long, long, long, long, long);                                  \
    long __wrap_##name(long, long, long, long, long, long, long);                                  \
    long __wrap_##name(long a, long b, long c, long d, long e, long f, long g)                     \
    {                                                                                              \
        return is_due(#name, a, __builtin_return_address(0)) ? -1                                  \
                                                             : __real_##name(a, b, c, d, e, f, g); \
    }

#include "tests/executor/failing_calls.inc"
