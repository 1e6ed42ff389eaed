#include "tests/fuzz/scan_format.h"

FUZZ_FILES("a.svg", "a.xml", "a.css")
