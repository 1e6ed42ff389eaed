#include "confine/plan.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"

/* The strings follow it, each with its NUL. */
typedef struct {
    Gauges gauges;
    JailSettings settings;
    size_t view_count, argument_count, environment_count;
} Header;

static void put_string(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

static void put_strings(Buffer *out, StringList list)
{
    for (size_t i = 0; i < list.count; i++)
        put_string(out, list.items[i]);
}

int plan_store(const Plan *plan, Error *err)
{
    Header header = {.settings = plan->settings,
                     .view_count = plan->view.count,
                     .argument_count = plan->arguments.count,
                     .environment_count = plan->environment.count};
    AUTO_BUFFER out = {0};
    buffer_append(&out, &header, sizeof header);
    put_string(&out, plan->folder);
    for (size_t i = 0; i < plan->view.count; i++) {
        buffer_append_byte(&out, (char)('0' + plan->view.items[i].kind));
        put_string(&out, plan->view.items[i].path);
        put_string(&out, plan->view.items[i].source);
    }
    put_strings(&out, plan->arguments);
    put_strings(&out, plan->environment);
    if (!buffer_check(&out, err))
        return -1;
    AUTO_FD file = memfd_create("airlock-plan", MFD_CLOEXEC);
    if (file >= 0 && fd_write_all(file, out.data, out.length))
        return fd_take(&file);
    error_set_errno(err, ERROR_INTERNAL, "cannot store the sandbox's plan");
    return -1;
}

static const char *take_string(const char **next)
{
    const char *text = *next;
    *next += strlen(text) + 1;
    return text;
}

static StringList take_strings(const char **next, size_t count, Arena *arena)
{
    StringList list = {arena_array(arena, count + 1, sizeof(char *)), count};
    for (size_t i = 0; list.items && i < count; i++)
        list.items[i] = take_string(next);
    return list;
}

bool plan_load(int file, Arena *arena, Plan *plan, Error *err)
{
    off_t size = lseek(file, 0, SEEK_END);
    Header *header = size > (off_t)sizeof *header ? arena_alloc(arena, (size_t)size) : NULL;
    if (!header || pread(file, header, (size_t)size, 0) != size)
        return error_set_errno(err, ERROR_INTERNAL, "cannot read the sandbox's plan");
    const char *next = (const char *)(header + 1);
    plan->settings = header->settings;
    plan->folder = take_string(&next);
    plan->view.count = header->view_count;
    plan->view.items = arena_array(arena, header->view_count, sizeof(ViewEntry));
    for (size_t i = 0; plan->view.items && i < plan->view.count; i++) {
        plan->view.items[i].kind = (ViewKind)(*next++ - '0');
        plan->view.items[i].path = take_string(&next);
        plan->view.items[i].source = take_string(&next);
    }
    plan->arguments = take_strings(&next, header->argument_count, arena);
    plan->environment = take_strings(&next, header->environment_count, arena);
    return !arena->failed || error_no_memory(err);
}

Gauges *gauges_map(int file, Error *err)
{
    Gauges *gauges = mmap(NULL, sizeof *gauges, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    /* A worker that is forked and never executes anything must not inherit them. */
    if (gauges != MAP_FAILED && madvise(gauges, sizeof *gauges, MADV_DONTFORK) == 0)
        return gauges;
    error_set_errno(err, ERROR_INTERNAL, "cannot map the sandbox's gauges");
    if (gauges != MAP_FAILED)
        gauges_unmap(gauges);
    return NULL;
}

void gauges_unmap(Gauges *gauges)
{
    if (gauges)
        munmap(gauges, sizeof *gauges);
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}
