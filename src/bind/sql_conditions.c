/* Spark SQL's tests, which have three values, and the conditions with two that are made of them. */
#include <math.h>

#include "bind/sql_typing_internal.h"
#include "column/decimal.h"
#include "expr/inspect.h"
#include "expr/text.h"
#include "syntax/lexer.h"

/* Every type has a total order, so each comparison has an opposite. */
typedef struct Comparison {
    const char *row, *in_csharp, *opposite;
} Comparison;

static const Comparison comparisons[] = {
    {"sql.=", "==", "sql.<>"}, {"sql.<>", "!=", "sql.="}, {"sql.<", "<", "sql.>="},
    {"sql.>=", ">=", "sql.<"}, {"sql.>", ">", "sql.<="},  {"sql.<=", "<=", "sql.>"},
};

static const Comparison *comparison_of(const Expr *test) {
    for (size_t c = 0; c < COUNT_OF(comparisons); c++)
        if (is_operator(test, comparisons[c].row)) return &comparisons[c];
    return NULL;
}

static bool matching_type(Type a, Type b, Type *type) {
    if (sql_common_type(a, b, type)) return true;
    Type other = a.id == TYPE_STRING ? b : a;
    *type = other.id == TYPE_DECIMAL ? sql_type(TYPE_DOUBLE) : other;
    return (a.id == TYPE_STRING || b.id == TYPE_STRING) && !sql_is_nested(other);
}

/* A boolean equals the number 1 or 0. */
static void count_boolean(Typing *typing, SourcePos pos, Expr **side, const Expr *other) {
    if ((*side)->type.id == TYPE_BOOL && sql_is_number(other->type))
        *side = sql_convert(typing, pos, *side, sql_type(TYPE_SBYTE));
}

static Status match_sides(Typing *typing, SourcePos pos, Expr **a, Expr **b) {
    Type type;
    if (!matching_type((*a)->type, (*b)->type, &type))
        return compile_error(pos, "cannot compare %s with %s", sql_type_name((*a)->type).text,
                             sql_type_name((*b)->type).text);
    if (type.id == TYPE_NONE) type = sql_type(TYPE_BOOL);
    TRY(sql_check_comparable(type, "an operator", pos));
    TRY(sql_cast(typing, pos, *a, type, a));
    return sql_cast(typing, pos, *b, type, b);
}

/* Casts the two, in place, to the type in which `a = b` compares them. */
static Status match_for_equality(Typing *typing, SourcePos pos, Expr **a, Expr **b) {
    count_boolean(typing, pos, a, *b);
    count_boolean(typing, pos, b, *a);
    return match_sides(typing, pos, a, b);
}

/* The common type of two exact numbers may be too narrow for one of them. Decimals compare at any scales. */
static bool may_overflow(Type a, Type b) {
    Type common;
    return sql_common_type(a, b, &common) && common.id == TYPE_DECIMAL &&
           type_precision(common) == DECIMAL_MAX_SCALE && a.id != TYPE_NONE && b.id != TYPE_NONE;
}

Status sql_comparison(Typing *typing, SourcePos pos, const char *symbol, Expr *left, Expr *right,
                      Expr **out) {
    symbol = strcmp(symbol, "==") == 0 ? "=" : strcmp(symbol, "!=") == 0 ? "<>" : symbol;
    if (may_overflow(left->type, right->type)) {
        left = sql_convert(typing, pos, left, sql_as_decimal(left->type));
        right = sql_convert(typing, pos, right, sql_as_decimal(right->type));
    } else {
        TRY((word_is_among(symbol, " = <> <=> ") ? match_for_equality : match_sides)(typing, pos, &left,
                                                                                     &right));
    }
    Expr *args[] = {left, right, sql_type_argument(typing, pos, left->type)};
    Type result = {TYPE_BOOL, strcmp(symbol, "<=>") != 0};
    const char *row = arena_printf(typing->arena, "sql.%s", symbol);
    return typing_finish(pos, sql_row(typing, pos, row, result, args, 2 + sql_is_nested(left->type)), out);
}

Expr *sql_is_null(Typing *typing, Expr *value) {
    return typing_call(typing, value->pos, "is null", type_of(TYPE_BOOL), &value, 1);
}

Status sql_require_boolean(Typing *typing, const char *what, Expr **value) {
    Type type = (*value)->type;
    if (type.id == TYPE_NONE) *value = sql_null(typing, (*value)->pos, sql_type(TYPE_BOOL));
    if (type.id == TYPE_NONE || type.id == TYPE_BOOL) return STATUS_OK;
    return compile_error((*value)->pos, "%s needs a boolean, not %s", what, sql_type_name(type).text);
}

Expr *sql_not(Typing *typing, SourcePos pos, Expr *value) {
    const Comparison *comparison = comparison_of(value);
    const char *opposite = comparison                      ? comparison->opposite
                           : is_operator(value, "is null") ? "is not null"
                                                           : NULL;
    if (opposite)
        return typing_call(typing, value->pos, opposite, value->type, value->args, value->arg_count);
    return typing_call(typing, pos, "!", value->type, &value, 1);
}

/* C#'s comparison, which the planner knows more about, where it is true for the same rows. Else NULL. */
static Expr *as_csharp_comparison(Typing *typing, const Expr *test) {
    const Comparison *comparison = comparison_of(test);
    if (!comparison || strcmp(comparison->row, "sql.<>") == 0) return NULL;
    TypeId id = test->args[0]->type.id;
    if (!type_is_integer(id) && id != TYPE_DATETIME && id != TYPE_STRING) return NULL;
    Expr *args[] = {test->args[0], test->args[1]};
    for (size_t a = 0; a < 2; a++)
        if (sql_is_known(args[a]))
            args[a] = typing_retype(typing, args[a], (Type){id, false, args[a]->type.shape});
    if (strcmp(comparison->row, "sql.=") == 0 && args[0]->type.nullable && args[1]->type.nullable)
        return NULL;
    return sql_shared_operator(typing, test->pos, comparison->in_csharp, id, type_of(TYPE_BOOL), args, 2);
}

static Expr *term_has(Typing *typing, Expr *term, bool truth) {
    if (!truth) term = sql_not(typing, term->pos, term);
    if (!term->type.nullable) return term;
    Expr *shared = as_csharp_comparison(typing, term);
    return shared ? shared : typing_call(typing, term->pos, "sql.is true", type_of(TYPE_BOOL), &term, 1);
}

/* Whether a test has this truth, and so is not null. Negations move down to the terms, by De Morgan's laws.
 */
static Status test_has(Typing *typing, Expr *test, bool truth, Expr **out) {
    struct Link {
        const Expr *test;
        bool truth;
    } *links = NULL;
    size_t count = 0;
    for (; is_operator(test, "&") || is_operator(test, "|") || is_operator(test, "!"); test = test->args[0]) {
        if (test->arg_count == 1)
            truth = !truth;
        else
            ARENA_PUSH(typing->arena, links, count, (struct Link){test, truth});
    }
    *out = term_has(typing, test, truth);
    while (count-- > 0) {
        struct Link link = links[count];
        Expr *right;
        TRY(test_has(typing, link.test->args[1], link.truth, &right));
        TRY(typing_binary(typing, link.test->pos,
                          is_operator(link.test, "&") == link.truth ? BINARY_AND : BINARY_OR, *out, right,
                          out));
    }
    return STATUS_OK;
}

Status sql_condition(Typing *typing, const Expr *value, const char *clause, Expr **out) {
    Expr *test = arena_copy(typing->arena, value, sizeof *value);
    TRY(sql_require_boolean(typing, clause, &test));
    return test_has(typing, test, true, out);
}

/* A call whose index, pattern or keys come from the row. */
static bool needs_guard(const Expr *node, const void *context __attribute__((unused))) {
    if (node->kind != EXPR_CALL || builtin_at(node->function)->never_fails) return false;
    for (size_t a = 1; a < node->arg_count; a++)
        if (node->args[a]->kind != EXPR_CONSTANT) return true;
    return node->function == builtin_named("sql.keys").first;
}

/* As a value, it computes both sides on all rows, unless the left one may be there to keep the right from
 * failing. */
Status sql_logic(Typing *typing, SourcePos pos, bool is_and, Expr **sides, Expr **out) {
    Type boolean = sql_type(TYPE_BOOL);
    for (size_t s = 0; s < 2; s++)
        TRY(sql_require_boolean(typing, is_and ? "each side of AND" : "each side of OR", &sides[s]));
    if (any_node(sides[1], needs_guard, NULL)) {
        Expr *is_decided = is_and ? sql_not(typing, pos, sides[0]) : sides[0];
        TRY(sql_choose(typing, pos, EXPRS(is_decided, sql_null(typing, pos, boolean), sides[1]), &sides[1]));
    }
    return typing_finish(
        pos, sql_shared_operator(typing, pos, is_and ? "&" : "|", TYPE_BOOL, boolean, sides, 2), out);
}

bool sql_is_equality(const Expr *term, Expr **left, Expr **right, bool *nulls_match) {
    if (is_operator(term, "sql.is true")) term = term->args[0];
    *nulls_match = is_operator(term, "sql.<=>");
    if (!*nulls_match && !is_operator(term, "sql.=") && !is_operator(term, "==")) return false;
    *left = term->args[0];
    *right = term->args[1];
    return (*left)->type.shape == (*right)->type.shape;
}

Status sql_choose(Typing *typing, SourcePos pos, Expr **parts, size_t count, Expr **out) {
    size_t branches = count / 2;
    Expr **values = ARENA_ARRAY(typing->arena, Expr *, branches + 1),
         **args = ARENA_ARRAY(typing->arena, Expr *, 2 * branches + 1);
    for (size_t b = 0; b < branches; b++) {
        TRY(sql_condition(typing, parts[2 * b], "a condition", &args[2 * b]));
        values[b] = parts[2 * b + 1];
    }
    values[branches] = count % 2 ? parts[count - 1] : sql_null(typing, pos, sql_type(TYPE_NONE));
    TRY(sql_widen(typing, pos, "the branches", values, branches + 1));
    if (values[0]->type.id == TYPE_NONE) return typing_finish(pos, values[0], out);
    for (size_t b = 0; b <= branches; b++) args[MIN(2 * b + 1, 2 * branches)] = values[b];
    Expr *choice = expr_node(typing->arena, pos, EXPR_CHOOSE, values[0]->type, args, 2 * branches + 1);
    return typing_finish(pos, typing_fold(typing, choice), out);
}

static bool is_listable(const Expr *item) {
    TypeId id = item->type.id;
    return sql_is_known(item) && id != TYPE_DECIMAL && !sql_is_nested(item->type) &&
           !(type_is_real(id) && isnan(item->value.f64));
}

/* Whether the first value is one of the others that are listable. */
static Expr *set_test(Typing *typing, SourcePos pos, Expr *const *values, size_t count) {
    Value *members = ARENA_ARRAY(typing->arena, Value, count);
    size_t member_count = 0;
    for (size_t v = 1; v < count; v++)
        if (is_listable(values[v])) members[member_count++] = values[v]->value;
    if (member_count == 0) return NULL;
    Expr *set = typing_value_set(typing, pos, values[0]->type.id, members, member_count);
    return sql_row(typing, pos, "sql.in", sql_type(TYPE_BOOL), EXPRS(values[0], set));
}

/* IN pairs the fields of structs by position, as in (a, b) IN ((1, 2)). */
static Expr *named_like(Typing *typing, SourcePos pos, Expr *value, Type model) {
    size_t count = type_part_count(model);
    if (value->type.id != TYPE_STRUCT || model.id != TYPE_STRUCT || type_part_count(value->type) != count)
        return value;
    Type *parts = ARENA_ARRAY(typing->arena, Type, count);
    const char **names = ARENA_ARRAY(typing->arena, const char *, count);
    for (size_t p = 0; p < count; p++) {
        parts[p] = type_part(value->type, p);
        names[p] = arena_printf(typing->arena, "%s", type_field_name(model, p));
    }
    return sql_convert(typing, pos, value, type_struct(names, parts, count));
}

Status sql_in(Typing *typing, SourcePos pos, Expr **values, size_t count, Expr **out) {
    for (size_t v = 1; v < count; v++) values[v] = named_like(typing, pos, values[v], values[0]->type);
    TRY(sql_widen(typing, pos, "the values of IN", values, count));
    *out = set_test(typing, pos, values, count);
    for (size_t v = 1; v < count; v++) {
        if (is_listable(values[v])) continue;
        Expr *test = NULL;
        TRY(sql_comparison(typing, pos, "=", values[0], values[v], &test));
        if (*out) TRY(sql_binary(typing, pos, "OR", *out, test, &test));
        *out = test;
    }
    return STATUS_OK;
}

Status sql_like(Typing *typing, SourcePos pos, Expr *text, Expr *pattern, Expr *escape, Expr **out) {
    SqlCall call = {typing, pos, "LIKE", "sql.like", 3, (Expr *[]){text, pattern, NULL}};
    for (size_t a = 0; a < 2; a++) TRY(sql_take_argument(&call, a, sql_type(TYPE_STRING)));
    int32_t point = '\\';
    if (escape) {
        bool is_text = sql_is_known(escape) && escape->type.id == TYPE_STRING;
        const char *at = is_text ? str_bytes(&escape->value.str) : "",
                   *end = at + (is_text ? str_length(&escape->value.str) : 0);
        point = at < end ? point_read(&at, end) : -1;
        if (point < 0 || at < end)
            return compile_error(escape->pos, "ESCAPE takes a string of one character");
    }
    call.args[2] = typing_int(typing, pos, point);
    return sql_try_constants(typing, sql_row(typing, pos, call.row, sql_type(TYPE_BOOL), call.args, 3), out);
}
