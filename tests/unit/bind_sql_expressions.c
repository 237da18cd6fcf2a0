/* The scalar expressions of the Data Accelerator dialect, from the table in bind_sql_expressions.txt.
 *
 * Each is computed as a constant, and then again with its literals as columns, so that the kernels see whole
 * vectors. A test is also run as a condition, as it is and negated. */
#include <stdio.h>

#include "bind/binder.h"
#include "bind/sql_expressions.h"
#include "column/sql_spelling.h"
#include "expr/inspect.h"
#include "unit.h"

#define ARROW " => "
enum { ROWS = 3, MOST_COLUMNS = 32 }; /* the middle row is all nulls */

static Arena arena;
static Binder binder;

static Status parse(const char *expression, Node **node) {
    const char *text = arena_printf(&arena, "--DataXQuery--\nT = SELECT %s", expression);
    Tree tree;
    TRY(parse_flow_script(&(Script){"test", text, strlen(text)}, &arena, &tree));
    *node = tree.script.statements[0].query->select.items[0].value;
    return STATUS_OK;
}

static Status bind_text(const char *expression, const Scope *scope, Expr **expr) {
    Node *node;
    TRY(parse(expression, &node));
    return bind_expression(&binder, scope, node, expr);
}

typedef struct Table {
    Rel rel;
    Column columns[MOST_COLUMNS];
    Vector vectors[MOST_COLUMNS];
} Table;

static const char *add_column(Table *table, Type type, Value value) {
    size_t c = table->rel.column_count++;
    assert_true(c < MOST_COLUMNS);
    table->rel.columns = table->columns;
    table->columns[c] = (Column){arena_printf(&arena, "c%zu", c), type};
    table->vectors[c] = vector_new(type.id, ROWS, &arena);
    table->vectors[c].nulls = arena_zeroed(&arena, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        vector_set(&table->vectors[c], row, row == 1 ? (Value){.is_null = true} : value);
    return table->columns[c].name;
}

/* These must be constants, or not null, or would give a field the name of a column. */
static bool must_stay(const Node *parent, size_t child) {
    if (parent->kind == NODE_LIKE) return child == 2;
    if (parent->kind == NODE_INDEX) return child == 1 && parent->children[1]->literal.type == TYPE_STRING;
    if (parent->kind != NODE_FUNCTION) return parent->kind == NODE_INTERVAL;
    return strcmp(parent->text, "struct") == 0 ||
           (word_is_among(parent->text, " named_struct map ") && child % 2 == 0) ||
           (strcmp(parent->text, "round") == 0 && child == 1);
}

static void make_columns(Node *node, Table *table) {
    bool is_literal =
        node->kind == NODE_TYPED_LITERAL || (node->kind == NODE_LITERAL && node->literal.type != TYPE_NONE);
    if (is_literal) {
        Expr *constant;
        assert_ok(bind_expression(&binder, &(Scope){0}, node, &constant));
        *node = (Node){NODE_NAME, node->pos, .text = add_column(table, constant->type, constant->value)};
    }
    for (size_t c = 0; c < node->child_count; c++)
        if (!must_stay(node, c)) make_columns(node->children[c], table);
}

static Status spell_rows(const Expr *expr, const Batch *batch, const char **texts) {
    Vector values;
    TRY(expr_evaluate(expr, batch, &arena, &values));
    for (size_t row = 0; row < ROWS; row++) {
        Value value = expr->type.id == TYPE_NONE ? (Value){.is_null = true} : vector_get(&values, row);
        if (value.is_null && expr->type.id != TYPE_NONE)
            assert_memory_equal((char *)values.data + row * value_size(values.type), &(Str){0},
                                value_size(values.type));
        Buffer text = {0};
        assert_ok(spell_value(SPELL_CAST, expr->type, value, &text));
        texts[row] = value.is_null ? "NULL" : arena_text(&arena, text.size ? text.bytes : "", text.size);
        buffer_free(&text);
    }
    return STATUS_OK;
}

static void check_condition(const char *expression, Expr *test, const Batch *batch) {
    for (int negations = 0; negations < 2; negations++) {
        Expr *condition;
        const char *truths[ROWS] = {"", "", ""}, *kept[ROWS] = {"", "", ""};
        assert_ok(sql_condition(&binder.typing, test, "WHERE", &condition));
        assert_ok(spell_rows(test, batch, truths));
        assert_ok(spell_rows(condition, batch, kept));
        for (size_t row = 0; row < ROWS; row++)
            if (strcmp(kept[row], strcmp(truths[row], "true") == 0 ? "true" : "false") != 0)
                fail_msg("%s, negated %d times, is %s but gives the condition %s", expression, negations,
                         truths[row], kept[row]);
        assert_ok(sql_unary(&binder.typing, test->pos, "NOT", test, &test));
    }
}

static Status compute(const char *expression, bool has_columns, const char **type, const char **value) {
    Node *node;
    Table table = {0};
    TRY(parse(expression, &node));
    if (has_columns) make_columns(node, &table);
    Scope scope = scope_of(&binder, &table.rel, "");
    Batch batch = {ROWS, table.rel.column_count, table.vectors};
    Expr *expr;
    const char *texts[ROWS];
    TRY(bind_expression(&binder, &scope, node, &expr));
    TRY(spell_rows(expr, &batch, texts));
    assert_string_equal(texts[0], texts[ROWS - 1]);
    if (expr->type.id == TYPE_BOOL) check_condition(expression, expr, &batch);
    *type = arena_printf(&arena, "%s", sql_type_name(expr->type).text);
    *value = texts[0];
    return STATUS_OK;
}

/* A decimal's precision depends on whether an integer beside it is a constant. */
static bool holds(const char *expression, const char *type, const char *value, bool has_columns) {
    const char *given_type = "error", *given = "";
    Status status = compute(expression, has_columns, &given_type, &given);
    if (status.error) given = status.error->message;
    bool has_type = strcmp(given_type, type) == 0 || (has_columns && strstr(type, "decimal"));
    bool is_right = has_type && (status.error ? strstr(given, value) != NULL : strcmp(given, value) == 0);
    if (!is_right)
        print_error("%s%s gives %s '%s', not %s '%s'\n", expression, has_columns ? " of columns" : "",
                    given_type, given, type, value);
    status_free(status);
    return is_right;
}

TEST(the_table_holds) {
    FILE *file = fopen(arena_printf(&arena, "%.*stxt", (int)strlen(__FILE__) - 1, __FILE__), "r");
    assert_non_null(file);
    size_t count = 0, wrong = 0;
    for (char line[512]; fgets(line, sizeof line, file);) {
        char *type = strstr(line, ARROW), *value = type ? strchr(type + strlen(ARROW), '|') : NULL;
        if (!value) {
            assert_non_null(strchr("#\n", line[0]));
            continue;
        }
        *strrchr(value, '|') = *type = '\0';
        value[-1] = '\0';
        type += strlen(ARROW);
        wrong += !holds(line, type, value + 1, false) ||
                 (strcmp(type, "error") != 0 && !holds(line, type, value + 1, true));
        count++;
    }
    fclose(file);
    assert_true(count > 400);
    assert_int_equal(wrong, 0);
}

static Expr *condition_of(const char *expression) {
    Table table = {0};
    add_column(&table, sql_type(TYPE_LONG), (Value){0});
    add_column(&table, sql_type(TYPE_DOUBLE), (Value){0});
    add_column(&table, sql_type(TYPE_STRING), (Value){0});
    Scope scope = scope_of(&binder, &table.rel, "");
    Expr *test = NULL;
    assert_ok(bind_text(expression, &scope, &test));
    assert_ok(sql_condition(&binder.typing, test, "WHERE", &test));
    return test;
}

static bool may_fail(const Expr *node, const void *context __attribute__((unused))) {
    return node->kind == EXPR_CALL && !builtin_at(node->function)->never_fails;
}

TEST(conditions_take_the_forms_that_the_planner_moves) {
    Expr *all = condition_of("NOT (c0 >= 3 OR c2 <> 'a') AND c1 IS NOT NULL");
    assert_true(all->kind == EXPR_AND && all->arg_count == 3);
    assert_true(is_operator(all->args[0], "<") && is_operator(all->args[1], "==") &&
                is_operator(all->args[2], "is not null"));
    assert_false(
        any_node(condition_of("c0 % 7 + c1 / c0 > 1.5 OR c2 LIKE 'a%' OR c2 IN ('a', 'b') OR c2 = 1 OR "
                              "to_date(c2, 'yyyyMMdd') > '2024' OR element_at(array(c0), 1) = 2"),
                 may_fail, NULL));
    assert_true(any_node(condition_of("c2 LIKE c2"), may_fail, NULL));
}

TEST(the_left_side_guards_the_right) {
    const char *type = "", *value = "";
    assert_ok(compute("0 > 0 AND element_at(array(1), 0) = 1", true, &type, &value));
    assert_string_equal(value, "false");
    assert_ok(compute("'(' = '(' OR 'a' RLIKE '('", true, &type, &value));
    assert_string_equal(value, "true");
}

TEST(a_chain_may_be_long) {
    Buffer text = {0};
    for (int term = 0; term < 20000; term++) buffer_printf(&text, "%sc0 = %d", term ? " OR " : "", term);
    assert_true(condition_of(text.bytes)->kind == EXPR_OR);
    buffer_free(&text);
}

TEST(csharp_cannot_name_the_rows) {
    assert_false(typing_is_owner("sql"));
    Expr *text = expr_constant(&arena, 1, type_of(TYPE_STRING), (Value){0}), *result;
    Status status =
        typing_member(&binder.typing, &(MemberUse){1, NULL, "sql", "length", true, 1, &text}, &result);
    assert_non_null(status.error);
    status_free(status);
}

int main(void) {
    binder =
        (Binder){.is_sql = true, .arena = &arena, .options = &(BindOptions){0}, .plan = &(LogicalPlan){0}};
    binder.typing = (Typing){&arena, date_to_ticks((Date){2025, 1, 20}) + 9 * TICKS_PER_HOUR};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_holds), cmocka_unit_test(conditions_take_the_forms_that_the_planner_moves),
        cmocka_unit_test(the_left_side_guards_the_right), cmocka_unit_test(a_chain_may_be_long),
        cmocka_unit_test(csharp_cannot_name_the_rows)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
