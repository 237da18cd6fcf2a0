#include "column/str.h"

#define LOW_BYTES(count) (((uint64_t)1 << 8 * (count)) - 1)
#define ALL UINT64_MAX

const uint64_t str_short_masks[STR_SHORT + 1][2] = {
    {LOW_BYTES(0), 0},   {LOW_BYTES(1), 0},   {LOW_BYTES(2), 0},   {LOW_BYTES(3), 0},
    {LOW_BYTES(4), 0},   {LOW_BYTES(5), 0},   {LOW_BYTES(6), 0},   {LOW_BYTES(7), 0},
    {ALL, LOW_BYTES(0)}, {ALL, LOW_BYTES(1)}, {ALL, LOW_BYTES(2)}, {ALL, LOW_BYTES(3)},
    {ALL, LOW_BYTES(4)}, {ALL, LOW_BYTES(5)}, {ALL, LOW_BYTES(6)}, {ALL, LOW_BYTES(7)},
};
