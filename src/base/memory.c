#include "base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)
#define OWN_MAPPING (16 * MIB) /* blocks from this size up are mapped apart from the heap */

static struct {
    size_t limit, used, peak;
    char *heap_end; /* huge pages have been asked for up to here */
} budget = {.limit = SIZE_MAX};

static void advise_huge_pages(char *begin, const char *end) {
    begin -= (uintptr_t)begin % (size_t)getpagesize();
    madvise(begin, end - begin, MADV_HUGEPAGE);
}

/* Faulting in small pages costs more than filling them. */
static void prefer_huge_pages(char *block, size_t size) {
    if (size >= OWN_MAPPING) advise_huge_pages(block, block + size);
    char *heap_end = sbrk(0);
    if (budget.heap_end && heap_end > budget.heap_end) advise_huge_pages(budget.heap_end, heap_end);
    if (budget.heap_end) budget.heap_end = heap_end;
}

void *memory_resize(void *block, size_t size) {
    budget.used -= malloc_usable_size(block);
    block = realloc(block, size + MEMORY_SLACK);
    if (!block) { /* the system refused what the budget allows, and no error can be built without memory */
        fputs("usql-mpi: error: the system is out of memory; give a lower --memory\n", stderr);
        quick_exit(1);
    }
    size = malloc_usable_size(block);
    budget.used += size;
    budget.peak = MAX(budget.peak, budget.used);
    prefer_huge_pages(block, size);
    return block;
}

void *memory_alloc(size_t size) { return memory_resize(NULL, size); }

void *memory_zeroed(size_t size) { return memset(memory_alloc(size), 0, size); }

void memory_free(void *block) {
    budget.used -= malloc_usable_size(block);
    free(block);
}

void memory_set_limit(size_t bytes) {
    budget.limit = bytes;
    budget.heap_end = sbrk(0);
    /* Keep freed memory for the next stage: taking it from the kernel again means zeroing it again. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING);
    mallopt(M_TOP_PAD, 8 * HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, (int)MIN(bytes / 4, 1024 * MIB));
}

size_t memory_limit(void) { return budget.limit; }

size_t memory_used(void) { return budget.used; }

size_t memory_peak(void) { return budget.peak; }

Status memory_ask(size_t bytes, const char *purpose) {
    if (LIKELY(bytes <= budget.limit && budget.used <= budget.limit - bytes)) return STATUS_OK;
    return status_hint(run_error("out of memory for %s: a rank needs more than its limit of %.4g MB", purpose,
                                 (double)budget.limit / MIB),
                       "raise --memory, or spread the job over more ranks");
}
