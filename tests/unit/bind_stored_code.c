#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bind/assembly_identity.h"
#include "bind/bind.h"
#include "unit.h"

#define ONE "SELECT * FROM (VALUES (1)) AS t(x)"
#define OUT(rows) " OUTPUT " rows " TO \"u.csv\" USING Outputters.Csv();"
#define VIEW(name) "CREATE VIEW " name " AS " ONE ";"
#define FUNCTION(head, body) "CREATE FUNCTION " head " AS BEGIN " body " END;"
#define DEEP FUNCTION("F(@n int) RETURNS @r", "IF @n > 1 THEN @r = F(@n - 1); ELSE @r = " ONE "; END;")
#define INDEX "INDEX i CLUSTERED(a)"

static Arena arena;
static const char *script_name = "test";
static Script script;
static LogicalPlan plan;

static Status bind_text(const char *text) {
    script = (Script){script_name, text, strlen(text)};
    return bind_script(&script, &(BindOptions){.data_root = {"/no/such/folder"}}, &arena, &plan);
}

/* The first error's message has `part`; with NULL, there is no error. */
static void check(const char *text, const char *part) {
    Status status = bind_text(text);
    const char *message = status.error ? status.error->message : "no error";
    if (!strstr(message, part ? part : "no error"))
        fail_msg("%.600s\nwanted: %s\ngot: %s", text, part, message);
    status_free(status);
    arena_reset(&arena);
}

#define CHECK_ALL(cases) \
    for (size_t i = 0; i < COUNT_OF(cases); i++) check((cases)[i][0], (cases)[i][1])

TEST(names_resolve_in_the_current_schema) {
    static const char *const cases[][2] = {
        {"CREATE DATABASE D;" VIEW("D..V") "USE D;" OUT("dbo.V")},
        {"CREATE SCHEMA S; USE SCHEMA S;" VIEW("V") "USE master;" OUT("S.V")},
        {VIEW("V") "CREATE SCHEMA S; USE SCHEMA S;" OUT("V"), "master.S.V"},
        {"CREATE DATABASE D;" VIEW("D..V") OUT("D.V"), "schema"},
        {VIEW("Sales") OUT("Sale"), "did you mean"},
        {VIEW("V") "CREATE TYPE V AS TABLE(a int);", "V"},
        {VIEW("V") "DROP FUNCTION V;", "view"},
        {VIEW("usql.V"), "reserved"},
        {"USE D;", "D"},
        {"CREATE DATABASE D; USE D; DROP DATABASE D;" VIEW("V"), "D"},
        {"DROP VIEW IF EXISTS D.S.V; DROP ASSEMBLY IF EXISTS D.A;"},
        {"CREATE SCHEMA master.S;", "one part"},
        {OUT("a...V"), "only a name's schema"},
    };
    CHECK_ALL(cases);
}

TEST(a_body_has_a_context_of_its_own) {
    static const char *const cases[][2] = {
        {"CREATE DATABASE D;" VIEW("D..V") "CREATE VIEW D..W AS SELECT x FROM V;" OUT("D..W")},
        {"CREATE DATABASE D; CREATE PROCEDURE P() BEGIN USE D; END;" VIEW("V") "P();" OUT("V")},
        {"DECLARE @a = 1;" FUNCTION("F() RETURNS @r", "@r = " ONE " WHERE x == @a;") OUT("F()"),
         "no variable @a"},
        {"USING M = System.Math; DECLARE PROCEDURE @p() BEGIN DECLARE @a = M.PI; END; @p();", "M"},
        {"CREATE PROCEDURE P() BEGIN DECLARE @a = 1; END; P(); DECLARE @b = @a;", "no variable @a"},
        {"CREATE PROCEDURE P() BEGIN DECLARE @a = @@JobInfo.Name; END; P();"},
        {"DECLARE VIEW @v AS " ONE "; CREATE VIEW V AS SELECT x FROM @v;" OUT("V"), "no variable @v"},
        {"DECLARE VIEW @v AS SELECT x FROM @w; DECLARE VIEW @w AS " ONE ";" OUT("@v"), "no variable @w"},
        {"DECLARE @v = 1; DECLARE VIEW @v AS " ONE ";", "already declared"},
        {"DECLARE VIEW @v AS " ONE "; @v = " ONE ";", "is a view"},
        {"DECLARE VIEW @v AS " ONE "; DECLARE @a = @v;", "not a scalar"},
        {"DECLARE VIEW @v AS " ONE "; @v();", "is a view, not a procedure"},
        {"DROP VIEW @v;", "script-scoped"},
    };
    CHECK_ALL(cases);
}

TEST(calls_match_their_signatures) {
#define TAKES(parameters)                                     \
    FUNCTION("F(" parameters ") RETURNS @r", "@r = " ONE ";") \
    "@t = " ONE ";"                                           \
    " OUTPUT @t TO \"t.csv\" USING Outputters.Csv();"         \
    "@u = "
#define TWO FUNCTION("F() RETURNS (@a, @b)", "@a = " ONE "; @b = " ONE ";")
    static const char *const cases[][2] = {
        {TAKES("@a long, @f Func<int, int>, @b int? = null") "F(1, x => x, DEFAULT);" OUT("@u")},
        {TAKES("@a int = 1") "F();", "takes 1 argument, not 0"},
        {TAKES("@a int") "F(DEFAULT);", "has no default"},
        {TAKES("@a int") "F(a: 1);", "cannot be named"},
        {TAKES("@a int") "F(\"1\");", "string"},
        {TAKES("@a int") "F(@t);", "is a rowset"},
        {TAKES("@a TABLE(x int)") "F(1);", "must be a rowset variable"},
        {TAKES("@a TABLE(x int?)") "F(@t);", "must be 'x' (int?), but is 'x' (int)"},
        {TAKES("@a TABLE(x int, y int)") "F(@t);", "must have 2 columns"},
        {TAKES("@a Missing") "F(@t);", "Missing"},
        {TAKES("") "SELECT a.x FROM (F() UNION ALL F()) AS a CROSS JOIN (F() SEMIJOIN @t ON F.x == "
                   "@t.x);" OUT("@u")},
        {FUNCTION("F() RETURNS @r TABLE(y int)", "@r = " ONE ";") OUT("F()"), "the result @r must be 'y'"},
        {FUNCTION("F() RETURNS @r", "") OUT("F()"), "assigns no rowset"},
        {FUNCTION("F() RETURNS @r", "@r = " ONE "; @r = " ONE ";") OUT("F()")},
        {FUNCTION("F() RETURNS @r", "@t = " ONE "; @r = " ONE ";") OUT("F()"), "dead code: @t"},
        {TWO "(@x, @y) = F();" OUT("@y")},
        {TWO "(@x, @y) = F();", "dead code"},
        {TWO "(@x, @x) = F();", "in this list already"},
        {TWO OUT("F()"), "gives 2 results, not 1"},
        {TWO OUT("F"), "is a function"},
    };
    CHECK_ALL(cases);
}

TEST(bodies_are_checked_when_they_are_created) {
    static const char *const cases[][2] = {
        {FUNCTION("F() RETURNS @r", "@r = SELECT nothing FROM Nowhere;")},
        {FUNCTION("F() RETURNS @r", "@r = SELECT FROM @t;"), "expected"},
        {FUNCTION("F(@r int) RETURNS @r", ""), "name of a parameter"},
        {FUNCTION("F() RETURNS @r", "IF false THEN" OUT("@r") " END;"), "cannot hold OUTPUT"},
        {FUNCTION("F() RETURNS @r", "P();"), "call of a procedure"},
        {FUNCTION("F() RETURNS @r", "DROP TABLE T;"), "DDL"},
        {FUNCTION("F() RETURNS @r", "IF true THEN RETURN; END;"), "last statement"},
        {"CREATE PROCEDURE P() BEGIN DROP FUNCTION F; END;", "cannot hold CREATE or DROP"},
        {"CREATE PACKAGE P() BEGIN @r = " ONE "; END;", "cannot hold a query"},
        {"EXPORT @a = 1;", "only in a package"},
    };
    CHECK_ALL(cases);
    assert_ok(bind_text("CREATE PROCEDURE P() BEGIN DECLARE EXTERNAL @a = 1; END;"));
    assert_int_equal(plan.warning_count, 1);
}

TEST(packages_pass_on_only_their_exports) {
#define PACKAGES                                                          \
    "CREATE PACKAGE A() BEGIN DECLARE @a = 1; EXPORT CONST @b = @a; END;" \
    "CREATE PACKAGE B() BEGIN IMPORT PACKAGE A AS a; EXPORT @c = a.@b + 1; END;"
    static const char *const cases[][2] = {
        {PACKAGES "IMPORT PACKAGE B; RAISE ERROR \"c is \" + B.@c;", "c is 2"},
        {PACKAGES "IMPORT PACKAGE A() AS p; DECLARE @x = p.@a;", "no variable p.@a"},
        {PACKAGES "IMPORT PACKAGE B; DECLARE @x = a.@b;", "no variable a.@b"},
        {"DECLARE PACKAGE @p() BEGIN EXPORT @a = \"yes\"; END; IMPORT PACKAGE @p AS p; RAISE ERROR p.@a;",
         "yes"},
        {PACKAGES "IMPORT PACKAGE A; IMPORT PACKAGE A;", "already declared"},
    };
    CHECK_ALL(cases);
}

TEST(expansion_is_bounded) {
    static const char *const cases[][2] = {
        {DEEP OUT("F(50)")},
        {DEEP OUT("F(51)"), "limit of 50"},
        {"CREATE PROCEDURE P() BEGIN P(); END; P();", "limit of 50"},
        {"CREATE VIEW V AS SELECT x FROM V;" OUT("V"), "limit of 50"},
        {"CREATE VIEW V AS (((((((((((((((((((((((((SELECT x FROM V)))))))))))))))))))))))));" OUT("V"),
         "1,000 levels"},
    };
    CHECK_ALL(cases);
    /* The long comment brings the limit nearer. */
    check(arena_printf(&arena,
                       "CREATE PROCEDURE P(@n int) BEGIN /*%9999s*/ IF @n > 0 THEN P(@n - 1); P(@n - 1); "
                       "END; END; P(40);",
                       ""),
          "16 MB");
}

TEST(an_error_in_a_body_shows_the_way_to_it) {
    Status status = bind_text("\n CREATE VIEW V AS\nSELECT y FROM (VALUES (1)) AS t(x);\n"
                              "DECLARE PROCEDURE @p() BEGIN\n" OUT("V") "\nEND;\n@p();");
    assert_non_null(status.error);
    assert_int_equal(script_locate(&script, status.error->pos).line, 7);
    Buffer text = {0};
    script_excerpt(&script, status.error->pos, &text);
    assert_string_equal(text.bytes,
                        "@p();\n^\n"
                        "note: in the procedure @p, at test:5:9:\n" OUT(
                            "V") "\n        ^\n"
                                 "note: in the view master.dbo.V, at line 2, column 8 of its definition:\n"
                                 "SELECT y FROM (VALUES (1)) AS t(x)\n       ^\n");
    buffer_free(&text);
    status_free(status);
}

TEST(layouts_parse_in_old_and_new_spellings) {
    static const char *const cases[][2] = {
        {"CREATE TABLE T(a int, " INDEX " PARTITIONED BY HASH(a) INTO 3, b int);"},
        {"CREATE TABLE T(a int, b int, " INDEX ") PARTITIONED BY BUCKETS (b) CLUSTER BY RANGE(a DESC);"},
        {"CREATE TABLE T(a int, b int, " INDEX " PARTITIONED (b) DISTRIBUTE ROUND ROBIN);"},
        {"CREATE TABLE T(a int); CREATE CLUSTERED INDEX i ON T(a) CLUSTERED BY DIRECT HASH(a);"},
        {"CREATE TABLE T(a int, " INDEX ");", "needs a distribution"},
        {"CREATE TABLE T(a int) DISTRIBUTED BY HASH(a);", "needs an index"},
        {"CREATE TABLE T(a int, " INDEX " DISTRIBUTED HASH(a)) DISTRIBUTED HASH(a);", "layout already"},
        {"CREATE TABLE T(" INDEX " PARTITIONED (a) DISTRIBUTED HASH(a)) AS " ONE ";",
         "cannot have PARTITIONED"},
        {"CREATE TABLE T(a int NOT NULL);", "no keys, defaults or constraints"},
        {"DELETE FROM T;", "no DELETE"},
        {"create table T(a int);", "write CREATE"},
    };
    CHECK_ALL(cases);
}

TEST(what_needs_azure_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"ALTER CREDENTIAL c WITH USER_NAME = \"u\";", "CREDENTIAL is not supported"},
        {"DROP DATA SOURCE s;", "DATA SOURCE is not supported"},
        {"CREATE EXTERNAL TABLE T(a int) FROM s LOCATION \"t\";", "EXTERNAL TABLE is not supported"},
        {"@r = SELECT * FROM EXTERNAL s LOCATION \"t\";", "FROM EXTERNAL"},
        {OUT("account.d.s.T"), "with an account"},
        {"REFERENCE ASSEMBLY account.d.A;", "with an account"},
        {"REFERENCE ASSEMBLY [ExtPython];", "extension"},
    };
    CHECK_ALL(cases);
}

enum { IMAGE_SIZE = 0x300 };

/* The least that makes an assembly: one section, and tables for a module and an assembly named Lib. */
static const uint8_t *make_image(uint8_t major_version) {
    static const struct {
        size_t at, size;
        const char *bytes;
    } parts[] = {
        {0x00, 2, "MZ"},
        {0x3C, 1, "\x40"},
        {0x40, 7, "PE\0\0\0\0\1"},
        {0x54, 6, "\xE0\0\0\0\x0B\x01"},
        {0x128, 2, "\0\x20"},                      /* the CLI header's address */
        {0x144, 10, "\0\x20\0\0\0\x01\0\0\0\x02"}, /* the section's address, size and offset */
        {0x208, 2, "\x10\x20"},                    /* the metadata's address */
        {0x210, 4, "BSJB"},
        {0x222, 12, "\2\0\x40\0\0\0\0\0\0\0#~"}, /* two streams */
        {0x230, 16, "\xA0\0\0\0\0\0\0\0#Strings"},
        {0x258, 5, "\1\0\0\0\1"},                  /* the tables that are present */
        {0x268, 5, "\1\0\0\0\1"},                  /* their rows */
        {0x280, 13, "\2\0\3\0\4\0\0\0\0\0\0\0\1"}, /* the rest of the version, and the name */
        {0x2B1, 3, "Lib"},
    };
    uint8_t *image = ARENA_NEW(&arena, uint8_t, IMAGE_SIZE);
    for (size_t i = 0; i < COUNT_OF(parts); i++) memcpy(image + parts[i].at, parts[i].bytes, parts[i].size);
    image[0x27E] = major_version;
    return image;
}

TEST(an_identity_is_read_only_from_a_whole_assembly) {
    const uint8_t *image = make_image(1);
    assert_string_equal(assembly_identity(image, IMAGE_SIZE, &arena), "Lib, Version=1.2.3.4");
    uint8_t *changed = test_malloc(IMAGE_SIZE);
    for (size_t at = 0; at < IMAGE_SIZE; at++) {
        assert_null(assembly_identity(image, at, &arena));
        memcpy(changed, image, IMAGE_SIZE);
        changed[at] = 0xFF;
        const char *identity = assembly_identity(changed, IMAGE_SIZE, &arena);
        assert_true(!identity || strstr(identity, ", Version="));
    }
    test_free(changed);
}

/* $1 and $2 stand for the bytes of two versions. */
static const char *with_images(const char *text) {
    const char *mark = strchr(text, '$');
    if (!mark) return text;
    const uint8_t *image = make_image(mark[1] - '0');
    char *hex = arena_bytes(&arena, 2 * IMAGE_SIZE + 1);
    for (size_t i = 0; i < IMAGE_SIZE; i++) snprintf(hex + 2 * i, 3, "%02X", image[i]);
    return arena_printf(&arena, "%.*s0x%s%s", (int)(mark - text), text, hex, with_images(mark + 2));
}

TEST(assemblies_come_in_one_version) {
#define BOTH(first, second)                                                                     \
    "CREATE DATABASE D; CREATE ASSEMBLY A FROM " first "; CREATE ASSEMBLY D.A FROM " second ";" \
    "CREATE PROCEDURE D..P() BEGIN REFERENCE ASSEMBLY A; END; REFERENCE ASSEMBLY A; D..P();"
#define WITH(file) " WITH ADDITIONAL FILES = (" file ")"
    static const char *const cases[][2] = {
        {BOTH("$1" WITH("0x01 AS \"a\""), "$1" WITH("0x01 AS \"a\""))},
        {BOTH("$1" WITH("0x01 AS \"a\""), "$1" WITH("0x02 AS \"a\"")), "two different files are named 'a'"},
        {"DECLARE ASSEMBLY @a FROM $1; DECLARE ASSEMBLY @b FROM $2; REFERENCE ASSEMBLY @a; REFERENCE "
         "ASSEMBLY @b;",
         "@b (Lib, Version=2.2.3.4) differs from @a"},
        {BOTH("$1", "$2"), "referenced already"},
        {"CREATE ASSEMBLY A FROM $1; CREATE ASSEMBLY B FROM $2;",
         "the database has Lib, Version=1.2.3.4 as A"},
        {"CREATE ASSEMBLY A FROM $1; DROP ASSEMBLY A; CREATE ASSEMBLY A FROM $2;"},
        {"CREATE ASSEMBLY A FROM $1" WITH("0x01 AS \"../a\"") ";", "bare file name"},
        {"CREATE ASSEMBLY A FROM $1" WITH("0x01") ";", "no file name"},
        {"CREATE ASSEMBLY A FROM 0x4D5A;", "not a .NET assembly"},
        {"CREATE ASSEMBLY A FROM 0x4D5;", "two hexadecimal digits"},
        {"CREATE ASSEMBLY A FROM \"/a.dll\";", "a.dll"},
        {"DEPLOY RESOURCE \"/a.txt\";", "a.txt"},
        {"REFERENCE ASSEMBLY A;", "assembly"},
        {"REFERENCE SYSTEM ASSEMBLY [system.XML];"},
        {"REFERENCE SYSTEM ASSEMBLY [Newtonsoft.Json];", "not a system assembly"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) check(with_images(cases[i][0]), cases[i][1]);
}

TEST(only_an_assembly_is_looked_for_beside_the_script) {
    char path[] = "/tmp/usql-assembly-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, make_image(1), IMAGE_SIZE), IMAGE_SIZE);
    close(fd);
    static const char *const cases[][2] = {
        {"CREATE ASSEMBLY A FROM @\"..\\tmp\\", NULL},
        {"CREATE ASSEMBLY A FROM \"", NULL},
        {"CREATE ASSEMBLY A FROM \"/", "cannot read"},
        {"CREATE ASSEMBLY A FROM \"../", "script's folder"},
        {"DEPLOY RESOURCE \"../tmp/", "leaves the data root"},
    };
    script_name = path; /* the file stands for the script too */
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(arena_printf(&arena, "%s%s\";", cases[i][0], basename(path)), cases[i][1]);
    script_name = "test";
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_resolve_in_the_current_schema),
        cmocka_unit_test(a_body_has_a_context_of_its_own),
        cmocka_unit_test(calls_match_their_signatures),
        cmocka_unit_test(bodies_are_checked_when_they_are_created),
        cmocka_unit_test(packages_pass_on_only_their_exports),
        cmocka_unit_test(expansion_is_bounded),
        cmocka_unit_test(an_error_in_a_body_shows_the_way_to_it),
        cmocka_unit_test(layouts_parse_in_old_and_new_spellings),
        cmocka_unit_test(what_needs_azure_is_refused_by_name),
        cmocka_unit_test(an_identity_is_read_only_from_a_whole_assembly),
        cmocka_unit_test(assemblies_come_in_one_version),
        cmocka_unit_test(only_an_assembly_is_looked_for_beside_the_script),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
