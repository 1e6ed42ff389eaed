/* Calls of functions, built-ins and generators. */
#pragma once

#include "formula/engine/vm/runtime.h"

typedef struct Builtin Builtin;

typedef struct {
    const Value *items; /* `count` by position, then one for each keyword */
    uint32_t count, keyword_count;
    const Value *keywords;
    const Builtin *builtin; /* what is being called */
    Value self;             /* of a method */
} Arguments;

typedef Value Native(Machine *m, const Arguments *args);

enum { VARIADIC = UINT8_MAX, MAX_BUILTIN_PARAMETERS = 8 };

/* Unless it is VARIADIC, `call` finds `most` items, with keywords in their places and the ones left
 * out unset. */
struct Builtin {
    const char *name;
    Native *call;
    uint8_t least, most;
    /* The parameters' names, with a space between and "_" for one that takes no keyword. If it is
     * VARIADIC, the keywords that it takes, or "*" for any. */
    const char *parameters;
    int variant;      /* tells apart those that share `call` */
    ValueType makes;  /* set if it is a class */
    bool is_property; /* reading the attribute calls it */
    double (*real_function)(double);
};

typedef struct {
    const Builtin *builtin;
    Value self;
} Method;

/* A function of the formula, as a value. */
typedef struct {
    const Function *function;
    const Value *defaults;
    const uint64_t *enclosing; /* the calls whose variables it uses, innermost first */
} Closure;

Value call_value(Machine *m, Value callee, Arguments *args);
Value call_with_one(Machine *m, Value callee, Value argument);
/* The argument of a VARIADIC built-in that has this keyword; unset if there is none. */
Value keyword_argument(const Arguments *args, const char *name);

/* Fills the function's parameters, in `places`, from the arguments. */
void bind_parameters(Machine *m, const Closure *closure, const Arguments *args, Value *places);
Value call_builtin(Machine *m, const Builtin *builtin, Arguments *args);

Value closure_new(Machine *m, const Function *function, const Value *defaults);
Value generator_new(Machine *m, const Function *function, Value iterator);

/* Runs a function whose window is ready, up to the DO_RETURN or DO_YIELD that it returns. */
const Instruction *run_function(Machine *m, const Function *function, const Instruction *start);
/* The same without regard to `try`. */
const Instruction *execute(Machine *m, const Instruction *start);
/* Carries out an instruction from DO_BINARY on. */
void execute_seldom(Machine *m, const Instruction *instruction);
NO_RETURN void fail_check(Machine *m, const Instruction *check);

/* Records a step, if the program traces. `text` stands in for the repr of `result` if set. */
void trace_record(Machine *m, TraceKind kind, Span subject, Value result, const char *text);
