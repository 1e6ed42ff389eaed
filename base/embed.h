/* Builds a data file into the program. The folder's module.mk makes the object depend on it. */
#pragma once

#include "base/span.h"

/* Defines `static Span name(void)`, the contents of `path`, which a NUL follows. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata." #name ",\"a\"\n" #name "_start:\n"                             \
            ".incbin \"" path "\"\n" #name "_end:\n"                                               \
            ".byte 0\n.popsection\n");                                                             \
    extern const char name##_start[] __attribute__((visibility("hidden")));                        \
    extern const char name##_end[] __attribute__((visibility("hidden")));                          \
    static inline Span name(void)                                                                  \
    {                                                                                              \
        return (Span){name##_start, (size_t)name##_end - (size_t)name##_start};                    \
    }
