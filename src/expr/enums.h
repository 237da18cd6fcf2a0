/* The values of the .NET enums that kernels take. */
#pragma once

#include "column/decimal.h" /* MidpointRounding */

typedef enum DateTimeStyles {
    STYLE_ALLOW_WHITE_SPACES = 7,
    STYLE_ADJUST_TO_UNIVERSAL = 16,
    STYLE_ASSUME_LOCAL = 32,
    STYLE_ASSUME_UNIVERSAL = 64,
} DateTimeStyles;
