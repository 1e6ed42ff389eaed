/* For LD_PRELOAD: this process alone gets SIGKILL at the call of close() numbered KILL_AT_CLOSE.
 * Every stage closes a descriptor, so counting up stops the program in each of them. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long made;
static long doomed;

__attribute__((constructor)) static void start(void)
{
    doomed = strtol(getenv("KILL_AT_CLOSE") ?: "0", NULL, 10);
    unsetenv("LD_PRELOAD");
}

__attribute__((visibility("default"))) int close(int fd)
{
    if (++made == doomed)
        raise(SIGKILL);
    return (int)syscall(SYS_close, fd);
}
