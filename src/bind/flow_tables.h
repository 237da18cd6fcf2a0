/* The statements of a Data Accelerator script, and the tables that they name. */
#pragma once

#include "bind/binder.h"
#include "bind/flow.h"

/* flow_tables.c. For a SOURCE_TABLE that is no table of a WITH, or that has a TIMEWINDOW: the input, a
 * reference table or an earlier statement's. An error of the kind ERROR_CANCELLED is not reported. */
MUST_USE Status read_flow_table(Binder *binder, const Source *source, Rel **rel);
