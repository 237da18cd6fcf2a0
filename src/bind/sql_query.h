/* Queries of the Data Accelerator dialect.
 *
 * They go through bind_query, with Binder.is_sql set. The Rel that it gives may hold a name twice, and all of
 * its columns have column types. The order of an outermost ORDER BY lasts to an output that reads that Rel.
 * bind_expression, bind_condition and bind_column_value serve both dialects. */
#pragma once

#include "bind/binder.h"

/* A table of a WITH clause. */
typedef struct CommonTable {
    Name name;
    Rel *rel;
    const struct CommonTable *next;
} CommonTable;

/* What a SOURCE_TABLE reads, with its TIMEWINDOW, unless a WITH clause has the name. The binder of
 * statements defines it. */
MUST_USE Status sql_bind_table(Binder *binder, const Source *source, Rel **rel);
