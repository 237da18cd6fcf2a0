/* The values of the .NET enums that kernels take. */
#pragma once

#include "column/datetime_parse.h" /* DateTimeStyles */
#include "column/decimal.h"        /* MidpointRounding */
#include "column/number_styles.h"

enum { SPLIT_REMOVE_EMPTY = 1, SPLIT_TRIM = 2 };

enum {
    REGEX_IGNORE_CASE = 1,
    REGEX_MULTILINE = 2,
    REGEX_EXPLICIT_CAPTURE = 4,
    REGEX_COMPILED = 8,
    REGEX_SINGLELINE = 16,
    REGEX_IGNORE_WHITE_SPACE = 32,
    REGEX_CULTURE_INVARIANT = 512,
    REGEX_KNOWN_OPTIONS = 63 | REGEX_CULTURE_INVARIANT,
};
