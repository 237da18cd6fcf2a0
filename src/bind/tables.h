/* Where the binder of statements and sources hands over to the code for tables. */
#pragma once

#include "bind/names.h"

/* All DDL of tables, indexes, partitions and statistics. */
MUST_USE Status bind_table_statement(Binder *binder, const TableStatement *statement);
MUST_USE Status bind_insert(Binder *binder, const Insert *insert);

/* The name is that of a table that exists. */
MUST_USE Status bind_table_read(Binder *binder, const FullName *name, Rel **rel);
/* By its index from 0; NULL after the last. */
const char *catalog_view_name(size_t index);
/* The name has the schema `usql`, and may be of no view. */
MUST_USE Status bind_catalog_view(Binder *binder, const FullName *name, Rel **rel);
/* PARTITION.EXISTS(table, values) */
MUST_USE Status bind_partition_exists(Binder *binder, const ObjectName *table, NodeList values, bool *exists);
