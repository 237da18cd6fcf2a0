/* The statements of a Data Accelerator script, and the tables that they name.
 *
 * Each table is one of Binder.variables. The input and the reference tables come first and have no place, and
 * a reference table has no rowset until it is read. */
#pragma once

#include "bind/binder.h"
#include "bind/flow.h"

/* flow_tables.c. Makes the flow's own tables. The binding can go on even if the input has a fault. */
MUST_USE Status start_flow(Binder *binder);
/* Any statement, but each OUTPUT only after all the others. */
MUST_USE Status bind_flow_statement(Binder *binder, const Statement *statement);
/* Sends the tables to their sinks. */
MUST_USE Status finish_flow(Binder *binder);

/* flow_sources.c */
MUST_USE Status bind_flow_reference(Binder *binder, const FlowReference *reference, SourcePos pos, Rel **rel);
/* The rows of `input` whose `time` lies in the trailing window. */
MUST_USE Status bind_time_window(Binder *binder, const TableSource *table, Rel *input, Expr *time, Rel **rel);
