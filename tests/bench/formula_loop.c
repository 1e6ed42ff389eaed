/* formula_loop airlock|muparser FORMULA COUNT
 * Compiles a formula of creatinine, age and female (or sex), evaluates it for COUNT patients, and
 * prints the sum of the results. */
#include <stdio.h>
#include <stdlib.h>

#include <muParserDLL.h>

#include "formula/program.h"

typedef struct {
    double creatinine, age, female;
} Patient;

static Patient patient(long number)
{
    return (Patient){0.4 + (double)(number & 255) / 64, (double)(20 + (number >> 3 & 63)),
                     (double)(number >> 2 & 1)};
}

static bool sum_with_muparser(const char *formula, long count, double *sum)
{
    Patient current = {0};
    muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
    mupDefineVar(parser, "creatinine", &current.creatinine);
    mupDefineVar(parser, "age", &current.age);
    mupDefineVar(parser, "female", &current.female);
    mupSetExpr(parser, formula);
    for (long i = 0; i < count; i++) {
        current = patient(i); // NOLINT(clang-analyzer-deadcode.DeadStores): muparser reads it
        *sum += mupEval(parser);
    }
    bool failed = mupError(parser);
    mupRelease(parser);
    return !failed;
}

static bool run_patients(const Program *program, Machine *machine, long count, double *sum)
{
    const Value sexes[] = {value_string(SPAN("male")), value_string(SPAN("female"))};
    int creatinine = program_find_input(program, SPAN("creatinine"));
    int age = program_find_input(program, SPAN("age"));
    int female = program_find_input(program, SPAN("female"));
    int sex = program_find_input(program, SPAN("sex"));
    for (long i = 0; i < count; i++) {
        Patient current = patient(i);
        Value result;
        machine_set(machine, creatinine, value_float(current.creatinine));
        machine_set(machine, age, value_float(current.age));
        if (sex >= 0)
            machine_set(machine, sex, sexes[current.female != 0]);
        else
            machine_set(machine, female, value_bool(current.female != 0));
        if (!machine_run(machine, &result))
            return false;
        *sum += result.real;
    }
    return true;
}

static bool sum_with_airlock(const char *formula, long count, double *sum)
{
    AUTO_ARENA arena = {0};
    Error err = {0};
    Syntax syntax;
    Findings findings;
    Program *program = NULL;
    if (!syntax_parse(&arena, (SourceInput){span_of(formula)}, &syntax, &err)
        || !program_compile(&arena, &syntax, (ProgramOptions){0}, &program, &findings, &err)
        || !program)
        return false;
    Machine *machine = machine_new(program);
    bool succeeded = machine && run_patients(program, machine, count, sum);
    machine_free(machine);
    program_free(program);
    return succeeded;
}

int main(int argc, char **argv)
{
    double sum = 0;
    if (argc != 4)
        return 2;
    bool is_peer = strcmp(argv[1], "muparser") == 0;
    if (!(is_peer ? sum_with_muparser : sum_with_airlock)(argv[2], strtol(argv[3], NULL, 10), &sum))
        return 1;
    printf("%.17g\n", sum);
    return 0;
}
