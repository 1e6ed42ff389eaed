#include "base/stack.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

/* Instrumented frames are several times larger. */
#ifdef AIRLOCK_SANITIZE
static const size_t ROOM = 8 * (size_t)STACK_ROOM_BYTES;
#else
static const size_t ROOM = STACK_ROOM_BYTES;
#endif

typedef struct {
    void (*work)(void *);
    void *context;
} Call;

/* For the main thread pthread_getattr_np reads /proc, which is slow and may be absent. The kernel
 * puts the program's name at the top of that stack. */
static uintptr_t main_stack_floor(uintptr_t here)
{
    struct rlimit limit;
    uintptr_t top = getauxval(AT_EXECFN);
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur > top || here > top)
        return UINTPTR_MAX;
    return top - limit.rlim_cur + 2 * (uintptr_t)getpagesize();
}

static uintptr_t thread_stack_floor(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return UINTPTR_MAX;
    bool known = pthread_attr_getstack(&attributes, &lowest, &size) == 0;
    pthread_attr_destroy(&attributes);
    return known ? (uintptr_t)lowest : UINTPTR_MAX;
}

static bool has_room(void)
{
    static _Thread_local uintptr_t floor;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (floor == 0)
        floor = gettid() == getpid() ? main_stack_floor(here) : thread_stack_floor();
    return here > floor && here - floor >= ROOM;
}

static void *run_call(void *argument)
{
    const Call *call = argument;
    call->work(call->context);
    return NULL;
}

bool stack_call_with_room(void (*work)(void *), void *context)
{
    if (has_room()) {
        work(context);
        return true;
    }
    Call call = {work, context};
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setstacksize(&attributes, 2 * ROOM) == 0
                && pthread_create(&thread, &attributes, run_call, &call) == 0;
    pthread_attr_destroy(&attributes);
    return started && pthread_join(thread, NULL) == 0;
}
