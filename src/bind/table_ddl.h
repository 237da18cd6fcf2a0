/* What the statements about tables share. */
#pragma once

#include "bind/names.h"
#include "catalog/catalog.h"

/* Fails unless it is a table that exists. */
MUST_USE Status find_table(Binder *binder, const ObjectName *name, CatalogEntry **table);
/* Fails unless the table is partitioned and has the partition. */
MUST_USE Status find_partition(Binder *binder, CatalogEntry *table, const Label *label,
                               CatalogEntry **partition);
/* For a table or a table type: gives the columns their ids. */
CatalogTable *table_of_columns(Binder *binder, const Column *columns, size_t count);

/* table_partitions.c. For the actions that have labels. */
MUST_USE Status bind_partition_action(Binder *binder, const TableStatement *statement, CatalogEntry *table);
