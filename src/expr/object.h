/* The members that most value types have: ToString, CompareTo and Equals. */
#pragma once

#include "expr/kernel.h"

/* Appends ToString(format) of a value that is not null. Fails for a collection. */
MUST_USE Status value_print(TypeId type, Value value, const char *format, size_t format_length, Buffer *out);

Kernel kernel_to_string;  /* in the format that follows, or of the letter in `datum`; null gives "" */
Kernel kernel_compare_to; /* of two values of one type */
Kernel kernel_equals;

/* The outcomes of a comparison, as a set. */
typedef enum Orders { ORDER_LESS = 1, ORDER_SAME = 2, ORDER_MORE = 4 } Orders;

/* clang-format off */
#define ORDER_TEST(name, form, T, test, rule, orders) \
    {name, form, TYPE_BOOL, {T, T}, test, rule, .datum = (orders), .never_fails = true}

/* For a type held as a Str. `test` gives whether the outcome is among the Orders in `datum`. */
#define ORDER_ROWS(Class, T, compare, test) \
    ORDER_TEST("<", OPERATOR, T, test, NULL_GIVES_FALSE, ORDER_LESS), \
    ORDER_TEST("<=", OPERATOR, T, test, NULL_GIVES_FALSE, ORDER_LESS | ORDER_SAME), \
    ORDER_TEST(">", OPERATOR, T, test, NULL_GIVES_FALSE, ORDER_MORE), \
    ORDER_TEST(">=", OPERATOR, T, test, NULL_GIVES_FALSE, ORDER_MORE | ORDER_SAME), \
    ORDER_TEST("==", OPERATOR, T, test, NULL_IN_EQUAL, ORDER_SAME), \
    ORDER_TEST("!=", OPERATOR, T, test, NULL_IN_NOT_EQUAL, ORDER_LESS | ORDER_MORE), \
    ORDER_TEST(Class ".Equals", METHOD, T, test, NULL_IS_ERROR, ORDER_SAME), \
    {Class ".CompareTo", METHOD, TYPE_INT, {T, T}, compare, .never_fails = true}

#define COMPARABLE_ROWS(Class, T) \
    {Class ".CompareTo", METHOD, TYPE_INT, {T, T}, kernel_compare_to, .never_fails = true}, \
    {Class ".Equals", METHOD, TYPE_BOOL, {T, T}, kernel_equals, .never_fails = true}

#define FORMATTABLE_ROWS(Class, T) \
    {Class ".ToString", METHOD, TYPE_STRING, {T, TYPE_STRING, TYPE_CULTURE}, kernel_to_string, \
     NULL_RECEIVER_IS_ERROR, .optional = 2}, \
    {Class ".ToString", METHOD, TYPE_STRING, {T, TYPE_CULTURE}, .kernel = kernel_to_string}
/* clang-format on */
