/* What only a C caller of the formula engine can see: slots, reuse, threads and small stacks. */
#include <math.h>
#include <pthread.h>

#include "formula/program.h"
#include "tests/unit/unit.h"

enum { THREADS = 4, RUNS = 2000 };

#ifdef AIRLOCK_SANITIZE
enum { PROMISED_STACK = 4 << 20 };
#else
enum { PROMISED_STACK = 256 << 10 };
#endif

/* The syntax is gone by the time the program runs. */
static Program *compiled(const char *code)
{
    AUTO_ARENA arena = {0};
    Error err = {0};
    Syntax syntax;
    Findings findings;
    Program *program = NULL;
    assert_true(syntax_parse(&arena, (SourceInput){span_of(code)}, &syntax, &err));
    assert_true(program_compile(&arena, &syntax, (ProgramOptions){0}, &program, &findings, &err));
    assert_non_null(program);
    return program;
}

static void assert_fails(Machine *machine, const char *type)
{
    Value value;
    assert_false(machine_run(machine, &value));
    assert_string_equal(machine_fault(machine)->type, type);
}

static void assert_gives(Machine *machine, int64_t integer)
{
    Value value;
    assert_true(machine_run(machine, &value));
    assert_int_equal(value.type, VALUE_INT);
    assert_int_equal(value.integer, integer);
}

TEST(a_failed_run_leaves_nothing_for_the_next)
{
    Program *program = compiled("def f(n): return 6 // x if n == 0 else f(n - 1)\n"
                                "if x > 2: kept = 1\n"
                                "f(3) if x != 1 else kept");
    Machine *machine = machine_new(program);
    assert_int_equal(program_find_input(program, SPAN("x")), 0);
    assert_int_equal(program_find_input(program, SPAN("n")), -1);
    assert_fails(machine, "NameError");
    machine_set(machine, 0, value_int(0));
    for (int i = 0; i < 2 * FORMULA_MAX_CALL_DEPTH; i++)
        assert_fails(machine, "ZeroDivisionError");
    machine_set(machine, 0, value_int(3));
    assert_gives(machine, 2);
    machine_set(machine, 0, value_int(1));
    assert_fails(machine, "NameError");
    machine_set(machine, 0, value_float(NAN));
    assert_fails(machine, "ValueError");
    machine_set(machine, 0, value_int(2));
    assert_gives(machine, 3);
    machine_set(machine, 0, (Value){0});
    assert_fails(machine, "NameError");
    machine_free(machine);
    program_free(program);
}

typedef struct {
    const Program *program;
    int runs;
    FaultKind last_fault;
    int64_t sum;
} Worker;

static void *work(void *context)
{
    Worker *worker = context;
    Machine *machine = machine_new(worker->program);
    for (int i = 0; i < worker->runs; i++) {
        Value value;
        machine_set(machine, 0, value_int(i));
        if (machine_run(machine, &value))
            worker->sum += value.integer;
        else
            worker->last_fault = machine_fault(machine)->kind;
    }
    machine_free(machine);
    return NULL;
}

static pthread_t start(Worker *worker)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PROMISED_STACK);
    assert_int_equal(pthread_create(&thread, &attributes, work, worker), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

TEST(threads_share_a_program)
{
    Program *program = compiled("k = [x]\nk.append(1)\nint(f'{sum(v for v in k)}')");
    Worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (Worker){program, RUNS};
        threads[i] = start(&workers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(workers[i].sum, RUNS * (RUNS + 1) / 2);
    }
    program_free(program);
}

TEST(the_deepest_run_fits_the_promised_stack)
{
    Program *program = compiled("a = x\n"
                                "for _ in range(99): a = {1: a}\n"
                                "def f(*n, k=0):\n"
                                "    try: str(a); a == a; return f(*n, k=1)\n"
                                "    except KeyError: pass\n"
                                "f()");
    Worker worker = {program, 1};
    pthread_join(start(&worker), NULL);
    assert_int_equal(worker.last_fault, FAULT_DEPTH);
    program_free(program);
}

RUN_TESTS(cmocka_unit_test(a_failed_run_leaves_nothing_for_the_next),
          cmocka_unit_test(threads_share_a_program),
          cmocka_unit_test(the_deepest_run_fits_the_promised_stack))
