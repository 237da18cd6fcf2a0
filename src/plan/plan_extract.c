/* EXTRACT: its step, the rows that it rejects, and the pass in which EXTRACT * looks at every value. */
#include "bind/table_data.h"
#include "column/block.h"
#include "formats/survey.h"
#include "partition/decompress.h"
#include "plan/planning.h"

#define GUESSED_PARQUET_RATIO 3

uint64_t extract_bytes(const Rel *rel) {
    const ExtractRel *extract = &rel->extract;
    uint64_t bytes = 0;
    for (size_t f = 0; f < extract->file_count; f++)
        bytes += guessed_text_size(extract->files[f].path.host, extract->files[f].size);
    return extract->format.kind == FORMAT_PARQUET ? GUESSED_PARQUET_RATIO * bytes : bytes;
}

static const Type *reject_types(Planner *planner, const Rel *rejects) {
    Type *types = ARENA_NEW(planner_arena(planner), Type, REJECT_COLUMNS);
    for (size_t c = 0; c < REJECT_COLUMNS; c++)
        types[c] = c == REJECT_TEXT ? planner->usages[rejects->id].columns[c] : rejects->columns[c].type;
    return types;
}

/* Bad rows are kept where they are met. Their lines can be numbered only once every extent has been read. */
void plan_extract(Planner *planner, const Rel *rel) {
    DraftStep *step =
        plan_source(planner, rel, STEP_EXTRACT,
                    (double)extract_bytes(rel) / (GUESSED_FIELD_BYTES * (double)rel->column_count));
    const Rel *rejects = rel->extract.rejects;
    if (!rejects) return;
    DraftStep *keep = draft_sink(&planner->drafts, step, STEP_KEEP, rel, reject_types(planner, rejects), 0);
    step->consumer_count--; /* it takes the bad rows, not the good ones */
    step->rejects = keep;
    keep->column_count = REJECT_COLUMNS;
    keep->filled->size = (Size){0};
    keep->filled->skips_empty = true;
    planner->reject_keeps[rejects->id] = keep;
}

void plan_rejects(Planner *planner, const Rel *rel) {
    const DraftStep *keep = planner->reject_keeps[rel->id];
    DraftStep *step = add_last_step(planner, read_after(planner, keep), STEP_REJECTS, rel);
    step->source = keep;
}

static void number_rejected_lines(Drafts *drafts, const DraftStep *extract, const Stage *stage,
                                  NoteList notes) {
    const Piece *pieces = STAGE_ITEMS(stage, Piece, stage->pieces);
    uint64_t *lines_before = ARENA_NEW(&drafts->arena, uint64_t, stage->pieces.count), lines = 0;
    for (size_t i = 0; i < notes.count; i++) {
        size_t piece = notes.notes[i].piece;
        if (pieces[piece].extent.begin == 0) lines = 0;
        lines_before[piece] = lines;
        lines += load_u64(notes.notes[i].bytes);
    }
    extract->rejects->filled->lines_before = lines_before;
}

RejectsStep lay_out_rejects(const DraftStep *draft, Buffer *out) {
    const PlannedStore *store = draft->source->filled;
    return (RejectsStep){SPAN_PUT(out, store->lines_before, store->partition_count),
                         draft->source->rel->extract.max_failures};
}

static Status put_path_values(const DraftStep *draft, const InputFile *file, Arena *scratch, Buffer *out,
                              Span *span) {
    const int32_t *path_values = draft->rel->extract.path_values;
    Batch row = batch_new(1, draft->column_count, scratch);
    size_t count = 0;
    for (size_t c = 0; c < draft->column_count; c++)
        if (path_values[c] >= 0)
            row.columns[count++] =
                vector_repeat(draft->columns[c].id, file->values[path_values[c]], 1, scratch);
    row.column_count = count;
    *span = span_start(out);
    TRY(block_encode(&row, 0, 1, out));
    *span = span_end(out, *span);
    return STATUS_OK;
}

static Status put_files(const DraftStep *draft, Arena *arena, Buffer *out, Span *span) {
    const ExtractRel *extract = &draft->rel->extract;
    StageFile *files = ARENA_NEW(arena, StageFile, extract->file_count);
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t f = 0; f < extract->file_count && !status.error; f++, arena_reset(&scratch)) {
        const InputFile *file = &extract->files[f];
        files[f] =
            (StageFile){span_put_text(out, file->path.host), file->path.shown - file->path.host, file->size};
        if (extract->table) files[f].slice = table_file_slice(extract->table, file);
        status = put_path_values(draft, file, &scratch, out, &files[f].values);
    }
    arena_free(&scratch);
    *span = SPAN_PUT(out, files, extract->file_count);
    return status;
}

Status lay_out_extract(const DraftStep *draft, Arena *arena, Buffer *out, ExtractStep *step) {
    const Rel *rel = draft->rel;
    const ExtractRel *extract = &rel->extract;
    StageField *fields = ARENA_NEW(arena, StageField, draft->column_count);
    size_t count = 0;
    for (size_t c = 0; c < draft->column_count; c++) {
        if (extract->path_values[c] >= 0) continue;
        Span name = span_put_text(out, rel->columns[c].name);
        fields[count++] =
            (StageField){name, extract->table ? span_put_text(out, extract->table->stored_names[c]) : name,
                         rel->columns[c].type, extract->guesses ? extract->guesses[c] : GUESS_NONE, c};
    }
    if (extract->table) step->table = span_put_text(out, extract->table->name);
    step->format = extract->format;
    step->fields = SPAN_PUT(out, fields, count);
    step->projection = SPAN_PUT(out, extract->projection, extract->projection_count);
    step->rejects_step = draft->rejects ? draft->rejects->index : 0;
    step->max_failures = extract->max_failures;
    return put_files(draft, arena, out, &step->files);
}

Status plan_survey(const Rel *extract, const PlanOptions *options, Dispatcher *dispatcher, Survey *survey) {
    Drafts drafts = {.options = *options, .dispatcher = dispatcher};
    DraftStep *step = draft_step(&drafts, NULL, STEP_EXTRACT, extract, NULL, 0);
    step->step.extract.surveys = true;
    step->survey = survey;
    Status status = draft_run(&drafts, step->draft);
    arena_free(&drafts.arena);
    return status;
}

void extract_take_notes(Drafts *drafts, const DraftStep *draft, const Stage *stage, NoteList notes) {
    if (draft->rejects) number_rejected_lines(drafts, draft, stage, notes);
    for (size_t i = 0; draft->survey && i < notes.count; i++)
        survey_merge(draft->survey, notes.notes[i].bytes, notes.notes[i].size);
}
