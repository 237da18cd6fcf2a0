/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/status.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_ok(Status status) {
    if (status.error) fail_msg("unexpected error: %s", status.error->message);
}

/* SplitMix64, so that a seed gives the same test everywhere. */
static inline uint64_t next_random(uint64_t *seed) {
    uint64_t z = *seed += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}
