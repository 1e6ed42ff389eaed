/* Stands in for libFuzzer in ordinary builds: gives the target each file named. */
#include "base/io.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        AUTO_BUFFER input = {0};
        Error err = {0};
        REQUIRE(file_read(argv[i], SIZE_MAX, &input, &err));
        /* An exact copy, so that AddressSanitizer sees a read past the end. */
        uint8_t *exact = malloc(input.length ? input.length : 1);
        REQUIRE(exact);
        memcpy(exact, buffer_span(&input).data, input.length);
        LLVMFuzzerTestOneInput(exact, input.length);
        free(exact);
    }
    printf("replayed %d\n", argc - 1);
    return 0;
}
