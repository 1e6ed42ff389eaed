#include "confine/control.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/io.h"

typedef union {
    struct cmsghdr alignment;
    char bytes[CMSG_SPACE(sizeof(int) * PLAN_DESCRIPTORS) + CMSG_SPACE(sizeof(struct ucred))];
} Ancillary;

bool control_pair(int ends[2])
{
    int on = 1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    if (setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0)
        return true;
    fd_close(&ends[0]);
    fd_close(&ends[1]);
    return false;
}

bool control_send(int socket, const Control *message)
{
    struct iovec body = {(void *)message, sizeof *message};
    struct msghdr header = {.msg_iov = &body, .msg_iovlen = 1};
    Ancillary ancillary = {0};
    size_t size = message->descriptors.count * sizeof(int);
    if (size > 0) {
        header.msg_control = &ancillary;
        header.msg_controllen = CMSG_SPACE(size);
        ancillary.alignment = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(ancillary.bytes + CMSG_LEN(0), message->descriptors.items, size);
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) == sizeof *message;
}

static void read_ancillary(struct msghdr *header, Control *message)
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
        size_t size = part->cmsg_len - CMSG_LEN(0);
        if (part->cmsg_type == SCM_RIGHTS && size <= sizeof message->descriptors.items) {
            memcpy(message->descriptors.items, CMSG_DATA(part), size);
            message->descriptors.count = size / sizeof(int);
        } else if (part->cmsg_type == SCM_CREDENTIALS) {
            struct ucred credentials;
            memcpy(&credentials, CMSG_DATA(part), sizeof credentials);
            message->sender = credentials.pid;
        }
    }
}

bool control_receive(int socket, Control *message)
{
    struct iovec body = {message, sizeof *message};
    Ancillary ancillary;
    struct msghdr header = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = &ancillary,
                            .msg_controllen = sizeof ancillary};
    ssize_t count;
    /* A peer that closed with messages unread causes one ECONNRESET, ahead of its last words. */
    do
        count = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
    while (count < 0 && (errno == EINTR || errno == ECONNRESET));
    message->descriptors.count = 0;
    if (count < 0)
        return false;
    read_ancillary(&header, message);
    if (count == sizeof *message && !(header.msg_flags & MSG_CTRUNC))
        return true;
    descriptors_close(&message->descriptors);
    errno = count == sizeof *message ? EMFILE : EPIPE;
    return false;
}

void descriptors_close(Descriptors *descriptors)
{
    while (descriptors->count > 0)
        fd_close(&descriptors->items[--descriptors->count]);
}
