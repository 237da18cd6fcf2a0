#include "plan/draft.h"

#include <stdlib.h>

#include "base/memory.h"

static void add_to_draft(Drafts *drafts, Draft *draft, DraftStep *step) {
    step->draft = draft;
    step->index = draft->step_count;
    draft->source_count += step_is_source(step->step.kind);
    draft->sink_count += step_fills_store(step->step.kind) || step->step.kind == STEP_OUTPUT;
    if (step->filled) step->filled->filler = draft;
    ARENA_PUSH(&drafts->arena, draft->steps, draft->step_count, step);
}

DraftStep *draft_step(Drafts *drafts, DraftStep *input, StepKind kind, const Rel *rel, const Type *columns,
                      size_t column_count) {
    DraftStep *step = ARENA_NEW(&drafts->arena, DraftStep, 1);
    step->step.kind = kind;
    step->step.pos = rel->pos;
    step->rel = rel;
    step->columns = columns;
    step->column_count = column_count;
    if (input) {
        step->size = input->size;
        step->depth = input->depth + 1;
        ARENA_PUSH(&drafts->arena, input->consumers, input->consumer_count, step);
    } else {
        ARENA_PUSH(&drafts->arena, drafts->all, drafts->count, ARENA_NEW(&drafts->arena, Draft, 1));
    }
    add_to_draft(drafts, input ? input->draft : drafts->all[drafts->count - 1], step);
    return step;
}

DraftStep *draft_sink(Drafts *drafts, DraftStep *input, StepKind kind, const Rel *rel, const Type *columns,
                      size_t partition_count) {
    DraftStep *sink = draft_step(drafts, input, kind, rel, columns, input->column_count);
    sink->filled = ARENA_NEW(&drafts->arena, PlannedStore, 1);
    *sink->filled =
        (PlannedStore){++drafts->store_count, sink->draft, 1, sink->size, .partition_count = partition_count};
    return sink;
}

DraftStep *draft_read(Drafts *drafts, PlannedStore *store, const Rel *rel, const Type *columns,
                      size_t column_count) {
    DraftStep *step = draft_step(drafts, NULL, STEP_READ, rel, columns, column_count);
    step->read = store;
    step->size = store->size;
    return step;
}

DraftStep *draft_read_too(Drafts *drafts, PlannedStore *store, const Rel *rel, const Type *columns,
                          size_t column_count) {
    store->users++;
    return draft_read(drafts, store, rel, columns, column_count);
}

DraftStep *draft_union(Drafts *drafts, DraftStep **inputs, size_t count, const Rel *rel,
                       const Type *columns) {
    Draft *kept = inputs[0]->draft;
    for (size_t i = 1; i < count; i++) {
        Draft *merged = inputs[i]->draft;
        if (merged == kept) continue;
        for (size_t s = 0; s < merged->step_count; s++) add_to_draft(drafts, kept, merged->steps[s]);
        kept->broadcast_bytes += merged->broadcast_bytes;
        merged->has_run = true;
    }
    DraftStep *step = draft_step(drafts, inputs[0], STEP_UNION, rel, columns, rel->column_count);
    for (size_t i = 1; i < count; i++) {
        ARENA_PUSH(&drafts->arena, inputs[i]->consumers, inputs[i]->consumer_count, step);
        step->depth = MAX(step->depth, inputs[i]->depth + 1);
        step->size.rows += inputs[i]->size.rows;
        step->size.bytes += inputs[i]->size.bytes;
    }
    return step;
}

/* A rowset whose consumers are not all known yet is stored for the rest. */
static void keep_awaited_rowsets(Drafts *drafts, Draft *draft) {
    for (size_t i = 0; i < draft->step_count; i++) {
        DraftStep *step = draft->steps[i];
        Rowset *rowset = step->rowset;
        if (!rowset || rowset->waiting == 0) continue;
        rowset->store = draft_sink(drafts, step, STEP_KEEP, step->rel, rowset->columns, 0)->filled;
        rowset->store->users = rowset->waiting;
        rowset->tip = NULL;
        if (draft->source_count > 1)
            rowset->partitioning = (Partitioning){0}; /* its partitions are all pieces */
        rowset->store->skips_empty = rowset->partitioning.key_count == 0;
    }
}

static void guess_counts(const Draft *draft, uint64_t *counts) {
    for (size_t i = 0; i < draft->step_count; i++) {
        const PlannedStore *store = draft->steps[i]->filled;
        if (!store) continue;
        counts[0] = (uint64_t)MIN(store->size.bytes, 1e18);
        if (store->partition_count > 0) counts[1] = (uint64_t)MIN(store->size.rows, 1e18);
        counts += 1 + store->partition_count;
    }
}

static void record_counts(Drafts *drafts, const Draft *draft, const uint64_t *counts) {
    for (size_t i = 0; i < draft->step_count; i++) {
        PlannedStore *store = draft->steps[i]->filled;
        if (!store) continue;
        store->filler = NULL;
        store->size = (Size){.bytes = (double)*counts++};
        store->partition_rows = arena_copy(&drafts->arena, counts, store->partition_count * sizeof *counts);
        for (size_t p = 0; p < store->partition_count; p++) store->size.rows += (double)*counts++;
    }
}

static HeavyKeys take_heavy_keys(NoteList notes, Arena *arena) {
    HeavyKeys keys = {ARENA_ARRAY(arena, uint64_t, notes.count)};
    for (size_t i = 0; i < notes.count; i++) keys.hashes[i] = load_u64(notes.notes[i].bytes);
    qsort(keys.hashes, notes.count, sizeof *keys.hashes, compare_hashes);
    for (size_t i = 0; i < notes.count; i++)
        if (i == 0 || keys.hashes[i] != keys.hashes[keys.count - 1])
            keys.hashes[keys.count++] = keys.hashes[i];
    return keys;
}

/* Returns whether the stage is to be run again. */
static bool take_outcome(Drafts *drafts, Draft *draft, const Stage *stage, const StageOutcome *outcome,
                         Status status) {
    if (status.error && status.error->kind == ERROR_MISALIGNED && !draft->cuts_exactly)
        return draft->cuts_exactly = true;
    if (status.error && status.error->kind != ERROR_RERUN) return false;
    Arena arena = {0};
    NoteList notes = notes_sort(&outcome->notes, &arena);
    bool again = false;
    for (size_t i = 0; i < draft->step_count; i++)
        if (draft->steps[i]->step.kind == STEP_OUTPUT)
            again |= output_needs_rerun(draft->steps[i], notes_of_step(notes, i));
    if (!again && !status.error) {
        record_counts(drafts, draft, outcome->counts);
        for (size_t i = 0; i < draft->step_count; i++) {
            const DraftStep *step = draft->steps[i];
            if (step->step.kind == STEP_EXTRACT)
                extract_take_notes(drafts, step, stage, notes_of_step(notes, i));
            if (step->step.kind == STEP_HASH_SHUFFLE)
                step->filled->heavy = take_heavy_keys(notes_of_step(notes, i), &drafts->arena);
        }
    }
    arena_free(&arena);
    return again;
}

static void change_ranks(Drafts *drafts, const Draft *draft, const PlanOptions *options) {
    drafts->options = *options;
    for (size_t i = 0; i < draft->step_count; i++)
        if (draft->steps[i]->filled) draft->steps[i]->filled->owners = NULL;
}

static Status dispatch(Drafts *drafts, Draft *draft, bool *again) {
    Buffer bytes = {0};
    Status status = draft_to_stage(drafts, draft, &bytes);
    *again = false;
    if (!status.error) {
        const Stage *stage = (const Stage *)bytes.bytes;
        StageOutcome outcome = {
            memory_zeroed(stage_counts_offset(stage, stage->steps.count) * sizeof(uint64_t))};
        guess_counts(draft, outcome.counts);
        status = drafts->dispatcher->run(drafts->dispatcher, stage, &outcome);
        *again = take_outcome(drafts, draft, stage, &outcome, status);
        if (outcome.next_options) change_ranks(drafts, draft, outcome.next_options);
        memory_free(outcome.counts);
        buffer_free(&outcome.notes);
    }
    buffer_free(&bytes);
    return status;
}

static Status run_alone(Drafts *drafts, Draft *draft) {
    keep_awaited_rowsets(drafts, draft);
    for (size_t i = 0; i < draft->step_count; i++) {
        if (draft->steps[i]->read) draft->steps[i]->read->users--;
        if (draft->steps[i]->sample) draft->steps[i]->sample->users--;
    }
    draft->has_run = true;
    drafts->stages_run++;
    for (bool again;;) {
        Status status = dispatch(drafts, draft, &again);
        if (!again) return status;
        status_free(status);
    }
}

static Draft *awaited_by(const Draft *draft) {
    for (size_t i = 0; i < draft->step_count; i++) {
        const DraftStep *step = draft->steps[i];
        if (step->read && step->read->filler) return step->read->filler;
        if (step->sample && step->sample->filler) return step->sample->filler;
    }
    return NULL;
}

static void mend_guesses(Draft *draft) {
    const DraftStep *source = draft->steps[0];
    if (draft->source_count > 1 || !source->read) return;
    double rows = MAX(source->read->size.rows, 1) / MAX(source->size.rows, 1),
           bytes = MAX(source->read->size.bytes, 1) / MAX(source->size.bytes, 1);
    for (size_t i = 0; i < draft->step_count; i++) {
        Size *size = &draft->steps[i]->size;
        *size = (Size){rows * size->rows, bytes * size->bytes};
    }
}

/* A script can chain thousands of stages, so this keeps its own stack. */
Status draft_run_inputs(Drafts *drafts, Draft *draft) {
    Buffer stack = {0};
    Status status = STATUS_OK;
    for (Draft *awaited; !status.error && ((awaited = awaited_by(draft)) || stack.size > 0);) {
        if (awaited) {
            buffer_append(&stack, &draft, sizeof draft);
            draft = awaited;
        } else {
            status = run_alone(drafts, draft);
            stack.size -= sizeof draft;
            memcpy(&draft, stack.bytes + stack.size, sizeof draft);
        }
    }
    buffer_free(&stack);
    if (!status.error) mend_guesses(draft);
    return status;
}

Status draft_run(Drafts *drafts, Draft *draft) {
    if (!draft || draft->has_run) return STATUS_OK;
    TRY(draft_run_inputs(drafts, draft));
    return run_alone(drafts, draft);
}
