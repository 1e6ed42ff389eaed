#include "confine/parser_jail.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/span.h"

typedef struct {
    int number;
    unsigned condition_count;
    struct scmp_arg_cmp condition;
} AllowedCall;

#define NOT_EXECUTABLE                                                                             \
    1,                                                                                             \
    {                                                                                              \
        2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0                                                        \
    }

/* Anything else fails with EPERM. */
static const AllowedCall ALLOWED[] = {
    /* Requests, answers and the scratch file. */
    {SCMP_SYS(read)},
    {SCMP_SYS(recvmsg)},
    {SCMP_SYS(write)},
    {SCMP_SYS(pwrite64)},
    {SCMP_SYS(close)},
    /* Memory, which can never become code. */
    {SCMP_SYS(mmap), NOT_EXECUTABLE},
    {SCMP_SYS(mprotect), NOT_EXECUTABLE},
    {SCMP_SYS(munmap)},
    {SCMP_SYS(mremap)},
    {SCMP_SYS(madvise), 1, {2, SCMP_CMP_EQ, MADV_DONTNEED}},
    {SCMP_SYS(brk)},
    /* One-time initialisers, and the salt of expat's hash tables. */
    {SCMP_SYS(futex)},
    {SCMP_SYS(getrandom)},
    {SCMP_SYS(restart_syscall)},
    {SCMP_SYS(exit_group)},
#ifdef AIRLOCK_SANITIZE
    {SCMP_SYS(madvise)},
    {SCMP_SYS(sigaltstack)},
    {SCMP_SYS(gettid)},
    {SCMP_SYS(getpid)},
#endif
};

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_max = limit.rlim_cur = limit.rlim_cur < most ? limit.rlim_cur : most;
    return setrlimit(resource, &limit) == 0;
}

static bool limit_resources(uint64_t memory_bytes, Error *err)
{
#ifdef AIRLOCK_SANITIZE
    memory_bytes = RLIM_INFINITY; /* the shadow map alone is terabytes */
#endif
    /* RLIMIT_DATA leaves out mapped input. A core file would hold the user's data. */
    return (lower_limit(RLIMIT_DATA, memory_bytes) && lower_limit(RLIMIT_CORE, 0)
            && lower_limit(RLIMIT_NOFILE, 16) && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        || error_set_errno(err, ERROR_ISOLATION, "cannot set its limits");
}

static bool restrict_calls(Error *err)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int result = filter ? 0 : -ENOMEM;
    for (const AllowedCall *call = ALLOWED; !result && call < ALLOWED + COUNT_OF(ALLOWED); call++)
        result = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call->number, call->condition_count,
                                        &call->condition);
    if (!result)
        result = seccomp_load(filter); /* sets no_new_privs too */
    seccomp_release(filter);
    errno = -result;
    return !result || error_set_errno(err, ERROR_ISOLATION, "cannot load its seccomp filter");
}

bool parser_jail_enter(uint64_t memory_bytes, Error *err)
{
    return limit_resources(memory_bytes, err) && restrict_calls(err);
}
