#include "plan/rewrite.h"

static void drop_unused(LogicalPlan *plan, Arena *arena) {
    bool *used = ARENA_NEW(arena, bool, plan->rel_count);
    for (size_t i = plan->rel_count; i-- > 0;) {
        const Rel *rel = plan->rels[i];
        used[i] |= rel->kind == REL_OUTPUT;
        for (size_t input = 0; used[i] && input < rel->input_count; input++)
            used[rel->inputs[input]->id] = true;
    }
    size_t count = 0;
    for (size_t i = 0; i < plan->rel_count; i++)
        if (used[i]) {
            plan->rels[i]->id = count;
            plan->rels[count++] = plan->rels[i];
        }
    plan->rel_count = count;
}

void rewrite_plan(LogicalPlan *plan, Arena *arena) { drop_unused(plan, arena); }
