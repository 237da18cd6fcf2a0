/* The memory budget of this rank.
 *
 * Every allocation is counted here, and none fails for the budget's sake, so code that needs a batch's worth
 * of memory has no error path. Code whose need grows with the data calls memory_ask first. */
#pragma once

#include "base/status.h"

/* Every allocation may be read, but not written, this far past its end: vector loads need no tail loop. */
enum { MEMORY_SLACK = 64 };

__attribute__((returns_nonnull, malloc)) void *memory_alloc(size_t size);
__attribute__((returns_nonnull, malloc)) void *memory_zeroed(size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t size);
void memory_free(void *block);

/* Until this is called there is no limit. */
void memory_set_limit(size_t bytes);
size_t memory_limit(void);
size_t memory_used(void);
size_t memory_peak(void);

/* Fails unless `bytes` more fit in the budget, once the reclaimer has done what it can. Batches and buffers
 * need MEMORY_FLOOR in any case, so under a lower limit all spills sooner, but nothing fails below that.
 * `purpose` ends the sentence "out of memory for ...". */
MUST_USE Status memory_ask(size_t bytes, const char *purpose);
#define MEMORY_FLOOR (24 * MIB)
/* Whether this is the failure of a memory_ask that found no room. */
bool memory_was_refused(Status status);

/* What can give memory back at any memory_ask. It must not ask itself. */
typedef struct Reclaimer {
    size_t bytes;                    /* that it holds now */
    Status (*reclaim)(size_t bytes); /* frees that many, or all that it can */
} Reclaimer;
void memory_set_reclaimer(const Reclaimer *reclaimer);
