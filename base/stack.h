/* Bounded recursion still needs room, and a host program's thread may have little. */
#pragma once

#include <stdbool.h>

enum { STACK_ROOM_BYTES = 4 << 20 };

/* Calls `work` with at least STACK_ROOM_BYTES of stack: in place if this thread has that much left,
 * otherwise on a thread made for the purpose. False if `work` could not be called. */
bool stack_call_with_room(void (*work)(void *), void *context);
