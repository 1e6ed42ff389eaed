/* airlock-jail. The supervisor may have threads, so it starts this rather than forking. Its
 * standard input is the control socket. */
#include <unistd.h>

#include "confine/jail.h"

int main(void)
{
    jail_launch(STDIN_FILENO);
}
