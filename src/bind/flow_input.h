/* DataXProcessedInput: the JSON Lines of a flow, with the schema that their rows have. */
#pragma once

#include "bind/binder.h"

typedef struct FlowRows {
    Rel *rel;   /* a nullable column for each top-level key; names may differ only in case */
    Expr *time; /* the timestamp column or field, over `rel`; NULL if the flow names none */
} FlowRows;

/* Call it once for a script. `timestamp_column` may be NULL, and `pos` is the place for errors.
 * Unless BindOptions.infers_exactly, it reads only a sample and sets LogicalPlan.has_guesses. */
MUST_USE Status bind_flow_input(Binder *binder, const char *path, const char *timestamp_column, SourcePos pos,
                                FlowRows *rows);
