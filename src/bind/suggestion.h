/* "Did you mean": the nearest of some names to one that was not found. */
#pragma once

#include "base/status.h"

/* Starts with only `wanted` and `takes_any` set. */
typedef struct Suggestion {
    const char *wanted;
    const char *best; /* NULL while no name has been near enough */
    size_t distance;
    bool takes_any; /* the nearest name is the best, however far it is */
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);
/* Ends the failure's message with the best name, if there is one. */
MUST_USE Status suggestion_offer(const Suggestion *suggestion, Status failure);
