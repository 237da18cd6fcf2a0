/* Nodes of the Data Accelerator dialect -> typed expressions. */
#include "bind/sql_expressions.h"

#include <strings.h>

#include "bind/binder.h"
#include "column/decimal.h"

static Expr *bind_literal(Binder *binder, const Node *node) {
    Type type = sql_type(node->literal.type);
    Value value = node->literal.value;
    if (type.id == TYPE_DECIMAL) {
        Decimal d = decimal_unpack(&value.str);
        int digits = MAX(d.scale, 1);
        while (d.magnitude >= decimal_power_of_ten(digits)) digits++;
        type = type_decimal(digits, d.scale);
        d.negative &= d.magnitude != 0;
        value.str = decimal_pack(d);
    }
    return expr_constant(binder->arena, node->pos, type, value);
}

static Status bind_typed_literal(Binder *binder, const Node *node, Expr **out) {
    Expr *text = bind_literal(binder, node->children[0]);
    bool is_date = strcmp(node->text, "date") == 0;
    TRY(sql_cast(&binder->typing, node->pos, text, is_date ? type_date() : type_timestamp(), out));
    if (!(*out)->value.is_null) return STATUS_OK;
    const Str *s = &text->value.str;
    return status_hint(compile_error(node->pos, "%s is not a valid %s",
                                     quote_value(str_bytes(s), str_length(s)).text, node->text),
                       "write it as '2025-01-31%s'", is_date ? "" : " 23:59:00");
}

static Type written_type(Binder *binder, const WrittenType *written) {
    if (written->id == TYPE_DECIMAL) return type_decimal(written->precision, written->scale);
    if (written->is_date) return type_date();
    size_t count = written->part_count;
    Type *parts = ARENA_ARRAY(binder->arena, Type, count);
    const char **names = ARENA_ARRAY(binder->arena, const char *, count);
    for (size_t p = 0; p < count; p++) {
        parts[p] = written_type(binder, &written->parts[p]);
        names[p] = written->parts[p].field;
    }
    if (written->id == TYPE_TUPLE || written->id == TYPE_STRUCT) return type_struct(names, parts, count);
    return count ? type_generic(written->id, parts, count) : sql_type(written->id);
}

static Status add_interval(Binder *binder, const Node *sum, Expr *time, const Node *interval, Expr **out) {
    uint64_t sign = sum->text[0] == '-' ? -1 : 1;
    SqlInterval length = {(int64_t)(sign * interval->children[0]->literal.value.u64),
                          (int64_t)(sign * interval->children[1]->literal.value.u64),
                          strcmp(interval->text, "second") == 0};
    return sql_add_interval(&binder->typing, sum->pos, time, length, out);
}

/* `*out` is the left operand, and becomes the result. */
static Status bind_link(Binder *binder, const Scope *scope, const Node *link, Expr **out) {
    const Node *operand = link->children[1];
    if (operand->kind == NODE_INTERVAL && word_is_among(link->text, " + - "))
        return add_interval(binder, link, *out, operand, out);
    Expr *right = NULL;
    TRY(sql_bind_expression(binder, scope, operand, &right));
    if (*out) return sql_binary(&binder->typing, link->pos, link->text, *out, right, out);
    return add_interval(binder, link, right, link->children[0], out);
}

/* Walks down the left operands and up again with no recursion, as a chain may be of any length. */
static Status bind_chain(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    const Node **links = NULL;
    size_t count = 0;
    do {
        ARENA_PUSH(binder->arena, links, count, node);
        node = node->children[0];
        if (node->kind == NODE_BINARY) TRY(sql_bind_reference(binder, scope, node, out));
    } while (node->kind == NODE_BINARY && !*out);
    const Node *first = links[count - 1];
    bool waits_for_time =
        node->kind == NODE_INTERVAL && first->text[0] == '+' && first->children[1]->kind != NODE_INTERVAL;
    if (!*out && !waits_for_time) TRY(sql_bind_expression(binder, scope, node, out));
    while (count-- > 0) TRY(bind_link(binder, scope, links[count], out));
    return STATUS_OK;
}

/* The columns of a table, or of all if there is no qualifier. */
static Status add_columns(Binder *binder, const Scope *scope, const char *qualifier, SourcePos pos,
                          Items *items) {
    for (const ScopeColumn *column = scope->columns; column < scope->columns + scope->count; column++) {
        if (qualifier ? strcasecmp(column->qualifier, qualifier) != 0 : column->is_hidden) continue;
        Expr *value = NULL;
        TRY(bind_column(binder, scope, column, pos, &value));
        items_add(binder, items, column->column.name, value);
    }
    return STATUS_OK;
}

static Status add_star(Binder *binder, const Scope *scope, const Node *star, Items *items) {
    const Node *path = star->child_count ? star->children[0] : NULL;
    size_t before = items->count;
    if (!path || path->kind == NODE_NAME)
        TRY(add_columns(binder, scope, path ? path->text : NULL, star->pos, items));
    if (!path || items->count > before) return STATUS_OK;
    Expr *value = NULL;
    TRY(sql_bind_expression(binder, scope, path, &value));
    if (value->type.id != TYPE_STRUCT)
        return compile_error(star->pos, ".* follows a table or a struct, not %s",
                             sql_type_name(value->type).text);
    for (size_t f = 0; f < type_part_count(value->type); f++)
        items_add(binder, items, arena_printf(binder->arena, "%s", type_field_name(value->type, f)),
                  sql_field_at(&binder->typing, star->pos, value, f));
    return STATUS_OK;
}

/* Each with the name that it would have as a field. */
static Status bind_arguments(Binder *binder, const Scope *scope, const Node *call, Items *items) {
    for (size_t a = 0; a < call->child_count; a++) {
        const Node *node = call->children[a];
        if (node->kind == NODE_STAR) {
            TRY(add_star(binder, scope, node, items));
            continue;
        }
        Expr *value = NULL;
        TRY(sql_bind_expression(binder, scope, node->kind == NODE_NAMED ? node->children[0] : node, &value));
        bool has_name = node->kind == NODE_NAMED || node->kind == NODE_NAME || node->kind == NODE_MEMBER;
        items_add(binder, items,
                  has_name ? node->text : arena_printf(binder->arena, "col%zu", items->count + 1), value);
    }
    return STATUS_OK;
}

static Status bind_function(Binder *binder, const Scope *scope, const Node *call, Expr **out) {
    Items args = {0};
    TRY(sql_check_function(call->pos, call->spelling ? call->spelling : call->text));
    TRY(bind_arguments(binder, scope, call, &args));
    if (strcmp(call->text, "struct") != 0)
        return sql_call(&binder->typing, call->pos, call->text, args.values, args.count, out);
    const char **names = ARENA_ARRAY(binder->arena, const char *, args.count);
    for (size_t f = 0; f < args.count; f++) names[f] = args.columns[f].name;
    return typing_finish(call->pos, sql_struct(&binder->typing, call->pos, names, args.values, args.count),
                         out);
}

static Status between(Typing *typing, SourcePos pos, Expr **parts, Expr **out) {
    TRY(sql_binary(typing, pos, ">=", parts[0], parts[1], &parts[1]));
    TRY(sql_binary(typing, pos, "<=", parts[0], parts[2], &parts[2]));
    return sql_binary(typing, pos, "AND", parts[1], parts[2], out);
}

static Status case_of_operand(Typing *typing, SourcePos pos, Expr **parts, size_t count, Expr **out) {
    for (size_t p = 1; p + 1 < count; p += 2)
        TRY(sql_binary(typing, parts[p]->pos, "=", parts[0], parts[p], &parts[p]));
    return sql_choose(typing, pos, parts + 1, count - 1, out);
}

/* The nodes whose children are all plain operands. */
static Status bind_operation(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Typing *typing = &binder->typing;
    SourcePos pos = node->pos;
    size_t count = node->child_count;
    Expr **parts;
    TRY(bind_children(binder, scope, node, 0, &parts));
    switch (node->kind) {
    case NODE_CAST: return sql_cast(typing, pos, parts[0], written_type(binder, node->type), out);
    case NODE_MEMBER: return sql_field(typing, pos, parts[0], node->text, out);
    case NODE_INDEX: return sql_subscript(typing, pos, parts[0], parts[1], out);
    case NODE_IS_NULL: return typing_finish(pos, sql_is_null(typing, parts[0]), out);
    case NODE_BETWEEN: return between(typing, pos, parts, out);
    case NODE_CHOOSE: return sql_choose(typing, pos, parts, count, out);
    case NODE_SWITCH: return case_of_operand(typing, pos, parts, count, out);
    case NODE_IN: return sql_in(typing, pos, parts, count, out);
    case NODE_LIKE: return sql_like(typing, pos, parts[0], parts[1], count > 2 ? parts[2] : NULL, out);
    default: return sql_unary(typing, pos, node->text, parts[0], out);
    }
}

Status sql_bind_expression(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    TRY(sql_bind_reference(binder, scope, node, out));
    if (*out) return STATUS_OK;
    switch (node->kind) {
    case NODE_LITERAL: return typing_finish(node->pos, bind_literal(binder, node), out);
    case NODE_TYPED_LITERAL: return bind_typed_literal(binder, node, out);
    case NODE_BINARY: return bind_chain(binder, scope, node, out);
    case NODE_FUNCTION: return bind_function(binder, scope, node, out);
    case NODE_INTERVAL:
        return compile_error(node->pos, "an INTERVAL can only be added to a time, or subtracted from one");
    case NODE_STAR: return compile_error(node->pos, "* is not allowed here");
    default: return bind_operation(binder, scope, node, out);
    }
}
