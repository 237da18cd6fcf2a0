#include "bind/bind.h"
#include "unit.h"

/* @t has no files: a pattern that matches nothing is an empty rowset. */
#define TABLE "@t = EXTRACT k string, i int, n long?, x double FROM \"{*}\" USING Extractors.Csv();\n"
#define OUTPUT "\nOUTPUT @u TO \"u.csv\" USING Outputters.Csv();"

static Arena arena;
static Script script; /* the last one that was bound */

static Status bind_with(const char *text, const char *param, LogicalPlan *plan) {
    BindOptions options = {.data_root = {"/no/such/folder"}, .param_count = param != NULL, .params = &param};
    script = (Script){"test", text, strlen(text)};
    return bind_script(&script, &options, &arena, plan);
}

/* The last output. */
static const Rel *compile(const char *text, const char *param) {
    LogicalPlan plan;
    assert_ok(bind_with(text, param, &plan));
    return plan.rels[plan.rel_count - 1];
}

static const char *script_of(const char *query) {
    return arena_printf(&arena, TABLE "@u = %s;" OUTPUT, query);
}
static const Rel *compile_query(const char *query) { return compile(script_of(query), NULL)->inputs[0]; }

static void assert_refused(const char *text, const char *param, const char *part) {
    Status status = bind_with(text, param, &(LogicalPlan){0});
    const char *message = status.error ? status.error->message : "no error";
    if (!strstr(message, part)) fail_msg("%.300s\nwanted: %s\ngot: %s", text, part, message);
    assert_true(status.error && status.error->kind == ERROR_COMPILE);
    status_free(status);
}

/* A letter for each Rel, with its inputs in parentheses. */
static const char *shape_of(const Rel *rel) {
    static const char letters[] = {
        [REL_EXTRACT] = 'E',   [REL_VALUES] = 'V',  [REL_FILTER] = 'F', [REL_PROJECT] = 'P',
        [REL_AGGREGATE] = 'A', [REL_JOIN] = 'J',    [REL_UNION] = 'U',  [REL_SORT] = 'S',
        [REL_WINDOW] = 'W',    [REL_EXPLODE] = 'X', [REL_REPEAT] = 'R'};
    const char *inputs = "";
    for (size_t i = 0; i < rel->input_count; i++)
        inputs = arena_printf(&arena, "%s%s", inputs, shape_of(rel->inputs[i]));
    return arena_printf(&arena, *inputs ? "%c(%s)" : "%c%s", letters[rel->kind], inputs);
}

static const char *schema_of(const Rel *rel) {
    const char *text = "";
    for (size_t i = 0; i < rel->column_count; i++)
        text = arena_printf(&arena, "%s, %s %s", text, rel->columns[i].name,
                            type_name(rel->columns[i].type).text);
    return text + 2;
}

TEST(queries_are_lowered_with_no_needless_projection) {
    static const char *const cases[][3] = {
        {"SELECT * FROM @t WHERE i > 0", "F(E)", "k string, i int, n long?, x double"},
        {"SELECT @t.k.Length, System.Math.Abs(i) AS a FROM @t", "P(E)", "Length int, a int"},
        {"SELECT k, COUNT(*) AS c, AVG(i) AS a, AVG(x) AS b, MIN(i) AS m FROM @t GROUP BY k", "P(A(E))",
         "k string, c long?, a long?, b double?, m int?"},
        {"SELECT t.i + 1 + 2 AS a FROM @t AS t GROUP BY i + 1 HAVING SUM(n) > 0", "P(F(A(P(E))))", "a int"},
        {"SELECT DISTINCT k FROM @t", "A(P(E))", "k string"},
        {"SELECT DISTINCT x FROM @t", "P(A(P(P(E))))", "x double"},
        {"SELECT a.i, b.x FROM @t AS a LEFT JOIN @t AS b ON b.k == a.k", "P(J(EE))", "i int, x double?"},
        {"SELECT a.i, b.x FROM @t AS a RIGHT JOIN @t AS b ON a.i == b.n", "P(J(P(E)E))", "i int?, x double"},
        {"SELECT i FROM @t UNION ALL SELECT n FROM @t UNION ALL SELECT n FROM @t", "U(P(P(E))P(E)P(E))",
         "i long?"},
        {"SELECT k FROM @t UNION SELECT k FROM @t UNION ALL SELECT k FROM @t", "U(A(U(P(E)P(E)))P(E))",
         "k string"},
        {"SELECT i AS j FROM @t ORDER BY j FETCH 1", "S(P(E))", "j int"},
        {"SELECT k FROM @t AS t ORDER BY t.i OFFSET 1 ROWS", "P(S(P(E)))", "k string"},
        {"SELECT DISTINCT t.k FROM @t AS t ORDER BY t.k FETCH 1", "S(A(P(E)))", "k string"},
        {"SELECT x, COUNT(DISTINCT i) AS c FROM @t GROUP BY x", "P(P(A(A(P(E)))))", "x double, c long?"},
        {"SELECT COUNT(DISTINCT i) AS c, SUM(DISTINCT i) AS s, MAX(DISTINCT k) AS m FROM @t",
         "P(J(A(A(E))A(E)))", "c long?, s long?, m string"},
        {"SELECT k, ANY_VALUE(i) AS a, VAR(x) AS v FROM @t GROUP BY k", "P(A(E))",
         "k string, a int, v double?"},
        {"SELECT ANY_VALUE(i) AS a FROM @t", "P(A(E))", "a int?"},
        {"SELECT RANK() OVER (ORDER BY i) AS a, NTILE(2) OVER (ORDER BY 0, i) AS b FROM @t", "P(W(E))",
         "a long?, b long?"},
        {"SELECT RANK() OVER (PARTITION BY k) AS a FROM @t", "P(E)", "a long?"},
        {"SELECT PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY i) OVER () AS a FROM @t", "P(P(W(P(P(W(E))))))",
         "a int"},
        {"SELECT b.i FROM @t AS a RIGHT SEMIJOIN @t AS b ON a.k == b.k", "P(P(J(EA(E))))", "i int"},
        {"SELECT i FROM @t EXCEPT ALL SELECT n FROM @t", "P(R(P(F(A(U(P(P(E))P(P(E))))))))", "i long?"},
        {"SELECT a FROM @t OUTER APPLY VALUES (i), (2) AS v(a)", "P(X(P(E)))", "a int?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Rel *rel = compile_query(cases[i][0]);
        assert_string_equal(shape_of(rel), cases[i][1]);
        assert_string_equal(schema_of(rel), cases[i][2]);
    }
}

TEST(equal_aggregates_are_shared) {
    const Rel *rel =
        compile_query("SELECT SUM(i) AS s, AVG(i) AS a, COUNT(*) AS c, AVG(n) AS b FROM @t")->inputs[0];
    const Aggregate wanted[] = {{AGGREGATE_SUM, .column = 1},
                                {.kind = AGGREGATE_COUNT_ROWS},
                                {AGGREGATE_SUM, .column = 2},
                                {AGGREGATE_COUNT, .column = 2}};
    assert_int_equal(rel->aggregate.aggregate_count, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        assert_int_equal(rel->aggregate.aggregates[i].kind, wanted[i].kind);
        assert_int_equal(rel->aggregate.aggregates[i].column, wanted[i].column);
    }
}

TEST(a_converted_key_shifts_the_right_side_of_a_join) {
    const Rel *rel = compile_query("SELECT b.k FROM @t AS a JOIN @t AS b ON b.n == a.i");
    const JoinRel *join = &rel->inputs[0]->join;
    assert_int_equal(join->keys[0][0], 4);
    assert_int_equal(join->keys[1][0], 2);
    assert_int_equal(rel->projections[0]->column, 5);
}

TEST(windows_with_one_partitioning_are_neighbours) {
    const Rel *rel =
        compile_query("SELECT RANK() OVER (PARTITION BY k, i ORDER BY x) AS a, RANK() OVER (ORDER BY x) AS b,"
                      "RANK() OVER (PARTITION BY i, k ORDER BY n) AS c FROM @t");
    assert_string_equal(shape_of(rel), "P(P(W(W(W(E)))))");
    const Rel *last = rel->inputs[0]->inputs[0];
    assert_int_equal(last->window.key_count, 0);
    assert_int_equal(last->inputs[0]->window.key_count, 2);
}

/* The line of each error, as digits. */
static const char *error_lines(const char *text) {
    Status status = bind_with(text, NULL, &(LogicalPlan){0});
    const char *lines = "";
    for (const Error *error = status.error; error; error = error->next)
        lines = arena_printf(&arena, "%s%u", lines, script_locate(&script, error->pos).line);
    status_free(status);
    return lines;
}

TEST(errors_come_in_order_and_cause_no_others) {
    static const char *const cases[][2] = {
        {TABLE "@a = SELECT z FROM @t;\n@b = select k FROM @t;\n@c = SELECT k + FROM @t;\n@u = SELECT q FROM "
               "@t;" OUTPUT,
         "2345"},
        {TABLE "@a = SELECT z FROM @t;\n@u = SELECT z FROM @a;" OUTPUT, "2"},
        {TABLE "declare @x = 1;\n@u = SELECT @x AS a FROM @t;" OUTPUT, "2"},
        {TABLE "@a = SELECT 'it;s' AS s FROM @t;\n@u = SELECT z FROM @t;" OUTPUT, "23"},
        {TABLE "@a = SELECT k FROM @t\n@u = SELECT k FROM @a;" OUTPUT, "3"},
        {TABLE
         "@t = SELECT z FROM @t;\n@t = SELECT * FROM (VALUES (1)) AS v(a);\n@u = SELECT z FROM @t;" OUTPUT,
         "24"},
        {TABLE "IF z THEN @u = SELECT k FROM @t; END;" OUTPUT, "2"},
        {TABLE "IF true THEN\n@a = SELECT k FROM;\n@u = SELECT z FROM @t;\nEND;" OUTPUT, "34"},
        {TABLE "RAISE ERROR \"stop\";" OUTPUT, "2"},
        {TABLE "@a = SELECT k FROM @t;\n@b = SELECT k FROM @t;", "23"},
        {"CREATE PROCEDURE p() AS BEGIN\n@a = SELECT;\nEND;\np();", "2"},
        {"CREATE VIEW v AS SELECT z FROM w;\n@a = SELECT z FROM v;\n@b = SELECT z FROM @t;", "23"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_string_equal(error_lines(cases[i][0]), cases[i][1]);
}

TEST(params_replace_external_defaults) {
    const char *text =
        "DECLARE EXTERNAL @least = 5; DECLARE @twice long = @least * 2; DECLARE EXTERNAL @twice = 0;"
        "@u = SELECT * FROM (VALUES (@twice), (1)) AS T(a);" OUTPUT;
    assert_int_equal(compile(text, NULL)->inputs[0]->values.cells[0].i64, 10);
    assert_int_equal(compile(text, "least=-4")->inputs[0]->values.cells[0].i64, -8);
    assert_refused(text, "lest=1", "did you mean 'least'?");
    assert_refused(text, "least=many", "least (int): cannot read \"many\"");
    assert_refused(text, "twice=1", "not DECLARE EXTERNAL");
}

TEST(arguments_fill_the_text_options) {
    const Rel *output = compile(
        "@u = EXTRACT day DateTime, a int, site string FROM \"{site}/{day:yyyy}\" USING Extractors.Text("
        "System.Text.Encoding.GetEncoding(1252), delimiter: ';', skipFirstNRows: 2, escapeCharacter: null);"
        "OUTPUT @u TO \"u\" USING Outputters.Tsv(outputHeader: true, nullEscape: \"NA\", quoting: false,"
        "encoding: Encoding.Unicode, rowDelimiter: \"\\n\", dateTimeFormat: \"yyyy\");"
        "SET @@InternalDebug = \"Other:off, EmptyStringAsNullWhenQuoting:on\";",
        NULL);
    const ExtractRel *extract = &output->inputs[0]->extract;
    const TextOptions *in = &extract->format.text, *out = &output->output.format.text;
    assert_memory_equal(extract->path_values, ((int32_t[]){0, -1, 1}), 3 * sizeof(int32_t));
    assert_true(in->delimiter == ';' && in->skipped_lines == 2 && in->quoting && in->empty_string_is_null);
    assert_string_equal(in->encoding, "CP1252");
    assert_true(out->delimiter == '\t' && out->row_delimiter == '\n' && out->header && !out->quoting &&
                out->has_null_escape);
    assert_string_equal(out->encoding, "UTF-16LE");
    assert_string_equal(out->null_escape, "NA");
    assert_string_equal(out->datetime_format, "yyyy");
}

TEST(an_encoding_may_be_a_variable_with_no_name) {
    const Rel *output = compile(
        TABLE "DECLARE @e = Encoding.GetEncoding(1250); OUTPUT @t TO \"u\" USING Outputters.Csv(@e);", NULL);
    assert_string_equal(output->output.format.text.encoding, "CP1250");
    assert_refused(TABLE "DECLARE @d = ';'; OUTPUT @t TO \"u\" USING Outputters.Text(@d);", NULL,
                   "needs its name");
}

TEST(bad_queries_are_refused) {
    static const char *const cases[][2] = {
        {"SELECT K FROM @t", "no column 'K' in @t; did you mean 'k'?"},
        {"SELECT t.z FROM @t AS t", "no column 'z' in t"},
        {"SELECT i + 1 FROM @t", "needs a name"},
        {"SELECT null AS a FROM @t", "no type"},
        {"SELECT k, * FROM @t", "two columns are named 'k'"},
        {"SELECT k FROM @t WHERE i == @t", "@t is a rowset"},
        {"SELECT k FROM @t WHERE i", "needs a bool"},
        {"SELECT k FROM @t WHERE SUM(i) > 0", "not allowed here"},
        {"SELECT SUM(MAX(i)) AS a FROM @t", "not allowed here"},
        {"SELECT SUM(k) AS a FROM @t", "needs a number"},
        {"SELECT k, COUNT(*) AS c FROM @t", "must be in GROUP BY"},
        {"SELECT i + 2 AS a FROM @t GROUP BY i + 1", "must be in GROUP BY"},
        {"SELECT DISTINCT k FROM @t ORDER BY i FETCH 1", "no column 'i'"},
        {"SELECT k FROM @t ORDER BY k FETCH 0", "at least 1"},
        {"SELECT CASE WHEN i > 0 THEN 1 END AS a FROM @t", "needs an ELSE"},
        {"SELECT k FROM @t AS a CROSS JOIN @t AS b", "ambiguous"},
        {"SELECT 1 AS a FROM @t CROSS JOIN @t", "alias"},
        {"SELECT a.k FROM @t AS a JOIN @t AS b ON a.i < b.i", "ON takes only"},
        {"SELECT a.k FROM @t AS a JOIN @t AS b ON a.i == a.n", "ON takes only"},
        {"SELECT a.k FROM @t AS a JOIN @t AS b ON a.i == b.k", "cannot join"},
        {"SELECT k FROM @t UNION ALL SELECT k, i FROM @t", "number of columns is 2"},
        {"SELECT k FROM @t UNION ALL SELECT i FROM @t", "is string before, but int here"},
        {"SELECT * FROM (VALUES (1), ((int?) null)) AS T(a)", "int in the first row"},
        {"SELECT * FROM (VALUES (1)) AS T(a)", "dead code: @t"},
        {"SELECT * FROM @t; @u = SELECT * FROM @t", "assigned again"},
        {"SELECT * FROM @t; DECLARE @t = 1", "already a rowset"},
        {"SELECT * FROM @t; OUTPUT @t TO \"/u.csv\" USING Outputters.Tsv()", "already writes"},
        {"SELECT My.Code.F(k) AS a FROM @t", "My.Code.F is not built in"},
        {"SELECT MAP_AGG(k, i).Count FROM @t", "must be able to be null"},
        {"SELECT SUM(RANK() OVER ()) OVER () AS a FROM @t", "RANK is not allowed here"},
        {"SELECT COUNT(*) AS c, RANK() OVER () AS a FROM @t", "groups or aggregates"},
        {"SELECT NTILE(0) OVER () AS a FROM @t", "at least 1"},
        {"SELECT b.k FROM @t AS a SEMIJOIN @t AS b ON a.i == b.i", "'b'"},
        {"SELECT k FROM @t UNION BY NAME SELECT k, i FROM @t", "'i' is on only one side"},
        {"SELECT k FROM @t UNION BY NAME ON (k, k) SELECT k FROM @t", "listed twice"},
        {"SELECT ARRAY_AGG(i) AS a FROM @t UNION SELECT ARRAY_AGG(i) AS a FROM @t", "cannot compare"},
        {"SELECT ARRAY_AGG(i) AS a FROM @t ORDER BY a FETCH 1", "can be compared"},
        {"SELECT k FROM @t CROSS APPLY EXPLODE(k.Split(';')) AS e(a int)", "are string, not int"},
        {"SELECT k FROM @t AS e CROSS APPLY VALUES (1) AS e(a)", "alias of its own"},
        {"SELECT * FROM @t UNPIVOT (v FOR c IN (i, x)) AS u", "need one type"},
        {"SAMPLE @t UNIFORM(1.5)", "from 0 to 1"},
        {"SELECT * FROM @t; DECLARE @s = \"\"; SET @@InternalDebug = @s", "no variable @s"},
        {"EXTRACT a SQL.ARRAY<int> FROM \"{*}\" USING Extractors.Csv()", "cannot read the column 'a'"},
        {"EXTRACT a int FROM \"a.csv\" USING Extractors.Csv()", "does not exist"},
        {"EXTRACT a int FROM \"{a}\" USING Extractors.Csv()", "at least one"},
        {"EXTRACT a int, b int FROM \"{a}\", \"{*}\" USING Extractors.Csv()", "the same columns"},
        {"EXTRACT a int FROM \"{*}\" USING Extractors.Csv(delimiter: ';')", "Extractors.Text"},
        {"EXTRACT a int FROM \"{*}\" USING Extractors.Text(delimiter: '\"')", "quoting: false"},
        {"EXTRACT a int FROM \"{*}\" USING Extractors.Csv(skipFirstRows: 1)",
         "did you mean 'skipFirstNRows'?"},
        {"EXTRACT a int FROM \"{*}\" USING Extractors.Csv(outputHeader: true)", "no argument"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused(script_of(cases[i][0]), NULL, cases[i][1]);
}

/* `times` of `before`, then `middle`, then as many of `after`. */
static const char *repeated(const char *before, const char *middle, const char *after, size_t times) {
    char *text = arena_bytes(&arena, (strlen(before) + strlen(after)) * times + strlen(middle) + 1),
         *end = text;
    for (size_t i = 0; i < times; i++) end = stpcpy(end, before);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < times; i++) end = stpcpy(end, after);
    return text;
}

static const char *select_of(const char *value) {
    return arena_printf(&arena, "SELECT %s AS a FROM @t", value);
}

TEST(flat_chains_are_not_nesting) {
    assert_string_equal(schema_of(compile_query(select_of(repeated("i + ", "i", "", 50000)))), "a int");
    assert_string_equal(schema_of(compile_query(select_of(repeated("i == 1 OR ", "i < 0", "", 50000)))),
                        "a bool");
    assert_int_equal(
        compile_query(repeated("SELECT k FROM @t UNION ALL ", "SELECT k FROM @t", "", 2000))->input_count,
        2001);
    assert_int_equal(
        compile_query(repeated("", "SELECT i FROM @t", "; @u = SELECT i + 1 AS i FROM @u", 5000))->id, 5001);
}

TEST(at_most_twenty_errors_are_reported) {
    assert_int_equal(strlen(error_lines(repeated("@a = 1; DECLARE @b = z;", "", "", 1000))), 20);
    assert_int_equal(strlen(error_lines(repeated("OUTPUT @a TO z USING z;", "", "", 1000))), 20);
}

TEST(long_chains_of_statements_and_operators_make_few_rels) {
    static const char *const links[] = {"UNION BY NAME", "EXCEPT ALL", "INTERSECT", "SAMPLE ANY(5) UNION"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const char *link = arena_printf(&arena, "SELECT k FROM @t %s ", links[i]);
        assert_in_range(compile_query(repeated(link, "SELECT k FROM @t", "", 2000))->id, 2000, 2000 * 10);
    }
    const char *branches = repeated("ELSEIF false THEN ", "ELSE @u = SELECT k FROM @t; END;", "", 5000);
    assert_int_equal(
        compile(arena_printf(&arena, TABLE "IF false THEN %s" OUTPUT, branches), NULL)->column_count, 1);
}

TEST(nested_statements_and_sources_have_a_limit) {
    const char *assignment = "@u = SELECT k FROM @t;";
    assert_int_equal(
        compile(arena_printf(&arena, TABLE "%s" OUTPUT, repeated("IF true THEN ", assignment, "END;", 990)),
                NULL)
            ->column_count,
        1);
    assert_refused(repeated("IF true THEN ", assignment, "END;", 100000), NULL, "1,000");
    static const char *const queries[][3] = {
        {"(", "SELECT k FROM @t", ")"},
        {"SAMPLE (", "SELECT k FROM @t", ") AS s UNIFORM(1)"},
        {"SELECT k FROM @t UNION (", "SELECT k FROM @t", ")"},
        {"", "SELECT * FROM @t", " PIVOT (MAX(i) FOR k IN (\"\" AS i)) AS p UNPIVOT (i FOR k IN (i)) AS u"},
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *const *parts = queries[i];
        assert_true(compile_query(repeated(parts[0], parts[1], parts[2], 490))->column_count > 0);
        assert_refused(script_of(repeated(parts[0], parts[1], parts[2], 5000)), NULL, "1,000");
    }
}

TEST(nesting_has_a_limit) {
    static const char *const values[][3] = {
        {"(", "i", ")"},      {"i + (", "i", ")"},
        {"- ", "i", ""},      {"NOT ", "true", ""},
        {"(int)", "i", ""},   {"Math.Abs(", "i", ")"},
        {"", "k", ".Trim()"}, {"CASE WHEN true THEN ", "k", " END"},
        {"k ?? ", "k", ""},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const char *const *parts = values[i];
        assert_int_equal(compile_query(select_of(repeated(parts[0], parts[1], parts[2], 990)))->column_count,
                         1);
        assert_refused(script_of(select_of(repeated(parts[0], parts[1], parts[2], 100000))), NULL, "1,000");
    }
    const char *deepest = select_of(repeated("(", "i", ")", 100000));
    assert_refused(script_of(repeated("SELECT * FROM (", deepest, ") AS q", 990)), NULL, "1,000");
    assert_refused(script_of(select_of(repeated("i||i&&i|i^i&i==i<i<<i+i*(", "i", ")", 2000))), NULL,
                   "1,000");
    assert_int_equal(
        compile_query(repeated("SELECT * FROM (", "SELECT k FROM @t", ") AS q", 1000))->column_count, 1);
    assert_refused(script_of(select_of(repeated("(", "i", " BETWEEN 1 AND 2 ? 1 : 0)", 60))), NULL,
                   "too large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_are_lowered_with_no_needless_projection),
        cmocka_unit_test(equal_aggregates_are_shared),
        cmocka_unit_test(a_converted_key_shifts_the_right_side_of_a_join),
        cmocka_unit_test(params_replace_external_defaults),
        cmocka_unit_test(arguments_fill_the_text_options),
        cmocka_unit_test(an_encoding_may_be_a_variable_with_no_name),
        cmocka_unit_test(bad_queries_are_refused),
        cmocka_unit_test(flat_chains_are_not_nesting),
        cmocka_unit_test(windows_with_one_partitioning_are_neighbours),
        cmocka_unit_test(errors_come_in_order_and_cause_no_others),
        cmocka_unit_test(at_most_twenty_errors_are_reported),
        cmocka_unit_test(long_chains_of_statements_and_operators_make_few_rels),
        cmocka_unit_test(nested_statements_and_sources_have_a_limit),
        cmocka_unit_test(nesting_has_a_limit),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
