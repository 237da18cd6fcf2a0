/* A draft -> the flat bytes of a Stage. */
#include "base/memory.h"
#include "column/block.h"
#include "column/shape.h"
#include "plan/draft.h"

typedef struct Layout {
    Drafts *drafts;
    Buffer *out;
    Arena arena;
    uint32_t *spent;
    size_t spent_count;
    Status status; /* of the first block that did not fit in memory */
} Layout;

#define PUT(layout, items, count) SPAN_PUT((layout)->out, items, count)

static Span put_expressions(Layout *layout, Expr *const *exprs, const Type *wanted, size_t count) {
    Span *spans = ARENA_NEW(&layout->arena, Span, count);
    for (size_t i = 0; i < count; i++) {
        if (wanted && wanted[i].id == TYPE_NONE) continue;
        Span span = span_start(layout->out);
        expr_pack(exprs[i], layout->out);
        spans[i] = span_end(layout->out, span);
    }
    return PUT(layout, spans, count);
}

static void put_block(Layout *layout, const Batch *batch, size_t first) {
    if (!layout->status.error)
        layout->status = block_encode(batch, first, MIN(BATCH_ROWS, batch->rows - first), layout->out);
}

static Span put_values(Layout *layout, const DraftStep *draft) {
    const ValuesRel *values = &draft->rel->values;
    Batch batch = batch_new(values->rows, draft->column_count, &layout->arena);
    for (size_t c = 0; c < batch.column_count; c++) {
        batch.columns[c] = vector_new(draft->columns[c].id, batch.rows, &layout->arena);
        batch.columns[c].nulls = arena_alloc(&layout->arena, batch.rows);
        for (size_t row = 0; row < batch.rows; row++)
            vector_set(&batch.columns[c], row, values->cells[row * batch.column_count + c]);
    }
    Span span = span_start(layout->out);
    for (size_t first = 0; first < batch.rows; first += BATCH_ROWS) put_block(layout, &batch, first);
    return span_end(layout->out, span);
}

static void put_details(Layout *layout, const DraftStep *draft, Step *step) {
    const Rel *rel = draft->rel;
    switch (step->kind) {
    case STEP_EXTRACT:
        layout->status =
            status_first(layout->status, lay_out_extract(draft, &layout->arena, layout->out, &step->extract));
        break;
    case STEP_REJECTS: step->rejects = lay_out_rejects(draft, layout->out); break;
    case STEP_VALUES: step->blocks = put_values(layout, draft); break;
    case STEP_FILTER: step->expressions = put_expressions(layout, &rel->predicate, NULL, 1); break;
    case STEP_PROJECT:
        step->expressions = put_expressions(layout, rel->projections, draft->columns, rel->column_count);
        break;
    case STEP_JOIN:
    case STEP_SIEVE:
        step->join.build_keys = PUT(layout, draft->build_keys, draft->key_count);
        step->join.source = draft->source ? draft->source->index : 0;
        break;
    case STEP_USER: step->user.source = draft->source->index; break;
    case STEP_WINDOW:
    case STEP_WINDOW_SUMMARY:
        step->window.functions = PUT(layout, draft->functions, draft->function_count);
        break;
    case STEP_OUTPUT: step->output = lay_out_output(layout->drafts, draft, layout->out); break;
    default: break;
    }
}

static void note_if_spent(Layout *layout, const PlannedStore *store) {
    if (store && store->users == 0) ARENA_PUSH(&layout->arena, layout->spent, layout->spent_count, store->id);
}

static Step put_step(Layout *layout, const DraftStep *draft) {
    Step step = draft->step;
    uint32_t *consumers = ARENA_NEW(&layout->arena, uint32_t, draft->consumer_count);
    for (size_t i = 0; i < draft->consumer_count; i++) consumers[i] = draft->consumers[i]->index;
    step.consumers = PUT(layout, consumers, draft->consumer_count);
    step.columns = PUT(layout, draft->columns, draft->column_count);
    step.held_columns = PUT(layout, draft->held_columns, draft->held_count);
    step.keys = PUT(layout, draft->keys, draft->key_count);
    step.sort_keys = PUT(layout, draft->sort_keys, draft->sort_key_count);
    step.aggregates = PUT(layout, draft->aggregates, draft->aggregate_count);
    step.skew.spread = PUT(layout, draft->spread.hashes, draft->spread.count);
    step.skew.copied = PUT(layout, draft->copied.hashes, draft->copied.count);
    if (step.kind == STEP_USER || step.kind == STEP_EXTRACT || step.kind == STEP_OUTPUT)
        step.user_code = PUT(layout, draft->rel->user_code.bytes, draft->rel->user_code.size);
    if (draft->read) step.store = draft->read->id;
    if (draft->sample) step.sample_store = draft->sample->id;
    if (draft->filled) {
        step.store = draft->filled->id;
        step.partition_count = draft->filled->partition_count;
    }
    note_if_spent(layout, draft->read);
    note_if_spent(layout, draft->sample);
    put_details(layout, draft, &step);
    return step;
}

/* Rows that are kept stay with the piece that they came from, and so with its owner and in its place. */
static void partition_kept_rows(Layout *layout, const Draft *draft, PieceList list, Step *steps) {
    uint32_t *owners = NULL;
    for (size_t i = 0; i < draft->step_count; i++) {
        if (draft->steps[i]->step.kind != STEP_KEEP) continue;
        if (!owners) {
            owners = ARENA_NEW(&layout->drafts->arena, uint32_t, list.count);
            for (size_t p = 0; p < list.count; p++) owners[p] = list.pieces[p].owner;
        }
        draft->steps[i]->filled->owners = owners;
        draft->steps[i]->filled->partition_count = steps[i].partition_count = list.count;
    }
}

/* A store can be freed as it is read if nothing reads it afterwards: no other step, and no second run. */
static void mark_last_readers(const Draft *draft, Step *steps) {
    if (draft->source_count > 1 || steps[0].kind != STEP_READ) return;
    for (size_t i = 0; i < draft->step_count; i++)
        if (steps[i].kind == STEP_OUTPUT && output_may_rerun(draft->steps[i])) return;
    for (size_t i = 0; i < draft->step_count; i++) {
        const PlannedStore *store = draft->steps[i]->read;
        steps[i].consumes = store && store->users == 0;
        for (size_t other = 0; steps[i].consumes && other < draft->step_count; other++)
            steps[i].consumes = other == i || draft->steps[other]->read != store;
    }
}

static Status put_stage(Layout *layout, const Draft *draft) {
    Stage stage = {.number = layout->drafts->stages_run};
    buffer_append(layout->out, &stage, sizeof stage);
    Step *steps = ARENA_NEW(&layout->arena, Step, draft->step_count);
    for (size_t i = 0; i < draft->step_count; i++) steps[i] = put_step(layout, draft->steps[i]);
    if (layout->status.error) return STATUS_OK;
    PieceList list = {0};
    TRY(find_pieces(draft, &layout->drafts->options, layout->out->bytes, steps, &layout->arena, &list));
    partition_kept_rows(layout, draft, list, steps);
    mark_last_readers(draft, steps);
    stage.steps = PUT(layout, steps, draft->step_count);
    stage.pieces = PUT(layout, list.pieces, list.count);
    stage.spent_stores = PUT(layout, layout->spent, layout->spent_count);
    stage.shapes = span_start(layout->out);
    shapes_save(layout->out);
    stage.shapes = span_end(layout->out, stage.shapes);
    stage.size = span_start(layout->out).at;
    memcpy(layout->out->bytes, &stage, sizeof stage);
    return STATUS_OK;
}

Status draft_to_stage(Drafts *drafts, const Draft *draft, Buffer *out) {
    Layout layout = {.drafts = drafts, .out = out};
    Status status = put_stage(&layout, draft);
    arena_free(&layout.arena);
    return status_first(status, layout.status);
}
