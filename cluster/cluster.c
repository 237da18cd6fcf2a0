#include "cluster/cluster.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/spill.h"
#include "cluster/node_memory.h"
#include "cluster/worker.h"
#include "dotnet/runtime.h"

/* Within a node, copying is faster than any level that looks hard for matches; a network is slower than
 * level 1. */
enum { NODE_LEVEL = -200, NETWORK_LEVEL = 1 };

/* How many copies the launcher says that it started, or 0 if there is no launcher. */
static long launched_count(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *count = getenv(names[i]);
        if (count) return strtol(count, NULL, 10);
    }
    return 0;
}

bool cluster_has_launcher(void) { return launched_count() > 0 || getenv("PMIX_RANK") || getenv("PMI_RANK"); }

/* Open MPI spends most of its start probing for networks, which a job on one node has no use for.
 * A setting of the user's own is left as it is. */
static void tune_open_mpi(void) {
    const char *local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    bool is_alone = !cluster_has_launcher();
    if (is_alone) setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    /* Such jobs would all share one session folder, which one removes while another is making it. */
    if (is_alone) setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    if (is_alone || (local && strtol(local, NULL, 10) == launched_count())) setenv("OMPI_MCA_pml", "ob1", 0);
    /* Waiting ranks sleep, so a rank at work need not give its core away each time that it polls. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 0);
}

/* By comparing names: MPI_Comm_split_type would spin while it waits, which is slow where ranks share cores.
 */
static int ranks_on_this_node(const Cluster *cluster) {
    char name[MPI_MAX_PROCESSOR_NAME] = {0},
         (*names)[sizeof name] = memory_alloc(cluster->rank_count * sizeof name);
    int length, count = 0;
    MPI_Get_processor_name(name, &length);
    MPI_Request request;
    MPI_Iallgather(name, sizeof name, MPI_CHAR, names, sizeof name, MPI_CHAR, cluster->comm, &request);
    link_await(cluster->link, &request);
    for (int rank = 0; rank < cluster->rank_count; rank++) count += strcmp(names[rank], name) == 0;
    memory_free(names);
    return count;
}

/* A stage has a file open for each of its outputs, and a file that is too large is an error like a full disk.
 */
static void lift_process_limits(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signal(SIGXFSZ, SIG_IGN);
}

Cluster *cluster_start(const ClusterOptions *options) {
    tune_open_mpi();
    MPI_Init(NULL, NULL);
    lift_process_limits();
    Cluster *cluster = memory_zeroed(sizeof *cluster);
    cluster->comm = MPI_COMM_WORLD;
    MPI_Comm_rank(cluster->comm, &cluster->rank);
    MPI_Comm_size(cluster->comm, &cluster->rank_count);
    cluster->link = link_new(cluster->comm);
    int neighbours = ranks_on_this_node(cluster);
    cluster->has_several_hosts = neighbours < cluster->rank_count;
    memory_set_limit(options->memory ? options->memory : node_memory_share(neighbours));
    spill_set_folder(options->temp_folder);
    int level = options->has_level ? options->level : cluster->has_several_hosts ? NETWORK_LEVEL : NODE_LEVEL;
    if (options->compresses) link_compress(cluster->link, level);
    return cluster;
}

int cluster_rank(const Cluster *cluster) { return cluster->rank; }

int cluster_rank_count(const Cluster *cluster) { return cluster->rank_count; }

void cluster_watch(Cluster *cluster, Watcher *watcher) { cluster->watcher = watcher; }

Status cluster_check_launch(const Cluster *cluster) {
    if (cluster->rank_count > 1 || launched_count() <= 1) return STATUS_OK;
    return status_hint(
        compile_error(0, "the launcher started %ld copies but did not connect them", launched_count()),
        "use the mpirun of the MPI that usql-mpi was built with, or srun --mpi=pmix");
}

void cluster_finish(Cluster *cluster) {
    worker_serve(cluster);
    dotnet_unload();
    spill_close();
    link_free(cluster->link);
    memory_free(cluster);
    MPI_Finalize();
}

bool cluster_has_compression_level(int level) {
    return level >= ZSTD_minCLevel() && level <= ZSTD_maxCLevel();
}
