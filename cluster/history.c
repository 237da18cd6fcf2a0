#include "cluster/history.h"

#include <sys/stat.h>

#include "bind/flow.h"
#include "bind/output_set.h"
#include "plan/explain.h"

static uint64_t written_bytes(const WrittenFiles *written) {
    uint64_t bytes = 0;
    for (size_t f = 0; f < written->count; f++) bytes += written->files[f].bytes;
    return bytes;
}

static StepRecord record_step(JobHistory *history, const Stage *stage, size_t index, const Commit *commit) {
    const Step *step = stage_step(stage, index);
    StepRecord record = {step->kind, step->pos, .stores = {step->store}};
    if (step->kind == STEP_RANGE_SHUFFLE) record.stores[1] = step->sample_store;
    Buffer text = {0};
    explain_step(stage, index, &text);
    record.details = buffer_take_text(&text, &history->arena);
    if (step->kind == STEP_EXTRACT) {
        record.bytes = explain_input(stage, step, &text);
        record.file = buffer_take_text(&text, &history->arena);
    } else if (step->kind == STEP_OUTPUT) {
        record.bytes = written_bytes(&commit->outputs[step->output.rel].written);
        record.file = arena_string(&history->arena, STAGE_ITEMS(stage, char, step->output.name));
    }
    return record;
}

void history_add_stage(JobHistory *history, StageRecord run, const Stage *stage, const StageResult *result,
                       const Commit *commit) {
    Arena *arena = &history->arena;
    run.ranks = arena_copy(arena, result->ranks, history->rank_count * sizeof *run.ranks);
    run.steps = ARENA_NEW(arena, StepRecord, run.step_count = stage->steps.count);
    const uint64_t *counts = result->outcome->counts;
    for (size_t i = 0; i < run.step_count; i++) {
        StepRecord *step = &run.steps[i];
        *step = record_step(history, stage, i, commit);
        step->rows_by_rank = ARENA_NEW(arena, uint64_t, history->rank_count);
        for (int rank = 0; rank < history->rank_count; rank++)
            step->rows += step->rows_by_rank[rank] = result->step_rows[rank * run.step_count + i];
        if (step_fills_store(step->kind) && !run.has_failed)
            step->bytes = counts[stage_counts_offset(stage, i)];
    }
    if (run.runs > 1) history->stage_count--;
    ARENA_PUSH(arena, history->stages, history->stage_count, run);
}

static OutputRecord record_output(JobHistory *history, const PendingOutput *output) {
    const OutputRel *rel = &output->rel->output;
    const char *name = arena_printf(&history->arena, "%s%s", rel->table ? "table " : "", rel->path.shown);
    OutputRecord record = {name, .bytes = written_bytes(&output->written), .sink = rel->sink};
    record.is_file =
        !rel->table && (!rel->sink || (rel->sink->kind != SINK_SQLITE && rel->sink->kind != SINK_COMMAND));
    record.is_set = rel->file_set && !rel->table;
    for (size_t f = 0; f < output->written.count; f++) {
        WrittenFile file = output->written.files[f];
        record.rows += file.rows;
        if (!record.is_set) continue;
        name = arena_printf(&history->arena, "%s%s", rel->file_set->folder.shown, file.name);
        ARENA_PUSH(&history->arena, record.files, record.file_count,
                   (WrittenFile){name, NULL, file.rows, file.bytes});
    }
    return record;
}

/* Each table of a sink is an output of its own, and their file is made by joining those. */
static bool add_to_sink(JobHistory *history, const OutputRel *rel, uint64_t rows) {
    for (OutputRecord *known = history->outputs;
         rel->sink && known < history->outputs + history->output_count; known++) {
        if (known->sink != rel->sink) continue;
        struct stat joined;
        known->rows += rows;
        if (known->is_file && stat(rel->path.host, &joined) == 0) known->bytes = joined.st_size;
        return true;
    }
    return false;
}

void history_add_outputs(JobHistory *history, const Commit *commit) {
    for (const PendingOutput *output = commit->outputs; output < commit->outputs + commit->count; output++) {
        if (!output->rel) continue;
        OutputRecord record = record_output(history, output);
        if (!add_to_sink(history, &output->rel->output, record.rows))
            ARENA_PUSH(&history->arena, history->outputs, history->output_count, record);
    }
}
