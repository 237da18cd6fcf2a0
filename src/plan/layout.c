/* A draft -> the flat bytes of a Stage, with its files cut into extents and its pieces dealt to ranks. */
#include "base/memory.h"
#include "column/block.h"
#include "formats/text_reader.h"
#include "plan/draft.h"

typedef struct Layout {
    Drafts *drafts;
    Buffer *out;
    Arena arena;
    Piece *pieces;
    size_t piece_count;
    uint32_t *spent;
    size_t spent_count;
    Status status; /* of the first block that did not fit in memory */
} Layout;

static Span start_span(Buffer *out) {
    buffer_append(out, (char[16]){0}, round_up(out->size, 16) - out->size);
    return (Span){out->size, 0};
}

static Span end_span(const Buffer *out, Span span) { return (Span){span.at, out->size - span.at}; }

static Span put_items(Buffer *out, const void *items, size_t count, size_t item_size) {
    Span span = start_span(out);
    buffer_append(out, items, count * item_size);
    return (Span){span.at, count};
}

#define PUT(layout, items, count) put_items((layout)->out, items, count, sizeof *(items))

static Span put_text(Layout *layout, const char *text) { return PUT(layout, text, strlen(text) + 1); }

static Span put_expressions(Layout *layout, Expr *const *exprs, const Type *wanted, size_t count) {
    Span *spans = ARENA_NEW(&layout->arena, Span, count);
    for (size_t i = 0; i < count; i++) {
        if (wanted && wanted[i].id == TYPE_NONE) continue;
        Span span = start_span(layout->out);
        expr_pack(exprs[i], layout->out);
        spans[i] = end_span(layout->out, span);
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
    Span span = start_span(layout->out);
    for (size_t first = 0; first < batch.rows; first += BATCH_ROWS) put_block(layout, &batch, first);
    return end_span(layout->out, span);
}

static Span put_path_values(Layout *layout, const DraftStep *draft, const InputFile *file, Arena *scratch) {
    const int32_t *path_values = draft->rel->extract.path_values;
    Batch row = batch_new(1, draft->column_count, scratch);
    size_t count = 0;
    for (size_t c = 0; c < draft->column_count; c++)
        if (path_values[c] >= 0)
            row.columns[count++] =
                vector_repeat(draft->columns[c].id, file->values[path_values[c]], 1, scratch);
    row.column_count = count;
    Span span = start_span(layout->out);
    put_block(layout, &row, 0);
    return end_span(layout->out, span);
}

static ExtractStep put_extract(Layout *layout, const DraftStep *draft) {
    const Rel *rel = draft->rel;
    StageField *fields = ARENA_NEW(&layout->arena, StageField, rel->column_count);
    size_t field_count = 0;
    for (size_t c = 0; c < rel->column_count; c++)
        if (rel->extract.path_values[c] < 0)
            fields[field_count++] =
                (StageField){put_text(layout, rel->columns[c].name), rel->columns[c].type, c};
    StageFile *files = ARENA_NEW(&layout->arena, StageFile, rel->extract.file_count);
    Arena scratch = {0};
    for (size_t f = 0; f < rel->extract.file_count; f++, arena_reset(&scratch)) {
        const InputFile *file = &rel->extract.files[f];
        files[f] = (StageFile){
            put_text(layout, file->path.host), file->path.shown - file->path.host, file->size, {0, 0}};
        files[f].values = put_path_values(layout, draft, file, &scratch);
    }
    arena_free(&scratch);
    ExtractStep step = {.options = rel->extract.options, .fields = PUT(layout, fields, field_count)};
    step.files = PUT(layout, files, rel->extract.file_count);
    return step;
}

static OutputStep put_output(Layout *layout, const Rel *rel) {
    Dispatcher *dispatcher = layout->drafts->dispatcher;
    Span *names = ARENA_NEW(&layout->arena, Span, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) names[c] = put_text(layout, rel->columns[c].name);
    OutputStep step = {.options = rel->output.options, .column_names = PUT(layout, names, rel->column_count)};
    step.pending_path = put_text(layout, dispatcher->pending_path(dispatcher, rel));
    step.name = put_text(layout, rel->output.path.shown);
    return step;
}

static void put_details(Layout *layout, const DraftStep *draft, Step *step) {
    const Rel *rel = draft->rel;
    switch (step->kind) {
    case STEP_EXTRACT: step->extract = put_extract(layout, draft); break;
    case STEP_VALUES: step->blocks = put_values(layout, draft); break;
    case STEP_FILTER: step->expressions = put_expressions(layout, &rel->predicate, NULL, 1); break;
    case STEP_PROJECT:
        step->expressions = put_expressions(layout, rel->projections, draft->columns, rel->column_count);
        break;
    case STEP_JOIN:
        step->join.build_keys = PUT(layout, rel->join.keys[!step->join.builds_left], rel->join.key_count);
        step->join.source = draft->source ? draft->source->index : 0;
        break;
    case STEP_WINDOW:
    case STEP_WINDOW_SUMMARY:
        step->window.functions = PUT(layout, draft->functions, draft->function_count);
        break;
    case STEP_OUTPUT: step->output = put_output(layout, rel); break;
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

static void add_piece(Layout *layout, Piece piece) {
    ARENA_PUSH(&layout->arena, layout->pieces, layout->piece_count, piece);
}

static Status add_extents(Layout *layout, const DraftStep *source, uint64_t extent_size, bool cut_exactly) {
    const ExtractRel *extract = &source->rel->extract;
    size_t field_count = 0;
    for (size_t c = 0; c < source->column_count; c++) field_count += extract->path_values[c] < 0;
    RecordSyntax syntax = text_record_syntax(&extract->options, field_count);
    ExtentList list = {0};
    for (size_t f = 0; f < extract->file_count; f++) {
        TextFile file = {extract->files[f].path, extract->files[f].size, extract->options.encoding};
        TRY(extents_cut(&file, f, &syntax, extent_size, cut_exactly, &layout->arena, &list));
    }
    for (size_t i = 0; i < list.count; i++)
        add_piece(layout, (Piece){source->index, .extent = list.extents[i]});
    return STATUS_OK;
}

static void add_partitions(Layout *layout, const DraftStep *source) {
    const PlannedStore *store = source->read;
    uint64_t first_row = 0;
    for (size_t p = 0; p < store->partition_count; first_row += store->partition_rows[p++]) {
        if (store->skips_empty && store->partition_rows[p] == 0) continue;
        uint32_t owner = store->owners ? store->owners[p]
                                       : (uint32_t)partition_owner(p, layout->drafts->options.rank_count);
        add_piece(layout, (Piece){source->index, owner, .partition = p, .first_row = first_row});
    }
}

static void deal_extents(Layout *layout, const Draft *draft) {
    uint64_t *sizes = ARENA_NEW(&layout->arena, uint64_t, layout->piece_count);
    uint32_t *owners = ARENA_NEW(&layout->arena, uint32_t, layout->piece_count);
    Piece *end = layout->pieces + layout->piece_count;
    size_t count = 0;
    for (const Piece *piece = layout->pieces; piece < end; piece++) {
        const DraftStep *source = draft->steps[piece->source];
        if (source->step.kind != STEP_EXTRACT) continue;
        sizes[count++] =
            MIN(piece->extent.end, source->rel->extract.files[piece->extent.file].size) - piece->extent.begin;
    }
    extents_deal(sizes, count, layout->drafts->options.rank_count, owners);
    for (Piece *piece = layout->pieces; piece < end; piece++)
        if (draft->steps[piece->source]->step.kind == STEP_EXTRACT) piece->owner = *owners++;
}

static Status find_pieces(Layout *layout, const Draft *draft, bool cut_exactly) {
    const PlanOptions *options = &layout->drafts->options;
    uint64_t total = 0;
    for (size_t i = 0; i < draft->step_count; i++)
        if (draft->steps[i]->step.kind == STEP_EXTRACT) total += extract_bytes(draft->steps[i]->rel);
    uint64_t extent_size = extent_size_for(total, options->rank_count, options->extent_size);
    for (size_t i = 0; i < draft->step_count; i++) {
        const DraftStep *step = draft->steps[i];
        if (step->step.kind == STEP_EXTRACT) TRY(add_extents(layout, step, extent_size, cut_exactly));
        if (step->step.kind == STEP_VALUES) add_piece(layout, (Piece){.source = i});
        if (step->step.kind == STEP_READ) add_partitions(layout, step);
    }
    if (layout->piece_count > 0) deal_extents(layout, draft);
    return STATUS_OK;
}

/* Rows that are kept stay with the piece that they came from, and so with its owner and in its place. */
static void partition_kept_rows(Layout *layout, const Draft *draft) {
    uint32_t *owners = NULL;
    for (size_t i = 0; i < draft->step_count; i++) {
        if (draft->steps[i]->step.kind != STEP_KEEP) continue;
        if (!owners) {
            owners = ARENA_NEW(&layout->drafts->arena, uint32_t, layout->piece_count);
            for (size_t p = 0; p < layout->piece_count; p++) owners[p] = layout->pieces[p].owner;
        }
        draft->steps[i]->filled->owners = owners;
        draft->steps[i]->filled->partition_count = layout->piece_count;
    }
}

/* A store can be freed as it is read if nothing reads it afterwards: no other step, and no second run. */
static void mark_last_readers(const Draft *draft, Step *steps) {
    if (draft->source_count > 1 || steps[0].kind != STEP_READ) return;
    for (size_t i = 0; i < draft->step_count; i++) {
        const PlannedStore *store = draft->steps[i]->read;
        steps[i].consumes = store && store->users == 0;
        for (size_t other = 0; steps[i].consumes && other < draft->step_count; other++)
            steps[i].consumes = other == i || draft->steps[other]->read != store;
    }
}

static void put_stage(Layout *layout, const Draft *draft) {
    Stage stage = {.number = layout->drafts->stages_run};
    buffer_append(layout->out, &stage, sizeof stage);
    partition_kept_rows(layout, draft);
    Step *steps = ARENA_NEW(&layout->arena, Step, draft->step_count);
    for (size_t i = 0; i < draft->step_count; i++) steps[i] = put_step(layout, draft->steps[i]);
    mark_last_readers(draft, steps);
    stage.steps = PUT(layout, steps, draft->step_count);
    stage.pieces = PUT(layout, layout->pieces, layout->piece_count);
    stage.spent_stores = PUT(layout, layout->spent, layout->spent_count);
    stage.size = start_span(layout->out).at;
    memcpy(layout->out->bytes, &stage, sizeof stage);
}

Status draft_to_stage(Drafts *drafts, const Draft *draft, bool cut_exactly, Buffer *out) {
    Layout layout = {.drafts = drafts, .out = out};
    Status status = find_pieces(&layout, draft, cut_exactly);
    if (!status.error) put_stage(&layout, draft);
    arena_free(&layout.arena);
    return status_first(status, layout.status);
}
