#include "column/decimal.h"
#include "syntax/tree.h"
#include "unit.h"

static Arena arena;

static Status parse(const char *text, Tree *tree) {
    return parse_flow_script(&(Script){"test", text, strlen(text)}, &arena, tree);
}

static const Query *query_of(const char *text) {
    Tree tree;
    assert_ok(parse(arena_printf(&arena, "T = %s", text), &tree));
    return tree.script.statements[0].query;
}

static const char *spell_literal(const Literal *literal) {
    const Value *value = &literal->value;
    char digits[DECIMAL_TEXT_ROOM];
    if (value->is_null) return "null";
    if (literal->type == TYPE_INT) return arena_printf(&arena, "%d", (int)value->i64);
    if (literal->type == TYPE_STRING)
        return arena_printf(&arena, "'%.*s'", (int)str_length(&value->str), str_bytes(&value->str));
    if (literal->type == TYPE_DECIMAL)
        return arena_printf(&arena, "%.*s:decimal", (int)decimal_print(decimal_unpack(&value->str), digits),
                            digits);
    const char *type = type_table[literal->type].name;
    return type_is_real(literal->type) ? arena_printf(&arena, "%g:%s", value->f64, type)
                                       : arena_printf(&arena, "%lld:%s", (long long)value->i64, type);
}

/* In prefix form: "(+ a 1)". */
static const char *spell(const Node *node) {
    static const char *const words[NODE_STAR + 1] = {[NODE_IN] = "IN",
                                                     [NODE_BETWEEN] = "BETWEEN",
                                                     [NODE_LIKE] = "LIKE",
                                                     [NODE_IS_NULL] = "NULL?",
                                                     [NODE_SUBQUERY] = "QUERY",
                                                     [NODE_EXISTS] = "EXISTS",
                                                     [NODE_IN_QUERY] = "IN-QUERY"};
    if (node->kind == NODE_LITERAL) return spell_literal(&node->literal);
    const char *parts = "", *head = words[node->kind] ? words[node->kind] : node->text;
    for (Node **child = node->children; child < node->children + node->child_count; child++)
        parts = arena_printf(&arena, "%s %s", parts, spell(*child));
    return *parts || node->kind == NODE_FUNCTION ? arena_printf(&arena, "(%s%s)", head, parts) : head;
}

/* "a, (+ b 1) AS c" */
static const char *spell_items(const Select *select) {
    const char *text = select->distinct ? "DISTINCT " : "";
    for (const SelectItem *item = select->items; item < select->items + select->item_count; item++)
        text = arena_printf(&arena, "%s%s%s%s%s%s", text, item > select->items ? ", " : "",
                            item->value  ? spell(item->value)
                            : item->path ? spell(item->path)
                                         : "",
                            item->value ? "" : "*", item->name.text ? " AS " : "",
                            item->name.text ? item->name.text : "");
    return text;
}

static void check_items(const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Select *select = &query_of(arena_printf(&arena, "select %s from t", cases[i][0]))->select;
        assert_string_equal(spell_items(select), cases[i][1]);
        assert_string_equal(select->from->table.name.text, "t");
    }
}

TEST(operators_group_as_in_spark) {
    static const char *const cases[][2] = {
        {"a - b - c * d div e", "(- (- a b) (DIV (* c d) e))"},
        {"not a == b and c != d or !e", "(OR (AND (NOT (= a b)) (<> c d)) (NOT e))"},
        {"a || b + 1 <=> c | d ^ e & f", "(<=> (+ (|| a b) 1) (| c (^ d (& e f))))"},
        {"a = b IS NOT NULL", "(NOT (NULL? (= a b)))"},
        {"a not between 1 and 2 and b in (3, 4)", "(AND (NOT (BETWEEN a 1 2)) (IN b 3 4))"},
        {"a is true, a is distinct from b", "(<=> a 1:bool), (NOT (<=> a b))"},
        {"a NOT RLIKE 'x' OR b LIKE c ESCAPE '!'", "(OR (NOT (rlike a 'x')) (LIKE b c '!'))"},
        {"- -a.B[0].`c``.d`", "(- (- (c`.d ([] (B a) 0))))"},
        {"case a when 1 then -2 else b end", "(CASE a 1 -2 b)"},
        {"Cast(a AS Map<STRING, array<struct<X: long, y numeric>>>)",
         "(map<string,array<struct<X:bigint,y:decimal(10,0)>>> a)"},
        {"Struct(a AS b, t.*), (a, 1), Current_Timestamp",
         "(struct (b a) (* t)), (struct a 1), (current_timestamp)"},
        {"*, t.a.*, count(*), COUNT(DISTINCT a, b)", "*, (a t)*, count, (count a b)"},
        {"((select 1) + 1), ((select 1) union (select 2))", "(+ QUERY 1), QUERY"},
        {"a in ((select 1), 2), a in ((select 1) limit 1)", "(IN a QUERY 2), (IN-QUERY a)"},
        {"not exists (with w as (select 1) select 2)", "(NOT EXISTS)"},
    };
    check_items(cases, COUNT_OF(cases));
}

TEST(literals_have_sparks_types) {
    static const char *const cases[][2] = {
        {"2147483648, -2147483648, -2147483649, -0", "2147483648:long, -2147483648, -2147483649:long, 0"},
        {"-9223372036854775808, 9223372036854775808",
         "-9223372036854775808:long, 9223372036854775808:decimal"},
        {"1l, -128Y, 1S, 1.50, .5, 1., 2BD",
         "1:long, -128:sbyte, 1:short, 1.50:decimal, 0.5:decimal, 1:decimal, 2:decimal"},
        {"1e2, 1.5d, 2E-1F, 5min, a.5min", "100:double, 1.5:double, 0.2:float, 5min, (5min a)"},
        {"'it''s' \"\\\"\", '', r'\\d'", "'its\"', '', '\\d'"},
        {"'\\t\\u00e9\\uD83D\\uDE00\\101\\%\\_\\d\\\\\\u1'", "'\té😀A\\%\\_d\\u1'"},
        {"'a\n--DataXQuery--\n;' /* /* ; */ ; */ -- ;\n, null", "'a\n--DataXQuery--\n;', null"},
        {"date '2024-02-29', TIMESTAMP \"x\"", "(date '2024-02-29'), (timestamp 'x')"},
        {"interval 1 hour -1.5 seconds", "(second 0:long 3598500000:long)"},
        {"INTERVAL '1 year 2 Weeks', interval '-3' month",
         "(day 12:long 1209600000000:long), (month -3:long 0:long)"},
    };
    check_items(cases, COUNT_OF(cases));
}

TEST(keywords_are_names_too) {
    static const char *const cases[][2] = {
        {"day, open, window.end, date, timestamp, order, group",
         "day, open, (end window), date, timestamp, order, group"},
        {"from, to", "from, to"},
        {"distinct from, to", "DISTINCT from, to"},
        {"to, from", "to, from"},
        {"from AS a, from + 1, from b", "from AS a, (+ from 1), from AS b"},
        {"all, distinct, case, not, interval - 1, cast", "all, distinct, case, not, (- interval 1), cast"},
        {"a limit, b like, max(c) over, d end", "a AS limit, b AS like, (max c) AS over, d AS end"},
        {"a as from, case when end then end end left", "a AS from, (CASE end end) AS left"},
        {"distinct -a, not end", "DISTINCT (- a), (NOT end)"},
    };
    check_items(cases, COUNT_OF(cases));
}

TEST(clauses_land_in_the_tree) {
    const Query *query =
        query_of("WITH w AS (SELECT 1) SELECT a  +  1 FROM x TIMEWINDOW('2 Minutes') i, y "
                 "LEFT ANTI JOIN ((SELECT 1) UNION (SELECT 2)) USING (k, j) "
                 "LATERAL VIEW OUTER posexplode(a) v AS p, e HAVING max(a) > 1 "
                 "UNION ALL SELECT 2 INTERSECT SELECT 3 ORDER BY 1 NULLS LAST, 2 DESC NULLS LAST LIMIT 5");
    const Query *body = query->with.body;
    assert_true(query->kind == QUERY_WITH && query->with.count == 1 && body->chain.count == 1);
    assert_true(body->order.keys[0].moves_nulls && !body->order.keys[1].moves_nulls && body->order.fetch);
    assert_int_equal(body->chain.links[0].operand->chain.links[0].kind, LINK_INTERSECT);
    const Select *select = &body->chain.first->select;
    assert_string_equal(select->items[0].text, "a  +  1");
    assert_true(select->has_aggregate);
    const Source *view = select->from, *anti = view->left, *input = anti->left->left;
    assert_true(view->lateral.is_outer && view->lateral.has_position && view->lateral.names.count == 2);
    assert_true(anti->join.kind == JOIN_ANTISEMI && anti->join.keeps[0] && anti->join.using.count == 2);
    assert_int_equal(anti->join.right->query->kind, QUERY_CHAIN);
    assert_int_equal(input->table.window_ticks, 1200000000);
    assert_string_equal(input->alias.text, "i");

    select =
        &query_of("SELECT last(a) OVER (PARTITION BY b ORDER BY c RANGE BETWEEN INTERVAL 1 DAY PRECEDING "
                  "AND 0 FOLLOWING), (SELECT max(a))")
             ->select;
    const CallClauses *over = select->items[0].value->clauses;
    assert_true(over->function == CALL_LAST_VALUE && over->is_range && over->first == -1 && over->last == 0);
    assert_true(over->distances[0] && !over->distances[1] && !select->has_aggregate);
}

TEST(errors_and_refusals_have_their_place) {
    /* '^' marks the place. */
    static const char *const cases[][2] = {
        {"^--DataXStates--\nCREATE TABLE s (a long);", "--DataXStates-- belongs to a running stream"},
        {"^create table s (a long)", "create table belongs to a running stream"},
        {"SELECT a FROM t ^WITH UPSERT s", "WITH UPSERT belongs to a running stream"},
        {"T = SELECT a FROM t ^WITH UPSERT s", "whole input"},
        {"T = ^ProcessAggregateAlerts(t)", "ProcessAggregateAlerts cannot run"},
        {"^ProcessAlerts(t)", "portal"},
        {"T = SELECT * FROM t ^PIVOT (sum(a) FOR b IN (1))", "PIVOT is not supported"},
        {"T = SELECT a FROM t GROUP BY ^rollup(a)", "rollup is not supported"},
        {"T = SELECT a FROM t GROUP BY a ^WITH CUBE", "WITH CUBE is not supported"},
        {"T = SELECT a FROM t GROUP BY ^GROUPING SETS ((a))", "GROUPING SETS is not supported"},
        {"T = SELECT a FROM t GROUP BY ^window(t, '2 hours', '1 hour')", "sliding window is not supported"},
        {"T = SELECT transform(a, (x, i) ^-> x)", "lambda is not supported"},
        {"T = SELECT a FROM t ^WINDOW w AS (ORDER BY a)", "WINDOW clause is not supported"},
        {"^INSERT INTO t SELECT 1", "INSERT statement is not supported"},
        {"^SELECT 1", "needs a name"},
        {"T = SELECT a, ^FROM t", "expected an expression"},
        {"T = SELECT a FROM t\n^U = SELECT 1", "expected ';'"},
        {"T = SELECT a FROM t\n^OUTPUT T TO s", "expected ';'"},
        {"T = SELECT ^'a", "no closing quote"},
        {"T = SELECT ^'\\uD800'", "surrogate"},
        {"T = SELECT ^128Y", "too large"},
        {"T = SELECT ^0.12345678901234567890123456789", "28 digits"},
        {"T = SELECT CAST(a AS decimal^(29))", "from 1 to 28"},
        {"T = SELECT CAST(a AS ^text)", "expected a type"},
        {"T = SELECT ^INTERVAL 1.5 HOURS", "not a valid interval"},
        {"T = SELECT ^INTERVAL 9999999999999 DAYS", "not a valid interval"},
        {"T = SELECT a FROM t TIMEWINDOW(^'1 week')", "seconds, minutes, hours or days"},
        {"T = SELECT ^rank()", "needs OVER"},
        {"T = SELECT ^lag(a) OVER ()", "needs an ORDER BY"},
        {"T = SELECT ^sum(a, b)", "takes 1 argument"},
        {"T = SELECT sum(a) OVER (ORDER BY a, b ^RANGE 1 PRECEDING)", "exactly one key"},
        {"T = WITH a AS (SELECT 1), ^A AS (SELECT 2) SELECT 3", "two tables"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = cases[i][0], *mark = strchr(text, '^');
        Status status = parse(arena_printf(&arena, "%.*s%s", (int)(mark - text), text, mark + 1), &(Tree){0});
        const Error *error = status.error;
        if (!error || error->next || error->pos != mark - text + 1 || !strstr(error->message, cases[i][1]))
            fail_msg("%s: %s", text, error ? error->message : "no error");
        status_free(status);
    }
}

TEST(the_statements_after_an_error_are_read) {
    Tree tree;
    Status status = parse("A = SELECT (;\nB = SELECT 1 +\n  --dataxquery-- note\nC = SELECT 1\nD = SELECT 2;"
                          "E = SELECT `x\n--DataXQuery--\noutput = CreateMetric(D, 1); OUTPUT A, B TO s",
                          &tree);
    static const StatementKind kinds[] = {STATEMENT_LOST,   STATEMENT_LOST, STATEMENT_LOST,
                                          STATEMENT_ASSIGN, STATEMENT_LOST, STATEMENT_METRIC,
                                          STATEMENT_DELIVER};
    assert_int_equal(tree.script.count, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) assert_int_equal(tree.script.statements[i].kind, kinds[i]);
    assert_string_equal(tree.script.statements[2].variable.text, "C");
    status_free(status);
}

static bool repeats_parse(const char *before, const char *core, const char *after, int count) {
    Buffer text = {0};
    buffer_printf(&text, "T = SELECT ");
    for (int i = 0; i < 2 * count + 1; i++)
        buffer_printf(&text, "%s", i < count ? before : i == count ? core : after);
    Status status = parse(text.bytes, &(Tree){0});
    bool parses = !status.error;
    assert_true(parses || strstr(status.error->message, "1,000"));
    status_free(status);
    buffer_free(&text);
    return parses;
}

TEST(nesting_has_a_limit_and_chains_have_none) {
    static const char *const nests[][3] = {{"(", "1", ")"},
                                           {"f(", "1", ")"},
                                           {"- ", "a", ""},
                                           {"NOT ", "a", ""},
                                           {"", "a", ".b"},
                                           {"(SELECT ", "1", ")"},
                                           {"* FROM (SELECT ", "1", ")"},
                                           {"CASE WHEN ", "a", " THEN 1 END"}};
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        assert_true(repeats_parse(nests[i][0], nests[i][1], nests[i][2], 1000));
        assert_false(repeats_parse(nests[i][0], nests[i][1], nests[i][2], 1001));
    }
    assert_false(repeats_parse("(SELECT ", "a", ").b", 600));
    assert_true(repeats_parse("a + ", "1", " OR b", 5000));
    assert_true(repeats_parse("", "1", " UNION SELECT 1", 5000));
}

TEST(the_first_token_tells_the_dialect) {
    static const char *const texts[] = {"--DataXQuery--", "\n-- note\n/* a */ --DataXStates--\n", "",
                                        "-- --DataXQuery--", "// note\n--DataXQuery--"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(script_dialect(&(Script){"test", texts[i], strlen(texts[i])}),
                         i < 2 ? DIALECT_DATAX : DIALECT_USQL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_group_as_in_spark),
        cmocka_unit_test(literals_have_sparks_types),
        cmocka_unit_test(keywords_are_names_too),
        cmocka_unit_test(clauses_land_in_the_tree),
        cmocka_unit_test(errors_and_refusals_have_their_place),
        cmocka_unit_test(the_statements_after_an_error_are_read),
        cmocka_unit_test(nesting_has_a_limit_and_chains_have_none),
        cmocka_unit_test(the_first_token_tells_the_dialect),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
