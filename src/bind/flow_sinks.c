/* Each table that goes to a sink is an output of its own, which cluster/commit_sinks.c takes to the sink. */
#include "bind/flow_sinks.h"

#include <stdlib.h>
#include <strings.h>

#include "bind/output.h"
#include "column/name_index.h"
#include "column/shape.h"

static int compare_names(const void *a, const void *b) {
    const char *first = ((const Column *)a)->name, *second = ((const Column *)b)->name;
    return names_compare(first, strlen(first), second, strlen(second));
}

static Status check_names_differ(Binder *binder, const SinkUse *use) {
    size_t count = use->rows->column_count;
    if (count == 0)
        return compile_error(use->table.pos, "the table '%s' has no columns to send to the sink '%s'",
                             use->table.text, use->sink->name);
    Column *sorted = arena_copy(binder->arena, use->rows->columns, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_names);
    for (size_t c = 1; c < count; c++)
        if (compare_names(&sorted[c - 1], &sorted[c]) == 0)
            return status_hint(
                compile_error(use->table.pos,
                              "the table '%s' has the column '%s' twice, so it cannot go to the sink '%s'",
                              use->table.text, sorted[c].name, use->sink->name),
                "give one of them another name with AS");
    return STATUS_OK;
}

/* All take null, and a column of bare NULLs is one of strings. */
static Type sink_type(Type type) { return type.id == TYPE_NONE ? type_of(TYPE_STRING) : type_nullable(type); }

static Status disagree(const SinkUse *first, const SinkUse *use, const char *difference) {
    return status_hint(
        compile_error(use->table.pos,
                      "the tables '%s' and '%s' go to the sink '%s', and so must have the same "
                      "columns, but %s",
                      first->table.text, use->table.text, use->sink->name, difference),
        "only json and command sinks take tables that differ");
}

static Status check_tables_agree(Binder *binder, const SinkUse *first, const SinkUse *use) {
    if (use->sink->kind == SINK_JSON || use->sink->kind == SINK_COMMAND) return STATUS_OK;
    size_t count = first->rows->column_count, other_count = use->rows->column_count;
    for (size_t c = 0; c < MIN(count, other_count); c++) {
        const Column *a = &first->rows->columns[c], *b = &use->rows->columns[c];
        if (compare_names(a, b) != 0 || !type_equal(sink_type(a->type), sink_type(b->type)))
            return disagree(first, use,
                            arena_printf(binder->arena, "one has '%s' (%s) where the other has '%s' (%s)",
                                         a->name, sql_type_name(a->type).text, b->name,
                                         sql_type_name(b->type).text));
    }
    if (count == other_count) return STATUS_OK;
    return disagree(first, use, arena_printf(binder->arena, "they have %zu and %zu", count, other_count));
}

static Rel *with_sink_types(Binder *binder, SourcePos pos, Rel *rows) {
    Items items = items_of(binder, rows, rows->column_count);
    for (size_t c = 0; c < items.count; c++) {
        if (items.columns[c].type.id != TYPE_NONE) continue;
        items.columns[c].type = type_of(TYPE_STRING);
        items.values[c] = expr_constant(binder->arena, pos, items.columns[c].type, (Value){.is_null = true});
    }
    Rel *output = add_rel_over(binder, REL_OUTPUT, pos, add_projection(binder, pos, rows, &items));
    output->columns = arena_copy(binder->arena, items.columns, items.count * sizeof(Column));
    for (size_t c = 0; c < items.count; c++) output->columns[c].type.nullable = true;
    return output;
}

static void choose_format(Binder *binder, Rel *rel) {
    static const FormatKind kinds[] = {
        [SINK_JSON] = FORMAT_JSON,     [SINK_CSV] = FORMAT_TEXT,     [SINK_PARQUET] = FORMAT_PARQUET,
        [SINK_SQLITE] = FORMAT_BLOCKS, [SINK_COMMAND] = FORMAT_JSON,
    };
    FileFormat *format = &rel->output.format;
    format->kind = kinds[rel->output.sink->kind];
    format->is_sink = true;
    format->text.delimiter = ',';
    format->text.quote = '"';
    format->text.quoting = format->text.header = true;
    set_parquet_defaults(rel->column_count, &format->parquet);
    rel->output.parquet_columns = ARENA_NEW(binder->arena, ParquetColumn, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) {
        Type type = rel->columns[c].type;
        ParquetColumn *column = &rel->output.parquet_columns[c];
        column->has_precision = column->has_scale = true;
        if (type_is_date(type)) column->time_unit = PARQUET_DAYS;
        if (type.id != TYPE_DECIMAL) continue;
        column->precision = type_precision(type);
        column->scale = type_scale(type);
    }
}

/* The hidden files of a command lie in the data root. What is shown for them, and for those of a database,
 * never ends as the name of a compressed file does. */
static Status choose_path(Binder *binder, OutputRel *output) {
    const FlowSink *sink = output->sink;
    if (sink->kind == SINK_COMMAND) {
        output->path = (ResolvedPath){arena_printf(binder->arena, "%s/{}", binder->options->data_root.folder),
                                      arena_printf(binder->arena, "%s (command)", sink->name), ""};
        return STATUS_OK;
    }
    TRY(resolve_one_output(binder, sink->path, output->format.kind, &output->path));
    if (sink->kind == SINK_SQLITE)
        output->path.shown = arena_printf(binder->arena, "%s (table %s)", output->path.shown, sink->table);
    return STATUS_OK;
}

static Status check_targets_differ(const Rel *earlier, const Rel *rel) {
    const FlowSink *a = earlier->output.sink, *b = rel->output.sink;
    if (!a->path || !b->path || strcmp(earlier->output.path.host, rel->output.path.host) != 0)
        return STATUS_OK;
    if (a->table && b->table && strcasecmp(a->table, b->table) != 0) return STATUS_OK;
    return status_hint(compile_error(rel->pos, "the sinks '%s' and '%s' both write '%s'", a->name, b->name,
                                     rel->output.path.shown),
                       "to put several tables in one place, send them to one sink");
}

/* The first table of a sink. */
typedef struct FirstUse {
    const SinkUse *use;
    Rel *rel;
} FirstUse;

static Status follow_first(Binder *binder, FirstUse first, const SinkUse *use, Rel *rel) {
    first.rel->output.format.is_share = rel->output.format.is_share = use->sink->kind != SINK_SQLITE;
    return check_tables_agree(binder, first.use, use);
}

Status bind_sinks(Binder *binder, const SinkUse *uses, size_t count) {
    FirstUse *firsts = NULL;
    size_t first_count = 0;
    for (const SinkUse *use = uses; use < uses + count; use++) {
        TRY(check_names_differ(binder, use));
        Rel *rel = with_sink_types(binder, use->table.pos, use->rows);
        rel->output.sink = use->sink;
        choose_format(binder, rel);
        TRY(status_at(choose_path(binder, &rel->output), rel->pos));
        size_t f = 0;
        for (; f < first_count && firsts[f].use->sink != use->sink; f++)
            TRY(check_targets_differ(firsts[f].rel, rel));
        if (f < first_count)
            TRY(follow_first(binder, firsts[f], use, rel));
        else
            ARENA_PUSH(binder->arena, firsts, first_count, (FirstUse){use, rel});
    }
    return STATUS_OK;
}
