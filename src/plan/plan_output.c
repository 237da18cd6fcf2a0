/* OUTPUT. */
#include "plan/planning.h"

Status plan_output(Planner *planner, const Rel *rel) {
    plan_in_place(planner, rel, STEP_OUTPUT, 1);
    return STATUS_OK;
}

bool output_runs_stages(const Rel *rel) { return rel->kind != REL_OUTPUT; }

uint64_t output_piece_size(const DraftStep *draft) { return draft->step.kind != STEP_OUTPUT; }

bool output_may_rerun(const DraftStep *draft) { return draft->step.kind != STEP_OUTPUT; }

OutputStep lay_out_output(Drafts *drafts, const DraftStep *draft, Buffer *out) {
    const Rel *rel = draft->rel;
    Span *names = ARENA_NEW(&drafts->arena, Span, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) names[c] = span_put_text(out, rel->columns[c].name);
    OutputStep step = {.format = rel->output.format, .column_names = SPAN_PUT(out, names, rel->column_count)};
    step.parquet_columns = SPAN_PUT(out, rel->output.parquet_columns, rel->column_count);
    step.pending_path = span_put_text(out, drafts->dispatcher->pending_path(drafts->dispatcher, rel));
    step.name = span_put_text(out, rel->output.path.shown);
    return step;
}

bool output_needs_rerun(Drafts *drafts, DraftStep *draft, NoteList notes) {
    (void)drafts, (void)draft, (void)notes;
    return false;
}
