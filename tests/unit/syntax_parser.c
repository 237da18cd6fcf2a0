#include "syntax/tree.h"
#include "unit.h"

static Arena arena;

static Status parse(const char *text, Tree *tree) {
    return parse_script(&(Script){"test", text, strlen(text)}, &arena, tree);
}

/* In prefix form: "(+ a 1)". */
static const char *show(const Node *node) {
    static const char *const words[] = {[NODE_IN] = "IN", [NODE_BETWEEN] = "BETWEEN", [NODE_LIKE] = "LIKE"};
    if (node->kind == NODE_LITERAL)
        return node->literal.value.is_null ? "null"
                                           : arena_printf(&arena, "%lld", (long long)node->literal.value.i64);
    const char *text = *node->text ? node->text : words[node->kind];
    for (size_t i = 0; i < node->child_count; i++)
        text = arena_printf(&arena, "%s %s", text, show(node->children[i]));
    return node->child_count ? arena_printf(&arena, "(%s)", text) : text;
}

TEST(expressions_group_as_in_the_language) {
    static const char *const cases[][2] = {
        {"a - b - c * d", "(- (- a b) (* c d))"},
        {"a ?? b ?? 0 + 1", "(?\? a (?\? b (+ 0 1)))"},
        {"a | b ^ c & d == e < f << g", "(| a (^ b (& c (== d (< e (<< f g))))))"},
        {"NOT a == b AND c || d OR e", "(|| (&& (! (== a b)) (|| c d)) e)"},
        {"a AND b ? c : d ? e : f", "(&& a (? b c d e f))"},
        {"a BETWEEN 1 AND 2 AND b NOT IN (3, 4)", "(&& (BETWEEN a 1 2) (! (IN b 3 4)))"},
        {"a + b IS NOT NULL OR c LIKE d ESCAPE e", "(|| (!= (+ a b) null) (LIKE c d e))"},
        {"CASE a WHEN 1 THEN (b) ELSE c END", "(CASE a 1 b c)"},
        {"(int?) -a.b + (c) - d", "(- (+ (int? (- (b a))) c) d)"},
        {"(System.Int64) [a b] + (s)[0]", "(+ (System.Int64 a b) ([] s 0))"},
        {"(a ? [b] : c)", "(? a b c)"},
        {"a < b ? c > (d) : e", "(? (< a b) (> c d) e)"},
        {"t.[x y].F(1)[2]", "([] (F (x y t) 1) 2)"},
        {"int.Parse(s) + new global::System.DateTime(1).Day", "(+ (Parse int s) (Day (System.DateTime 1)))"},
        {"CSHARP(Encoding.ASCII) + COUNT(*)", "(+ (ASCII Encoding) COUNT)"},
        {"-2147483648 + -2147483648u", "(+ -2147483648 (- 2147483648))"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tree tree;
        assert_ok(parse(arena_printf(&arena, "DECLARE @x = %s;", cases[i][0]), &tree));
        assert_string_equal(show(tree.script.statements[0].declare.value), cases[i][1]);
    }
}

TEST(parentheses_in_from_hold_a_query_or_a_join) {
    Tree tree;
    assert_ok(parse("@a = SELECT * FROM ((SELECT * FROM @t) UNION ALL (SELECT * FROM @t)) AS u;"
                    "@b = SELECT * FROM ((SELECT * FROM @t) AS u LEFT BROADCASTRIGHT HASH JOIN @t ON a == b) "
                    "OPTION(ROWCOUNT = (1));",
                    &tree));
    assert_int_equal(tree.script.statements[0].query->select.from->query->kind, QUERY_CHAIN);
    const Source *join = tree.script.statements[1].query->select.from;
    assert_int_equal(join->kind, SOURCE_JOIN);
    assert_true(join->join.keeps[0] && !join->join.keeps[1]);
}

TEST(errors_point_at_the_mistake_and_say_what_to_write) {
    /* The script up to the mistake, the rest of it, and a part of the message. */
    static const char *const cases[][3] = {
        {"@u = ", "select k from @t;", "write SELECT"},
        {"@u = SELECT k ", "from @t;", "write FROM"},
        {"@u = SELECT ", "distinct k FROM @t;", "write DISTINCT"},
        {"@u = SELECT k FROM @t ", "where k > 1;", "write WHERE"},
        {"@u = SELECT k FROM @t WHERE k ", "= 1;", "'=='"},
        {"@u = SELECT k FROM @t WHERE k ", "<> 1;", "'!='"},
        {"@u = SELECT k FROM @t WHERE k IN (", "SELECT k FROM @t);", "rowset"},
        {"@u = SELECT ", "TOP 5 k FROM @t;", "FETCH"},
        {"@u = SELECT ", "count(*) AS n FROM @t;", "write COUNT"},
        {"@u = SELECT ", "SKU FROM @t;", "[SKU]"},
        {"@u = SELECT k ", "j FROM @t;", "AS"},
        {"@u = SELECT k FROM @t", ", @s;", "CROSS JOIN"},
        {"@u = SELECT k FROM @t ", "ORDER BY k;", "FETCH"},
        {"@u = SELECT k FROM @t", "\n", "';'"},
        {"", "-- note", "'//'"},
        {"SET ", "@x = 1;", "system variables"},
        {"@u = SELECT ", "top 5 k FROM @t;", "FETCH"},
        {"@u = SELECT k FROM @t ", "limit 5;", "FETCH"},
        {"", "WITH t AS (SELECT k FROM @t) SELECT k FROM t;", "assign each"},
        {"@u = SELECT ", "cast(k AS int) AS n FROM @t;", "(int) x"},
        {"@u = SELECT ", "COALESCE(k, j) AS n FROM @t;", "a ?? b"},
        {"@u = SELECT k FROM @t WHERE NOT ", "EXISTS (SELECT k FROM @t);", "ANTISEMIJOIN"},
        {"@u = SELECT RANK() ", "AS n FROM @t;", "OVER (...) after RANK"},
        {"@u = SELECT ", "LAG(k) OVER () AS n FROM @t;", "needs an ORDER BY"},
        {"@u = SELECT ", "SUM(k, j) AS n FROM @t;", "takes 1 argument, not 2"},
        {"@u = SELECT ARRAY_AGG(k) ", "OVER () AS n FROM @t;", "cannot be used with OVER"},
        {"@u = SELECT RANK() OVER (ORDER BY k ", "ROWS 1 PRECEDING) AS n FROM @t;", "takes no ROWS"},
        {"@u = SELECT SUM(k) OVER (ORDER BY k ", "ROWS 1 FOLLOWING) AS n FROM @t;", "ends before it starts"},
        {"@u = SELECT SUM(k) OVER (ORDER BY k ", "RANGE 1 PRECEDING) AS n FROM @t;", "write ROWS"},
        {"@u = SELECT k FROM @t FULL ", "SEMIJOIN @s ON k == j;", "expected JOIN"},
        {"@u = SELECT k FROM @t ", "OUTER UNION BY NAME SELECT k FROM @t;", "needs BY NAME ON"},
        {"@u = SELECT k FROM @t PIVOT (", "SUM(DISTINCT k) FOR j IN (1 AS a)) AS p;", "no DISTINCT"},
        {"@u = SELECT k FROM @t CROSS APPLY new A() AS a(x", ");", "expected a type"},
        {"@u = REDUCE @t ", "PRODUCE k USING new A();", "ON and the keys, or ALL"},
        {"@u = COMBINE @t WITH (SELECT k FROM @t) ", "ON k == k PRODUCE k USING new A();", "an alias"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Status status = parse(arena_printf(&arena, "%s%s", cases[i][0], cases[i][1]), &(Tree){0});
        const char *message = status.error ? status.error->message : "no error";
        if (!strstr(message, cases[i][2])) fail_msg("%s%s: %s", cases[i][0], cases[i][1], message);
        assert_true(status.error && status.error->pos == strlen(cases[i][0]) + 1);
        status_free(status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_group_as_in_the_language),
        cmocka_unit_test(parentheses_in_from_hold_a_query_or_a_join),
        cmocka_unit_test(errors_point_at_the_mistake_and_say_what_to_write),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
