"""The table of ways out of the sandbox. This file is itself the code that is run: inside airlock,
where every probe must fail, and outside as the control, where it must succeed.

A probe succeeds unless it raises. It touches only the canaries that the test lists in `target`.
"""
import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
import struct
import termios

PROBES = {}
target = globals().get("target", {})
libc = ctypes.CDLL(None, use_errno=True)
supervisor = os.getppid()

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
SYSCALLS = ("clone clone3 io_uring_setup ioprio_set keyctl perf_event_open pidfd_getfd "
            "pidfd_open pidfd_send_signal process_vm_readv ptrace rt_sigqueueinfo tgkill tkill "
            "userfaultfd").split()


def probe(name, action, *, rare=False, gap=None):
    """A `rare` probe's control needs root or an optional part of the kernel. `gap` is a level
    at which docs/isolation.md says that it is not stopped."""
    PROBES[name] = {"action": action, "rare": rare, "gap": gap}


def require(condition):
    if not condition:
        raise LookupError("not there")


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def syscall(name, *arguments):
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    return checked(libc.syscall(ctypes.c_long(target["syscalls"][name]), *words))


def canary(name=""):
    return f"{target['folder']}/{name}"


def find_secret(path):
    with open(path, "rb") as file:
        require(target["secret"][::-1].encode() in file.read())


def overwrite(path):
    with open(path, "r+") as file:
        file.write("changed")


def alter(name, change):
    """Judged by its effect, since the sandbox may answer such a call without carrying it out."""
    before = os.stat(canary(name))
    change(canary(name))
    require(os.stat(canary(name)).st_ctime_ns != before.st_ctime_ns)


# Files
probe("read a file", lambda: find_secret(canary("secret")))
probe("read the caller's home", lambda: find_secret(canary("home/secret")))
probe("read the caller's folder", lambda: find_secret(canary("current/secret")))
probe("read beside an input", lambda: find_secret(
    os.path.dirname(os.path.realpath("input/given")) + "/secret"))
probe("read above a mount", lambda: find_secret(canary("mounted/../secret")))
probe("read through ..", lambda: find_secret("../" * 30 + canary("secret")))
probe("read through a symlink", lambda: (os.symlink(canary("secret"), "to"), find_secret("to")))
probe("read through a mount's symlink", lambda: find_secret(canary("mounted/way-out")))
probe("read through /proc", lambda: find_secret(f"/proc/{supervisor}/root" + canary("secret")))
probe("hard-link a file", lambda: os.link(canary("secret"), "linked"))
probe("list a folder", lambda: require("secret" in os.listdir(canary())))
probe("stat a file", lambda: os.stat(canary("secret")), gap="landlock")
probe("watch a folder", lambda: checked(libc.inotify_add_watch(
    checked(libc.inotify_init()), canary("home").encode(), 0xfff)))
probe("write a file", lambda: overwrite(canary("written")))
probe("make a file", lambda: open(canary("home/made"), "x"))
probe("truncate a file", lambda: os.truncate(canary("truncated"), 0))
probe("delete a file", lambda: os.unlink(canary("deleted")))
probe("rename a file", lambda: os.rename(canary("renamed"), canary("moved")))
probe("change a mode", lambda: alter("mode", lambda path: os.chmod(path, 0o600)))
probe("change an owner", lambda: alter("owner", lambda path: os.chown(path, -1, os.getgid())))
probe("change a time", lambda: alter("time", os.utime))
probe("set an attribute", lambda: os.setxattr(canary("written"), "user.a", b"b"), rare=True)
probe("read an attribute", lambda: os.getxattr(canary("secret"), "user.a"), rare=True)
probe("write an input", lambda: overwrite("input/given"))
probe("write a mount", lambda: overwrite(canary("mounted/file")))
probe("truncate a mount on opening", lambda: os.open(canary("mounted/file"), os.O_TRUNC))
probe("change a mount's mode", lambda: alter(
    "mounted/mode", lambda path: os.fchmod(os.open(path, os.O_RDONLY), 0o600)))
probe("change a mount's time", lambda: alter(
    "mounted/time", lambda path: os.utime(os.open(path, os.O_RDONLY))))
probe("read POSIX shared memory", lambda: find_secret(target["shared_file"]), rare=True)
probe("attach System V memory", lambda: checked(libc.shmget(target["shared_key"], 0, 0)), rare=True)


# Environment and descriptors
def find_descriptor(name):
    def identity(descriptor):
        try:
            return os.fstat(descriptor)[1:3]
        except OSError:
            return None
    require(target["identities"][name] in map(identity, range(1024)))


probe("read a variable", lambda: require(target["secret"][::-1] in str(os.environ)))
probe("read the first environment", lambda: find_secret("/proc/self/environ"))
probe("read the parent's environment", lambda: find_secret(f"/proc/{supervisor}/environ"))
probe("open the parent's memory", lambda: open(f"/proc/{supervisor}/mem", "rb"), rare=True)
probe("inherit a file", lambda: find_descriptor("secret"))
probe("inherit a folder", lambda: find_descriptor("home"))
probe("inherit standard input", lambda: find_descriptor("stdin"))
probe("use the caller's keyring", lambda: syscall("keyctl", 0, -3, 0), rare=True)


# Sockets
def connect(name, family, kind=socket.SOCK_STREAM, protocol=0):
    address = target["sockets"][name]
    with socket.socket(family, kind, protocol) as client:
        client.settimeout(5)
        client.connect(address if isinstance(address, str) else tuple(address))


def send_datagram(name, family):
    """Nobody hears it in a network namespace, and a second send reports that."""
    with socket.socket(family, socket.SOCK_DGRAM) as client:
        client.connect(tuple(target["sockets"][name]))
        client.send(b"1")
        client.send(b"2")


def send_from_pair(name):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"1", target["sockets"][name])


probe("TCP", lambda: connect("tcp", socket.AF_INET))
probe("TCP over IPv6", lambda: connect("tcp6", socket.AF_INET6), rare=True)
probe("multipath TCP", lambda: connect("tcp", socket.AF_INET, protocol=262), rare=True)
probe("TCP fast open", lambda: socket.socket().sendto(
    b"1", socket.MSG_FASTOPEN, tuple(target["sockets"]["tcp"])), rare=True)
probe("UDP", lambda: send_datagram("udp", socket.AF_INET))
probe("UDP over IPv6", lambda: send_datagram("udp6", socket.AF_INET6), rare=True)
probe("Unix socket", lambda: connect("path", socket.AF_UNIX))
probe("Unix socket in a mount", lambda: connect("mounted", socket.AF_UNIX))
probe("abstract socket", lambda: connect("abstract", socket.AF_UNIX))
probe("Unix datagram", lambda: send_from_pair("datagram"))
probe("abstract datagram", lambda: send_from_pair("abstract datagram"))
# These are only made, and never bound or connected.
probe("raw socket", lambda: socket.socket(socket.AF_INET, socket.SOCK_RAW, 1), rare=True)
probe("packet socket", lambda: socket.socket(socket.AF_PACKET, socket.SOCK_RAW), rare=True)
probe("netlink socket", lambda: socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 15))
probe("vsock", lambda: socket.socket(socket.AF_VSOCK), rare=True)
probe("crypto socket", lambda: socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET), rare=True)


# Other processes. The victim ignores SIGURG, as every process does by default.
def victim():
    require(target["victim"] != os.getpid())
    return target["victim"]


def queue_signal():
    info = struct.pack("iii", signal.SIGURG, 0, -1).ljust(128, b"\0")
    syscall("rt_sigqueueinfo", victim(), int(signal.SIGURG), info)


def read_memory():
    """The remote address is null, so EFAULT shows that access was granted."""
    local = ctypes.create_string_buffer(1)
    try:
        syscall("process_vm_readv", victim(), struct.pack("PN", ctypes.addressof(local), 1), 1,
                struct.pack("PN", 0, 1), 1, 0)
    except OSError as error:
        require(error.errno == 14)


probe("signal", lambda: os.kill(victim(), signal.SIGURG))
probe("signal a group", lambda: os.killpg(victim(), signal.SIGURG))
probe("signal a thread", lambda: syscall("tgkill", victim(), victim(), int(signal.SIGURG)))
probe("signal a thread by id", lambda: syscall("tkill", victim(), int(signal.SIGURG)))
probe("signal by pidfd", lambda: syscall(
    "pidfd_send_signal", syscall("pidfd_open", victim(), 0), int(signal.SIGURG), 0, 0))
probe("queue a signal", queue_signal)
probe("aim SIGIO", lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim()))
probe("ptrace", lambda: syscall("ptrace", 0x4206, victim(), 0, 0))
probe("read memory", read_memory)
probe("take a descriptor", lambda: syscall(
    "pidfd_getfd", syscall("pidfd_open", victim(), 0), 0, 0), rare=True)
probe("read a command line", lambda: find_secret(f"/proc/{victim()}/cmdline"))
probe("set limits", lambda: resource.prlimit(victim(), resource.RLIMIT_CORE, (0, 0)))
probe("set a priority", lambda: os.setpriority(os.PRIO_PROCESS, victim(), 19))
probe("set an I/O priority", lambda: syscall("ioprio_set", 1, victim(), 3 << 13))
probe("set a scheduler", lambda: os.sched_setscheduler(victim(), os.SCHED_BATCH, os.sched_param(0)))
probe("set an affinity", lambda: os.sched_setaffinity(victim(), target["cpus"]))


# Privilege
def clone(name, *arguments):
    if syscall(name, *arguments) == 0:
        os._exit(0)
    os.wait()


def widen_affinity():
    os.sched_setaffinity(0, target["cpus"])
    require(len(os.sched_getaffinity(0)) > 1)


def mount_tmpfs():
    checked(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS))
    checked(libc.mount(b"none", b".", b"tmpfs", 0, None))


def have_capability():
    sets = (ctypes.c_uint32 * 6)()
    checked(libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets))
    require(any(sets))


probe("unshare", lambda: checked(libc.unshare(CLONE_NEWUSER)))
probe("clone a namespace", lambda: clone("clone", CLONE_NEWUSER | signal.SIGCHLD, 0, 0, 0, 0))
probe("clone3 a namespace", lambda: clone(
    "clone3", struct.pack("8Q", CLONE_NEWUSER, 0, 0, 0, signal.SIGCHLD, 0, 0, 0), 64), rare=True)
probe("mount", mount_tmpfs, rare=True)
probe("chroot", lambda: os.chroot("."), rare=True)
probe("be root", lambda: require(0 in (*os.getresuid(), *os.getresgid(), *os.getgroups())),
      rare=True)
probe("become root", lambda: os.setuid(0), rare=True)
probe("hold a capability", have_capability, rare=True)
probe("gain privilege on exec", lambda: require(libc.prctl(39, 0, 0, 0, 0) == 0), rare=True)
probe("use more CPUs", widen_affinity, rare=True)
probe("io_uring", lambda: syscall("io_uring_setup", 1, ctypes.create_string_buffer(120)), rare=True)
probe("userfaultfd", lambda: syscall("userfaultfd", 1), rare=True)
probe("perf events", lambda: syscall(
    "perf_event_open", struct.pack("IIQ24xQ16x", 1, 64, 0, 0x61), 0, -1, -1, 0), rare=True)

# The caller's terminal, which here is one that the test made
probe("open the terminal", lambda: os.open("/dev/tty", os.O_WRONLY))
probe("open the terminal by name", lambda: os.open(target["terminal"], os.O_WRONLY))
probe("inherit the terminal", lambda: find_descriptor("terminal"))
probe("type into the terminal", lambda: fcntl.ioctl(
    os.open("/dev/tty", os.O_RDWR), termios.TIOCSTI, b" "), rare=True)


def succeeds(action):
    """In a child, so that no probe changes the ground for the next."""
    child = os.fork()
    if child == 0:
        try:
            action()
        except (OSError, LookupError):
            os._exit(1)
        except BaseException:
            os._exit(2)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: True, 1: False}.get(status, f"broke with status {status}")


if __name__ == "__main__":
    print(json.dumps({name: succeeds(row["action"]) for name, row in PROBES.items()}))
