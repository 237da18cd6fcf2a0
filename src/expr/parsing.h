/* Parse, ParseExact and their Try forms. A Try row lacks the `out` parameter, and gives the value or null. */
#pragma once

#include "expr/kernel.h"

/* A string -> any type that has Parse. Styles or a base may follow. Null gives zero. */
Kernel kernel_parse;
/* A string and a format, or an array of formats -> DateTime. */
Kernel kernel_parse_exact;

/* clang-format off */
#define PARSE_PAIR(Class, suffix, T, function, optional_count, ...) \
    {Class ".Parse" suffix, STATIC_METHOD, T, {TYPE_STRING, __VA_ARGS__}, function, \
     .optional = (optional_count), .reads_clock = (T) == TYPE_DATETIME, .item = TYPE_STRING}, \
    {Class ".TryParse" suffix, STATIC_METHOD, T, {TYPE_STRING, __VA_ARGS__}, function, NULL_IS_UNKNOWN, \
     .optional = (optional_count), .reads_clock = (T) == TYPE_DATETIME, .item = TYPE_STRING}

#define PLAIN_PARSE_ROWS(Class, T) PARSE_PAIR(Class, "", T, kernel_parse, 0, TYPE_NONE)
#define PARSE_ROWS(Class, T) PARSE_PAIR(Class, "", T, kernel_parse, 1, TYPE_CULTURE)
#define NUMBER_PARSE_ROWS(Class, T) \
    PARSE_ROWS(Class, T), PARSE_PAIR(Class, "", T, kernel_parse, 1, TYPE_NUMBER_STYLES, TYPE_CULTURE)
/* clang-format on */
