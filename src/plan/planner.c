#include "plan/planner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "expr/value_range.h"
#include "plan/slicing.h"

#define GUESSED_ARRAY_ITEMS 4.0
/* A sink and the steps before it have buffers, however small their shares are. */
#define BUDGET_PER_SINK (2 * MIB)
enum { DEEPEST_STEP = 500 }; /* each step calls the next, so a longer chain is cut by storing its rows */

static double live_share(const Type *columns, size_t count) {
    double live = 0;
    for (size_t c = 0; c < count; c++) live += columns[c].id != TYPE_NONE;
    return live / (double)count;
}

DraftStep *plan_source(Planner *planner, const Rel *rel, StepKind kind, double rows) {
    DraftStep *step = add_last_step(planner, NULL, kind, rel);
    double row_bytes = GUESSED_FIELD_BYTES * (double)rel->column_count;
    step->size = (Size){rows, rows * row_bytes * live_share(step->columns, step->column_count)};
    return step;
}

DraftStep *plan_in_place(Planner *planner, const Rel *rel, StepKind kind, double growth) {
    Stream input = take_input(planner, rel, 0);
    DraftStep *step = add_last_step(planner, input.step, kind, rel);
    step->size = (Size){growth * step->size.rows, growth * step->size.bytes};
    keep_partitioning(planner, rel, input.partitioning, 0, rel->inputs[0]->column_count);
    return step;
}

static void plan_explode(Planner *planner, const Rel *rel) {
    DraftStep *step = plan_in_place(planner, rel, STEP_EXPLODE, GUESSED_ARRAY_ITEMS);
    step->keys = rel->explode.arrays;
    step->key_count = step->step.explode.array_count = rel->explode.array_count;
    step->step.explode.keeps_empty = rel->explode.keeps_empty;
}

static void plan_repeat(Planner *planner, const Rel *rel) {
    DraftStep *step = plan_in_place(planner, rel, STEP_EXPLODE, 1);
    step->keys = &rel->repeat_column;
    step->key_count = 1;
}

static void plan_projection(Planner *planner, const Rel *rel) {
    Stream input = take_input(planner, rel, 0);
    add_last_step(planner, input.step, STEP_PROJECT, rel);
    uint32_t *sources = ARENA_ARRAY(planner_arena(planner), uint32_t, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) {
        const Expr *source = key_source(rel->projections[c]);
        sources[c] = source ? source->column : NO_COLUMN;
    }
    map_partitioning(planner, rel, input.partitioning, sources, rel->column_count);
}

static Status plan_union(Planner *planner, const Rel *rel) {
    for (size_t i = 0; i < rel->input_count; i++) {
        const Rowset *rowset = input_of(planner, rel, i);
        if (rowset->tip) TRY(draft_run_inputs(&planner->drafts, rowset->tip->draft));
    }
    DraftStep **inputs = ARENA_NEW(planner_arena(planner), DraftStep *, rel->input_count);
    for (size_t i = 0; i < rel->input_count; i++) inputs[i] = take_input(planner, rel, i).step;
    Rowset *rowset = &planner->rowsets[rel->id];
    rowset->tip = draft_union(&planner->drafts, inputs, rel->input_count, rel, rowset->columns);
    rowset->tip->rowset = rowset;
    return STATUS_OK;
}

/* Whether its stage should run before more is added. Later consumers then read stored rows. */
static bool is_crowded(const Planner *planner, const DraftStep *tip) {
    return tip->depth >= DEEPEST_STEP ||
           tip->draft->sink_count >= MAX(planner->drafts.options.memory, MEMORY_FLOOR) / BUDGET_PER_SINK;
}

static Status plan_rel(Planner *planner, const Rel *rel) {
    for (size_t i = 0; i < rel->input_count; i++) {
        const Rowset *rowset = input_of(planner, rel, i);
        if (rowset->tip && is_crowded(planner, rowset->tip)) TRY(measure(planner, rowset));
    }
    switch (rel->kind) {
    case REL_EXTRACT: plan_extract(planner, rel); break;
    case REL_REJECTS: plan_rejects(planner, rel); break;
    case REL_VALUES: plan_source(planner, rel, STEP_VALUES, (double)rel->values.rows); break;
    case REL_FILTER: plan_in_place(planner, rel, STEP_FILTER, GUESSED_FILTER_SHARE); break;
    case REL_OUTPUT: return plan_output(planner, rel);
    case REL_PROJECT: plan_projection(planner, rel); break;
    case REL_EXPLODE: plan_explode(planner, rel); break;
    case REL_REPEAT: plan_repeat(planner, rel); break;
    case REL_USER: plan_user(planner, rel); break;
    case REL_AGGREGATE: plan_aggregate(planner, rel); break;
    case REL_JOIN: return plan_join(planner, rel);
    case REL_UNION: return plan_union(planner, rel);
    case REL_SORT: return plan_sort(planner, rel);
    case REL_WINDOW: return plan_window(planner, rel);
    }
    return STATUS_OK;
}

static void use_sampled_size(Planner *planner, const Rel *rel, Size sampled) {
    Rowset *rowset = &planner->rowsets[rel->id];
    if (sampled.rows > 0) rowset->tip->size = sampled;
    if (rel->kind == REL_EXTRACT) rowset->unfiltered_rows = sampled.rows;
    if (rel->kind == REL_FILTER || rel->kind == REL_PROJECT)
        rowset->unfiltered_rows = input_of(planner, rel, 0)->unfiltered_rows;
}

static bool runs_stages(const Planner *planner, const Rel *rel) {
    if (rel->kind == REL_SORT) return sort_runs_stages(planner, rel);
    return rel->kind == REL_JOIN || rel->kind == REL_UNION ||
           (rel->kind == REL_WINDOW && rel->window.key_count == 0);
}

typedef struct Turn {
    uint32_t depth; /* how many Rels that run stages lead up to this one, itself included */
    uint32_t id;
} Turn;

static int compare_turns(const void *a, const void *b) {
    const Turn *x = a, *y = b;
    return x->depth != y->depth ? (x->depth > y->depth) - (x->depth < y->depth)
                                : (x->id > y->id) - (x->id < y->id);
}

/* Rels that make stages run come as late as they can, so that the most consumers share each pass. */
static Turn *order_rels(Planner *planner, const LogicalPlan *plan) {
    Turn *turns = ARENA_NEW(&planner->drafts.arena, Turn, plan->rel_count);
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        turns[i].id = i;
        for (size_t input = 0; input < rel->input_count; input++)
            turns[i].depth = MAX(turns[i].depth, turns[rel->inputs[input]->id].depth);
        turns[i].depth += runs_stages(planner, rel);
    }
    qsort(turns, plan->rel_count, sizeof *turns, compare_turns);
    return turns;
}

static Status plan_rels(Planner *planner, const LogicalPlan *plan) {
    Turn *turns = order_rels(planner, plan);
    const uint32_t *slicing =
        choose_slicing(plan, planner->usages, planner->drafts.options.rank_count, planner_arena(planner));
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[turns[i].id];
        const Usage *usage = &planner->usages[rel->id];
        planner->rowsets[rel->id] =
            (Rowset){usage->consumers, usage->columns, .column_count = rel->column_count};
        if (!usage_is_live(planner->usages, rel)) continue;
        TRY(plan_rel(planner, rel));
        use_sampled_size(planner, rel, plan->sampled[rel->id]);
        if (rel->kind == REL_EXTRACT && rel->extract.table)
            plan_table_scan(planner, planner->rowsets[rel->id].tip, slicing[rel->id]);
    }
    for (size_t i = 0; i < planner->drafts.count; i++)
        TRY(draft_run(&planner->drafts, planner->drafts.all[i]));
    return STATUS_OK;
}

Status plan_job(const LogicalPlan *plan, const PlanOptions *options, Dispatcher *dispatcher) {
    Planner planner = {.drafts = {.options = *options, .dispatcher = dispatcher}};
    planner.usages = usage_find(plan, &planner.drafts.arena);
    planner.rowsets = ARENA_NEW(&planner.drafts.arena, Rowset, plan->rel_count);
    planner.reject_keeps = ARENA_NEW(&planner.drafts.arena, const DraftStep *, plan->rel_count);
    Status status = plan_rels(&planner, plan);
    arena_free(&planner.drafts.arena);
    return status;
}
