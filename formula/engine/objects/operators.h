/* Python's operators, on any values. */
#pragma once

#include "formula/engine/vm/runtime.h"

static inline bool is_integer(Value value)
{
    return value.type == VALUE_INT || value.type == VALUE_BOOL;
}

static inline bool is_number(Value value)
{
    return is_integer(value) || value.type == VALUE_FLOAT;
}

/* Whether an optional argument was given, and is not None. */
static inline bool is_given(Value value)
{
    return value.type > VALUE_NONE;
}

/* A number as a float, or a TypeError. */
static inline double to_real(Machine *m, Value value)
{
    if (!is_number(value))
        raise_wrong_type(m, "must be real number, not %s", value);
    return value.type == VALUE_FLOAT ? value.real : (double)value.integer;
}

/* An int or bool, or a TypeError. */
static inline int64_t to_integer(Machine *m, Value value)
{
    if (!is_integer(value))
        raise_wrong_type(m, "'%s' object cannot be interpreted as an integer", value);
    return value.integer;
}

static inline uint64_t magnitude(int64_t integer)
{
    return integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
}

/* Whether a comparison from OP_EQ to OP_GT_E holds, given -1, 0 or 1 for less, equal or greater. */
static inline bool order_satisfies(Operator op, int order)
{
    enum { LESS = 1, EQUAL = 2, GREATER = 4 };
    static const uint8_t accepted[] = {
        [OP_EQ] = EQUAL,   [OP_NOT_EQ] = LESS | GREATER, [OP_LT] = LESS, [OP_LT_E] = LESS | EQUAL,
        [OP_GT] = GREATER, [OP_GT_E] = GREATER | EQUAL,
    };
    return accepted[op] >> (order + 1) & 1;
}

const char *operator_symbol(Operator op);
Value unary_operation(Machine *m, Operator op, Value operand);
Value binary_operation(Machine *m, Operator op, Value left, Value right);
/* `left op= right` */
Value update_operation(Machine *m, Operator op, Value left, Value right);

/* Both are numbers. Unset if the operator does not apply to them. */
Value number_operation(Machine *m, Operator op, Value left, Value right);
/* Fails unless it is in the supported range. */
Value checked_integer(Machine *m, __int128 integer);
/* `real` has no fraction. */
Value integer_from_real(Machine *m, double real);
/* The float nearest to the exact quotient. */
double divide_integers(int64_t dividend, int64_t divisor);
int64_t floor_divide(int64_t dividend, int64_t divisor);
int64_t floor_modulo(int64_t dividend, int64_t divisor);
/* The nearest integer to the quotient; the even one at a tie. */
__int128 divide_to_nearest(__int128 dividend, __int128 divisor);
/* fmod() and remainder() take a step for each bit of the quotient. */
void spend_on_remainder(Machine *m, double dividend, double divisor);
NO_RETURN void raise_zero_division(Machine *m, const char *message);
NO_RETURN void refuse_overflow(Machine *m);

bool is_true(Machine *m, Value value);
bool values_equal(Machine *m, Value left, Value right);
/* Any comparison, `is` and `in` too. */
bool compare_values(Machine *m, Operator op, Value left, Value right);
/* Equal values have equal hashes. A TypeError for what can change. */
uint32_t value_hash(Machine *m, Value value);

#define LIKELY(condition) __builtin_expect(condition, 1)
#define INLINE static inline __attribute__((always_inline))

/* Whether it is a float, or an int small enough to divide and compare as a float exactly. */
INLINE bool exact_real(const Value *value, double *real)
{
    const int64_t largest = INT64_C(1) << 53;
    if (LIKELY(value->type == VALUE_FLOAT)) {
        *real = value->real;
        return true;
    }
    *real = (double)value->integer;
    return value->type == VALUE_INT && value->integer <= largest && value->integer >= -largest;
}

enum { SHORT_STRING = 64 }; /* comparing one takes about a step */

/* compare_values, with the usual cases in line. */
INLINE bool compare_quickly(Machine *m, Operator op, const Value *left, const Value *right)
{
    double x = 0;
    double y = 0;
    if (op <= OP_GT_E && exact_real(left, &x) && exact_real(right, &y))
        return op == OP_LT ? x < y : op == OP_GT ? x > y : order_satisfies(op, (x > y) - (x < y));
    if (op == OP_EQ && left->type == VALUE_STRING && right->type == VALUE_STRING
        && left->length <= SHORT_STRING)
        return span_equal(value_span(*left), value_span(*right));
    return compare_values(m, op, *left, *right);
}
