/* The members that most value types have: ToString, Parse, CompareTo and Equals. */
#pragma once

#include "expr/kernel.h"

/* Appends ToString(format) of a value that is held in a word. An empty format never fails. */
typedef Status Printer(TypeId type, uint64_t word, const char *format, size_t format_length, Buffer *out);
Printer *printer_of(TypeId type);

Kernel kernel_to_string;  /* in the format that follows, or of the letter in `datum`; null gives "" */
Kernel kernel_parse;      /* a string -> any type that has Parse; null gives zero */
Kernel kernel_compare_to; /* of two values of one type */
Kernel kernel_equals;

/* clang-format off */
#define COMPARABLE_ROWS(Class, T) \
    {Class ".CompareTo", METHOD, TYPE_INT, {T, T}, .kernel = kernel_compare_to}, \
    {Class ".Equals", METHOD, TYPE_BOOL, {T, T}, .kernel = kernel_equals}

#define FORMATTABLE_ROWS(Class, T) \
    {Class ".ToString", METHOD, TYPE_STRING, {T, TYPE_STRING, TYPE_CULTURE}, kernel_to_string, \
     NULL_RECEIVER_IS_ERROR, .optional = 2}, \
    {Class ".ToString", METHOD, TYPE_STRING, {T, TYPE_CULTURE}, .kernel = kernel_to_string}
/* clang-format on */
