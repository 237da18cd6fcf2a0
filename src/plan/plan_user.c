/* User-defined operators that take rows. One that takes groups gets them by a hash shuffle, and sorts them
 * itself. */
#include "plan/planning.h"

void plan_user(Planner *planner, const Rel *rel) {
    const UserRel *user = &rel->user;
    const Type *columns = needed_columns(planner, rel, 0);
    Stream input = take_input(planner, rel, 0);
    if (user->input != USER_ROWS &&
        !partitioning_on(planner, &input.partitioning, user->keys, user->key_count))
        input = read_shuffled(planner,
                              hash_shuffle(planner, input.step, rel, columns, user->keys, user->key_count,
                                           partitions_for(planner, 2 * input.step->size.bytes)));
    DraftStep *step = add_last_step(planner, input.step, STEP_USER, rel);
    set_ordering(step, (Ordering){user->sort_keys, user->sort_key_count}, columns,
                 rel->inputs[0]->column_count);
    step->keys = user->keys;
    step->key_count = user->key_count;
    step->source = input.step;
    step->step.user.input = user->input;
}
