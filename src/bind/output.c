/* OUTPUT. */
#include <search.h>

#include "bind/binder.h"

static int compare_outputs(const void *a, const void *b) {
    return strcmp(((const Rel *)a)->output.path.host, ((const Rel *)b)->output.path.host);
}

/* Nothing is ever deleted, so only its type matters. */
static Status check_expiration(Binder *binder, const Node *node) {
    Expr *expiration;
    TRY(bind_expression(binder, &(Scope){0}, node, &expiration));
    if (expiration->type.id == TYPE_TIMESPAN || expiration->type.id == TYPE_DATETIME) return STATUS_OK;
    return compile_error(node->pos, "EXPIRATION takes a TimeSpan or a DateTime, not %s",
                         type_name(expiration->type).text);
}

Status add_file_output(Binder *binder, SourcePos pos, Rel *rows, const char *path, const FileFormat *format) {
    OutputRel file = {.parquet_columns = ARENA_NEW(binder->arena, ParquetColumn, rows->column_count)};
    memcpy(&file.format, format, sizeof *format);
    TRY(status_at(path_resolve(&binder->options->data_root, path, binder->arena, &file.path), pos));
    size_t length = strlen(path);
    if (strchr("/\\", path[length - 1]))
        return compile_error(pos, "the path %s names a folder, not a file", quote_value(path, length).text);
    Rel *rel = add_rel_over(binder, REL_OUTPUT, pos, rows);
    rel->output = file;
    Rel **first = (Rel **)tsearch(rel, &binder->output_tree, compare_outputs);
    if (!first) return compile_error(pos, "out of memory");
    if (*first == rel) return STATUS_OK;
    return status_hint(compile_error(pos, "an earlier OUTPUT already writes '%s'", file.path.shown),
                       "to write both rowsets to one file, combine them with UNION ALL");
}

Status bind_output(Binder *binder, SourcePos pos, const Output *output) {
    Scope scope;
    Rel *rows;
    const char *path;
    FormatCall call;
    TRY(bind_source(binder, output->source, &scope));
    TRY(bind_path(binder, output->path, &path));
    if (output->expiration) TRY(check_expiration(binder, output->expiration));
    TRY(bind_order_by(binder, &scope, &output->order, NULL, &rows));
    TRY(bind_format(binder, output->outputter, FOR_OUTPUTTER, &call));
    for (size_t i = 0; i < rows->column_count; i++)
        TRY(check_file_column(call.format.kind, &rows->columns[i], FOR_OUTPUTTER, output->source->pos));
    TRY(add_file_output(binder, output->path->pos, rows, path, &call.format));
    Rel *rel = binder->plan->rels[binder->plan->rel_count - 1];
    rel->pos = pos;
    if (call.format.kind != FORMAT_PARQUET) return STATUS_OK;
    return bind_parquet_options(binder, output->outputter, FOR_OUTPUTTER, rel->columns, rel->column_count,
                                &rel->output.format.parquet, rel->output.parquet_columns);
}
