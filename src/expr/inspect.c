#include "expr/inspect.h"

#include "base/lookup.h"
#include "expr/builtin.h"

bool any_node(const Expr *expr, NodeTest *test, const void *context) {
    for (; !test(expr, context); expr = expr->args[0]) {
        if (expr->arg_count == 0) return false;
        for (size_t a = 1; a < expr->arg_count; a++)
            if (any_node(expr->args[a], test, context)) return true;
    }
    return true;
}

bool is_operator(const Expr *node, const char *name) {
    if (node->kind != EXPR_CALL) return false;
    const Builtin *builtin = builtin_at(node->function);
    return builtin->form == OPERATOR && strcmp(builtin->name, name) == 0;
}

bool is_volatile_call(const Expr *node) {
    return node->kind == EXPR_CALL && builtin_at(node->function)->is_volatile;
}

static bool is_volatile_node(const Expr *node, const void *context __attribute__((unused))) {
    return is_volatile_call(node);
}

bool expr_is_volatile(const Expr *expr) { return any_node(expr, is_volatile_node, NULL); }

static uint64_t node_hash(const Expr *node) {
    if (node->kind == EXPR_COLUMN) return node->column;
    if (node->kind == EXPR_CALL) return node->function;
    if (node->kind != EXPR_CONSTANT || node->value.is_null) return node->kind;
    if (type_storage(node->type.id) != STORAGE_STRING) return node->value.u64;
    return lookup_hash(str_bytes(&node->value.str), str_length(&node->value.str));
}

static uint64_t mix(uint64_t a, uint64_t b) { return lookup_hash((uint64_t[]){a, b}, 2 * sizeof a); }

uint64_t expr_hash(const Expr *expr) {
    uint64_t hash = 0;
    for (; expr->arg_count > 0; expr = expr->args[0]) {
        hash = mix(hash, node_hash(expr));
        for (size_t a = 1; a < expr->arg_count; a++) hash = mix(hash, expr_hash(expr->args[a]));
    }
    return mix(hash, node_hash(expr));
}
