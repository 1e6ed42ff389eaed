# The scanner's targets hold the parsers that otherwise live in the confined program.
SCAN_FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_scan_*.c))
$(SCAN_FUZZERS): $(PARSER_OBJECTS)
$(SCAN_FUZZERS): EXTRA_LIBS = $(PARSER_PDF_LIBS)
$(BUILD)/tests/fuzz/fuzz_scan_pdf: $(PARSER_PDF_OBJECTS)
