/* What a test gives when only some of a row's values are known. */
#include "plan/rewrite_internal.h"

enum { DEEPEST_LOOK = 256 }; /* deeper parts are judged only if all that they read is known */

typedef enum Verdict { NEVER_TRUE, NEVER_FALSE, UNDECIDED } Verdict;

static bool is_unknown(const Expr *node, const void *context) {
    const Batch *known = context;
    return node->kind == EXPR_COLUMN ? known->columns[node->column].type == TYPE_NONE
                                     : is_volatile_call(node);
}

Vector known_value(const Expr *expr, const Batch *known, Arena *scratch) {
    Vector value = {0};
    if (any_node(expr, is_unknown, known)) return value;
    Status status = expr_evaluate(expr, known, scratch, &value);
    if (status.error) value = (Vector){0};
    status_free(status);
    return value;
}

static bool has_rule(const Expr *node, NullRule rule) {
    return node->kind == EXPR_CALL && builtin_at(node->function)->nulls == rule;
}

static bool is_null(const Expr *expr, const Batch *known, size_t depth) {
    if (expr->kind == EXPR_COLUMN) return vector_is_null(&known->columns[expr->column], 0);
    if (depth == DEEPEST_LOOK || !has_rule(expr, NULL_GIVES_NULL)) return false;
    for (size_t a = 0; a < expr->arg_count; a++)
        if (is_null(expr->args[a], known, depth + 1)) return true;
    return false;
}

static bool is_false_for_a_null(const Expr *test, const Batch *known) {
    for (size_t a = 0; a < test->arg_count; a++) {
        bool decides = has_rule(test, NULL_GIVES_FALSE) ||
                       (has_rule(test, NULL_IN_EQUAL) && a < 2 && !test->args[!a]->type.nullable);
        if (decides && is_null(test->args[a], known, 0)) return true;
    }
    return false;
}

static Verdict opposite(Verdict verdict) {
    return verdict == UNDECIDED ? UNDECIDED : verdict == NEVER_TRUE ? NEVER_FALSE : NEVER_TRUE;
}

static Verdict judge(const Expr *test, const Batch *known, Arena *scratch, size_t depth) {
    if (depth < DEEPEST_LOOK && is_operator(test, "!"))
        return opposite(judge(test->args[0], known, scratch, depth + 1));
    if (depth < DEEPEST_LOOK && (test->kind == EXPR_AND || test->kind == EXPR_OR)) {
        Verdict decisive = test->kind == EXPR_AND ? NEVER_TRUE : NEVER_FALSE, all = opposite(decisive);
        for (size_t a = 0; a < test->arg_count; a++) {
            Verdict verdict = judge(test->args[a], known, scratch, depth + 1);
            if (verdict == decisive) return decisive;
            if (verdict == UNDECIDED) all = UNDECIDED;
        }
        return all;
    }
    Vector value = known_value(test, known, scratch);
    if (value.type != TYPE_NONE) return value.u64[0] ? NEVER_FALSE : NEVER_TRUE;
    return is_false_for_a_null(test, known) ? NEVER_TRUE : UNDECIDED;
}

bool is_never_true(const Expr *test, const Batch *known, Arena *scratch) {
    return judge(test, known, scratch, 0) == NEVER_TRUE;
}
