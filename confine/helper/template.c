/* airlock-template.so, which the template loads so that its forks are confined by the same code as
 * a cold start. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "confine/jail.h"

__attribute__((visibility("default"))) void airlock_serve_forks(void);

/* Makes a jail for each control socket that arrives on the channel, and returns in its worker. */
void airlock_serve_forks(void)
{
    signal(SIGCHLD, SIG_IGN); /* the kernel reaps them */
    for (Control request; control_receive(JAIL_CHANNEL_FD, &request);) {
        if (request.descriptors.count == 1 && jail_fork(request.descriptors.items[0]))
            return;
        descriptors_close(&request.descriptors);
    }
    _exit(EXIT_SUCCESS);
}
