/* A formula that is compiled once and evaluated many times: a free one, a formula file or one from
 * the library. It checks and converts its inputs. Use each from one thread at a time. */
#pragma once

#include "formula/declaration.h"
#include "formula/program.h"

typedef struct Calculator Calculator;

typedef struct {
    SourceInput source; /* unless `name` is set; it need not outlive the call */
    const char *name;   /* of a library formula, or NULL */
    bool explain;       /* record the steps of each run */
} CalculatorOptions;

#define AUTO_CALCULATOR __attribute__((cleanup(calculator_release))) Calculator

/* NULL for an unknown library name (ERROR_USAGE), or if memory ran out. A formula that is rejected
 * still gives a calculator: one with findings and no inputs, which must not be run. */
Calculator *calculator_new(const CalculatorOptions *options, Error *err);
void calculator_free(Calculator *calculator);
/* For AUTO_CALCULATOR. */
void calculator_release(Calculator **calculator);

Findings calculator_findings(const Calculator *calculator);
const Source *calculator_source(const Calculator *calculator);
/* A free formula has no title, and an INPUT_ANY for each name that it reads. */
const Declaration *calculator_declaration(const Calculator *calculator);

/* ---- Inputs ----
 * An input keeps its value until it is set again. Everything is copied. A value that cannot be used
 * is not reported here: it fails every run until it is replaced. */

/* The index in the declaration's inputs, or -1. Case matters only in a free formula. */
int calculator_find(const Calculator *calculator, Span name);
/* As calculator_find, for a name that the user gave a value to. A free formula ignores names that
 * it does not read; for any other, an unknown name fails every run until calculator_clear. */
int calculator_claim(Calculator *calculator, Span name);
/* Whether it is declared as a number, or the formula does arithmetic on it. */
bool calculator_wants_number(const Calculator *calculator, size_t index);
/* Whether no run can do without it. */
bool calculator_requires(const Calculator *calculator, size_t index);

/* `unit` is empty for a bare number. */
void calculator_set_number(Calculator *calculator, size_t index, double number, Span unit);
void calculator_set_numeral(Calculator *calculator, size_t index, const Numeral *number, Span unit);
/* Text that has no type, as on a command line or in a table: "70", "97 umol/L", "true", "female".
 * `unit` is for a number that has none of its own. */
void calculator_set_text(Calculator *calculator, size_t index, Span text, Span unit);
/* One valid JSON value. */
void calculator_set_json(Calculator *calculator, size_t index, Span json);
/* Claims and sets each member of a valid JSON object. */
void calculator_set_members(Calculator *calculator, Span object);
/* Makes runs fail with `why`, as a `type` such as "ValueError", until the input is set again. */
void calculator_refuse(Calculator *calculator, size_t index, const char *type, const Error *why);
/* Back to no input given. */
void calculator_clear(Calculator *calculator);

typedef struct {
    Value value;   /* as the formula sees it; unset if there is none that can be used */
    bool given;    /* otherwise `value` is the declared default */
    double amount; /* if `given_unit` is not empty, the quantity that `value` came from */
    Span given_unit;
} InputState;

const InputState *calculator_input(const Calculator *calculator, size_t index);

/* ---- Evaluating ---- All that a run gives lasts until the next call that changes anything. */

/* False if it failed. Needs 256 KiB of stack. */
bool calculator_run(Calculator *calculator, Value *value);
/* Why the last run failed. FAULT_INTERNAL is no verdict: memory ran out. */
const Fault *calculator_fault(const Calculator *calculator);
Span calculator_output(const Calculator *calculator);
const Trace *calculator_trace(const Calculator *calculator);
