/* AGG<...>. An aggregator has no state that could be merged, so it is run as a reducer is. */
#include "bind/dotnet_job.h"
#include "bind/user_layout.h"
#include "bind/user_operator.h"
#include "expr/inspect.h"

static Status bind_argument(Binder *binder, const Scope *rows, const Node *node, const DotnetType *wanted,
                            Expr **out) {
    TRY(bind_column_value(binder, rows, node, out));
    if (wanted->name && word_is_among(wanted->name, " object global::System.Object ")) return STATUS_OK;
    Type type;
    if (!type_from_dotnet(binder, wanted, &type) || !type_is_column(type.id))
        return compile_error(node->pos, "the aggregator takes a %s, which no column can hold", wanted->shown);
    return typing_convert(&binder->typing, node->pos, *out, type, out);
}

Status bind_user_aggregate(Binder *binder, const Scope *rows, const Node *call, UserAggregate **out) {
    Name written = call->clauses->types[0];
    size_t count = call->clauses->argument_count;
    DotnetScope scope = csharp_scope(binder);
    DotnetType type;
    TRY(dotnet_type_named(binder_dotnet(binder), &scope, csharp_of_type_name(binder, written.text),
                          written.pos, &type));
    if (strcmp(type.operator_class, "IAggregate") != 0 || type.part_count == 0)
        return compile_error(written.pos,
                             "expected an aggregator, which derives from IAggregate, but this is a %s",
                             type.shown);
    if (type.part_count != count + 1)
        return compile_error(call->pos, "%s takes %zu argument%s, not %zu", type.shown, type.part_count - 1,
                             type.part_count == 2 ? "" : "s", count);
    UserAggregate *self = *out = ARENA_NEW(binder->arena, UserAggregate, 1);
    *self = (UserAggregate){
        call->pos,
        {{scope, written.pos, .expression = arena_printf(binder->arena, "new %s()", type.name)}},
        call->clauses->distinct};
    if (!type_from_dotnet(binder, &type.parts[count], &self->result) || !type_is_column(self->result.id))
        return compile_error(written.pos, "%s gives a %s, which no column can hold", type.shown,
                             type.parts[count].shown);
    for (size_t i = 0; i < count; i++) {
        Expr *argument;
        TRY(bind_argument(binder, rows, call->children[i], &type.parts[i], &argument));
        if (self->distinct) TRY(check_comparable(argument, "DISTINCT"));
        items_add(binder, &self->arguments, UNNAMED, argument);
    }
    return STATUS_OK;
}

bool user_aggregate_equal(const UserAggregate *a, const UserAggregate *b) {
    bool is_equal = a->distinct == b->distinct &&
                    strcmp(a->instance.snippet.expression, b->instance.snippet.expression) == 0;
    for (size_t i = 0; is_equal && i < a->arguments.count; i++)
        is_equal = expr_equal(a->arguments.values[i], b->arguments.values[i]);
    return is_equal;
}

/* Its columns are the first `kept` of the input, and the result. The caller says how those are copied. */
static Rel *add_aggregator(Binder *binder, Rel *rows, size_t kept, const uint32_t *arguments,
                           const UserAggregate *aggregate, UserLayout *layout) {
    Rel *rel = add_rel_over(binder, REL_USER, aggregate->pos, rows);
    rel->column_count = kept;
    Column *result = widen_rel(binder, rel, 1);
    *result = (Column){UNNAMED, aggregate->result};
    layout_add_field(binder, &layout->output, result, kept, false);
    for (size_t i = 0; i < aggregate->arguments.count; i++)
        show_column(binder, &rel->user, &layout->inputs[0], &rows->columns[arguments[i]], arguments[i]);
    return rel;
}

static void copy_columns(Binder *binder, const Rel *rel, int side, UserLayout *layout) {
    for (size_t c = 0; c + 1 < rel->column_count; c++) {
        uint32_t field = layout_add_field(binder, &layout->inputs[side], &rel->columns[c], c, false);
        layout_add_copy(binder, layout, &rel->columns[c], c, (Copy){-1, side, field});
    }
}

Rel *add_user_aggregate(Binder *binder, Rel *rows, const Items *keys, const UserAggregate *aggregate) {
    Items operands = {0};
    for (size_t k = 0; k < keys->count; k++) items_add(binder, &operands, UNNAMED, keys->values[k]);
    for (size_t i = 0; i < aggregate->arguments.count; i++)
        items_add(binder, &operands, UNNAMED, aggregate->arguments.values[i]);
    rows = add_projection(binder, aggregate->pos, rows, &operands);
    if (aggregate->distinct) rows = add_distinct(binder, aggregate->pos, rows);
    uint32_t *places = numbers_from(0, operands.count, binder->arena);
    UserLayout layout = {.side_count = 1, .keeps_empty = keys->count == 0};
    Rel *rel = add_aggregator(binder, rows, keys->count, places + keys->count, aggregate, &layout);
    rel->user.input = USER_GROUPS;
    rel->user.keys = places;
    rel->user.key_count = keys->count;
    copy_columns(binder, rel, 0, &layout);
    rel->user_code = layout_finish(binder, &layout, &aggregate->instance);
    return rel;
}

Rel *add_user_window(Binder *binder, Rel *rows, const UserWindow *window) {
    const UserAggregate *aggregate = window->aggregate;
    const WindowKeys *keys = &window->keys;
    size_t kept = rows->column_count;
    Items operands = {0};
    for (size_t k = 0; k < keys->key_count; k++)
        items_add(binder, &operands, UNNAMED, typing_key_form(&binder->typing, keys->keys[k]));
    for (size_t k = 0; k < keys->sort_key_count; k++)
        items_add(binder, &operands, UNNAMED, keys->sort_keys[k]);
    for (size_t i = 0; i < aggregate->arguments.count; i++)
        items_add(binder, &operands, UNNAMED, aggregate->arguments.values[i]);
    uint32_t *places = place_operands(binder, aggregate->pos, &rows, &operands);
    UserLayout layout = {.side_count = 2, .first = window->first, .last = window->last};
    Rel *rel = add_aggregator(binder, rows, kept, places + keys->key_count + keys->sort_key_count, aggregate,
                              &layout);
    UserRel *user = &rel->user;
    user->input = USER_GROUPS_TWICE;
    user->keys = places;
    user->key_count = keys->key_count;
    user->kept_count = kept;
    for (size_t k = 0; k < keys->sort_key_count; k++)
        ARENA_PUSH(binder->arena, user->sort_keys, user->sort_key_count,
                   (SortKey){places[keys->key_count + k], keys->directions[k].descending});
    copy_columns(binder, rel, 1, &layout);
    rel->user_code = layout_finish(binder, &layout, &aggregate->instance);
    Items columns = items_of(binder, rel, kept);
    columns.values[window->column] = expr_column(binder->arena, aggregate->pos, aggregate->result, kept);
    return add_projection(binder, aggregate->pos, rel, &columns);
}
