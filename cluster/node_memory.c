#include "cluster/node_memory.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"

/* The rest is for MPI, the heap's gaps, and the files' pages. */
#define SAFE_SHARE 0.75
#define LEAST_REST (64 * MIB)

/* The least share on the way from a cgroup up to the root. Slurm can give each task a cgroup of its own, but
 * one task may also be the mpirun daemon that started all of the node's ranks. */
static uint64_t least_limit(const char *mount, char *group, const char *file_name, int rank_count) {
    uint64_t least = UINT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX + 64], text[32];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file_name);
        FILE *file = fopen(path, "re");
        if (!file) continue;
        uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0; /* "max" gives 0 */
        bool is_own =
            strstr(group, "/task_") && !getenv("OMPI_COMM_WORLD_SIZE") && !getenv("MPI_LOCALNRANKS");
        if (limit > 0) least = MIN(least, is_own ? limit : limit / rank_count);
        fclose(file);
    }
    return least;
}

static uint64_t cgroup_share(int rank_count) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file) return UINT64_MAX;
    uint64_t least = UINT64_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *version_1 = strstr(line, ":memory:");
        uint64_t limit = UINT64_MAX;
        if (version_1)
            limit = least_limit("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
                                "memory.limit_in_bytes", rank_count);
        if (strncmp(line, "0::", 3) == 0)
            limit = least_limit("/sys/fs/cgroup", line + 3, "memory.max", rank_count);
        least = MIN(least, limit);
    }
    fclose(file);
    return least;
}

static uint64_t number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 0;
}

/* What Slurm has granted on this node, which it may enforce without a cgroup. A grant of 0 is the whole node.
 */
static uint64_t slurm_limit(int rank_count) {
    uint64_t cpus = number_in("SLURM_CPUS_ON_NODE"), megabytes = number_in("SLURM_MEM_PER_NODE");
    if (cpus == 0) cpus = rank_count * MAX(number_in("SLURM_CPUS_PER_TASK"), 1);
    if (megabytes == 0) megabytes = number_in("SLURM_MEM_PER_CPU") * cpus;
    return megabytes ? megabytes * MIB : UINT64_MAX;
}

static uint64_t process_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

uint64_t node_memory_share(int rank_count) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t shares[] = {
        physical / rank_count,        cgroup_share(rank_count),   slurm_limit(rank_count) / rank_count,
        process_limit(RLIMIT_AS) / 2, process_limit(RLIMIT_DATA), /* PBS sets these two from pmem */
        process_limit(RLIMIT_RSS),
    };
    uint64_t share = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(shares); i++) share = MIN(share, shares[i]);
    uint64_t rest = MAX((uint64_t)((double)share * (1 - SAFE_SHARE)), LEAST_REST);
    return share > rest + MEMORY_FLOOR ? share - rest : MEMORY_FLOOR;
}
