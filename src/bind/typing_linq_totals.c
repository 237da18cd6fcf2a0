/* The methods of LINQ that make one value of all the items. */
#include "bind/typing_linq.h"

Status linq_extreme(Linq *linq) {
    TRY(linq_pipe_lambda(linq, PIPE_SELECT, false));
    Type item = item_of(linq);
    TRY(linq_require_scalar(linq, item));
    Expr *value = linq_hold(linq), *held = linq->items, *items = held;
    if (!item.nullable) TRY(linq_some_items(linq, &items));
    Expr *found = typing_call(linq->typing, linq->pos, linq->variant ? "greatest" : "least", item, &items, 1);
    linq->items = typing_let(linq->typing, held, value, found);
    return STATUS_OK;
}

/* Leaves the numbers that are not null, and gives the type of the overload that takes them. */
static Status select_numbers(Linq *linq, Type *type) {
    static const TypeId overloads[] = {TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE, TYPE_DECIMAL};
    TRY(linq_pipe_lambda(linq, PIPE_SELECT, false));
    Type given = item_of(linq);
    size_t o = 0;
    while (o < COUNT_OF(overloads) && !typing_widens(given.id, overloads[o])) o++;
    if (o == COUNT_OF(overloads) || given.id == TYPE_ULONG ||
        (!linq->use->arg_count && given.id != overloads[o]))
        return compile_error(linq->pos, "%s takes int, long, float, double or decimal, not %s",
                             linq->use->name, type_name(given).text);
    *type = (Type){overloads[o], given.nullable};
    if (!given.nullable) return STATUS_OK;
    Expr *item = typing_item_local(linq->typing, linq->pos, linq->items);
    linq_add_stage(linq, PIPE_WHERE, item,
                   typing_call(linq->typing, linq->pos, "is not null", type_of(TYPE_BOOL), &item, 1));
    return STATUS_OK;
}

static Status add_up(const Linq *linq, TypeId id, Expr **total) {
    Typing *typing = linq->typing;
    Type type = type_of(type_is_real(id) ? TYPE_DOUBLE : id);
    Expr *item = typing_item_local(typing, linq->pos, linq->items), *sum;
    bool was_checked = typing->is_checked;
    typing->is_checked = true;
    Status status = typing_binary(typing, linq->pos, BINARY_ADD, linq_second_local(linq, item, type),
                                  typing_coerce(typing, linq->pos, item, type), &sum);
    typing->is_checked = was_checked;
    TRY(status);
    *total = typing_pipe(typing, linq->pos, linq->items, PIPE_FOLD, item,
                         EXPRS(sum, typing_default(typing, linq->pos, type)));
    return STATUS_OK;
}

Status linq_sum(Linq *linq) {
    Type type = {0};
    Expr *total;
    TRY(select_numbers(linq, &type));
    TRY(add_up(linq, type.id, &total));
    linq->items = typing_coerce(linq->typing, linq->pos, total, type);
    return STATUS_OK;
}

Status linq_average(Linq *linq) {
    Typing *typing = linq->typing;
    Type type = {0};
    TRY(select_numbers(linq, &type));
    Expr *value = linq_hold(linq), *held = linq->items, *count = linq_count_of(linq), *mean, *has_none;
    if (!type.nullable) TRY(linq_some_items(linq, &linq->items));
    TRY(add_up(linq, type.id == TYPE_INT ? TYPE_LONG : type.id, &mean));
    if (type_is_integer(type.id))
        mean = typing_coerce(typing, linq->pos, mean, type_of(type.id = TYPE_DOUBLE));
    TRY(typing_binary(typing, linq->pos, BINARY_DIVIDE, mean, count, &mean));
    mean = typing_coerce(typing, linq->pos, mean, type);
    TRY(linq_with_int(linq, count, BINARY_EQUAL, 0, &has_none));
    if (type.nullable)
        TRY(typing_choose(typing, linq->pos, EXPRS(has_none, typing_default(typing, linq->pos, type), mean),
                          &mean));
    linq->items = typing_let(typing, held, value, mean);
    return STATUS_OK;
}

static Status fold(Linq *linq, Expr *seed, const Callable *step) {
    if (seed->type.id == TYPE_NONE)
        return compile_error(linq->pos, "null alone has no type; write (string) null");
    Expr *item = typing_item_local(linq->typing, linq->pos, linq->items), *body;
    TRY(step->apply(step, EXPRS(linq_second_local(linq, item, seed->type), item), &seed->type, &body));
    linq->items = typing_pipe(linq->typing, linq->pos, linq->items, PIPE_FOLD, item, EXPRS(body, seed));
    return STATUS_OK;
}

Status linq_aggregate(Linq *linq) {
    const MemberUse *use = linq->use;
    if (use->arg_count > 1) TRY(fold(linq, use->args[0], use->functions[1]));
    if (use->arg_count == 2) return STATUS_OK;
    Expr *value = linq_hold(linq), *held = linq->items, *seed;
    if (use->arg_count == 3) {
        TRY(use->functions[2]->apply(use->functions[2], &held, 1, NULL, &linq->items));
    } else {
        TRY(linq_some_items(linq, &seed));
        seed = typing_item_at(linq->typing, linq->pos, seed, item_of(linq), number(linq, 0));
        linq_add_stage(linq, PIPE_SKIP, NULL, number(linq, 1));
        TRY(fold(linq, seed, use->functions[0]));
    }
    linq->items = typing_let(linq->typing, held, value, linq->items);
    return STATUS_OK;
}
