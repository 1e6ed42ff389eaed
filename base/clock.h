/* Time that never runs backwards, for deadlines and measurements. */
#pragma once

#include <time.h>

static inline double clock_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A timeout for poll() that ends no sooner than `due_ms`, or after an hour. */
static inline int clock_wait_ms(double due_ms)
{
    enum { HOUR_MS = 3600 * 1000 };
    double left_ms = due_ms - clock_now_ms();
    return left_ms <= 0 ? 0 : left_ms < HOUR_MS ? (int)left_ms + 1 : HOUR_MS;
}
