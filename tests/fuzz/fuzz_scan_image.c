#include "tests/fuzz/scan_format.h"

FUZZ_FILES("a.png", "a.jpg", "a.gif", "a.webp", "a.tiff", "a.bmp")
