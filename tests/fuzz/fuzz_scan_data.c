#include "tests/fuzz/scan_format.h"

FUZZ_FILES("a.npy", "a.parquet", "a.arrow", "a.json", "a.yaml")
