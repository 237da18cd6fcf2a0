#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bind/bind.h"
#include "expr/builtin.h"
#include "plan/rewrite.h"
#include "unit.h"

/* Each stands for the three files of the data root. */
#define FILES "FROM \"{day}.csv\" USING Extractors.Csv()"
#define EXTRACT_T "EXTRACT k int, i int, n int?, s string, x double, day int " FILES
#define EXTRACT_R "EXTRACT rk int, j int, m int?, y double, day int " FILES
#define TO(name) " TO \"" name "\" USING Outputters.Csv();\n"
#define LEFT_JOIN "SELECT k, j FROM @t LEFT JOIN @r ON k == rk WHERE "
#define FULL_JOIN "SELECT k, j FROM @t FULL JOIN @r ON k == rk WHERE "
#define INNER_JOIN "SELECT k, j FROM @t JOIN @r ON k == rk WHERE "
#define CROSS_JOIN "SELECT k, j FROM @t CROSS JOIN @r WHERE "
#define RANKED(functions) "SELECT k FROM (SELECT k, i, " functions " FROM @t) AS w WHERE "
#define BY_K " OVER (PARTITION BY k ORDER BY i)"

enum { FILE_COUNT = 3 };

static Arena arena;
static char root[] = "/tmp/usql-rewrite-XXXXXX";

static const char *file_path(int day) { return arena_printf(&arena, "%s/%d.csv", root, day); }

static int make_files(void **state __attribute__((unused))) {
    assert_non_null(mkdtemp(root));
    for (int day = 1; day <= FILE_COUNT; day++) {
        FILE *file = fopen(file_path(day), "w");
        if (!file || fclose(file) != 0) return 1;
    }
    return 0;
}

static int remove_files(void **state __attribute__((unused))) {
    for (int day = 1; day <= FILE_COUNT; day++) unlink(file_path(day));
    arena_free(&arena);
    return rmdir(root);
}

/* Declares @t and @r if the script reads them. */
static LogicalPlan rewritten(const char *script) {
    const char *text = arena_printf(&arena, "%s%s%s", strstr(script, "@t") ? "@t = " EXTRACT_T ";" : "",
                                    strstr(script, "@r") ? "@r = " EXTRACT_R ";" : "", script);
    LogicalPlan plan;
    assert_ok(bind_script(&(Script){"test", text, strlen(text)}, &(BindOptions){.data_root = {root}}, &arena,
                          &plan));
    rewrite_plan(&plan, &arena);
    for (size_t i = 0; i < plan.rel_count; i++) {
        const Rel *rel = plan.rels[i];
        assert_int_equal(rel->id, i);
        for (size_t input = 0; input < rel->input_count; input++) {
            assert_true(rel->inputs[input]->id < i);
            assert_ptr_equal(plan.rels[rel->inputs[input]->id], rel->inputs[input]);
        }
    }
    return plan;
}

static LogicalPlan rewritten_query(const char *query) {
    return rewritten(strstr(query, "OUTPUT") ? query : arena_printf(&arena, "OUTPUT (%s)" TO("u"), query));
}

/* The first column that each conjunct reads: # for one with no name, and ? for a constant or a call. */
static const char *tests_of(const Expr *test, const Rel *input) {
    const char *text = "";
    for (size_t a = 0; test->kind == EXPR_AND && a < test->arg_count; a++)
        text = arena_printf(&arena, "%s%s%s", text, a ? "," : "", tests_of(test->args[a], input));
    if (*text) return text;
    while (test->arg_count > 0) test = test->args[0];
    if (test->kind != EXPR_COLUMN) return "?";
    const char *name = input->columns[test->column].name;
    return name[0] == '(' ? "#" : name;
}

static const char *label_of(const Rel *rel) {
    static const char *const joins[] = {"inner", "left", "right", "full"};
    const char *files = "";
    switch (rel->kind) {
    case REL_EXTRACT:
        for (size_t f = 0; rel->extract.file_count < FILE_COUNT && f < rel->extract.file_count; f++)
            files = arena_printf(&arena, "%s%d", files, (int)rel->extract.files[f].values[0].i64);
        return arena_printf(&arena, "%s%s", rel->columns[0].name[0] == 'k' ? "t" : "r",
                            rel->extract.file_count ? files : "-");
    case REL_FILTER: return arena_printf(&arena, "[%s]", tests_of(rel->predicate, rel->inputs[0]));
    case REL_JOIN:
        return arena_printf(&arena, "%s%zu",
                            joins[rel->join.keeps_unmatched[0] + 2 * rel->join.keeps_unmatched[1]],
                            rel->join.key_count);
    case REL_WINDOW:
        if (rel->window.rank_limit == 0) return "window";
        return arena_printf(&arena, "%s%d",
                            rel->window.functions[0].kind == WINDOW_ROW_NUMBER ? "rows" : "ranks",
                            (int)rel->window.rank_limit);
    case REL_AGGREGATE: return "group";
    case REL_UNION: return "union";
    case REL_SORT: return "sort";
    case REL_EXPLODE: return "explode";
    case REL_REPEAT: return "repeat";
    default: return "values";
    }
}

/* Leaves projections out. */
static const char *shape_of(const Rel *rel) {
    if (rel->kind == REL_PROJECT || rel->kind == REL_OUTPUT) return shape_of(rel->inputs[0]);
    const char *inputs = "";
    for (size_t i = 0; i < rel->input_count; i++)
        inputs = arena_printf(&arena, "%s%s%s", inputs, i ? " " : "", shape_of(rel->inputs[i]));
    return arena_printf(&arena, rel->input_count > 0 && rel->kind != REL_FILTER ? "%s(%s)" : "%s%s",
                        label_of(rel), inputs);
}

/* A query or a script, and the shape of its last output. */
static void assert_shapes(const char *const cases[][2], size_t count) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        LogicalPlan plan = rewritten_query(cases[i][0]);
        const char *shape = shape_of(plan.rels[plan.rel_count - 1]);
        if (strcmp(shape, cases[i][1]) == 0) continue;
        print_error("%s\nwanted: %s\ngot:    %s\n", cases[i][0], cases[i][1], shape);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

TEST(filters_sink_as_far_as_they_may) {
    static const char *const cases[][2] = {
        {"SELECT * FROM (SELECT i + 1 AS a FROM @t) AS q WHERE a > 1", "[i]t"},
        {"SELECT * FROM (SELECT i FROM @t UNION ALL SELECT m FROM @r) AS q WHERE i > 1", "union([i]t [m]r)"},
        {"SELECT k FROM @t GROUP BY k HAVING COUNT(*) > 1 AND k > 1", "[#]group([k]t)"},
        {"SELECT * FROM (SELECT COUNT(*) AS c FROM @t) AS q WHERE false", "[?]group(t)"},
        {"SELECT * FROM (SELECT * FROM @t ORDER BY i FETCH 3) AS q WHERE day > 1", "[day]sort(t)"},
        {"SELECT * FROM (SELECT * FROM @t ORDER BY i OFFSET 3 ROWS) AS q WHERE day > 1", "[day]sort(t)"},
        {"SELECT * FROM (SELECT * FROM @t ORDER BY i OFFSET 0 ROWS) AS q WHERE k > 1", "sort([k]t)"},
        {RANKED("RANK()" BY_K " AS a") "i > 1 AND k > 1", "[i]window([k]t)"},
        {"SELECT k FROM @t CROSS APPLY EXPLODE(s.Split(';')) AS e(p) WHERE p != \"\" AND k > 1",
         "[p]explode([k]t)"},
        {"SELECT * FROM (SELECT k FROM @t EXCEPT ALL SELECT j FROM @r) AS q WHERE k > 1",
         "repeat([#]group(union([k]t [j]r)))"},
        {"@g = SELECT k FROM @t GROUP BY k; OUTPUT @g" TO("g") "OUTPUT (SELECT k FROM @g WHERE k > 1)" TO(
             "u"),
         "[k]group(t)"},
    };
    assert_shapes(cases, COUNT_OF(cases));
}

TEST(filters_mind_the_padded_sides_of_joins) {
    static const char *const cases[][2] = {
        {INNER_JOIN "i > 1 AND j > 1 AND i > j", "[i]inner1([i]t [j]r)"},
        {INNER_JOIN "k > 1", "inner1([k]t [rk]r)"},
        {INNER_JOIN "rk > 1", "inner1([k]t [rk]r)"},
        {"SELECT k FROM @t JOIN @r ON k == m WHERE k + 1 > 1", "inner1([k]t [m]r)"},
        {LEFT_JOIN "k > 1", "left1([k]t [rk]r)"},
        {LEFT_JOIN "j != 5", "[j]left1(t r)"},
        {LEFT_JOIN "rk == null", "[rk]left1(t r)"},
        {LEFT_JOIN "!(j > 5)", "[j]left1(t r)"},
        {LEFT_JOIN "(j ?? 9) > 5", "[j]left1(t r)"},
        {LEFT_JOIN "j == n", "[j]left1(t r)"},
        {LEFT_JOIN "j > 5 OR i > 5", "[j]left1(t r)"},
        {LEFT_JOIN "j == 5", "inner1(t [j]r)"},
        {LEFT_JOIN "j != null", "inner1(t [j]r)"},
        {LEFT_JOIN "(j ?? 0) > 5", "inner1(t [j]r)"},
        {LEFT_JOIN "j + 1 > i", "[j]inner1(t r)"},
        {FULL_JOIN "i > 1", "left1([i]t r)"},
        {FULL_JOIN "j > 1", "right1(t [j]r)"},
        {FULL_JOIN "k != 1", "[k]full1(t r)"},
        {FULL_JOIN "i == j", "[i]full1(t r)"},
        {INNER_JOIN "i == 1 AND j == 2 OR i == 3 AND j == 4", "[i]inner1([i]t [j]r)"},
        {INNER_JOIN "i == 1 AND j == 2 OR i == 3", "[i]inner1([i]t r)"},
        {LEFT_JOIN "i == 1 AND j != 2 OR i == 3 AND j == 4", "[i]left1([i]t r)"},
        {CROSS_JOIN "rk == k AND n == m", "inner2(t r)"},
        {CROSS_JOIN "x == y", "[x]inner0(t r)"},
        {CROSS_JOIN "k == i", "inner0([k]t r)"},
    };
    assert_shapes(cases, COUNT_OF(cases));
}

TEST(what_can_fail_or_vary_stays_where_it_is) {
    static const char *const cases[][2] = {
        {INNER_JOIN "1 / i > 0", "[?]inner1(t r)"},
        {INNER_JOIN "s.Length > 0 AND k > 0 AND n.Value > 0", "[s,n]inner1([k,s]t [rk]r)"},
        {INNER_JOIN "s != null AND i > j AND s.Length > 0", "[i,s]inner1([s,s]t r)"},
        {INNER_JOIN "s.Substring(1) == \"x\"", "[s]inner1(t r)"},
        {INNER_JOIN "s LIKE \"%x_\"", "inner1([s]t r)"},
        {INNER_JOIN "s LIKE \"[x\"", "[s]inner1(t r)"},
        {INNER_JOIN "i == 1 AND j == 2 OR k / i == 3", "[i]inner1(t r)"},
        {INNER_JOIN "Guid.NewGuid() != Guid.Empty", "[?]inner1(t r)"},
        {"SELECT * FROM (SELECT k / i AS a FROM @t JOIN @r ON k == rk) AS q WHERE a > 1", "[a]inner1(t r)"},
        {"SELECT * FROM (SELECT Guid.NewGuid() AS a FROM @t) AS q WHERE a != Guid.Empty", "[a]t"},
        {"SELECT * FROM (SELECT * FROM @t WHERE s.Length > 0) AS q WHERE k / i > 1", "[s,k]t"},
    };
    assert_shapes(cases, COUNT_OF(cases));
}

TEST(files_are_ruled_out_by_their_paths) {
    static const char *const cases[][2] = {
        {"SELECT k FROM @t WHERE day IN (1, 3)", "[day]t13"},
        {"SELECT k FROM @t WHERE k / i > 0 AND NOT (day BETWEEN 1 AND 2)", "[k,day]t3"},
        {"SELECT k FROM @t WHERE day == 1 AND i > 0 OR day == 2", "[day]t12"},
        {"SELECT k FROM @t WHERE day == 1 OR i > 0", "[day]t"},
        {"SELECT k FROM @t WHERE day / (day - 2) > 0", "[day]t23"},
        {"SELECT k FROM @t WHERE false", "[?]t-"},
        {"SELECT * FROM (SELECT 6 / day AS a FROM @t) AS q WHERE a == 3", "[a]t2"},
        {"@g = SELECT day FROM @t GROUP BY day; OUTPUT (SELECT * FROM @g WHERE day == 1)" TO(
             "a") "OUTPUT (SELECT * FROM @g WHERE day == 3)" TO("b"),
         "[day]group(t13)"},
        {"SELECT day FROM @t GROUP BY day HAVING day / COUNT(*) > 0 AND day / 2 == 1", "[day,day]group(t)"},
        {"SELECT * FROM (SELECT day, RANK()" BY_K " AS a FROM @t) AS q WHERE day == 1", "[day]window(t)"},
        {LEFT_JOIN "@t.day == 1 AND @r.day != 1", "[day]left1([day]t1 r)"},
        {"@p = SELECT day AS d FROM @t; OUTPUT (SELECT * FROM @p WHERE d == 1)" TO(
             "a") "OUTPUT (SELECT * FROM @p WHERE d == 3)" TO("b"),
         "[d]t13"},
        {"OUTPUT @t" TO("a") "OUTPUT (SELECT * FROM @t WHERE day == 3)" TO("b"), "[day]t"},
    };
    assert_shapes(cases, COUNT_OF(cases));
}

TEST(a_filter_on_a_rank_limits_its_window) {
    static const char *const cases[][2] = {
        {RANKED("ROW_NUMBER()" BY_K " AS a") "a <= 3", "[#]rows3(t)"},
        {RANKED("ROW_NUMBER()" BY_K " AS a") "4 > a.Value", "[?]rows3(t)"},
        {RANKED("RANK()" BY_K " AS a") "a == 1", "[#]ranks1(t)"},
        {RANKED("RANK()" BY_K " AS a") "a < 9 AND a BETWEEN 2 AND 5", "[#,#,#]ranks5(t)"},
        {RANKED("RANK()" BY_K " AS a") "a < 0", "[#]ranks1(t)"},
        {RANKED("ROW_NUMBER()" BY_K " AS b, RANK()" BY_K " AS a") "a <= 2", "[#]ranks2(t)"},
        {RANKED("RANK()" BY_K " AS a") "a >= 3", "[#]window(t)"},
        {RANKED("RANK()" BY_K " AS a") "a <= 3 OR i > 0", "[#]window(t)"},
        {RANKED("RANK()" BY_K " AS a") "(byte)a <= 3L", "[a]window(t)"},
        {RANKED("RANK()" BY_K " AS a, SUM(i)" BY_K " AS b") "a <= 3", "[#]window(t)"},
        {"@w = SELECT RANK()" BY_K
         " AS a FROM @t; OUTPUT @w" TO("w") "OUTPUT (SELECT * FROM @w WHERE a == 1)" TO("u"),
         "[a]window(t)"},
    };
    assert_shapes(cases, COUNT_OF(cases));
}

static size_t count_rels(const char *query, RelKind kind) {
    LogicalPlan plan = rewritten_query(query);
    size_t count = 0;
    for (size_t i = 0; i < plan.rel_count; i++) count += plan.rels[i]->kind == kind;
    return count;
}

#define TWO_OUTPUTS(a, b) "OUTPUT (" a ")" TO("a") "OUTPUT (" b ")" TO("b")
#define SUMS(column) "SELECT k, SUM(" column ") AS total FROM @t GROUP BY k"
#define JOINED(rowset) "SELECT a.k FROM (" rowset ") AS a JOIN (" rowset ") AS b ON a.k == b.k"
#define WITH_GUIDS "SELECT Guid.NewGuid() AS g FROM @t"

TEST(equal_rowsets_are_computed_once) {
    assert_int_equal(count_rels(TWO_OUTPUTS(EXTRACT_T, EXTRACT_T), REL_EXTRACT), 1);
    assert_int_equal(count_rels(TWO_OUTPUTS(EXTRACT_T, EXTRACT_R), REL_EXTRACT), 2);
    assert_int_equal(count_rels(EXTRACT_T " UNION ALL " EXTRACT_T, REL_EXTRACT), 1);
    assert_int_equal(count_rels(TWO_OUTPUTS(SUMS("i"), SUMS("i")), REL_AGGREGATE), 1);
    assert_int_equal(count_rels(TWO_OUTPUTS(SUMS("i"), SUMS("n")), REL_AGGREGATE), 2);
    assert_int_equal(count_rels(JOINED(SUMS("i")), REL_AGGREGATE), 1);
    assert_int_equal(count_rels(TWO_OUTPUTS(JOINED(EXTRACT_T), JOINED(EXTRACT_T)), REL_JOIN), 1);
    assert_int_equal(count_rels(TWO_OUTPUTS(LEFT_JOIN "i > 0", INNER_JOIN "i > 0"), REL_JOIN), 2);
}

TEST(sharing_neither_stores_a_stream_nor_repeats_random_values) {
    assert_int_equal(count_rels(JOINED(EXTRACT_T), REL_EXTRACT), 2);
    assert_int_equal(count_rels(TWO_OUTPUTS(WITH_GUIDS, WITH_GUIDS), REL_PROJECT), 2);
}

static size_t calls_in(const Expr *expr, const char *name) {
    size_t count = expr->kind == EXPR_CALL && strcmp(builtin_at(expr->function)->name, name) == 0;
    for (size_t a = 0; a < expr->arg_count; a++) count += calls_in(expr->args[a], name);
    return count;
}

static size_t count_calls(const char *query, const char *name) {
    LogicalPlan plan = rewritten_query(query);
    size_t count = 0;
    for (size_t i = 0; i < plan.rel_count; i++) {
        const Rel *rel = plan.rels[i];
        if (rel->kind == REL_FILTER) count += calls_in(rel->predicate, name);
        for (size_t c = 0; rel->kind == REL_PROJECT && c < rel->column_count; c++)
            count += calls_in(rel->projections[c], name);
    }
    return count;
}

TEST(costly_repeats_are_computed_once_if_one_always_runs) {
    static const struct {
        const char *query, *function;
        size_t calls;
    } cases[] = {
        {"SELECT s.Trim() AS a, s.Trim().Length FROM @t", "String.Trim", 1},
        {"SELECT s.Trim() AS a, s.Trim().ToUpper() AS b, s.Trim().ToUpper() AS c FROM @t", "String.Trim", 1},
        {"SELECT s.Trim() AS a, i > 0 ? s.Trim() : s AS b FROM @t", "String.Trim", 1},
        {"SELECT * FROM @t WHERE s.Trim().Length BETWEEN 1 AND 5", "String.Trim", 1},
        {"SELECT s.Trim() AS a FROM @t WHERE s.Trim() != \"\"", "String.Trim", 1},
        {"SELECT i > 0 ? s.Trim() : s AS a, k > 0 ? s.Trim() : s AS b FROM @t", "String.Trim", 2},
        {"SELECT s.Trim() AS a FROM @t WHERE s != null AND s.Trim() != \"\"", "String.Trim", 2},
        {"SELECT b FROM (SELECT s.Trim() AS a, i > 0 ? s.Trim() : s AS b FROM @t) AS q", "String.Trim", 2},
        {"SELECT Guid.NewGuid() AS a, Guid.NewGuid() AS b FROM @t", "Guid.NewGuid", 2},
        {"SELECT i + k AS a, i + k AS b FROM @t", "+", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t calls = count_calls(cases[i].query, cases[i].function);
        if (calls != cases[i].calls) fail_msg("%s\nhas %zu calls", cases[i].query, calls);
    }
}

/* The memory that a script takes whose statement, which has a number in it, is repeated. */
static size_t bytes_for(const char *before, const char *after, size_t count) {
    Buffer script = {0};
    for (size_t i = 0; i < count; i++) buffer_printf(&script, "%s%zu%s;\n", before, i, after);
    buffer_printf(&script, "OUTPUT (SELECT * FROM @t WHERE day > 1 AND k > 1)" TO("u"));
    size_t used = arena_used(&arena);
    rewritten(script.bytes);
    buffer_free(&script);
    return arena_used(&arena) - used;
}

TEST(long_scripts_take_linear_memory) {
    static const char *const statements[][2] = {
        {"@t = SELECT i AS k, k AS i, day FROM @t WHERE k != ", ""},
        {"@t = SELECT k + k AS k, day FROM @t WHERE k + day != ", ""},
        {"@t = SELECT k, day FROM @t UNION ALL SELECT k, day FROM @t WHERE k != ", ""},
        {"@t = SELECT k, day FROM @t UNION ALL SELECT k, day FROM (" EXTRACT_T ") AS e WHERE k != ", ""},
        {"@t = SELECT k, day FROM @t JOIN (VALUES (", ")) AS v(j) ON k == j WHERE k > 0"},
    };
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        size_t few = bytes_for(statements[i][0], statements[i][1], 500);
        assert_in_range(bytes_for(statements[i][0], statements[i][1], 2000), few, 6 * few);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_sink_as_far_as_they_may),
        cmocka_unit_test(filters_mind_the_padded_sides_of_joins),
        cmocka_unit_test(what_can_fail_or_vary_stays_where_it_is),
        cmocka_unit_test(files_are_ruled_out_by_their_paths),
        cmocka_unit_test(a_filter_on_a_rank_limits_its_window),
        cmocka_unit_test(equal_rowsets_are_computed_once),
        cmocka_unit_test(sharing_neither_stores_a_stream_nor_repeats_random_values),
        cmocka_unit_test(costly_repeats_are_computed_once_if_one_always_runs),
        cmocka_unit_test(long_scripts_take_linear_memory),
    };
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
