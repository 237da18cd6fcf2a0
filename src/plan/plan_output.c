/* OUTPUT.
 *
 * A Parquet column of decimals has one precision and scale, which only the last value may settle. The stage
 * starts with a guess. Its first run stops at the first value that does not fit, since the next guess is then
 * most often right; a later run measures to the end. So there are at most three, or four if a
 * scale that is found late makes an earlier value too long. */
#include "bind/output_set.h"
#include "bind/table_data.h"
#include "formats/parquet_write_decimals.h"
#include "plan/planning.h"

#define ROW_GROUP_INPUT (128 * MIB)

Status plan_output(Planner *planner, const Rel *rel) {
    plan_in_place(planner, rel, STEP_OUTPUT, 1);
    return STATUS_OK;
}

/* A row group ends with its piece. Small inputs are still cut finer, to keep all ranks busy. */
uint64_t output_piece_size(const DraftStep *draft) {
    return draft->rel->output.format.kind == FORMAT_PARQUET ? ROW_GROUP_INPUT : 0;
}

bool output_measures_column(const FileFormat *format, Type type, ParquetColumn column) {
    return format->kind == FORMAT_PARQUET && !format->parquet.exact &&
           !(column.has_precision && column.has_scale) && type_contains(type, TYPE_DECIMAL);
}

bool output_may_rerun(const DraftStep *draft) {
    const Rel *rel = draft->rel;
    for (size_t c = 0; c < output_file_column_count(rel); c++)
        if (output_measures_column(&rel->output.format, rel->columns[c].type, rel->output.parquet_columns[c]))
            return true;
    return false;
}

/* All inserts of a job share one folder, in which each run of each has names of its own. */
static const char *pending_path(Drafts *drafts, const DraftStep *draft) {
    const Rel *rel = draft->rel;
    const char *path = drafts->dispatcher->pending_path(drafts->dispatcher, rel);
    if (!rel->output.file_set) return path;
    if (!rel->output.table) return arena_printf(&drafts->arena, "%s/", path);
    return arena_printf(&drafts->arena, "%s/%u-%u-", path, rel->id, draft->step.output.runs_ended);
}

OutputStep lay_out_output(Drafts *drafts, const DraftStep *draft, Buffer *out) {
    const Rel *rel = draft->rel;
    const OutputFileSet *set = rel->output.file_set;
    size_t count = output_file_column_count(rel);
    Span *names = ARENA_NEW(&drafts->arena, Span, count);
    for (size_t c = 0; c < count; c++) names[c] = span_put_text(out, rel->columns[c].name);
    OutputStep step = {rel->output.format, rel->id, draft->step.output.runs_ended, set != NULL};
    step.column_names = SPAN_PUT(out, names, count);
    step.parquet_columns = SPAN_PUT(out, rel->output.parquet_columns, count);
    step.pending_path = span_put_text(out, pending_path(drafts, draft));
    if (rel->output.table)
        step.format.parquet.row_group_rows = table_write_group_rows(rel->output.table, draft->size.rows);
    step.name = span_put_text(out, rel->output.path.shown);
    if (!set) return step;
    step.prefix = span_put_text(out, set->prefix);
    step.suffix = span_put_text(out, set->suffix);
    return step;
}

bool output_needs_rerun(DraftStep *draft, NoteList notes) {
    bool was_first_run = draft->step.output.runs_ended++ == 0, widens = false;
    for (size_t i = 0; i < notes.count; i++) {
        const OutputNote *note = (const OutputNote *)notes.notes[i].bytes;
        if (note->kind != NOTE_WIDER_DECIMALS) continue;
        for (size_t c = 0; c < output_file_column_count(draft->rel); c++)
            parquet_merge_decimal(&draft->rel->output.parquet_columns[c],
                                  ((const ParquetColumn *)(note + 1))[c]);
        widens = true;
        if (was_first_run) break; /* a later piece may have been cut inside a quoted field */
    }
    return widens;
}
