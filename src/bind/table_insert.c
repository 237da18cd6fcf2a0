/* INSERT, CREATE TABLE AS and REBUILD: which rows go in, and the partition of each. */
#include "bind/lowering.h"
#include "bind/suggestion.h"
#include "bind/table_data.h"
#include "bind/table_ddl.h"
#include "bind/tables.h"

enum { MOST_SMALL_ROWS = 4096 };

typedef struct Insertion {
    Formula formula;
    CatalogEntry *entry;
    const CatalogTable *table;
    const char *name;
    const uint32_t *partition_keys;
    CatalogEntry *labelled; /* the partition that the statement names, or NULL */
    Expr **values;          /* over the source, for each of the table's columns; NULL until it has one */
    size_t target_count;
    uint32_t *targets; /* the table's column for each of the source's */
} Insertion;

static Insertion start_insertion(Binder *binder, SourcePos pos, CatalogEntry *entry) {
    const CatalogTable *table = entry->table;
    return (Insertion){{binder, pos},
                       entry,
                       table,
                       catalog_full_name(binder->catalog, entry),
                       table_key_columns(table, table->partitioning, binder->arena),
                       .values = ARENA_NEW(binder->arena, Expr *, table->column_count)};
}

static Expr *label_value(Insertion *self, size_t key) {
    return expr_constant(self->formula.binder->arena, self->formula.pos,
                         self->table->columns[self->partition_keys[key]].type, self->labelled->values[key]);
}

/* A row for each partition: its values, and its index. */
static Rel *add_partition_list(Insertion *self, CatalogList partitions) {
    Binder *binder = self->formula.binder;
    size_t key_count = self->table->partitioning.count;
    Rel *list = add_rel(binder, REL_VALUES, self->formula.pos, NULL, 0);
    list->column_count = key_count + 1;
    list->columns = ARENA_NEW(binder->arena, Column, list->column_count);
    for (size_t k = 0; k < key_count; k++)
        list->columns[k] = (Column){UNNAMED, self->table->columns[self->partition_keys[k]].type};
    list->columns[key_count] = (Column){UNNAMED, type_of(TYPE_LONG)};
    list->values =
        (ValuesRel){partitions.count, ARENA_NEW(binder->arena, Value, partitions.count * list->column_count)};
    for (size_t p = 0; p < partitions.count; p++) {
        Value *row = list->values.cells + p * list->column_count;
        memcpy(row, partitions.entries[p]->values, key_count * sizeof *row);
        row[key_count].u64 = p;
    }
    return list;
}

/* Gives the rows the index of their partition. One that has none is dropped, or goes to the labelled one. */
static Rel *route_rows(Insertion *self, Rel *rows, CatalogList partitions) {
    Formula *f = &self->formula;
    Binder *binder = f->binder;
    size_t key_count = self->table->partitioning.count;
    Rel *sides[2] = {rows, add_partition_list(self, partitions)};
    JoinRel join = {{self->labelled != NULL, false}, key_count};
    for (size_t side = 0; side < 2; side++) {
        Items keys = {0};
        for (size_t k = 0; k < key_count; k++)
            items_add(binder, &keys, UNNAMED,
                      typing_key_form(&binder->typing,
                                      formula_column(f, sides[side], side ? k : self->partition_keys[k])));
        join.keys[side] = place_operands(binder, f->pos, &sides[side], &keys);
    }
    Rel *joined = add_join(binder, f->pos, sides[0], sides[1], join);
    Items results = items_of(binder, joined, rows->column_count);
    Expr *index = formula_column(f, joined, sides[0]->column_count + key_count);
    if (self->labelled) {
        int64_t labelled = 0;
        while (partitions.entries[labelled] != self->labelled) labelled++;
        for (size_t k = 0; k < key_count; k++) {
            Expr **value = &results.values[self->partition_keys[k]];
            *value = formula_choose(f, formula_is_null(f, index), label_value(self, k), *value);
        }
        index = formula_binary(f, index, BINARY_COALESCE, formula_long(f, labelled));
    }
    items_add(binder, &results, UNNAMED, index);
    return add_projection(binder, f->pos, joined, &results);
}

/* The rows have the table's columns. With `is_routed` their values choose their partition. */
static Status insert_rows(Insertion *self, Rel *rows, CatalogInsertKind kind, bool is_routed, bool is_small) {
    Formula *f = &self->formula;
    Binder *binder = f->binder;
    TableWrite write = {binder->catalog,
                        catalog_begin_insert(binder->catalog, self->entry, kind),
                        {1, arena_copy(binder->arena, &self->labelled, sizeof self->labelled)}};
    if (!write.insert) return STATUS_OK;
    if (is_routed) {
        TRY(status_at(list_partitions(binder, self->entry, &write.partitions), f->pos));
        rows = route_rows(self, rows, write.partitions);
    } else {
        Items results = items_of(binder, rows, rows->column_count);
        items_add(binder, &results, UNNAMED, formula_long(f, 0));
        rows = add_projection(binder, f->pos, rows, &results);
    }
    TRY(f->status);
    InsertSize size = {is_small};
    if (kind == CATALOG_APPEND && !is_small)
        TRY(status_at(count_table_rows(binder, self->entry, &size.stored_rows), f->pos));
    return add_table_write(binder, f->pos, self->entry, rows, write, size);
}

Status bind_table_fill(Binder *binder, SourcePos pos, CatalogEntry *table, Rel *rows) {
    Insertion self = start_insertion(binder, pos, table);
    return insert_rows(&self, rows, CATALOG_FILL, false, false);
}

Status bind_table_rebuild(Binder *binder, SourcePos pos, CatalogEntry *table) {
    Insertion self = start_insertion(binder, pos, table);
    Rel *rows;
    TRY(add_table_scan(binder, pos, table, &rows));
    if (rows->extract.file_count == 0) return STATUS_OK;
    return insert_rows(&self, rows, CATALOG_REBUILD, table->table->partitioning.count > 0, false);
}

static Status bind_partitioning(Insertion *self, const Insert *insert) {
    size_t key_count = self->table->partitioning.count;
    if (key_count > 0 && insert->target == INSERT_PLAIN)
        return status_hint(
            compile_error(insert->table.pos,
                          "the table %s is partitioned, so the INSERT must say where its rows go",
                          self->name),
            "add PARTITION (...), or ON INTEGRITY VIOLATION IGNORE to place each row by its values");
    if (key_count == 0 && insert->target != INSERT_PLAIN)
        return compile_error(insert->label.pos,
                             "the table %s is not partitioned, so the INSERT cannot have %s", self->name,
                             insert->target == INSERT_AT_LABEL ? "PARTITION" : "ON INTEGRITY VIOLATION");
    if (insert->target == INSERT_AT_LABEL || insert->target == INSERT_OR_MOVE)
        TRY(find_partition(self->formula.binder, self->entry, &insert->label, &self->labelled));
    for (size_t k = 0; insert->target == INSERT_AT_LABEL && k < key_count; k++)
        self->values[self->partition_keys[k]] = label_value(self, k);
    return STATUS_OK;
}

static Status find_target(const Insertion *self, Name name, uint32_t *column) {
    Suggestion suggestion = {.wanted = name.text};
    for (*column = 0; *column < self->table->column_count; ++*column)
        if (strcmp(self->table->columns[*column].name, name.text) == 0) return STATUS_OK;
    for (size_t c = 0; c < self->table->column_count; c++)
        suggestion_consider(&suggestion, self->table->columns[c].name);
    return suggestion_offer(
        &suggestion, compile_error(name.pos, "the table %s has no column '%s'", self->name, name.text));
}

/* Finds the columns that the source is to fill, and gives null to any that are left. */
static Status bind_targets(Insertion *self, const Insert *insert) {
    Arena *arena = self->formula.binder->arena;
    bool *is_listed = ARENA_NEW(arena, bool, self->table->column_count);
    for (size_t i = 0; i < insert->columns.count; i++) {
        Name name = insert->columns.items[i].name;
        uint32_t c;
        TRY(find_target(self, name, &c));
        if (is_listed[c]) return compile_error(name.pos, "the column '%s' is listed twice", name.text);
        if (self->values[c])
            return compile_error(
                name.pos, "the column '%s' takes its value from the PARTITION label, so it cannot be listed",
                name.text);
        is_listed[c] = true;
        ARENA_PUSH(arena, self->targets, self->target_count, c);
    }
    for (uint32_t c = 0; c < self->table->column_count; c++) {
        const CatalogColumn *column = &self->table->columns[c];
        if (is_listed[c] || self->values[c]) continue;
        if (insert->columns.count == 0)
            ARENA_PUSH(arena, self->targets, self->target_count, c);
        else if (column->type.nullable)
            self->values[c] = formula_null(&self->formula, column->type);
        else
            return compile_error(insert->table.pos,
                                 "the INSERT leaves out the column '%s', but %s cannot be null", column->name,
                                 type_name(column->type).text);
    }
    return STATUS_OK;
}

static Status check_width(const Insertion *self, SourcePos pos, size_t width) {
    if (width == self->target_count) return STATUS_OK;
    return compile_error(pos, "the INSERT fills %zu column%s of %s, but its rows have %zu",
                         self->target_count, self->target_count == 1 ? "" : "s", self->name, width);
}

static Status fit_value(Insertion *self, SourcePos pos, size_t target, Expr **value) {
    const CatalogColumn *column = &self->table->columns[self->targets[target]];
    Type given = (*value)->type;
    Status status = typing_convert(&self->formula.binder->typing, pos, *value, column->type, value);
    if (!status.error) return STATUS_OK;
    status_free(status);
    return status_hint(compile_error(pos, "the column '%s' of %s is %s, but is given %s", column->name,
                                     self->name, type_name(column->type).text, type_name(given).text),
                       "columns are matched by position; convert the value with a cast or with ??");
}

/* Each value is converted to its column's type on its own, so null and any number that fits will do. */
static Status bind_inserted_values(Insertion *self, const ValuesSource *values, Rel **out) {
    Binder *binder = self->formula.binder;
    TRY(check_width(self, values->cells.items[0]->pos, values->width));
    Rel *rel = *out = add_rel(binder, REL_VALUES, self->formula.pos, NULL, 0);
    rel->column_count = values->width;
    rel->columns = ARENA_NEW(binder->arena, Column, values->width);
    rel->values = (ValuesRel){values->rows, ARENA_NEW(binder->arena, Value, values->cells.count)};
    for (size_t t = 0; t < self->target_count; t++) {
        rel->columns[t] = (Column){UNNAMED, self->table->columns[self->targets[t]].type};
        for (size_t i = t; i < values->cells.count; i += values->width) {
            const Node *node = values->cells.items[i];
            Expr *cell;
            TRY(bind_expression(binder, &(Scope){0}, node, &cell));
            TRY(fit_value(self, node->pos, t, &cell));
            TRY(typing_constant(&binder->typing, cell, &rel->values.cells[i]));
        }
    }
    return STATUS_OK;
}

static Status bind_rows(Insertion *self, const Insert *insert, Rel **rows) {
    Binder *binder = self->formula.binder;
    SourcePos pos = insert->query ? insert->query->pos : insert->pos;
    TRY(insert->query ? bind_query(binder, insert->query, rows)
                      : bind_inserted_values(self, insert->values, rows));
    TRY(check_width(self, pos, (*rows)->column_count));
    for (size_t i = 0; i < self->target_count; i++) {
        self->values[self->targets[i]] = formula_column(&self->formula, *rows, i);
        TRY(fit_value(self, pos, i, &self->values[self->targets[i]]));
    }
    Items columns = {0};
    for (size_t c = 0; c < self->table->column_count; c++)
        items_add(binder, &columns, self->table->columns[c].name, self->values[c]);
    *rows = add_projection(binder, pos, *rows, &columns);
    return STATUS_OK;
}

Status bind_insert(Binder *binder, const Insert *insert) {
    CatalogEntry *table;
    TRY(find_table(binder, &insert->table, &table));
    Insertion self = start_insertion(binder, insert->pos, table);
    if (!self.table->index_name)
        return status_hint(compile_error(insert->table.pos,
                                         "the table %s has no clustered index, so it cannot take rows",
                                         self.name),
                           "give it one with CREATE CLUSTERED INDEX");
    Rel *rows;
    TRY(bind_partitioning(&self, insert));
    TRY(bind_targets(&self, insert));
    TRY(bind_rows(&self, insert, &rows));
    return insert_rows(&self, rows, CATALOG_APPEND, insert->target >= INSERT_OR_IGNORE,
                       !insert->query && insert->values->rows <= MOST_SMALL_ROWS);
}
