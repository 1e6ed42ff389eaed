#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_reading((SourceInput){{(const char *)data, size}, .markdown = true});
    return 0;
}
