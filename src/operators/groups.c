#include "operators/groups.h"

#include "operators/aggregate_states.h"

#define PURPOSE "GROUP BY or DISTINCT"

void groups_init(Groups *groups, const Operator *op, const Type *columns, size_t column_count) {
    size_t key_count = op->step->keys.count;
    *groups = (Groups){STEP_ITEMS(op, StageAggregate, aggregates), op->step->aggregates.count,
                       .key_count = key_count};
    key_index_init(&groups->index, columns, key_count, PURPOSE);
    aggregate_states_init(&groups->states, columns + key_count, column_count - key_count, PURPOSE);
}

void groups_free(Groups *groups) {
    key_index_free(&groups->index);
    rows_free(&groups->states);
}

void groups_clear(Groups *groups) {
    key_index_clear(&groups->index);
    rows_clear(&groups->states);
    groups->has_null_sums = false;
}

Status groups_add_only_group(Groups *groups) {
    return rows_append_blank(&groups->states, 1 - groups_count(groups));
}

static Status find_groups(Groups *groups, const Batch *keys, Arena *scratch, Grouping *grouping) {
    uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, keys->rows);
    *grouping = (Grouping){numbers, NULL, keys->rows, &groups->states.text};
    if (groups->key_count == 0) {
        memset(numbers, 0, keys->rows * sizeof *numbers);
        return groups_add_only_group(groups);
    }
    TRY(key_index_add(&groups->index, keys, scratch, numbers));
    return rows_append_blank(&groups->states, key_index_count(&groups->index) - groups_count(groups));
}

/* Each group from `first_new` on has a row here, so while no value is null, only those need a look. */
static void mark_null_sums(Groups *groups, const Vector *values, Grouping by, size_t first_new,
                           Vector *state) {
    groups->has_null_sums |= values->nulls != NULL;
    if (groups->has_null_sums)
        sum_mark_nulls(values, by, state);
    else
        memset(state->nulls + first_new, 0, groups_count(groups) - first_new);
}

static Status update_states(Groups *groups, const Batch *input, Grouping by, size_t first_new) {
    SumPass passes[] = {{false}, {true}};
    Vector *state = groups->states.all.columns;
    for (size_t a = 0; a < groups->aggregate_count;
         state += aggregate_state_count(&groups->aggregates[a++])) {
        const StageAggregate *aggregate = &groups->aggregates[a];
        if (aggregate->function.kind != AGGREGATE_SUM || aggregate->argument_type == TYPE_DECIMAL) {
            TRY(aggregate_update(aggregate, input, by, state));
            continue;
        }
        const Vector *values = &input->columns[aggregate->function.column];
        mark_null_sums(groups, values, by, first_new, state);
        SumPass *pass = &passes[type_is_real(aggregate->argument_type)];
        pass->values[pass->count] = values;
        pass->states[pass->count++] = state;
        if (pass->count == SUMS_AT_ONCE) sum_pass_run(pass, by);
    }
    for (size_t p = 0; p < COUNT_OF(passes); p++) sum_pass_run(&passes[p], by);
    return STATUS_OK;
}

Status groups_add(Groups *groups, const Batch *keys, const Batch *input, Arena *scratch) {
    Grouping by;
    uint32_t first_new = key_index_count(&groups->index), revisits = 0;
    TRY(find_groups(groups, keys, scratch, &by));
    for (size_t i = 0; i < by.count; i++) revisits += by.groups[i] < first_new;
    groups->revisits += revisits;
    return update_states(groups, input, by, first_new);
}

Status groups_merge(Groups *groups, const Batch *partial, Arena *scratch) {
    groups->has_null_sums = true;
    Grouping grouping;
    TRY(find_groups(groups, &(Batch){partial->rows, groups->key_count, partial->columns}, scratch,
                    &grouping));
    for (size_t a = 0, c = 0; a < groups->aggregate_count;
         c += aggregate_state_count(&groups->aggregates[a++]))
        TRY(aggregate_merge(&groups->aggregates[a], &partial->columns[groups->key_count + c], grouping,
                            &groups->states.all.columns[c]));
    return STATUS_OK;
}

static Batch keys_then_states(const Groups *groups, const Batch *keys, Arena *arena) {
    const Batch *states = &groups->states.all;
    Batch batch = batch_new(states->rows, keys->column_count + states->column_count, arena);
    for (size_t c = 0; c < batch.column_count; c++) {
        Vector column = c < keys->column_count ? keys->columns[c] : states->columns[c - keys->column_count];
        batch.columns[c] = vector_without_needless_nulls(column, batch.rows);
    }
    return batch;
}

Batch groups_as_rows(const Groups *groups, Arena *arena) {
    return keys_then_states(groups, &groups->index.keys.all, arena);
}

Status groups_of_single_rows(Groups *groups, const Batch *keys, const Batch *input, Arena *scratch,
                             Batch *out) {
    TRY(rows_append_blank(&groups->states, input->rows));
    TRY(update_states(
        groups, input,
        (Grouping){numbers_from(0, input->rows, scratch), NULL, input->rows, &groups->states.text}, 0));
    *out = keys_then_states(groups, keys, scratch);
    return STATUS_OK;
}
