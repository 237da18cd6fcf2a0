/* Nodes of the Data Accelerator dialect -> typed expressions. */
#include "bind/sql_expressions.h"

#include "bind/sql_intervals.h"
#include "bind/sql_lowering.h"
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

static Status bind_operand(Binder *binder, const Scope *scope, const Node *node, SqlOperand *out);

/* Walks down the left operands and up again with no recursion, as a chain may be of any length. */
static Status bind_chain(Binder *binder, const Scope *scope, const Node *node, SqlOperand *out) {
    const Node **links = NULL;
    size_t count = 0;
    for (; node->kind == NODE_BINARY; node = node->children[0]) {
        TRY(sql_bind_reference(binder, scope, node, &out->value));
        if (out->value) break;
        ARENA_PUSH(binder->arena, links, count, node);
    }
    if (!out->value) TRY(bind_operand(binder, scope, node, out));
    while (count-- > 0) {
        SqlOperand right;
        TRY(bind_operand(binder, scope, links[count]->children[1], &right));
        TRY(sql_operate(&binder->typing, links[count]->pos, links[count]->text, out, right));
    }
    return STATUS_OK;
}

static Status bind_operand(Binder *binder, const Scope *scope, const Node *node, SqlOperand *out) {
    *out = node->kind == NODE_INTERVAL ? sql_interval_literal(&binder->typing, node) : (SqlOperand){0};
    if (out->value) return STATUS_OK;
    return node->kind == NODE_BINARY ? bind_chain(binder, scope, node, out)
                                     : sql_bind_expression(binder, scope, node, &out->value);
}

static Status bind_cast(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    SqlOperand operand;
    TRY(bind_operand(binder, scope, node->children[0], &operand));
    return sql_cast_operand(&binder->typing, node->pos, operand, written_type(binder, node->type), out);
}

/* With the name that it would have as a field. */
static Status bind_argument(Binder *binder, const Scope *scope, const Node *node, size_t index,
                            Items *items) {
    Expr *value = NULL;
    TRY(sql_bind_expression(binder, scope, node->kind == NODE_NAMED ? node->children[0] : node, &value));
    bool has_name = node->kind == NODE_NAMED || node->kind == NODE_NAME || node->kind == NODE_MEMBER;
    items_add(binder, items, has_name ? node->text : arena_printf(binder->arena, "col%zu", index + 1), value);
    return STATUS_OK;
}

static Status bind_arguments(Binder *binder, const Scope *scope, const Node *call, Items *items) {
    for (size_t a = 0; a < call->child_count; a++) {
        const Node *node = call->children[a];
        NodeList expanded = {0};
        if (node->kind == NODE_STAR && word_is_among(call->text, " struct array "))
            TRY(sql_expand_star(binder, scope, node->child_count ? node->children[0] : NULL, node->pos,
                                &expanded));
        else
            TRY(bind_argument(binder, scope, node, a, items));
        for (size_t e = 0; e < expanded.count; e++)
            TRY(bind_argument(binder, scope, expanded.items[e], a, items));
    }
    return STATUS_OK;
}

static Status bind_function(Binder *binder, const Scope *scope, const Node *call, Expr **out) {
    Items args = {0};
    TRY(sql_check_function(call->pos, call->spelling ? call->spelling : call->text));
    if (call->clauses)
        return compile_error(call->pos, "%s is no aggregate, and takes no %s", call->text,
                             call->clauses->distinct ? "DISTINCT" : "OVER");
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
    if (node->kind == NODE_BINARY || node->kind == NODE_INTERVAL) {
        SqlOperand operand;
        TRY(bind_operand(binder, scope, node, &operand));
        return sql_operand_value(operand, node->pos, out);
    }
    TRY(sql_bind_reference(binder, scope, node, out));
    if (*out) return STATUS_OK;
    switch (node->kind) {
    case NODE_LITERAL: return typing_finish(node->pos, bind_literal(binder, node), out);
    case NODE_TYPED_LITERAL: return bind_typed_literal(binder, node, out);
    case NODE_CAST: return bind_cast(binder, scope, node, out);
    case NODE_FUNCTION: return bind_function(binder, scope, node, out);
    case NODE_STAR: return compile_error(node->pos, "* is not allowed here");
    default: return bind_operation(binder, scope, node, out);
    }
}
