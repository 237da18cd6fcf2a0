#include "lsp/samples.h"

#include "base/clock.h"
#include "base/memory.h"
#include "lsp/stand_in.h"

/* A sample is kept for longer the more it cost, so that reading takes a small share of the time. */
enum { LEAST_SECONDS = 2, KEPT_PER_COST = 1000, MOST_IDLE_CHECKS = 8 };

struct Sampled {
    Sampled *next;
    uint64_t key;
    double expiry;
    int idle_checks;
    Status outcome;
    bool is_partial; /* the files have rows that it has not seen */
    size_t count;
    Buffer columns; /* each is its Type, and its name with a NUL */
};

static Sampled *take_sample(LogicalPlan *plan, uint64_t key, Sampler *sample, const void *context) {
    Sampled *sampled = memory_zeroed(sizeof *sampled);
    double start = clock_seconds();
    Rel *rel;
    sampled->key = key;
    bool had_guesses = plan->has_guesses;
    plan->has_guesses = false;
    sampled->outcome = sample(context, &rel);
    sampled->is_partial = plan->has_guesses;
    plan->has_guesses = had_guesses;
    sampled->expiry = start + LEAST_SECONDS + (clock_seconds() - start) * KEPT_PER_COST;
    for (; !sampled->outcome.error && sampled->count < rel->column_count; sampled->count++) {
        const Column *column = &rel->columns[sampled->count];
        buffer_append(&sampled->columns, &column->type, sizeof column->type);
        buffer_append(&sampled->columns, column->name, strlen(column->name) + 1);
    }
    return sampled;
}

Status samples_read(Sampled **list, uint64_t key, Sampler *sample, const void *context, Binder *binder,
                    SourcePos pos, Rel **rel) {
    while (*list && (*list)->key != key) list = &(*list)->next;
    if (!*list) *list = take_sample(binder->plan, key, sample, context);
    Sampled *sampled = *list;
    sampled->idle_checks = 0;
    binder->plan->has_guesses |= sampled->is_partial;
    if (sampled->outcome.error) {
        Error *copy = memory_alloc(sizeof *copy);
        *copy = *sampled->outcome.error;
        copy->next = NULL;
        copy->pos = pos;
        return (Status){copy};
    }
    Column *columns = ARENA_NEW(binder->arena, Column, sampled->count);
    const char *at = arena_copy(binder->arena, sampled->columns.bytes, sampled->columns.size);
    for (Column *column = columns; column < columns + sampled->count; column++) {
        memcpy(&column->type, at, sizeof column->type);
        column->name = at + sizeof column->type;
        at = column->name + strlen(column->name) + 1;
        observe_column(binder, column, pos);
    }
    *rel = stand_in_rowset(binder, pos, columns, sampled->count);
    return STATUS_OK;
}

static void drop(Sampled **link) {
    Sampled *sampled = *link;
    *link = sampled->next;
    status_free(sampled->outcome);
    buffer_free(&sampled->columns);
    memory_free(sampled);
}

void samples_age(Sampled **list) {
    for (double now = clock_seconds(); *list;) {
        if (++(*list)->idle_checks > MOST_IDLE_CHECKS || now > (*list)->expiry)
            drop(list);
        else
            list = &(*list)->next;
    }
}

void samples_forget(Sampled **list) {
    while (*list) drop(list);
}
