#include "expr/value_range.h"

#include <math.h>

#include "column/map.h"
#include "expr/inspect.h"
#include "expr/value_set.h"

typedef struct Comparison {
    const char *name;
    bool if_less, if_equal, if_greater;
} Comparison;

static const Comparison comparisons[] = {
    {"<", true, false, false}, {"<=", true, true, false}, {"==", false, true, false},
    {">=", false, true, true}, {">", false, false, true},
};

/* The result is held in the same word as the value. */
static bool keeps_word(TypeId from, TypeId to) {
    if (type_is_integer(from) && type_is_integer(to))
        return type_least(to) <= type_least(from) && type_greatest(to) >= type_greatest(from);
    return from == to || (from == TYPE_FLOAT && to == TYPE_DOUBLE);
}

const Expr *key_source(const Expr *expr) {
    while (is_operator(expr, "key") || is_operator(expr, "value") ||
           (is_operator(expr, "cast") && keeps_word(expr->args[0]->type.id, expr->type.id)))
        expr = expr->args[0];
    return expr->kind == EXPR_COLUMN ? expr : NULL;
}

/* The range of a column, or of a conversion of one that keeps its order. */
static ValueRange range_of(const Expr *operand, const ValueRange *ranges) {
    if (operand->kind == EXPR_COLUMN) return ranges[operand->column];
    if (!is_operator(operand, "cast") || operand->args[0]->kind != EXPR_COLUMN) return (ValueRange){0};
    ValueRange range = ranges[operand->args[0]->column];
    TypeId from = operand->args[0]->type.id, to = operand->type.id;
    if (keeps_word(from, to)) return range;
    if (to != TYPE_DOUBLE || type_storage(from) != STORAGE_SIGNED) return (ValueRange){0};
    range.least.f64 = (double)range.least.i64;
    range.greatest.f64 = (double)range.greatest.i64;
    return range;
}

static bool may_compare(Comparison wanted, TypeId type, ValueRange range, const Value *constant) {
    if (constant->is_null) return !range.has_no_nulls;
    if (range.has_only_nulls) return false;
    if (!range.has_bounds || (type_is_real(type) && isnan(constant->f64))) return true;
    int least = value_compare(type, &range.least, constant),
        greatest = value_compare(type, &range.greatest, constant);
    return (wanted.if_less && least < 0) || (wanted.if_greater && greatest > 0) ||
           (wanted.if_equal && least <= 0 && greatest >= 0);
}

static bool comparison_may_hold(Comparison wanted, const Expr *test, const ValueRange *ranges) {
    bool is_swapped = test->args[0]->kind == EXPR_CONSTANT;
    const Expr *operand = test->args[is_swapped], *constant = test->args[!is_swapped];
    if (constant->kind != EXPR_CONSTANT || constant->type.id != operand->type.id ||
        !type_is_comparable(operand->type.id))
        return true;
    if (is_swapped) wanted = (Comparison){wanted.name, wanted.if_greater, wanted.if_equal, wanted.if_less};
    return may_compare(wanted, operand->type.id, range_of(operand, ranges), &constant->value);
}

static bool set_may_hold(const Expr *test, const ValueRange *ranges) {
    const Expr *operand = test->args[0], *set = test->args[1];
    ValueRange range = range_of(operand, ranges);
    if (set->kind != EXPR_CONSTANT || operand->type.id == TYPE_DECIMAL) return true;
    Value member;
    for (size_t at = 0; value_set_next(operand->type.id, &set->value.str, &at, &member);)
        if (may_compare((Comparison){.if_equal = true}, operand->type.id, range, &member)) return true;
    return false;
}

static bool test_may_hold(const Expr *test, const ValueRange *ranges) {
    if (test->kind == EXPR_CONSTANT) return test->value.i64;
    if (test->kind == EXPR_COLUMN)
        return may_compare((Comparison){.if_equal = true}, TYPE_BOOL, ranges[test->column],
                           &(Value){.i64 = true});
    if (is_operator(test, "is null")) return !range_of(test->args[0], ranges).has_no_nulls;
    if (is_operator(test, "is not null")) return !range_of(test->args[0], ranges).has_only_nulls;
    if (is_operator(test, "in")) return set_may_hold(test, ranges);
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (is_operator(test, comparisons[i].name)) return comparison_may_hold(comparisons[i], test, ranges);
    return true;
}

/* A chain is as deep as it is long, so this loops on first arguments. */
bool expr_may_hold(const Expr *test, const ValueRange *ranges) {
    for (; test->kind == EXPR_AND || test->kind == EXPR_OR; test = test->args[0]) {
        bool deciding = test->kind == EXPR_OR;
        for (size_t a = 1; a < test->arg_count; a++)
            if (expr_may_hold(test->args[a], ranges) == deciding) return deciding;
    }
    return test_may_hold(test, ranges);
}
