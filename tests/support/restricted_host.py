"""Imitates restrictive hosts, in one process and its children only."""
import ctypes
import errno
import json
import os

from support.hosts import libseccomp
from support.program import ROOT

ALLOW, EQUALS, MASKED_EQUALS = 0x7FFF0000, 4, 7
CLONE_NEWUSER = 0x10000000
libseccomp.seccomp_init.restype = ctypes.c_void_p


class Condition(ctypes.Structure):
    _fields_ = [("index", ctypes.c_uint), ("operator", ctypes.c_int),
                ("first", ctypes.c_uint64), ("second", ctypes.c_uint64)]


def fail_with(number):
    return 0x50000 | number


def under_filter(default, rules):
    """A preexec_fn that loads `rules`, each an action, names of calls and any conditions."""
    def load():
        context = ctypes.c_void_p(libseccomp.seccomp_init(default))
        for action, names, *conditions in rules:
            array = (Condition * len(conditions))(*conditions)
            for name in names:
                number = libseccomp.seccomp_syscall_resolve_name(name.encode())
                libseccomp.seccomp_rule_add_array(context, action, number, len(array), array)
        assert libseccomp.seccomp_load(context) == 0
    return load


def refusing(number, names):
    return under_filter(ALLOW, [(fail_with(number), names.split())])


def like_default_docker():
    refuse = fail_with(errno.EPERM)
    return under_filter(ALLOW, [
        (refuse, "unshare setns mount umount2 pivot_root fsopen fsmount fspick open_tree "
                 "move_mount mount_setattr sethostname keyctl".split()),
        (refuse, ["clone"], (0, MASKED_EQUALS, CLONE_NEWUSER, CLONE_NEWUSER)),
        (fail_with(errno.ENOSYS), ["clone3"])])


def under_shipped_profile():
    profile = json.loads((ROOT / "deploy/seccomp/airlock.json").read_text())
    return under_filter(fail_with(profile["defaultErrnoRet"]), [
        (ALLOW, rule["names"],
         *[(test["index"], EQUALS, test["value"], 0) for test in rule.get("args", [])])
        for rule in profile["syscalls"]])


def allowing_no_user_namespaces():
    """The limit is set in a new user namespace, and so binds nothing else."""
    def enter():
        assert ctypes.CDLL(None).unshare(CLONE_NEWUSER) == 0
        for name, text in [("self/uid_map", f"1000 {user} 1"), ("self/setgroups", "deny"),
                           ("self/gid_map", f"1000 {group} 1"),
                           ("sys/user/max_user_namespaces", "0")]:
            with open(f"/proc/{name}", "w") as setting:
                setting.write(text)

    user, group = os.geteuid(), os.getegid()
    return enter
