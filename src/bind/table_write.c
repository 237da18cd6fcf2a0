/* Gives each inserted row a file, and sorts the rows by that and then by the index.
 *
 * A file's number has the index of its partition in its upper half. The lower half is the number of its slice
 * under HASH, and of its range under RANGE. It is 0 where one sorted file for a partition will do. */
#include <stdlib.h>

#include "bind/formats.h"
#include "bind/lowering.h"
#include "bind/output_set.h"
#include "bind/table_data.h"
#include "bind/typing_internal.h"
#include "column/slices.h"

enum { PARTITION_SHIFT = 32 };

typedef struct Writing {
    Formula formula;
    const CatalogTable *table;
    InsertSize size;
    bool is_routed; /* the rows may be of several partitions */
    Rel *rows;      /* the table's columns, the partition, and any more */
} Writing;

static Expr *call(Writing *self, const char *name, Expr *const *args, size_t count) {
    return typing_call(&self->formula.binder->typing, self->formula.pos, name, type_of(TYPE_LONG), args,
                       count);
}

static Expr *last_column(Writing *self, const Rel *rel) {
    return formula_column(&self->formula, rel, rel->column_count - 1);
}

static Expr *partition_of_row(Writing *self) {
    return formula_column(&self->formula, self->rows, self->table->column_count);
}

static Expr *with_stored_rows(Writing *self, Expr *rows) {
    return formula_binary(&self->formula, rows, BINARY_ADD,
                          formula_long(&self->formula, (int64_t)self->size.stored_rows));
}

static Rel *count_rows(Writing *self, bool by_partition) {
    Binder *binder = self->formula.binder;
    Groups groups = {0};
    if (by_partition) groups_key(binder, &groups, partition_of_row(self));
    groups_aggregate(binder, &groups, AGGREGATE_COUNT_ROWS, NULL, self->formula.pos);
    return add_groups(binder, self->formula.pos, self->rows, &groups);
}

/* Joins each row to the number of bits by which its partition is cut. */
static Expr *bits_of_row(Writing *self) {
    Formula *f = &self->formula;
    Binder *binder = f->binder;
    if (self->size.is_small) return formula_long(f, 0);
    Rel *counts = count_rows(self, false);
    if (self->is_routed) counts = add_join(binder, f->pos, count_rows(self, true), counts, (JoinRel){0});
    Items bits = items_of(binder, counts, self->is_routed);
    items_add(binder, &bits, UNNAMED,
              call(self, "slice bits",
                   EXPRS(formula_column(f, counts, self->is_routed),
                         with_stored_rows(self, last_column(self, counts)))));
    JoinRel join = {.key_count = self->is_routed,
                    .keys = {numbers_from(self->table->column_count, 1, binder->arena),
                             numbers_from(0, 1, binder->arena)}};
    self->rows = add_join(binder, f->pos, self->rows, add_projection(binder, f->pos, counts, &bits), join);
    return last_column(self, self->rows);
}

static Expr *slice_of_row(Writing *self) {
    CatalogKeys keys = self->table->distribution;
    Expr **args = ARENA_NEW(self->formula.binder->arena, Expr *, 1 + keys.count);
    args[0] = bits_of_row(self);
    for (size_t k = 0; k < keys.count; k++)
        args[1 + k] = formula_column(&self->formula, self->rows,
                                     catalog_column_by_id(self->table, keys.keys[k].column_id));
    return call(self, "slice", args, 1 + keys.count);
}

/* The column, and then the keys. */
static SortKey *order_by(const Writing *self, size_t column, CatalogKeys keys) {
    SortKey *order = ARENA_NEW(self->formula.binder->arena, SortKey, 1 + keys.count);
    order[0].column = column;
    for (size_t k = 0; k < keys.count; k++)
        order[1 + k] =
            (SortKey){catalog_column_by_id(self->table, keys.keys[k].column_id), keys.keys[k].descending};
    return order;
}

/* Numbers the rows in the order of the distribution key, and cuts that order into equal runs. */
static Expr *range_of_row(Writing *self) {
    Formula *f = &self->formula;
    const WindowFunction functions[] = {
        {WINDOW_ROW_NUMBER, {.pos = f->pos}, -FRAME_UNBOUNDED, FRAME_UNBOUNDED},
        {WINDOW_AGGREGATE, {AGGREGATE_COUNT_ROWS, .pos = f->pos}, -FRAME_UNBOUNDED, FRAME_UNBOUNDED}};
    Rel *numbered = self->rows = add_rel_over(f->binder, REL_WINDOW, f->pos, self->rows);
    numbered->window =
        (WindowRel){.sort_key_count = 1 + self->table->distribution.count,
                    .sort_keys = order_by(self, self->table->column_count, self->table->distribution),
                    .function_count = COUNT_OF(functions),
                    .functions = arena_copy(f->binder->arena, functions, sizeof functions)};
    Column *added = widen_rel(f->binder, numbered, COUNT_OF(functions));
    added[0] = added[1] = (Column){UNNAMED, type_of(TYPE_LONG)};
    return formula_binary(
        f, formula_column(f, numbered, numbered->column_count - 2), BINARY_DIVIDE,
        call(self, "range rows", EXPRS(with_stored_rows(self, last_column(self, numbered)))));
}

static bool index_follows_distribution(const CatalogTable *table) {
    return table->distribution.count == 0 ||
           table->distribution.keys[0].column_id == table->index.keys[0].column_id;
}

static Expr *file_of_row(Writing *self) {
    Formula *f = &self->formula;
    Expr *part = table_is_hashed(self->table)                                     ? slice_of_row(self)
                 : self->size.is_small || index_follows_distribution(self->table) ? formula_long(f, 0)
                                                                                  : range_of_row(self);
    Expr *first =
        formula_binary(f, partition_of_row(self), BINARY_MULTIPLY, formula_long(f, 1LL << PARTITION_SHIFT));
    return formula_binary(f, first, BINARY_ADD, part);
}

/* The input of an output to a file set. */
static Rel *sort_into_files(Writing *self) {
    Formula *f = &self->formula;
    Binder *binder = f->binder;
    size_t count = self->table->column_count;
    Expr *file = file_of_row(self);
    Items filed = items_of(binder, self->rows, count);
    items_add(binder, &filed, UNNAMED, file);
    Rel *sorted = add_rel_over(binder, REL_SORT, f->pos, add_projection(binder, f->pos, self->rows, &filed));
    sorted->sort =
        (SortRel){1 + self->table->index.count, order_by(self, count, self->table->index), 0, FETCH_ALL};
    Items stored = items_of(binder, sorted, count);
    for (size_t c = 0; c < count; c++)
        stored.columns[c].name = stored_column_name(&self->table->columns[c], binder->arena);
    items_add(binder, &stored, UNNAMED, typing_as_text(&binder->typing, f->pos, last_column(self, sorted)));
    return add_projection(binder, f->pos, sorted, &stored);
}

Status add_table_write(Binder *binder, SourcePos pos, CatalogEntry *table, Rel *rows, TableWrite write,
                       InsertSize size) {
    Writing self = {{binder, pos}, table->table, size, write.partitions.count > 1, rows};
    Rel *rel = add_rel_over(binder, REL_OUTPUT, pos, sort_into_files(&self));
    TRY(self.formula.status);
    write.is_hashed = table_is_hashed(self.table);
    write.needs_fine_groups = !index_follows_distribution(self.table);
    OutputRel *output = &rel->output;
    output->table = arena_copy(binder->arena, &write, sizeof write);
    output->path = (ResolvedPath){"", catalog_full_name(binder->catalog, table), ""};
    output->file_set = ARENA_NEW(binder->arena, OutputFileSet, 1);
    *output->file_set = (OutputFileSet){self.table->column_count, output->path, "", ""};
    output->format.kind = FORMAT_PARQUET;
    output->format.parquet.exact = true;
    output->parquet_columns = ARENA_NEW(binder->arena, ParquetColumn, rel->column_count);
    /* The encodings leave little in numbers to compress, and undoing it would take a quarter of a scan. */
    for (size_t c = 0; c < self.table->column_count; c++)
        if (type_storage(rel->columns[c].type.id) != STORAGE_STRING)
            output->parquet_columns[c].compression = PARQUET_UNCOMPRESSED;
    return bind_parquet_options(binder, &(Node){.pos = pos}, rows->columns, self.table->column_count,
                                &output->format.parquet, output->parquet_columns);
}

/* A lookup reads at least one row group: of the table, or with fine groups of each of its files. */
uint64_t table_write_group_rows(const TableWrite *write, double rows) {
    return (uint64_t)(write->needs_fine_groups ? MIN(MAX(rows / 4096, 2048), 8192)
                                               : MIN(MAX(rows / 64, 4096), 1 << 18));
}

void table_write_add_file(const TableWrite *write, const char *name, const char *path, uint64_t rows,
                          uint64_t size) {
    uint64_t number = strtoull(name, NULL, 10), slice = write->is_hashed ? (uint32_t)number : WHOLE_SLICE;
    CatalogFile file = {path,
                        size,
                        write->partitions.entries[number >> PARTITION_SHIFT],
                        rows,
                        slice_bits(slice),
                        .hash_version = SLICE_HASH_VERSION};
    file.slice = slice - (1U << file.slice_bits);
    catalog_add_data_file(write->insert, file);
}
