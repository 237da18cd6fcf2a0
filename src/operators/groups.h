/* Groups and the states of their aggregates: what the partial and the final aggregate hold, and what the
 * receiver of a shuffle uses to merge states early. As rows, a group is its keys and then its state columns.
 */
#pragma once

#include "operators/key_index.h"
#include "operators/operator.h"

typedef struct Groups {
    const StageAggregate *aggregates;
    size_t aggregate_count, key_count;
    KeyIndex index;
    Rows states;
    bool has_null_sums; /* may have, that is */
    uint64_t revisits;  /* rows that were added to a group of an earlier batch */
} Groups;

/* `columns` are those of a group as a row. */
void groups_init(Groups *groups, const Operator *op, const Type *columns, size_t column_count);
void groups_free(Groups *groups);
void groups_clear(Groups *groups);

static inline size_t groups_count(const Groups *groups) { return groups->states.all.rows; }
static inline size_t groups_bytes(const Groups *groups) {
    return rows_bytes(&groups->index.keys) + rows_bytes(&groups->states) +
           2 * sizeof(uint64_t) * groups_count(groups);
}

/* Takes in rows of input, whose keys are also given apart. */
MUST_USE Status groups_add(Groups *groups, const Batch *keys, const Batch *input, Arena *scratch);
/* Takes in rows that are groups themselves. */
MUST_USE Status groups_merge(Groups *groups, const Batch *partial, Arena *scratch);
/* With no keys there is one group, even of no rows. */
MUST_USE Status groups_add_only_group(Groups *groups);

/* All groups as rows, which live until the groups change. */
Batch groups_as_rows(const Groups *groups, Arena *arena);
/* Each row of input as a group of its own, with no lookup. `groups` must be empty, and cleared afterwards. */
MUST_USE Status groups_of_single_rows(Groups *groups, const Batch *keys, const Batch *input, Arena *scratch,
                                      Batch *out);
