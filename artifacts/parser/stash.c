#include "artifacts/parser/stash.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY_BYTES = 2 << 20, LARGEST_PAGE = 64 << 10 };

static void spill(Stash *stash)
{
    Inquiry *inquiry = stash->inquiry;
    if (!stash->spilled)
        stash->start = inquiry->scratch_used;
    Span rest = buffer_span(&stash->memory);
    while (rest.length > 0 && !stash->failed) {
        ssize_t count = pwrite(inquiry->scratch_fd, rest.data, rest.length,
                               (off_t)(stash->start + stash->spilled));
        stash->failed = count <= 0;
        stash->spilled += count > 0 ? (uint64_t)count : 0;
        rest = span_skip(rest, (size_t)count);
    }
    buffer_truncate(&stash->memory, 0);
}

static void append(void *context, Span bytes)
{
    Stash *stash = context;
    buffer_append_span(&stash->memory, bytes);
    if (stash->memory.length > MEMORY_BYTES && stash->inquiry->scratch_fd >= 0)
        spill(stash);
}

Sink stash_sink(Stash *stash)
{
    return (Sink){append, stash};
}

bool stash_seal(Stash *stash, Span *bytes)
{
    Inquiry *inquiry = stash->inquiry;
    if (stash->spilled)
        spill(stash);
    *bytes = buffer_span(&stash->memory);
    if (stash->failed || stash->memory.failed)
        return false;
    if (!stash->spilled)
        return true;
    if (inquiry->mapping_count == MAX_MAPPINGS)
        return false;
    buffer_free(&stash->memory);
    void *data = mmap(NULL, stash->spilled, PROT_READ, MAP_PRIVATE, inquiry->scratch_fd,
                      (off_t)stash->start);
    if (data == MAP_FAILED)
        return false;
    *bytes = inquiry->mappings[inquiry->mapping_count++] = (Span){data, stash->spilled};
    inquiry->scratch_used += (stash->spilled / LARGEST_PAGE + 1) * LARGEST_PAGE;
    stash->mapped = true;
    return true;
}

void stash_free(Stash *stash)
{
    Inquiry *inquiry = stash->inquiry;
    if (stash->mapped) {
        Span mapping = inquiry->mappings[--inquiry->mapping_count];
        munmap((void *)mapping.data, mapping.length);
        inquiry->scratch_used = stash->start;
    }
    buffer_free(&stash->memory);
    *stash = (Stash){inquiry};
}
