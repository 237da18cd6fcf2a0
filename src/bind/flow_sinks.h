/* OUTPUT TABLE TO SINK. */
#pragma once

#include "bind/binder.h"
#include "bind/flow.h"

/* One table that goes to one sink. */
typedef struct SinkUse {
    const FlowSink *sink;
    Name table; /* as the OUTPUT names it */
    Rel *rows;  /* their order lasts if they come from a sort, through projections */
} SinkUse;

/* Call it once, with all uses in the script's order. */
MUST_USE Status bind_sinks(Binder *binder, const SinkUse *uses, size_t count);
