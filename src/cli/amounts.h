/* Counts, sizes and times as people read them. */
#pragma once

#include "base/common.h"

typedef struct Amount {
    char text[48];
} Amount;

Amount exact_count(uint64_t count, const char *noun); /* "1,234 rows". The noun is singular, or "" */
Amount rough_count(uint64_t count, const char *noun); /* "1.23M rows", but exact below a million */
Amount byte_size(uint64_t bytes);                     /* "1.23 MB", in powers of 1000 */
Amount duration(double seconds);                      /* "12 ms", "1.23 s", "4 min 5 s", "1 h 2 min" */
