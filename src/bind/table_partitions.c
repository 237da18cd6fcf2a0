/* Partition labels, and the statements that have them. */
#include "bind/table_ddl.h"
#include "bind/tables.h"

typedef struct BoundLabel {
    const Value *values;
    const char *name;
    CatalogEntry *partition; /* or NULL */
} BoundLabel;

static Status bind_label(Binder *binder, CatalogEntry *table, const Label *label, bool needs_utc,
                         BoundLabel *bound) {
    const CatalogTable *definition = table->table;
    size_t count = definition->partitioning.count;
    if (count == 0)
        return compile_error(label->pos, "table %s is not partitioned",
                             catalog_full_name(binder->catalog, table));
    if (label->values.count != count)
        return compile_error(label->pos, "a partition of table %s has %zu value%s, not %zu",
                             catalog_full_name(binder->catalog, table), count, count == 1 ? "" : "s",
                             label->values.count);
    Value *values = ARENA_NEW(binder->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        const Node *node = label->values.items[i];
        const CatalogColumn *column =
            &definition
                 ->columns[catalog_column_by_id(definition, definition->partitioning.keys[i].column_id)];
        TRY(bind_constant(binder, node, column->type, &values[i]));
        if (needs_utc && column->type.id == TYPE_DATETIME && !values[i].is_null &&
            datetime_kind(values[i].u64) != KIND_UTC)
            return status_hint(compile_error(node->pos,
                                             "the DateTime for the partition column '%s' must have the "
                                             "Kind Utc",
                                             column->name),
                               "write it as new DateTime(2024, 1, 31, 0, 0, 0, DateTimeKind.Utc)");
    }
    *bound = (BoundLabel){values, catalog_partition_name(binder->catalog, definition, values)};
    return status_at(catalog_find(binder->catalog, table, CATALOG_PARTITION, bound->name, &bound->partition),
                     label->pos);
}

static Status check_is_there(Binder *binder, const CatalogEntry *table, SourcePos pos,
                             const BoundLabel *label) {
    if (label->partition) return STATUS_OK;
    return compile_error(pos, "there is no partition %s",
                         catalog_label_text(binder->catalog, table, label->values));
}

Status find_partition(Binder *binder, CatalogEntry *table, const Label *label, CatalogEntry **partition) {
    BoundLabel bound = {0};
    TRY(bind_label(binder, table, label, true, &bound));
    *partition = bound.partition;
    return status_hint(check_is_there(binder, table, label->pos, &bound),
                       "add it first, with ALTER TABLE ... ADD PARTITION");
}

static Status act_on_partition(Binder *binder, const TableStatement *statement, CatalogEntry *table,
                               const Label *label) {
    BoundLabel bound = {0};
    TRY(bind_label(binder, table, label, true, &bound));
    if (statement->action == TABLE_ADD_PARTITIONS) {
        CatalogEntry *added;
        TRY(catalog_create(binder->catalog, table, CATALOG_PARTITION, bound.name, statement->is_guarded,
                           &added));
        if (added) added->values = bound.values;
        return STATUS_OK;
    }
    if (!statement->is_guarded) TRY(check_is_there(binder, table, label->pos, &bound));
    if (statement->action == TABLE_DROP_PARTITIONS)
        return catalog_drop(binder->catalog, table, CATALOG_PARTITION, bound.name, true);
    catalog_truncate(binder->catalog, bound.partition);
    return STATUS_OK;
}

Status bind_partition_action(Binder *binder, const TableStatement *statement, CatalogEntry *table) {
    for (const Label *label = statement->labels; label < statement->labels + statement->label_count; label++)
        TRY(status_at(act_on_partition(binder, statement, table, label), label->pos));
    return STATUS_OK;
}

Status bind_partition_exists(Binder *binder, const ObjectName *name, NodeList values, bool *exists) {
    CatalogEntry *table;
    BoundLabel bound = {0};
    TRY(find_table(binder, name, &table));
    TRY(bind_label(binder, table, &(Label){name->pos, values}, false, &bound));
    *exists = bound.partition != NULL;
    return STATUS_OK;
}
