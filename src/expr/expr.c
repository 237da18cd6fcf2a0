#include "expr/expr.h"

#include "expr/builtin.h"

static Expr *leaf(Arena *arena, SourcePos pos, ExprKind kind, Type type) {
    Expr *expr = ARENA_NEW(arena, Expr, 1);
    expr->kind = kind;
    expr->type = type;
    expr->pos = pos;
    expr->size = 1;
    return expr;
}

Expr *expr_constant(Arena *arena, SourcePos pos, Type type, Value value) {
    Expr *expr = leaf(arena, pos, EXPR_CONSTANT, type);
    expr->value.is_null = value.is_null || type.id == TYPE_NONE;
    if (expr->value.is_null) return expr;
    if (type_storage(type.id) == STORAGE_STRING)
        expr->value.str = str_keep(value.str, arena);
    else
        expr->value.u64 = value.u64;
    return expr;
}

Expr *expr_column(Arena *arena, SourcePos pos, Type type, uint32_t column) {
    Expr *expr = leaf(arena, pos, EXPR_COLUMN, type);
    expr->column = column;
    return expr;
}

Expr *expr_node(Arena *arena, SourcePos pos, ExprKind kind, Type type, Expr *const *args, size_t count) {
    Expr *expr = leaf(arena, pos, kind, type);
    expr->arg_count = count;
    expr->args = arena_copy(arena, args, count * sizeof *args);
    for (size_t a = 0; a < count; a++) {
        expr->size = MIN((uint64_t)expr->size + args[a]->size, UINT32_MAX);
        expr->depth = MAX(expr->depth, args[a]->depth + (a > 0));
    }
    return expr;
}

Expr *expr_call(Arena *arena, SourcePos pos, uint32_t function, Type type, Expr *const *args, size_t count) {
    Expr *expr = expr_node(arena, pos, EXPR_CALL, type, args, count);
    expr->function = function;
    return expr;
}

Expr *expr_like(Arena *arena, const Expr *model, Expr *const *args, size_t count) {
    Expr *expr = expr_node(arena, model->pos, model->kind, model->type, args, count);
    memcpy(&expr->value, &model->value, sizeof expr->value); /* the largest member of the union */
    return expr;
}

static bool is_text(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && type_storage(expr->type.id) == STORAGE_STRING;
}

static bool nodes_equal(const Expr *a, const Expr *b) {
    if (a->kind != b->kind || !type_equal(a->type, b->type) || a->arg_count != b->arg_count) return false;
    switch (a->kind) {
    case EXPR_CONSTANT:
        if (a->value.is_null != b->value.is_null) return false;
        return is_text(a) ? str_equal(&a->value.str, &b->value.str) : a->value.u64 == b->value.u64;
    case EXPR_COLUMN: return a->column == b->column;
    case EXPR_CALL: return a->function == b->function && !builtin_at(a->function)->is_volatile;
    default: return a->kind < EXPR_LET || (a->local == b->local && a->stage == b->stage);
    }
}

bool expr_equal(const Expr *a, const Expr *b) {
    for (; a != b; a = a->args[0], b = b->args[0]) {
        if (!nodes_equal(a, b)) return false;
        if (a->arg_count == 0) return true;
        for (size_t i = 1; i < a->arg_count; i++)
            if (!expr_equal(a->args[i], b->args[i])) return false;
    }
    return true;
}

void expr_mark_columns(const Expr *expr, bool *used) {
    for (; expr->arg_count > 0; expr = expr->args[0])
        for (size_t a = 1; a < expr->arg_count; a++) expr_mark_columns(expr->args[a], used);
    if (expr->kind == EXPR_COLUMN) used[expr->column] = true;
}

/* A packed node is followed by its text if it is a string constant, then by its arguments, the first last. */
typedef struct PackedNode {
    uint64_t payload; /* a constant's word or the length of its text, a column, a function or a local */
    uint32_t arg_count, size, depth;
    SourcePos pos;
    uint16_t kind, type, nullable, is_null;
} PackedNode;

static uint64_t payload_of(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONSTANT: return is_text(expr) ? str_length(&expr->value.str) : expr->value.u64;
    case EXPR_COLUMN: return expr->column;
    case EXPR_CALL: return expr->function;
    default: return expr->local | (uint64_t)expr->stage << 32;
    }
}

void expr_pack(const Expr *expr, Buffer *out) {
    for (;; expr = expr->args[0]) {
        PackedNode node = {.payload = payload_of(expr),
                           .arg_count = expr->arg_count,
                           .size = expr->size,
                           .depth = expr->depth,
                           .pos = expr->pos,
                           .kind = expr->kind,
                           .type = expr->type.id,
                           .nullable = expr->type.nullable,
                           .is_null = expr->kind == EXPR_CONSTANT && expr->value.is_null};
        buffer_append(out, &node, sizeof node);
        if (is_text(expr)) buffer_append(out, str_bytes(&expr->value.str), node.payload);
        if (expr->arg_count == 0) return;
        for (size_t a = 1; a < expr->arg_count; a++) expr_pack(expr->args[a], out);
    }
}

/* Leaves the arguments unset. */
static Expr *unpack_node(const char **packed, Arena *arena) {
    PackedNode node;
    memcpy(&node, *packed, sizeof node);
    *packed += sizeof node;
    Expr *expr = leaf(arena, node.pos, node.kind, (Type){node.type, node.nullable});
    expr->arg_count = node.arg_count;
    expr->args = node.arg_count ? ARENA_ARRAY(arena, Expr *, node.arg_count) : NULL;
    expr->size = node.size;
    expr->depth = node.depth;
    if (expr->kind == EXPR_COLUMN) expr->column = node.payload;
    if (expr->kind == EXPR_CALL) expr->function = node.payload;
    if (expr->kind >= EXPR_LET) {
        expr->local = node.payload;
        expr->stage = node.payload >> 32;
    }
    if (expr->kind != EXPR_CONSTANT) return expr;
    expr->value.is_null = node.is_null;
    if (is_text(expr)) {
        expr->value.str = str_keep(str_view(*packed, node.payload), arena);
        *packed += node.payload;
    } else {
        expr->value.u64 = node.payload;
    }
    return expr;
}

static Expr *unpack_tree(const char **packed, Arena *arena) {
    Expr *root = unpack_node(packed, arena);
    for (Expr *expr = root; expr->arg_count > 0; expr = expr->args[0]) {
        for (size_t a = 1; a < expr->arg_count; a++) expr->args[a] = unpack_tree(packed, arena);
        expr->args[0] = unpack_node(packed, arena);
    }
    return root;
}

Expr *expr_unpack(const char *packed, Arena *arena) { return unpack_tree(&packed, arena); }
