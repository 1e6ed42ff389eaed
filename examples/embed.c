/* Build with: cc embed.c $(pkg-config --cflags --libs airlock) */
#include <airlock.h>
#include <stdio.h>
#include <string.h>

static int fail(AirlockResult *result)
{
    AirlockStatus status = airlock_result_status(result);
    fprintf(stderr, "%s\n", airlock_result_json(result));
    airlock_result_free(result);
    return (int)status;
}

static int run_code(void)
{
    const char *code = "open('doses.csv', 'w').write('dose\\n=1+1\\n')\nsum(doses)";
    AirlockResult *result = NULL;
    Airlock *airlock = airlock_open((const char *[]){"timeout", "10s", NULL}, &result);
    if (airlock)
        result = airlock_run(airlock, code, strlen(code), "{\"doses\": [5, 10]}", NULL, 0);
    airlock_close(airlock);
    if (airlock_result_status(result) != AIRLOCK_OK)
        return fail(result);

    printf("value: %s\n", airlock_result_get(result, "value.text"));
    const AirlockFile *file = NULL;
    for (size_t i = 0; (file = airlock_result_file(result, i)); i++)
        printf("%s:\n%.*s", file->path, (int)file->size, (const char *)file->bytes);
    airlock_result_free(result);
    return 0;
}

static int evaluate_formula(void)
{
    AirlockResult *result = NULL;
    AirlockFormula *bmi = airlock_formula_load("bmi", &result);
    if (!bmi)
        return fail(result);
    int weight = airlock_formula_input(bmi, "weight");
    airlock_formula_set_text(bmi, airlock_formula_input(bmi, "height"), "175 cm");
    for (int kilograms = 70; kilograms <= 90 && !result; kilograms += 10) {
        double value = 0;
        airlock_formula_set_number(bmi, weight, kilograms, "kg");
        if (airlock_formula_number(bmi, &value))
            printf("%d kg: BMI %.1f\n", kilograms, value);
        else
            result = airlock_formula_evaluate(bmi);
    }
    airlock_formula_free(bmi);
    return result ? fail(result) : 0;
}

int main(void)
{
    int status = run_code();
    return status ? status : evaluate_formula();
}
