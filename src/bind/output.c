/* OUTPUT. */
#include "bind/output.h"

#include <search.h>

#include "bind/output_set.h"
#include "bind/user_operator.h"
#include "partition/decompress.h"
#include "partition/pattern.h"

#define FIRST_PART "0000000"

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

/* One file, which all ranks write, is as fast as many. */
static Status number_the_part(Pattern *pattern) {
    bool in_file_name = true, has_number = false;
    for (PatternPart *part = pattern->parts + pattern->count - 1; part-- > pattern->parts;) {
        if (part->kind == PATTERN_SLASH) in_file_name = false;
        if (part->kind != PATTERN_ANY) continue;
        if (has_number || !in_file_name)
            return compile_error(0, "an output's path may have {*} only once, and only in the file name");
        has_number = true;
        *part = (PatternPart){PATTERN_TEXT, .text = FIRST_PART, .length = strlen(FIRST_PART)};
    }
    return STATUS_OK;
}

static Status resolve_output(Binder *binder, const char *written, FormatKind format, ResolvedPath *path,
                             Pattern *pattern) {
    TRY(path_resolve(&binder->options->data_root, written, binder->arena, path));
    size_t length = strlen(written);
    if (strchr("/\\", written[length - 1]))
        return compile_error(0, "the path %s names a folder, not a file", quote_value(written, length).text);
    if (format == FORMAT_PARQUET && compression_of(path->given) != COMPRESSION_NONE)
        return status_hint(compile_error(0, "a Parquet file cannot be compressed as a whole"),
                           "drop the last extension: its pages are compressed, as columnOptions says");
    const char *fault = output_path_fault(path->given, true);
    if (fault) return compile_error(0, "cannot write '%s': %s", path->shown, fault);
    TRY(pattern_parse(path->given, binder->arena, pattern));
    return number_the_part(pattern);
}

static bool has_names(const Pattern *pattern) {
    for (size_t i = 0; i < pattern->count; i++)
        if (pattern->parts[i].name) return true;
    return false;
}

static ResolvedPath plain_path(Binder *binder, ResolvedPath path, const Pattern *pattern) {
    return path_with(path, pattern_text(pattern, 0, pattern->count - 1, binder->arena), binder->arena);
}

Status resolve_one_output(Binder *binder, const char *written, FormatKind format, ResolvedPath *path) {
    Pattern pattern = {0};
    TRY(resolve_output(binder, written, format, path, &pattern));
    if (has_names(&pattern))
        return compile_error(0, "a sink is one file, so its path '%s' cannot have a {name} in it", written);
    *path = plain_path(binder, *path, &pattern);
    return STATUS_OK;
}

/* With `is_sorted`, the rows come through projections from a sort that is the output's own. */
static Rel *in_one_piece(Binder *binder, SourcePos pos, Rel *rows, bool is_sorted) {
    if (!is_sorted) {
        rows = add_rel_over(binder, REL_SORT, pos, rows);
        rows->sort.fetch = FETCH_ALL;
    }
    Rel *sort = rows;
    while (sort->kind != REL_SORT) sort = sort->inputs[0];
    sort->sort.is_serial = true;
    return rows;
}

static Status add_output(Binder *binder, SourcePos pos, Rel *rows, bool is_ordered, const char *path,
                         const FileFormat *format) {
    OutputRel file = {.parquet_columns = ARENA_NEW(binder->arena, ParquetColumn, rows->column_count)};
    memcpy(&file.format, format, sizeof *format);
    Pattern pattern = {0};
    TRY(status_at(resolve_output(binder, path, format->kind, &file.path, &pattern), pos));
    if (has_names(&pattern))
        TRY(status_at(bind_output_set(binder, pos, &pattern, is_ordered, &rows, &file), pos));
    else
        file.path = plain_path(binder, file.path, &pattern);
    if (format->is_atomic) rows = in_one_piece(binder, pos, rows, is_ordered || file.file_set);
    Rel *rel = add_rel_over(binder, REL_OUTPUT, pos, rows);
    rel->output = file;
    Rel **first = (Rel **)tsearch(rel, &binder->output_tree, compare_outputs);
    if (!first) return compile_error(pos, "out of memory");
    if (*first == rel) return STATUS_OK;
    return status_hint(compile_error(pos, "an earlier OUTPUT already writes '%s'", file.path.shown),
                       "to write both rowsets to one file, combine them with UNION ALL");
}

Status add_file_output(Binder *binder, SourcePos pos, Rel *rows, const char *path, const FileFormat *format) {
    return add_output(binder, pos, rows, false, path, format);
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
    CSharpCode instance;
    TRY(bind_any_format(binder, output->outputter, FOR_OUTPUTTER, &call, &instance));
    for (size_t i = 0; i < rows->column_count && call.format.kind != FORMAT_USER; i++)
        TRY(check_file_column(call.format.kind, &rows->columns[i], FOR_OUTPUTTER, output->source->pos));
    TRY(add_output(binder, output->path->pos, rows, output->order.key_count > 0, path, &call.format));
    Rel *rel = binder->plan->rels[binder->plan->rel_count - 1];
    rel->pos = pos;
    finish_outputter(binder, &instance, rel);
    if (call.format.kind != FORMAT_PARQUET) return STATUS_OK;
    return bind_parquet_options(binder, output->outputter, rel->columns, output_file_column_count(rel),
                                &rel->output.format.parquet, rel->output.parquet_columns);
}
