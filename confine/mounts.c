#include "confine/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/mount.h>

#include "base/io.h"
#include "confine/identity.h"
#include "confine/private_folder.h"

/* glibc wraps the calls used here only from 2.36, and before that <sys/mount.h> clashes with the
 * kernel's header. Paths without a leading slash are in the new root, the current folder. */
enum { UNMOUNT_DETACH = 2, AT_WHOLE_TREE = 0x8000 };

static bool attach(int mount, const char *place)
{
    return syscall(SYS_move_mount, mount, "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}

static int clone_tree(int folder, const char *path)
{
    return (int)syscall(SYS_open_tree, folder, path, OPEN_TREE_CLONE | O_CLOEXEC | AT_WHOLE_TREE);
}

/* Private too, or a mount made on a copy of the host's tree would appear on the host. */
static bool restrict_mount(int folder, const char *path, int flags, uint64_t attributes)
{
    struct mount_attr change = {.attr_set = attributes, .propagation = MS_PRIVATE};
    return syscall(SYS_mount_setattr, folder, path, flags | AT_EMPTY_PATH, &change, sizeof change)
        == 0;
}

static bool set_option(int context, const char *name, const char *value)
{
    return syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, name, value, 0) == 0;
}

static int open_file_system(const char *type)
{
    return (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);
}

static int create_mount(int context, unsigned attributes)
{
    if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC,
                        attributes | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
}

static bool set_size(const Jail *jail, int context)
{
    char size[24], files[24];
    snprintf(size, sizeof size, "%" PRIu64,
             jail->plan.settings.disk_bytes + JAIL_DISK_SLACK + jail->input_bytes);
    snprintf(files, sizeof files, "%" PRIu64, JAIL_MAX_FILES + jail->input_files + 1);
    return set_option(context, "size", size) && set_option(context, "nr_inodes", files);
}

bool mounts_resize(const Jail *jail)
{
    AUTO_FD context =
        (int)syscall(SYS_fspick, jail->scratch, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);
    return set_size(jail, context)
        && syscall(SYS_fsconfig, context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) == 0;
}

/* A fork inherits the template's view, but for what its own writable places cover. */
static bool needs_placing(const Jail *jail, const ViewEntry *entry)
{
    return jail->plan.settings.role != ROLE_FORK || path_is_within(entry->path, JAIL_WORKSPACE)
        || path_is_within(entry->path, JAIL_TMP) || path_is_within(entry->path, JAIL_SHM);
}

static int open_source(const Jail *jail, const ViewEntry *entry)
{
    uint64_t attributes = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID
                        | (entry->kind == VIEW_DEVICE ? MOUNT_ATTR_NOEXEC : MOUNT_ATTR_NODEV);
    bool forked = jail->plan.settings.role == ROLE_FORK;
    AUTO_FD tree = clone_tree(AT_FDCWD, forked ? entry->path : entry->source);
    return tree >= 0 && restrict_mount(tree, "", AT_WHOLE_TREE, attributes) ? fd_take(&tree) : -1;
}

static bool open_sources(Jail *jail, Error *err)
{
    const View *view = &jail->plan.view;
    int *sources = arena_array(&jail->arena, view->count, sizeof(int));
    if (!sources)
        return error_no_memory(err);
    for (size_t i = 0; i < view->count; i++) {
        const ViewEntry *entry = &view->items[i];
        bool is_mount = entry->kind == VIEW_BIND || entry->kind == VIEW_DEVICE;
        sources[i] = -1;
        if (is_mount && needs_placing(jail, entry) && (sources[i] = open_source(jail, entry)) < 0)
            return error_set_errno(err, ERROR_ISOLATION, "cannot mount %s", entry->source);
    }
    jail->sources = sources;
    return true;
}

/* The code is a stranger to root's files. Where the top of a source is closed to strangers, the
 * mount shows its owner's files as the code's own. */
static bool open_up(const Jail *jail, int source, const char *name, Error *err)
{
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0 || mode_admits_strangers(status.st_mode))
        return true;
    AUTO_FD mapping = identity_mapping(jail, status.st_uid, status.st_gid);
    struct mount_attr change = {.attr_set = MOUNT_ATTR_IDMAP, .userns_fd = (uint64_t)mapping};
    if (mapping >= 0
        && syscall(SYS_mount_setattr, source, "", AT_EMPTY_PATH, &change, sizeof change) == 0)
        return true;
    error_set_errno(err, ERROR_INPUT, "cannot show %s, which only its owner can read", name);
    return error_hint(err, "The code never runs as root. Let others read it: chmod -R o+rX");
}

typedef struct {
    Jail *jail;
    Error *err;
} Errand;

static int run_errand(void *context)
{
    const Errand *errand = context;
    return open_sources(errand->jail, errand->err) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* A container's root may lack the right to mount. A child that shares our memory and descriptors
 * has it in namespaces of its own, where it still owns root's folders. */
static void open_sources_by_errand(Jail *jail, Error *err)
{
    _Alignas(16) char stack[64 << 10];
    int flags = CLONE_NEWUSER | CLONE_NEWNS | CLONE_VM | CLONE_FILES | CLONE_VFORK | SIGCHLD;
    pid_t child = clone(run_errand, stack + sizeof stack, flags, &(Errand){jail, err});
    if (child > 0)
        waitpid(child, NULL, 0);
}

bool mounts_open_as_root(Jail *jail, Error *err)
{
    if (jail->plan.settings.host_id == 0)
        return true;
    if (!open_sources(jail, err))
        open_sources_by_errand(jail, err);
    if (!jail->sources)
        return true; /* the reaper tries again, and knows better what is wrong */
    for (size_t i = 0; i < jail->plan.view.count; i++)
        if (!open_up(jail, jail->sources[i], jail->plan.view.items[i].source, err))
            return false;
    return true;
}

static bool start_root(void)
{
    AUTO_FD context = open_file_system("tmpfs");
    AUTO_FD root = set_option(context, "mode", "755") ? create_mount(context, 0) : -1;
    return root >= 0 && attach(root, "/") && fchdir(root) == 0
        && mkdir(&JAIL_WORKSPACE[1], 0755) == 0 && mkdir(&JAIL_TMP[1], 0755) == 0
        && mkdir("proc", 0755) == 0 && mkdir("dev", 0755) == 0 && mkdir(&JAIL_SHM[1], 0755) == 0;
}

static bool attach_part(int scratch, const char *part, const char *place)
{
    AUTO_FD tree = clone_tree(scratch, part);
    return tree >= 0 && attach(tree, place + 1);
}

/* Older kernels copy only attached mounts, so the whole goes where its last part will hide it. The
 * supervisor is given the whole, in which it meets no other mount. */
static bool mount_scratch(Jail *jail)
{
    AUTO_FD context = open_file_system("tmpfs");
    jail->scratch = set_size(jail, context) ? create_mount(context, 0) : -1;
    int scratch = jail->scratch;
    return scratch >= 0 && attach(scratch, &JAIL_TMP[1]) && scratch_furnish(scratch)
        && mkdirat(scratch, "shm", 0755) == 0 && mkdirat(scratch, "workspace/input", 0755) == 0
        && attach_part(scratch, "workspace", JAIL_WORKSPACE)
        && attach_part(scratch, "input", JAIL_INPUT) && attach_part(scratch, "shm", JAIL_SHM)
        && attach_part(scratch, "tmp", JAIL_TMP);
}

/* The kernel refuses a new /proc where the host's is partly masked, as in containers. The jail
 * then has none. A fork could not go on with the template's, which shows its siblings. */
static bool mount_proc(Jail *jail)
{
    AUTO_FD context = open_file_system("proc");
    jail->own_proc = create_mount(context, MOUNT_ATTR_NOEXEC | MOUNT_ATTR_RDONLY);
    if (jail->own_proc >= 0)
        return attach(jail->own_proc, "proc");
    return access("proc/self", F_OK) != 0 && errno == ENOENT;
}

/* It lists the caller's keys by name. A template's /proc stays whole, or its forks could have none.
 */
static bool hide_keys(const Jail *jail)
{
    if (jail->plan.settings.role == ROLE_TEMPLATE || access("proc/keys", F_OK) != 0)
        return true;
    AUTO_FD nothing = clone_tree(AT_FDCWD, "dev/null");
    return nothing >= 0 && attach(nothing, "proc/keys");
}

static bool make_node(const ViewEntry *entry, bool is_folder)
{
    const char *place = entry->path + 1;
    if (entry->kind == VIEW_LINK)
        return symlink(entry->source, place) == 0;
    if (is_folder)
        return mkdir(place, 0755) == 0;
    if (entry->kind != VIEW_TEXT)
        return mknod(place, S_IFREG | 0444, 0) == 0;
    AUTO_FD file = open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    return file >= 0 && fd_write_all(file, entry->source, strlen(entry->source));
}

static void make_folders_above(const char *place)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", place);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
}

static bool place_entry(const ViewEntry *entry, int source)
{
    struct stat status = {0};
    if (source >= 0 && fstat(source, &status) != 0)
        return false;
    bool made = make_node(entry, S_ISDIR(status.st_mode));
    if (!made && errno == ENOENT) {
        make_folders_above(entry->path + 1);
        made = make_node(entry, S_ISDIR(status.st_mode));
    }
    return (made || errno == EEXIST) && (source < 0 || attach(source, entry->path + 1));
}

static bool place_view(Jail *jail, Error *err)
{
    for (size_t i = 0; i < jail->plan.view.count; i++) {
        const ViewEntry *entry = &jail->plan.view.items[i];
        if (needs_placing(jail, entry) && !place_entry(entry, jail->sources[i]))
            return error_set_errno(err, ERROR_ISOLATION, "cannot show %s in the sandbox",
                                   entry->path);
        fd_close(&jail->sources[i]);
    }
    return true;
}

static bool leave_old_root(void)
{
    return restrict_mount(AT_FDCWD, ".", 0, MOUNT_ATTR_RDONLY)
        && syscall(SYS_pivot_root, ".", ".") == 0 && syscall(SYS_umount2, ".", UNMOUNT_DETACH) == 0
        && chdir("/") == 0;
}

bool mounts_enter(Jail *jail, Error *err)
{
    bool forked = jail->plan.settings.role == ROLE_FORK;
    umask(022);
    if (!restrict_mount(AT_FDCWD, "/", AT_WHOLE_TREE, 0))
        return error_set_errno(err, ERROR_ISOLATION, "cannot make the sandbox's mounts private");
    if (!jail->sources && !open_sources(jail, err))
        return false;
    if (forked ? chdir("/") != 0 : !start_root())
        return error_set_errno(err, ERROR_ISOLATION, "cannot mount the sandbox's root");
    if (!mount_scratch(jail) || !mount_proc(jail))
        return error_set_errno(err, ERROR_ISOLATION, "cannot mount the workspace");
    if (!place_view(jail, err))
        return false;
    return (hide_keys(jail) && restrict_mount(AT_FDCWD, &JAIL_INPUT[1], 0, MOUNT_ATTR_RDONLY)
            && (forked || leave_old_root()))
        || error_set_errno(err, ERROR_ISOLATION, "cannot enter the sandbox's root");
}
