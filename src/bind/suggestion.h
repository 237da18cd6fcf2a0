/* "Did you mean": the nearest of some names to one that was not found. */
#pragma once

#include "base/status.h"

/* Starts with only `wanted` set. */
typedef struct Suggestion {
    const char *wanted;
    const char *best; /* NULL while no name has been near enough */
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);
/* Ends the failure's message with the best name, if there is one. */
MUST_USE Status suggestion_offer(const Suggestion *suggestion, Status failure);
