#include "tests/fuzz/scan_format.h"

FUZZ_FILES("a.zip", "a.csv.gz", "a.tar", "a.xlsx")
