/* window(t, length): tumbling windows of time. */
#include "bind/sql_lowering.h"
#include "bind/typing_internal.h"

static Status bind_length(Binder *binder, const Node *node, int64_t *length) {
    *length = 0;
    if (node->kind == NODE_LITERAL && node->literal.type == TYPE_STRING) {
        const Str *text = &node->literal.value.str;
        *length =
            read_length_of_time(arena_text(binder->arena, str_bytes(text), str_length(text)), binder->arena);
    }
    if (*length > 0) return STATUS_OK;
    return compile_error(node->pos,
                         "the length of a window is a string such as '15 minutes', in units up to weeks");
}

static Status bind_call(Binder *binder, const Scope *scope, const Node *call, TimeWindow *window) {
    if (call->child_count != 2) return compile_error(call->pos, "window takes a time and a length");
    Expr *time;
    TRY(bind_expression(binder, scope, call->children[0], &time));
    if (time->type.id != TYPE_DATETIME && time->type.id != TYPE_STRING)
        return compile_error(call->pos, "window needs a time, not %s", sql_type_name(time->type).text);
    TRY(sql_cast(&binder->typing, call->pos, time, type_timestamp(), &time));
    TRY(bind_length(binder, call->children[1], &window->length));
    window->start = typing_call(&binder->typing, call->pos, "sql.window start", type_timestamp(),
                                EXPRS(time, formula_long(&(Formula){binder, call->pos}, window->length)));
    return STATUS_OK;
}

Expr *sql_time_window_from(Binder *binder, const TimeWindow *window, Expr *start) {
    Expr *end = typing_call(&binder->typing, start->pos, "sql.window end", type_timestamp(),
                            EXPRS(start, formula_long(&(Formula){binder, start->pos}, window->length)));
    return sql_struct(&binder->typing, start->pos, (const char *[]){"start", "end"}, EXPRS(start, end));
}

/* Its name hides any other column's. */
static Status add_window_column(Binder *binder, Scope *scope, TimeWindow *window) {
    Formula f = {binder, window->start->pos};
    Expr *time = window->start->kind == EXPR_CALL ? window->start->args[0] : window->start;
    Rel *rel = add_filter(binder, scope->rel, formula_is_not_null(&f, time));
    Items columns = items_of(binder, rel, rel->column_count);
    window->column = columns.count;
    items_add(binder, &columns, "window", sql_time_window_from(binder, window, window->start));
    rel = add_projection(binder, f.pos, rel, &columns);
    Scope left = *scope, added = scope_of_last(binder, rel, 1, "");
    TRY(scope_merge(binder, f.pos, &left, &added, scope));
    for (size_t i = 0; i < left.count; i++)
        scope->columns[i].is_hidden |= scope_names_match(scope, scope->columns[i].column.name, "window");
    scope->rel = rel;
    scope->description = left.description;
    scope->lifted = left.lifted;
    return f.status;
}

Status sql_lift_time_windows(Binder *binder, Scope *scope, NodeList nodes, TimeWindow *window) {
    for (size_t i = 0; i < nodes.count; i++) {
        TimeWindow earlier = *window;
        TRY(bind_call(binder, scope, nodes.items[i], window));
        if (earlier.start && !expr_equal(earlier.start, window->start))
            return compile_error(nodes.items[i]->pos, "a SELECT can have only one window()");
    }
    if (nodes.count == 0) return STATUS_OK;
    TRY(add_window_column(binder, scope, window));
    for (size_t i = 0; i < nodes.count; i++) {
        Formula f = {binder, nodes.items[i]->pos};
        sql_lift(binder, scope, (LiftedNode){nodes.items[i], formula_column(&f, scope->rel, window->column)});
    }
    return STATUS_OK;
}
