/* Runs during the build: compiles the allowlist below for one architecture, and prints the BPF
 * program as C initialisers. A call that is not listed fails with ENOSYS, which libraries take for
 * an old kernel; clone3 and openat2, whose arguments a filter cannot read, depend on that. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/span.h"
#include "confine/syscall_classes.h"

typedef struct {
    CallClass class;
    const char *names;             /* separated by spaces */
    struct scmp_arg_cmp when, and; /* all zero for always */
} Rule;

// clang-format off
#define MASKED(index, mask, value) {index, SCMP_CMP_MASKED_EQ, mask, value}
/* The kernel reads only the low half of an int argument. */
#define IS(index, value) MASKED(index, 0xFFFFFFFF, value)
#define IS_NOT(index, value) {index, SCMP_CMP_NE, value}
#define AT_LEAST(index, value) {index, SCMP_CMP_GE, value}
#define BELOW(index, value) {index, SCMP_CMP_LT, value}

/* Before ABI 3 Landlock lets a file that is opened for reading be truncated. */
#define OPENING(name, index)                                                 \
    {CALL_ALLOWED, name, MASKED(index, O_TRUNC | O_ACCMODE, O_RDONLY)},      \
    {CALL_ALLOWED, name, MASKED(index, O_ACCMODE, O_WRONLY)},                \
    {CALL_ALLOWED, name, MASKED(index, O_ACCMODE, O_RDWR)},                  \
    {CALL_NAMESPACED, name, MASKED(index, O_TRUNC | O_ACCMODE, O_TRUNC)}

/* Asking for another protocol can make the kernel load a module. */
#define INTERNET(family)                                                     \
    {CALL_NAMESPACED, "socket", IS(0, family), IS(2, 0)},                    \
    {CALL_NAMESPACED, "socket", IS(0, family), IS(2, IPPROTO_TCP)},          \
    {CALL_NAMESPACED, "socket", IS(0, family), IS(2, IPPROTO_UDP)}

enum {
    HUGE_MAPPING = 1 << 30,
    SOCKET_TYPE = 0xF,
    NEW_NAMESPACES = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC
                     | CLONE_NEWUTS | CLONE_NEWCGROUP,
};

static const Rule RULES[] = {
    /* Descriptors that the code already holds. */
    {CALL_ALLOWED, "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek "
                   "close close_range dup dup2 dup3 pipe pipe2 sendfile splice tee copy_file_range "
                   "fsync fdatasync sync_file_range ftruncate fadvise64 readahead flock fstat "
                   "fstatfs getdents getdents64 fchdir fgetxattr flistxattr"},
    {CALL_GREEDY, "fallocate"},
    /* Paths, which the mounts and Landlock govern. */
    OPENING("open", 1),
    OPENING("openat", 2),
    {CALL_ALLOWED, "creat stat lstat newfstatat statx statfs access faccessat faccessat2 readlink "
                   "readlinkat getcwd chdir mkdir mkdirat rmdir rename renameat renameat2 link "
                   "linkat symlink symlinkat unlink unlinkat mknod mknodat umask listxattr "
                   "llistxattr"},
    /* Landlock does not govern these. */
    {CALL_NAMESPACED, "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat "
                      "utimensat truncate getxattr lgetxattr inotify_init inotify_init1 "
                      "inotify_add_watch inotify_rm_watch"},
    /* Memory. */
    {CALL_ALLOWED, "mmap", BELOW(1, HUGE_MAPPING)},
    {CALL_GREEDY, "mmap", AT_LEAST(1, HUGE_MAPPING)},
    {CALL_ALLOWED, "mremap", BELOW(2, HUGE_MAPPING)},
    {CALL_GREEDY, "mremap", AT_LEAST(2, HUGE_MAPPING)},
    {CALL_ALLOWED, "brk munmap mprotect madvise msync mincore mlock mlock2 munlock membarrier "
                   "mbind get_mempolicy set_mempolicy"},
    {CALL_ACCOUNTED, "memfd_create"},
    /* Processes and threads. */
    {CALL_SPAWNING, "fork vfork"},
    {CALL_SPAWNING, "clone", MASKED(0, NEW_NAMESPACES | CLONE_PARENT, 0)},
    {CALL_REFUSED, "clone", MASKED(0, CLONE_NEWUSER, CLONE_NEWUSER)},
    {CALL_EXITING, "exit_group"},
    {CALL_ALLOWED, "execve execveat exit wait4 waitid futex futex_waitv set_tid_address "
                   "set_robust_list rseq arch_prctl riscv_flush_icache restart_syscall"},
    {CALL_ALLOWED, "getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid "
                   "getresuid getresgid getgroups capget getrlimit setrlimit getrusage times uname "
                   "sysinfo getcpu getrandom getpriority sched_yield sched_getaffinity "
                   "sched_getparam sched_getscheduler sched_get_priority_max "
                   "sched_get_priority_min"},
    /* With no capability these can only restate the ids that we have, as posix_spawn may. */
    {CALL_ALLOWED, "setuid setgid setreuid setregid setresuid setresgid"},
    /* Without a PID namespace the jail is killed as one process group. */
    {CALL_NAMESPACED, "setsid setpgid pidfd_send_signal setpriority"},
    {CALL_ALLOWED, "pidfd_open"},
    /* The reaper has our user id, so its limits are otherwise ours to lower. */
    {CALL_ALLOWED, "prlimit64", {0, SCMP_CMP_EQ, 0}},
    {CALL_REFUSED, "prlimit64", IS_NOT(0, 0)},
    /* Not PR_SET_DUMPABLE, which would hide a process from the reaper's census. */
    {CALL_ALLOWED, "prctl", IS(0, PR_SET_NAME)},
    {CALL_ALLOWED, "prctl", IS(0, PR_GET_NAME)},
    {CALL_ALLOWED, "prctl", IS(0, PR_SET_PDEATHSIG)},
    {CALL_ALLOWED, "prctl", IS(0, PR_GET_DUMPABLE)},
    {CALL_ALLOWED, "prctl", IS(0, PR_GET_SECCOMP)},
    {CALL_ALLOWED, "prctl", IS(0, PR_GET_NO_NEW_PRIVS)},
    {CALL_ALLOWED, "prctl", IS(0, PR_CAPBSET_READ)},
    {CALL_ALLOWED, "prctl", IS(0, PR_SVE_GET_VL)},
    /* Signals and time. */
    {CALL_SIGNALLING, "kill tkill tgkill"},
    {CALL_ALLOWED, "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend "
                   "rt_sigtimedwait sigaltstack signalfd signalfd4 pause alarm getitimer setitimer "
                   "timer_create timer_settime timer_gettime timer_getoverrun timer_delete "
                   "timerfd_create timerfd_settime timerfd_gettime nanosleep clock_nanosleep "
                   "clock_gettime clock_getres gettimeofday time"},
    {CALL_ALLOWED, "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait "
                   "epoll_pwait epoll_pwait2 eventfd eventfd2"},
    /* Sockets. A datagram pair could send to any path; the other families are left out. */
    {CALL_NAMESPACED, "socket", IS(0, AF_UNIX)},
    INTERNET(AF_INET),
    INTERNET(AF_INET6),
    {CALL_ALLOWED, "socketpair", IS(0, AF_UNIX), MASKED(1, SOCKET_TYPE, SOCK_STREAM)},
    {CALL_ALLOWED, "socketpair", IS(0, AF_UNIX), MASKED(1, SOCKET_TYPE, SOCK_SEQPACKET)},
    {CALL_NAMESPACED, "socketpair", IS(0, AF_UNIX), MASKED(1, SOCKET_TYPE, SOCK_DGRAM)},
    {CALL_NAMESPACED, "bind listen accept accept4 connect"},
    {CALL_ALLOWED, "sendto recvfrom sendmsg recvmsg sendmmsg recvmmsg shutdown getsockname "
                   "getpeername getsockopt setsockopt"},
    /* Not TIOCSTI, nor any request that changes a terminal or a file system. */
    {CALL_ALLOWED, "ioctl", IS(1, TCGETS)},
    {CALL_ALLOWED, "ioctl", IS(1, TIOCGWINSZ)},
    {CALL_ALLOWED, "ioctl", IS(1, TIOCGPGRP)},
    {CALL_ALLOWED, "ioctl", IS(1, FIONREAD)},
    {CALL_ALLOWED, "ioctl", IS(1, FIONBIO)},
    {CALL_ALLOWED, "ioctl", IS(1, FIOCLEX)},
    {CALL_ALLOWED, "ioctl", IS(1, FIONCLEX)},
    /* Not F_SETOWN, which signals any process, nor leases, which stall the host's readers. */
    {CALL_ALLOWED, "fcntl", BELOW(1, F_SETOWN)},
    {CALL_ALLOWED, "fcntl", IS(1, F_DUPFD_CLOEXEC)},
    {CALL_ALLOWED, "fcntl", IS(1, F_OFD_GETLK)},
    {CALL_ALLOWED, "fcntl", IS(1, F_OFD_SETLK)},
    {CALL_ALLOWED, "fcntl", IS(1, F_OFD_SETLKW)},
    {CALL_ALLOWED, "fcntl", IS(1, F_GETPIPE_SZ)},
    {CALL_ALLOWED, "fcntl", IS(1, F_SETPIPE_SZ)},
    {CALL_ALLOWED, "fcntl", IS(1, F_ADD_SEALS)},
    {CALL_ALLOWED, "fcntl", IS(1, F_GET_SEALS)},

    /* These fail with EPERM rather than ENOSYS, to say that the refusal is meant. */
    /* They would undo a limit. */
    {CALL_REFUSED, "sched_setaffinity sched_setscheduler sched_setparam sched_setattr"},
    /* They would rearrange the walls. */
    {CALL_REFUSED, "unshare setns mount umount2 pivot_root chroot open_tree move_mount fsopen "
                   "fsmount fspick mount_setattr capset sethostname open_by_handle_at"},
    /* They reach into other processes. */
    {CALL_REFUSED, "ptrace process_vm_readv process_vm_writev pidfd_getfd kcmp"},
    /* They are large parts of the kernel that analysis has no use for. */
    {CALL_REFUSED, "bpf perf_event_open userfaultfd io_uring_setup keyctl add_key request_key"},
    /* They hold memory that outlives its process and that no census sees. */
    {CALL_REFUSED, "shmget semget msgget mq_open"},
    /* They change what a file may do elsewhere. */
    {CALL_REFUSED, "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"},
};
// clang-format on

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "cannot compile the system call filter: %s\n", what);
    exit(EXIT_FAILURE);
}

static uint32_t action_of(CallClass class)
{
    if (class == CALL_ALLOWED)
        return SCMP_ACT_ALLOW;
    return class == CALL_REFUSED ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_TRACE(class);
}

static void add_rule(scmp_filter_ctx filter, uint32_t architecture, const Rule *rule)
{
    char *names = strdup(rule->names);
    require(names, "no memory");
    for (char *name = strtok(names, " "); name; name = strtok(NULL, " ")) {
        if (seccomp_syscall_resolve_name_arch(architecture, name) == __NR_SCMP_ERROR)
            continue; /* newer than this libseccomp */
        int number = seccomp_syscall_resolve_name(name);
        const struct scmp_arg_cmp conditions[] = {rule->when, rule->and };
        unsigned count = (rule->when.op != 0) + (rule->and.op != 0);
        require(!seccomp_rule_add_array(filter, action_of(rule->class), number, count, conditions),
                name);
    }
    free(names);
}

static void print_program(scmp_filter_ctx filter)
{
    FILE *program = tmpfile();
    require(program && seccomp_export_bpf(filter, fileno(program)) == 0, "export failed");
    rewind(program);
    for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
        printf("{%#x, %u, %u, %#x},\n", step.code, step.jt, step.jf, step.k);
    require(fclose(program) == 0 && fflush(stdout) == 0, "cannot write");
}

int main(int argc, char **argv)
{
    require(argc == 2, "name one architecture");
    uint32_t architecture = seccomp_arch_resolve_name(argv[1]);
    require(architecture == SCMP_ARCH_X86_64 || architecture == SCMP_ARCH_AARCH64
                || architecture == SCMP_ARCH_RISCV64,
            "the allowlist is written for x86_64, aarch64 and riscv64");
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    require(filter && !seccomp_arch_remove(filter, SCMP_ARCH_NATIVE)
                && !seccomp_arch_add(filter, architecture)
                && !seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS)
                && !seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2),
            "libseccomp is too old");
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        add_rule(filter, architecture, &RULES[i]);
    print_program(filter);
    seccomp_release(filter);
    return EXIT_SUCCESS;
}
