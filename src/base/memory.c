#include "base/memory.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)
#define OWN_MAPPING (16 * MIB) /* blocks from this size up are mapped apart from the heap */
#define OUTSIDE_BUDGET                                                                   \
    (40 * MIB) /* resident memory that is let be: the program, MPI, and gaps in the heap \
                */
#define CHECK_INTERVAL (4 * MIB)
#define REFUSAL "out of memory for "

static struct {
    size_t limit, used, peak;
    char *heap_end;   /* huge pages have been asked for up to here */
    size_t unchecked; /* bytes allocated since the resident size was looked at */
    const Reclaimer *reclaimer;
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

static size_t resident_bytes(void) {
    static int fd = -1;
    if (fd < 0) fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    char text[64] = "";
    const char *pages = pread(fd, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    return pages ? strtoull(pages, NULL, 10) * (size_t)getpagesize() : 0;
}

/* The heap keeps what is freed, and its gaps may not suit what is needed next. They go back to the system
 * before they take the process past its limit. */
static void limit_resident_size(size_t coming) {
    if ((budget.unchecked += coming) < CHECK_INTERVAL || !budget.heap_end) return;
    budget.unchecked = 0;
    size_t resident = resident_bytes() + coming;
    if (resident > OUTSIDE_BUDGET && resident - OUTSIDE_BUDGET > MAX(budget.limit, budget.used))
        malloc_trim(0);
}

void *memory_resize(void *block, size_t size) {
    limit_resident_size(size);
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

void memory_set_reclaimer(const Reclaimer *reclaimer) { budget.reclaimer = reclaimer; }

static size_t reclaimable(void) { return budget.reclaimer ? budget.reclaimer->bytes : 0; }

static bool fits(size_t held, size_t bytes, size_t room) { return bytes <= room && held <= room - bytes; }

bool memory_was_refused(Status status) {
    return status.error && strncmp(status.error->message, REFUSAL, strlen(REFUSAL)) == 0;
}

/* Reclaiming starts short of the limit, since some is allocated without asking, and goes on for long enough
 * to make large writes. */
Status memory_ask(size_t bytes, const char *purpose) {
    size_t eighth = budget.limit / 8, mark = budget.limit - eighth;
    if (LIKELY(fits(budget.used, bytes, mark))) return STATUS_OK;
    size_t ceiling = MAX(budget.limit, MEMORY_FLOOR);
    bool is_worthwhile = reclaimable() >= eighth || !fits(budget.used, bytes, ceiling);
    if (is_worthwhile && reclaimable() > 0 && bytes <= ceiling)
        TRY(budget.reclaimer->reclaim(budget.used + bytes - mark + eighth));
    if (fits(budget.used, bytes, ceiling)) return STATUS_OK;
    return status_hint(run_error(REFUSAL "%s: a rank needs more than its limit of %.4g MB", purpose,
                                 (double)budget.limit / MIB),
                       "raise --memory, or spread the job over more ranks");
}
