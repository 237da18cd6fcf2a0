/* What a Data Accelerator script reads besides its whole input: reference data, and a TIMEWINDOW. */
#include "bind/flow_tables.h"
#include "bind/lowering.h"
#include "bind/text_arguments.h"

static Status find_reference_file(Binder *binder, const char *path, ExtractRel *extract) {
    const DataRoot *root = &binder->options->data_root;
    PathColumn *names;
    size_t count;
    TRY(file_set_names(root, path, binder->arena, &names, &count));
    if (count > 0) return compile_error(0, "the path of a reference table cannot have {%s}", names[0].name);
    return file_set_find(root, path, NULL, 0, binder->arena, &extract->files, &extract->file_count);
}

Status bind_flow_reference(Binder *binder, const FlowReference *reference, SourcePos pos, Rel **rel) {
    *rel = add_rel(binder, REL_EXTRACT, pos, NULL, 0);
    ExtractRel *extract = &(*rel)->extract;
    extract->max_failures = NO_FAILURE_LIMIT;
    TextOptions *options = &extract->format.text;
    text_is_character(reference->delimiter, &options->delimiter);
    options->quote = '"';
    options->quoting = options->has_header = options->is_reference = true;
    options->has_null_escape = true; /* which is empty, so "" is null too */
    TRY(status_at(find_reference_file(binder, reference->path, extract), pos));
    Status status = status_at(infer_columns(binder, *rel, TYPE_STRING), pos);
    if (!status.error || *status.error->place) return status;
    status_free(status);
    return compile_error(pos, "the file '%s' of the reference table '%s' has no header row", reference->path,
                         reference->name);
}

static Expr *ticks_constant(Binder *binder, SourcePos pos, TypeId type, int64_t ticks) {
    return expr_constant(binder->arena, pos, type_of(type), (Value){.i64 = ticks});
}

/* C#'s operators serve here, since with a null they are false. */
static Status keep_if(Binder *binder, Expr *left, BinaryOp op, Expr *right, Rel **rel) {
    Expr *holds;
    TRY(typing_binary(&binder->typing, right->pos, op, left, right, &holds));
    *rel = add_filter(binder, *rel, holds);
    return STATUS_OK;
}

/* B - d <= t < B */
static Status keep_before_batch(Binder *binder, const TableSource *table, Expr *time, Rel **rel) {
    int64_t end = binder->options->flow->batch_time, start = MAX(end - table->window_ticks, 0);
    TRY(keep_if(binder, time, BINARY_GREATER_EQUAL,
                ticks_constant(binder, table->window_pos, TYPE_DATETIME, start), rel));
    return keep_if(binder, time, BINARY_LESS, ticks_constant(binder, table->window_pos, TYPE_DATETIME, end),
                   rel);
}

/* L - t < d, where one row with the latest time L is joined to every row. */
static Status keep_latest(Binder *binder, const TableSource *table, Expr *time, Rel **rel) {
    SourcePos pos = table->window_pos;
    Rel *input = *rel;
    Groups whole = {0};
    Type type = groups_aggregate(binder, &whole, AGGREGATE_MAX, time, pos)->type;
    *rel = add_join(binder, pos, input, add_groups(binder, pos, input, &whole), (JoinRel){0});
    Expr *latest = expr_column(binder->arena, pos, type, input->column_count), *age;
    TRY(typing_binary(&binder->typing, pos, BINARY_SUBTRACT, latest, time, &age));
    TRY(keep_if(binder, age, BINARY_LESS, ticks_constant(binder, pos, TYPE_TIMESPAN, table->window_ticks),
                rel));
    Items columns = items_of(binder, input, input->column_count);
    *rel = add_projection(binder, pos, *rel, &columns);
    return STATUS_OK;
}

Status bind_time_window(Binder *binder, const TableSource *table, Rel *input, Expr *time, Rel **rel) {
    *rel = input;
    return binder->options->flow->has_batch_time ? keep_before_batch(binder, table, time, rel)
                                                 : keep_latest(binder, table, time, rel);
}
