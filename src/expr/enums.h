/* The values of the .NET enums that kernels take. */
#pragma once

typedef enum MidpointRounding {
    ROUND_TO_EVEN,
    ROUND_AWAY_FROM_ZERO,
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
} MidpointRounding;

typedef enum DateTimeStyles {
    STYLE_ALLOW_WHITE_SPACES = 7,
    STYLE_ADJUST_TO_UNIVERSAL = 16,
    STYLE_ASSUME_LOCAL = 32,
    STYLE_ASSUME_UNIVERSAL = 64,
} DateTimeStyles;
