#include "cluster/checkpoint.h"

#include <stdlib.h>
#include <sys/random.h>

#include "base/memory.h"
#include "cluster/checkpoint_log.h"
#include "cluster/checkpoint_outputs.h"
#include "cluster/checkpoint_stores.h"

/* The log's first record. */
typedef struct JobRecord {
    uint64_t fingerprint;
    JobStart start;
    bool made_folder;
} JobRecord;

typedef struct RunRecord {
    bool has_failed;
    ErrorKind failure; /* one that made the stage run again */
    Span counts, notes;
} RunRecord;

/* Each later record starts with one of these. */
typedef struct SavedStage {
    PlanOptions options;
    Span runs;       /* RunRecord */
    Span stores;     /* SavedStore */
    Span partitions; /* SavedPartition */
    Span spent;      /* uint32_t: stores */
    Span outputs;    /* SavedOutput */
} SavedStage;

/* The stage that ran last, and is not saved yet. */
typedef struct LastStage {
    uint32_t number;
    Arena arena;
    Buffer record;
    RunRecord *runs;
    size_t run_count, spent_count, output_count;
    SavedStores stores;
    uint32_t *spent, *outputs;
} LastStage;

struct Checkpoint {
    Dispatcher dispatcher; /* first, so that its address is the checkpoint's */
    CheckpointLog log;
    uint64_t writer;
    const SavedStage **stages; /* those that an earlier start saved */
    size_t stage_count, runs_replayed;
    bool has_saved; /* a stage of its own */
    bool must_load;

    Dispatcher *runner;
    Cluster *cluster;
    Commit *commit;
    PlanOptions options;
    LastStage last;
};

static Status open_log(Checkpoint *self, const char *folder) {
    TRY(checkpoint_log_open(&self->log, folder));
    if (self->log.count > 0) self->log.made_given |= ((const JobRecord *)self->log.records[0])->made_folder;
    for (size_t i = 1; i < self->log.count; i++)
        ARENA_PUSH(&self->log.arena, self->stages, self->stage_count,
                   (const SavedStage *)self->log.records[i]);
    return getrandom(&self->writer, sizeof self->writer, 0) < 0 ? system_error("name the files of", folder)
                                                                : STATUS_OK;
}

Status checkpoint_open(const char *folder, Checkpoint **checkpoint) {
    Checkpoint *self = memory_zeroed(sizeof *self);
    Status status = open_log(self, folder);
    if (status.error) checkpoint_leave(self);
    *checkpoint = status.error ? NULL : self;
    return status;
}

static void forget_last_stage(LastStage *last) {
    arena_free(&last->arena);
    buffer_free(&last->record);
    *last = (LastStage){0};
}

void checkpoint_leave(Checkpoint *self) {
    checkpoint_log_close(&self->log);
    forget_last_stage(&self->last);
    memory_free(self);
}

void checkpoint_close(Checkpoint *self, bool is_done) {
    if (!self) return;
    if (is_done || (self->stage_count == 0 && !self->has_saved)) checkpoint_log_remove(&self->log);
    checkpoint_leave(self);
}

size_t checkpoint_stage_count(const Checkpoint *self) { return self->stage_count; }

const char *checkpoint_file(const Checkpoint *self) { return self->log.path; }

/* Those that a stage has filled, and that none has read for the last time. */
static SavedStores live_stores(const Checkpoint *self, Arena *arena) {
    SavedStores live = {0};
    /* Stores are numbered as they are planned, which need not be the order of their stages. */
    size_t id_count = 1;
    for (size_t s = 0; s < self->stage_count; s++)
        for (size_t i = 0; i < self->stages[s]->stores.count; i++)
            id_count =
                MAX(id_count,
                    1 + (size_t)STAGE_ITEMS(self->stages[s], SavedStore, self->stages[s]->stores)[i].id);
    bool *is_spent = ARENA_NEW(arena, bool, id_count);
    for (size_t s = self->stage_count; s-- > 0;) {
        const SavedStage *stage = self->stages[s];
        for (size_t i = 0; i < stage->spent.count; i++)
            is_spent[STAGE_ITEMS(stage, uint32_t, stage->spent)[i]] = true;
        for (size_t i = 0; i < stage->stores.count; i++) {
            SavedStore store = STAGE_ITEMS(stage, SavedStore, stage->stores)[i];
            if (!is_spent[store.id]) ARENA_PUSH(arena, live.stores, live.count, store);
        }
        for (size_t i = 0; i < stage->partitions.count; i++) {
            SavedPartition partition = STAGE_ITEMS(stage, SavedPartition, stage->partitions)[i];
            if (!is_spent[partition.store.id])
                ARENA_PUSH(arena, live.partitions, live.partition_count, partition);
        }
    }
    return live;
}

static bool files_are_intact(const Checkpoint *self, Arena *arena) {
    SavedStores live = live_stores(self, arena);
    for (const SavedPartition *saved = live.partitions; saved < live.partitions + live.partition_count;
         saved++) {
        struct stat about;
        const char *path = arena_printf(arena, "%s/%s", self->log.folder, saved_partition_name(saved, arena));
        if (stat(path, &about) != 0 || (uint64_t)about.st_size < saved->end) return false;
    }
    for (size_t s = 0; s < self->stage_count; s++)
        if (!outputs_are_intact(self->log.folder, self->stages[s], self->stages[s]->outputs, arena))
            return false;
    return true;
}

const JobStart *checkpoint_start(const Checkpoint *self) {
    return self->log.count > 0 ? &((const JobRecord *)self->log.records[0])->start : NULL;
}

const JobStart *checkpoint_match(Checkpoint *self, uint64_t fingerprint) {
    const JobRecord *job = self->log.count > 1 ? (const JobRecord *)self->log.records[0] : NULL;
    if (!job || job->fingerprint != fingerprint) return NULL;
    Arena arena = {0};
    bool is_intact = files_are_intact(self, &arena);
    arena_free(&arena);
    return is_intact ? &job->start : NULL;
}

static Status drop_stages(Checkpoint *self) {
    self->stages = NULL;
    self->stage_count = 0;
    self->has_saved = false;
    return checkpoint_log_clear(&self->log);
}

Status checkpoint_start_anew(Checkpoint *self, uint64_t fingerprint, const JobStart *start) {
    TRY(drop_stages(self));
    Buffer record = {0};
    SPAN_PUT(&record, (&(JobRecord){fingerprint, *start, self->log.made_given}), 1);
    span_start(&record);
    Status status = checkpoint_log_append(&self->log, &record);
    buffer_free(&record);
    return status;
}

/* The names of stores' files start with their ids. */
static bool is_needed(void *context, const char *name) {
    const LastStage *last = context;
    if (!has_prefix(name, "store-")) return true;
    unsigned long id = strtoul(name + strlen("store-"), NULL, 10);
    for (size_t i = 0; i < last->spent_count; i++)
        if (last->spent[i] == id) return false;
    return true;
}

static Status save_last_stage(Checkpoint *self) {
    LastStage *last = &self->last;
    Buffer *record = &last->record;
    SavedStage stage = {self->options, SPAN_PUT(record, last->runs, last->run_count)};
    TRY(stores_save(self->cluster, self->log.folder, &last->stores, &last->arena));
    TRY(outputs_save(self->commit, last->outputs, last->output_count, self->log.folder, &last->arena, record,
                     &stage.outputs));
    stage.stores = SPAN_PUT(record, last->stores.stores, last->stores.count);
    stage.partitions = SPAN_PUT(record, last->stores.partitions, last->stores.partition_count);
    stage.spent = SPAN_PUT(record, last->spent, last->spent_count);
    span_start(record);
    memcpy(record->bytes, &stage, sizeof stage);
    TRY(checkpoint_log_append(&self->log, record));
    self->has_saved = true;
    if (last->spent_count > 0) checkpoint_log_sweep(&self->log, is_needed, last);
    forget_last_stage(last);
    return STATUS_OK;
}

static void list_results(Checkpoint *self, const Stage *stage) {
    LastStage *last = &self->last;
    last->stores = (SavedStores){0};
    last->outputs = NULL;
    last->output_count = 0;
    for (size_t i = 0; i < stage->steps.count; i++) {
        const Step *step = stage_step(stage, i);
        if (step->kind == STEP_OUTPUT)
            ARENA_PUSH(&last->arena, last->outputs, last->output_count, step->output.rel);
        if (step_fills_store(step->kind))
            ARENA_PUSH(
                &last->arena, last->stores.stores, last->stores.count,
                (SavedStore){step->store, step->partition_count, step->kind == STEP_BROADCAST, self->writer});
    }
    last->spent_count = stage->spent_stores.count;
    last->spent = arena_copy(&last->arena, STAGE_ITEMS(stage, uint32_t, stage->spent_stores),
                             last->spent_count * sizeof *last->spent);
}

static void note_run(Checkpoint *self, const Stage *stage, const StageOutcome *outcome, Status status) {
    LastStage *last = &self->last;
    if (last->run_count == 0) SPAN_PUT(&last->record, &(SavedStage){0}, 1);
    last->number = stage->number;
    RunRecord run = {status.error != NULL, status.error ? status.error->kind : ERROR_RUN};
    run.counts = SPAN_PUT(&last->record, outcome->counts, stage_counts_offset(stage, stage->steps.count));
    run.notes = SPAN_PUT(&last->record, outcome->notes.bytes, outcome->notes.size);
    ARENA_PUSH(&last->arena, last->runs, last->run_count, run);
    list_results(self, stage);
}

static Status give_up(Checkpoint *self, Status cause) {
    status_free(drop_stages(self));
    return status_hint(cause, "the checkpoint in '%s' has been cleared: run the job again", self->log.given);
}

static Status replay(Checkpoint *self, const Stage *stage, StageOutcome *outcome) {
    const SavedStage *record = self->stages[stage->number - 1];
    const RunRecord *run = &STAGE_ITEMS(record, RunRecord, record->runs)[self->runs_replayed++];
    if (self->runs_replayed > record->runs.count ||
        run->counts.count != stage_counts_offset(stage, stage->steps.count))
        return give_up(self, run_error("stage %u is not the one that the checkpoint holds", stage->number));
    memcpy(outcome->counts, STAGE_ITEMS(record, uint64_t, run->counts),
           run->counts.count * sizeof *outcome->counts);
    buffer_append(&outcome->notes, STAGE_ITEMS(record, char, run->notes), run->notes.count);
    if (run->has_failed)
        return (Status){error_new(run->failure, 0, "stage %u is to be run again", stage->number)};
    if (self->runs_replayed < record->runs.count) return STATUS_OK;
    self->runs_replayed = 0;
    outcome->next_options =
        stage->number < self->stage_count ? &self->stages[stage->number]->options : &self->options;
    return outputs_restore(self->commit, self->log.folder, record, record->outputs);
}

static Status load_stores(Checkpoint *self) {
    Arena arena = {0};
    SavedStores live = live_stores(self, &arena);
    bool is_damaged;
    Status status = stores_load(self->cluster, self->log.folder, &live, &is_damaged);
    arena_free(&arena);
    self->must_load = false;
    return is_damaged ? give_up(self, status) : status;
}

static Status run_stage(Dispatcher *dispatcher, const Stage *stage, StageOutcome *outcome) {
    Checkpoint *self = (Checkpoint *)dispatcher;
    if (stage->number <= self->stage_count) return replay(self, stage, outcome);
    if (self->must_load) TRY(load_stores(self));
    if (self->last.run_count > 0 && self->last.number != stage->number) TRY(save_last_stage(self));
    Status status = self->runner->run(self->runner, stage, outcome);
    note_run(self, stage, outcome, status);
    return status;
}

static const char *pending_path(Dispatcher *dispatcher, const Rel *output) {
    Dispatcher *runner = ((Checkpoint *)dispatcher)->runner;
    return runner->pending_path(runner, output);
}

Status checkpoint_plan_job(Checkpoint *self, Cluster *cluster, Commit *commit, const LogicalPlan *plan,
                           const PlanOptions *options, Dispatcher *dispatcher) {
    self->dispatcher = (Dispatcher){run_stage, pending_path};
    self->runner = dispatcher;
    self->cluster = cluster;
    self->commit = commit;
    self->options = *options;
    self->must_load = self->stage_count > 0;
    forget_last_stage(&self->last);
    return plan_job(plan, self->must_load ? &self->stages[0]->options : options, &self->dispatcher);
}
