#include "cluster/node_memory.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The rest is for MPI, the heap's gaps, and the files' pages. */
#define SAFE_SHARE 0.75

/* The least limit on the way from a cgroup up to the root. */
static uint64_t least_limit(const char *mount, char *group, const char *file_name) {
    uint64_t least = UINT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX + 64], text[32];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file_name);
        FILE *file = fopen(path, "re");
        if (!file) continue;
        uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0; /* "max" gives 0 */
        if (limit > 0) least = MIN(least, limit);
        fclose(file);
    }
    return least;
}

static uint64_t cgroup_limit(void) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file) return UINT64_MAX;
    uint64_t least = UINT64_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *version_1 = strstr(line, ":memory:");
        uint64_t limit = UINT64_MAX;
        if (version_1)
            limit =
                least_limit("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"), "memory.limit_in_bytes");
        if (strncmp(line, "0::", 3) == 0) limit = least_limit("/sys/fs/cgroup", line + 3, "memory.max");
        least = MIN(least, limit);
    }
    fclose(file);
    return least;
}

uint64_t node_memory_share(int rank_count) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
             cgroup = cgroup_limit();
    uint64_t share = MIN(physical, cgroup) / rank_count;
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0) share = MIN(share, address_space.rlim_cur / 2);
    return (uint64_t)((double)share * SAFE_SHARE);
}
