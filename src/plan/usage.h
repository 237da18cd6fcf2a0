/* Which rowsets and columns can reach an output. The others are never computed, converted, stored or sent. */
#pragma once

#include "bind/logical.h"

typedef struct Usage {
    size_t consumers; /* uses by rowsets that reach an output */
    Type *columns;    /* TYPE_NONE where none of those reads the column */
} Usage;

/* By Rel.id. */
Usage *usage_find(const LogicalPlan *plan, Arena *arena);

/* The columns of one input that `rel` itself reads or passes on, with TYPE_NONE for the others. */
Type *usage_of_input(const Usage *usages, const Rel *rel, size_t input, Arena *arena);

static inline bool usage_is_live(const Usage *usages, const Rel *rel) {
    return rel_is_root(rel) || usages[rel->id].consumers > 0;
}
