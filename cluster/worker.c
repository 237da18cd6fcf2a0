#include "cluster/worker.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/spill.h"
#include "cluster/pipeline.h"
#include "cluster/tally.h"
#include "cluster/task.h"
#include "column/shape.h"

/* What rank 0 sends before each stage or task. */
typedef struct Order {
    uint64_t size; /* of the stage or request that follows; 0 ends the job */
    uint64_t task; /* a TaskKind, or 0 for a stage */
    uint32_t wants_figures, is_watched;
} Order;

/* In words, since MPI counts in int. */
static void broadcast(Cluster *cluster, void *bytes, size_t size, int root) {
    MPI_Request request;
    MPI_Ibcast(bytes, (int)(size / 8), MPI_UINT64_T, root, cluster->comm, &request);
    link_await(cluster->link, &request);
}

static void gather(Cluster *cluster, const void *mine, size_t size, void *all) {
    MPI_Request request;
    MPI_Igather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, 0, cluster->comm, &request);
    link_await(cluster->link, &request);
}

/* Where a rank stopped. It is laid out as MPI_LONG_INT. */
typedef struct Stop {
    long progress;
    int rank;
} Stop;

static Stop earliest_stop(Cluster *cluster, Stop stop) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &stop, 1, MPI_LONG_INT, MPI_MINLOC, cluster->comm, &request);
    link_await(cluster->link, &request);
    return stop;
}

static Status error_of_rank(Cluster *cluster, Status mine, int rank) {
    if (!mine.error) mine.error = memory_zeroed(sizeof(Error));
    broadcast(cluster, mine.error, sizeof(Error), rank);
    return mine;
}

/* Gives every rank the error of the first rank that has one. */
static Status agree_on_failure(Cluster *cluster, Status mine) {
    Stop first = earliest_stop(cluster, (Stop){mine.error ? BEFORE_PIECES : NO_FAILURE, cluster->rank});
    return first.progress == NO_FAILURE ? mine : error_of_rank(cluster, mine, first.rank);
}

/* Gives every rank the error that came earliest in the input, which is the same at any rank count.
 *
 * `late` is that of a delivery after the rank's last piece, and cancels all pieces. An error that follows a
 * cancelled piece may be due to a wrong cut that no one has seen, so then the late one is given. */
static Status agree_on_stage(Cluster *cluster, Status mine, Progress progress, Status late) {
    bool was_cancelled = mine.error && mine.error->kind == ERROR_CANCELLED;
    Stop own = {mine.error || late.error ? progress : NO_FAILURE,
                cluster->rank + (was_cancelled ? cluster->rank_count : 0)};
    Stop first = earliest_stop(cluster, own);
    if (first.progress == NO_FAILURE) return STATUS_OK;
    if (first.rank < cluster->rank_count) return error_of_rank(cluster, status_first(mine, late), first.rank);
    Status cause = agree_on_failure(cluster, late);
    return status_first(cause, error_of_rank(cluster, mine, first.rank - cluster->rank_count));
}

Store **worker_store(Cluster *cluster, uint32_t id) {
    while (cluster->stores.size <= id * sizeof(Store *))
        buffer_append(&cluster->stores, &(Store *){NULL}, sizeof(Store *));
    return (Store **)cluster->stores.bytes + id;
}

static void drop_store(Cluster *cluster, uint32_t id) {
    store_free(*worker_store(cluster, id));
    *worker_store(cluster, id) = NULL;
}

void worker_make_store(Cluster *cluster, uint32_t id, size_t partition_count) {
    drop_store(cluster, id);
    *worker_store(cluster, id) = store_new(partition_count);
}

/* What a stage that is run again stored the first time is thrown away here. */
static void make_stores(Cluster *cluster, const Stage *stage) {
    for (size_t i = 0; i < stage->steps.count; i++) {
        const Step *step = stage_step(stage, i);
        if (step_fills_store(step->kind)) worker_make_store(cluster, step->store, step->partition_count);
    }
}

/* Only rank 0 has `all`. */
static void gather_notes(Cluster *cluster, const Buffer *mine, Buffer *all) {
    int words = (int)(mine->size / 8), *counts = memory_zeroed(2 * sizeof(int) * cluster->rank_count);
    int *starts = counts + cluster->rank_count;
    gather(cluster, &words, sizeof words, counts);
    for (int rank = 0; all && rank < cluster->rank_count; rank++) {
        starts[rank] = (int)(all->size / 8);
        buffer_reserve(all, (size_t)counts[rank] * 8);
        all->size += (size_t)counts[rank] * 8;
    }
    MPI_Request request;
    MPI_Igatherv(mine->bytes, words, MPI_UINT64_T, all ? all->bytes : NULL, counts, starts, MPI_UINT64_T, 0,
                 cluster->comm, &request);
    link_await(cluster->link, &request);
    memory_free(counts);
}

static void sum_counts(Cluster *cluster, const StageRun *run, StageResult *result) {
    MPI_Request request;
    MPI_Ireduce(run->counts, result->outcome ? result->outcome->counts : NULL,
                (int)stage_counts_offset(run->stage, run->stage->steps.count), MPI_UINT64_T, MPI_SUM, 0,
                cluster->comm, &request);
    link_await(cluster->link, &request);
}

static void gather_figures(Cluster *cluster, StageRun *run, LinkTraffic traffic, StageResult *result) {
    SpillTotals spilled = spill_take_totals();
    run->stats.seconds_waiting = traffic.seconds_asleep;
    run->stats.bytes_sent = traffic.bytes;
    run->stats.compressed_bytes_sent = traffic.compressed_bytes;
    run->stats.bytes_spilled = spilled.bytes;
    run->stats.compressed_bytes_spilled = spilled.compressed_bytes;
    run->stats.peak_memory = memory_peak();
    gather(cluster, &run->stats, sizeof run->stats, result->ranks);
    size_t step_count = run->stage->steps.count;
    uint64_t *rows = ARENA_NEW(&run->arena, uint64_t, step_count);
    for (size_t i = 0; i < step_count; i++) rows[i] = run->operators[i].rows;
    gather(cluster, rows, step_count * sizeof *rows, result->step_rows);
}

static Status run_pipeline(Cluster *cluster, StageRun *run, bool is_watched, LinkTraffic *traffic) {
    Progress progress = BEFORE_PIECES;
    Tally tally;
    link_begin_stage(cluster->link);
    if (is_watched) tally_start(&tally, cluster, run, &progress);
    Status status = pipeline_run(run, cluster->link, &progress);
    if (is_watched) tally_finish(&tally);
    if (status.error) link_cancel(cluster->link);
    Status late = link_end_stage(cluster->link, traffic);
    return agree_on_stage(cluster, status, progress, late);
}

static Status run_stage(Cluster *cluster, const Stage *stage, Order order, StageResult *result) {
    double start = clock_seconds();
    make_stores(cluster, stage);
    StageRun run = {stage, link_exchange(cluster->link), .stores = worker_store(cluster, 0)};
    LinkTraffic traffic;
    Status status = run_pipeline(cluster, &run, order.is_watched, &traffic);
    pipeline_close(&run);
    run.stats.seconds = clock_seconds() - start;

    gather_notes(cluster, &run.notes, result->outcome ? &result->outcome->notes : NULL);
    buffer_free(&run.notes);
    if (!status.error) sum_counts(cluster, &run, result);
    if (order.wants_figures) gather_figures(cluster, &run, traffic, result);
    for (size_t i = 0; i < stage->spent_stores.count && !status.error; i++)
        drop_store(cluster, STAGE_ITEMS(stage, uint32_t, stage->spent_stores)[i]);
    arena_free(&run.arena);
    return status;
}

Status worker_lead_stage(Cluster *cluster, const Stage *stage, StageResult *result) {
    Order order = {stage->size, 0, result->step_rows != NULL, cluster->watcher != NULL};
    broadcast(cluster, &order, sizeof order, 0);
    broadcast(cluster, (void *)stage, stage->size, 0);
    return run_stage(cluster, stage, order, result);
}

static Status run_task(Cluster *cluster, TaskKind kind, const char *request, Buffer *replies) {
    static Task *const tasks[] = {[TASK_SEE_PATHS] = hosts_see_paths,
                                  [TASK_SAVE_STORES] = checkpoint_save_stores,
                                  [TASK_LOAD_STORES] = checkpoint_load_stores,
                                  [TASK_LOAD_USER_CODE] = user_code_load};
    Buffer reply = {0};
    Status status = agree_on_failure(cluster, tasks[kind](cluster, request, &reply));
    gather_notes(cluster, &reply, replies);
    buffer_free(&reply);
    return status;
}

Status worker_lead_task(Cluster *cluster, TaskKind kind, Buffer *request, Buffer *replies) {
    Order order = {span_start(request).at, kind};
    broadcast(cluster, &order, sizeof order, 0);
    broadcast(cluster, request->bytes, order.size, 0);
    return run_task(cluster, kind, request->bytes, replies);
}

static Status obey(Cluster *cluster, Order order, const char *bytes) {
    if (order.task) return run_task(cluster, order.task, bytes, NULL);
    const Stage *stage = (const Stage *)bytes;
    shapes_load(STAGE_ITEMS(stage, char, stage->shapes), stage->shapes.count);
    return run_stage(cluster, stage, order, &(StageResult){0});
}

void worker_serve(Cluster *cluster) {
    for (Order order = {0}; broadcast(cluster, &order, sizeof order, 0), order.size > 0;) {
        char *bytes = memory_alloc(order.size);
        broadcast(cluster, bytes, order.size, 0);
        status_free(obey(cluster, order, bytes));
        memory_free(bytes);
    }
    for (uint32_t id = 0; id < cluster->stores.size / sizeof(Store *); id++) drop_store(cluster, id);
    buffer_free(&cluster->stores);
}
