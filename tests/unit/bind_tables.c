/* Table DDL against a real store. Jobs are bound and committed, and each insert adds one empty file. */
#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bind/bind.h"
#include "bind/table_data.h"
#include "catalog/catalog_commit.h"
#include "unit.h"

#define LAYOUT "INDEX ix CLUSTERED(a) DISTRIBUTED BY HASH(a)"
#define CREATE_N "CREATE TABLE IF NOT EXISTS N(a int, " LAYOUT ");"
#define FILL_N "CREATE TABLE IF NOT EXISTS N(" LAYOUT ") AS SELECT * FROM (VALUES (1)) AS v(a);"
#define INSERT_T "INSERT INTO T(a) VALUES (1);"
#define INSERT_P(day) "INSERT INTO P(a) PARTITION (" #day ") VALUES (1);"
#define LOAD_P(day)                                                                           \
    "ALTER TABLE P ADD IF NOT EXISTS PARTITION (" #day "); TRUNCATE TABLE P PARTITION (" #day \
    ");" INSERT_P(day)
#define READ(name) "OUTPUT " name " TO \"out.csv\" USING Outputters.Csv();"

static Arena arena;
static char root[64];

typedef struct TestJob {
    Catalog *catalog;
    LogicalPlan plan;
} TestJob;

static Status bind_job(const char *text, TestJob *job) {
    job->catalog = catalog_open(root, 1, &arena);
    BindOptions options = {.data_root = {root}, .now = 1, .catalog = job->catalog};
    return bind_script(&(Script){"test", text, strlen(text)}, &options, &arena, &job->plan);
}

static TestJob start(const char *text) {
    TestJob job;
    assert_ok(bind_job(text, &job));
    assert_ok(catalog_prepare(job.catalog));
    for (size_t i = 0; i < job.plan.rel_count; i++) {
        const Rel *rel = job.plan.rels[i];
        if (rel->kind != REL_OUTPUT || !rel->output.table) continue;
        const char *path = arena_printf(&arena, "%s/%zu", catalog_job_folder(job.catalog), i);
        assert_int_equal(fclose(fopen(path, "w")), 0);
        catalog_add_data_file(rel->output.table->insert,
                              (CatalogFile){path, .partition = rel->output.table->partitions.entries[0], 1});
    }
    return job;
}

static void end(TestJob job) {
    catalog_reclaim(job.catalog);
    catalog_close(job.catalog);
}

enum { UNSETTLED_JOB = 1 };
static uint64_t last_job_id = UNSETTLED_JOB;

static bool is_unsettled(const char *data_root, uint64_t job_id) {
    assert_string_equal(data_root, root);
    return job_id == UNSETTLED_JOB;
}

static Status finish(TestJob job) {
    Status status = catalog_has_changes(job.catalog)
                        ? catalog_commit(job.catalog, ++last_job_id, is_unsettled)
                        : STATUS_OK;
    end(job);
    return status;
}

static void run(const char *text) { assert_ok(finish(start(text))); }

static void assert_fails(Status status, const char *text, const char *part) {
    const char *message = status.error ? status.error->message : "no error";
    if (!strstr(message, part)) fail_msg("%s\nwanted: %s\ngot: %s", text, part, message);
    status_free(status);
}

static void assert_refused(const char *text, const char *part) {
    TestJob job;
    Status status = bind_job(text, &job);
    catalog_close(job.catalog);
    assert_true(!status.error || status.error->pos);
    assert_fails(status, text, part);
}

static int remove_path(const char *path, const struct stat *about, int kind, struct FTW *where) {
    (void)about, (void)kind;
    return where->level > 0 ? remove(path) : 0;
}

static void empty_root(void) { assert_int_equal(nftw(root, remove_path, 8, FTW_DEPTH | FTW_PHYS), 0); }

static size_t files_seen;
static int count_file(const char *path, const struct stat *about, int kind, struct FTW *where) {
    (void)about, (void)where;
    files_seen += kind == FTW_F && (strstr(path, "_catalog_/data/") || strstr(path, "_catalog_/jobs/"));
    return 0;
}

/* Data files, and the markers of jobs. */
static size_t count_files(void) {
    files_seen = 0;
    assert_int_equal(nftw(root, count_file, 8, FTW_PHYS), 0);
    return files_seen;
}

static size_t files_read(const TestJob *job) {
    size_t count = 0;
    for (size_t i = 0; i < job->plan.rel_count; i++)
        if (job->plan.rels[i]->kind == REL_EXTRACT) count += job->plan.rels[i]->extract.file_count;
    return count;
}

static size_t count_files_read(const char *text) {
    TestJob job = start(text);
    end(job);
    return files_read(&job);
}

static void make_tables(void) {
    empty_root();
    run("CREATE TABLE T(a int, b string, c int?, INDEX ix CLUSTERED(a) DISTRIBUTED BY HASH(c));"
        "CREATE TABLE P(a int, day int, INDEX ix CLUSTERED(a) PARTITIONED BY (day) DISTRIBUTED BY ROUND "
        "ROBIN);"
        "ALTER TABLE P ADD PARTITION (1), PARTITION (2); CREATE STATISTICS s ON T(b) WITH FULLSCAN;"
        "CREATE TABLE Bare(a int, m SQL.MAP<string, int?>, t DateTime, d decimal); CREATE DATABASE D;"
        "CREATE VIEW V AS SELECT * FROM T;" INSERT_T INSERT_P(1));
}

static void edit_store(const char *sql) {
    sqlite3 *database;
    assert_int_equal(sqlite3_open(arena_printf(&arena, "%s/_catalog_/catalog.db", root), &database),
                     SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

#define INDEX_BARE "CREATE CLUSTERED INDEX ix ON Bare(a) "

TEST(bad_definitions_are_refused) {
    static const char *const cases[][2] = {
        {"CREATE TABLE V(a int);", "view master.dbo.V already exists"},
        {"CREATE TABLE N(a int, a long);", "two columns are named 'a'"},
        {"CREATE TABLE N(a TimeSpan);", "cannot have the type TimeSpan"},
        {"CREATE TABLE Nowhere.N(a int);", "no schema master.Nowhere"},
        {"CREATE TABLE usql.N(a int);", "read-only"},
        {"DROP TABLE V;", "is a view, not a table"},
        {"DROP TABLE T; TRUNCATE TABLE T;", "no table master.dbo.T"},
        {"CREATE CLUSTERED INDEX iy ON T(a) DISTRIBUTED BY HASH(a);", "already has the index ix"},
        {INDEX_BARE "DISTRIBUTED BY HASH(m);", "cannot be compared"},
        {INDEX_BARE "DISTRIBUTED BY HASH(a, a);", "'a' twice"},
        {INDEX_BARE "DISTRIBUTED BY HASH(A);", "no column 'A'"},
        {INDEX_BARE "DISTRIBUTED BY DIRECT HASH(d);", "needs an integer column"},
        {INDEX_BARE "DISTRIBUTED BY HASH(a) INTO 1;", "from 2 to 2500"},
        {INDEX_BARE "DISTRIBUTED BY HASH(a) INTO 2501;", "from 2 to 2500"},
        {INDEX_BARE "PARTITIONED BY (t) DISTRIBUTED BY HASH(a); DECLARE @t = new DateTime(2020, 1, 1);"
                    "ALTER TABLE Bare ADD PARTITION (@t);",
         "Kind Utc"},
        {INDEX_BARE "PARTITIONED BY (d) DISTRIBUTED BY HASH(a);"
                    "ALTER TABLE Bare ADD PARTITION (1.0m), PARTITION (1.00m);",
         "partition (1.0) of master.dbo.Bare already exists"},
        {"DROP INDEX ix ON T;", "holds its rows"},
        {"TRUNCATE TABLE T;" INSERT_T "DROP INDEX ix ON T;", "holds its rows"},
        {"DROP INDEX iy ON T;", "no index iy"},
        {"ALTER TABLE T DROP COLUMN a;", "the index has it"},
        {"ALTER TABLE T DROP COLUMN c;", "DISTRIBUTED BY has it"},
        {"ALTER TABLE P DROP COLUMN day;", "PARTITIONED BY has it"},
        {"ALTER TABLE T DROP COLUMN b, b;", "dropped twice"},
        {"ALTER TABLE Bare DROP COLUMN a, m, t, d;", "at least one column"},
        {"ALTER TABLE T ADD PARTITION (1);", "is not partitioned"},
        {"ALTER TABLE P ADD PARTITION (1, 2);", "has 1 value, not 2"},
        {"ALTER TABLE P DROP PARTITION (3);", "no partition (3)"},
        {"TRUNCATE TABLE P PARTITION (3);", "no partition (3)"},
        {"CREATE STATISTICS s ON T(a) WITH FULLSCAN;", "already exists"},
        {"ALTER TABLE T DROP COLUMN b; DROP STATISTICS s ON T;", "no statistics s"},
        {"UPDATE STATISTICS s ON P WITH INCREMENTAL = ON;", "no statistics s"},
        {"DECLARE @b = PARTITION.EXISTS(N, 1);", "no table master.dbo.N"},
        {CREATE_N READ("N"), "has created it"},
        {INSERT_T "TRUNCATE TABLE T;" READ("V"), "has inserted into it"},
        {READ("usql.tabels"), "did you mean 'tables'"},
    };
    make_tables();
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused(cases[i][0], cases[i][1]);
}

TEST(statements_act_on_files_in_their_order) {
    static const struct {
        const char *script;
        size_t files; /* of T and P afterwards, which begin with one each */
    } cases[] = {
        {INSERT_T INSERT_T, 4},
        {INSERT_T "TRUNCATE TABLE T;", 1},
        {INSERT_T "TRUNCATE TABLE T;" INSERT_T, 2},
        {INSERT_P(1) INSERT_P(2) "TRUNCATE TABLE P PARTITION (1);", 2},
        {INSERT_P(2) "ALTER TABLE P DROP PARTITION (2); ALTER TABLE P ADD PARTITION (2);", 2},
        {INSERT_P(2) "TRUNCATE TABLE P;", 1},
        {INSERT_T "DROP TABLE T; CREATE TABLE T(a int);", 1},
        {INSERT_T "ALTER TABLE T REBUILD; ALTER TABLE T REBUILD;", 3},
        {"TRUNCATE TABLE P; DROP INDEX ix ON P; CREATE CLUSTERED INDEX iy ON P(day) DISTRIBUTED BY HASH(a);"
         "INSERT INTO P VALUES (1, 2);",
         2},
        {"DROP TABLE IF EXISTS V; DROP TABLE IF EXISTS No.Such.T; ALTER TABLE P DROP IF EXISTS PARTITION "
         "(3);",
         2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        make_tables();
        run(cases[i].script);
        size_t read = count_files_read(READ("T")) + count_files_read(READ("P"));
        if (read != cases[i].files || count_files() != read)
            fail_msg("%s: %zu files are read, of %zu", cases[i].script, read, count_files());
    }
    assert_int_equal(count_files_read(READ("T") "TRUNCATE TABLE T;"), 1);
    assert_int_equal(count_files_read("TRUNCATE TABLE T;" READ("T")), 0);
}

/* Both begin from one state. Each pair is tried in both orders. */
TEST(of_two_jobs_that_conflict_the_later_fails) {
    static const struct {
        const char *scripts[2];
        bool conflict;
    } cases[] = {
        {{INSERT_T, INSERT_T}},
        {{INSERT_T, "TRUNCATE TABLE P; DROP VIEW V;"}},
        {{LOAD_P(1), LOAD_P(2)}},
        {{LOAD_P(3), LOAD_P(4)}},
        {{"ALTER TABLE P ADD IF NOT EXISTS PARTITION (3);" INSERT_P(3),
          "ALTER TABLE P ADD IF NOT EXISTS PARTITION (3);" INSERT_P(3)}},
        {{"CREATE DATABASE IF NOT EXISTS E; USE E;" CREATE_N,
          "CREATE DATABASE IF NOT EXISTS E; USE E;" CREATE_N}},
        {{INSERT_T "UPDATE STATISTICS s ON T WITH INCREMENTAL = ON;",
          "UPDATE STATISTICS s ON T WITH INCREMENTAL = OFF;"}},
        {{INSERT_T, "DROP TABLE T;"}, true},
        {{INSERT_T, "TRUNCATE TABLE T;" INSERT_T}, true},
        {{INSERT_T, "ALTER TABLE T REBUILD;"}, true},
        {{INSERT_T, "ALTER TABLE T DROP COLUMN b;"}, true},
        {{INSERT_P(2), "TRUNCATE TABLE P;"}, true},
        {{INSERT_P(2), "ALTER TABLE P DROP PARTITION (2);"}, true},
        {{LOAD_P(1), LOAD_P(1)}, true},
        {{LOAD_P(3), LOAD_P(3)}, true},
        {{"ALTER TABLE P REBUILD;", "TRUNCATE TABLE P PARTITION (1);"}, true},
        {{"ALTER TABLE P REBUILD;", "ALTER TABLE P DROP PARTITION (1);"}, true},
        {{"ALTER TABLE T ADD COLUMN x int;", "ALTER TABLE T ADD COLUMN y int;"}, true},
        {{"CREATE TABLE N(a int);", "CREATE TABLE N(a int);"}, true},
        {{CREATE_N, "CREATE TABLE IF NOT EXISTS N(a long, " LAYOUT ");"}, true},
        {{FILL_N, FILL_N}, true},
        {{"DROP DATABASE D;", "USE D;" CREATE_N}, true},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const char *const *scripts = cases[i / 2].scripts;
        make_tables();
        run(INSERT_T INSERT_P(1)); /* so that there is something to rebuild */
        TestJob first = start(scripts[i % 2]), second = start(scripts[1 - i % 2]);
        assert_ok(finish(first));
        assert_fails(finish(second), scripts[1 - i % 2],
                     cases[i / 2].conflict ? "another job has" : "no error");
    }
}

TEST(jobs_that_create_one_table_both_fill_it) {
    empty_root();
    TestJob first = start(CREATE_N "INSERT INTO N VALUES (1);"),
            second = start(CREATE_N "INSERT INTO N VALUES (2);");
    assert_ok(finish(first));
    assert_ok(finish(second));
    assert_int_equal(count_files_read(READ("N")), 2);
}

TEST(a_job_keeps_its_state_and_its_files) {
    make_tables();
    TestJob reader = start(READ("T"));
    run("DROP TABLE T; DROP TABLE P;" CREATE_N);
    CatalogEntry *dbo = catalog_default_schema(reader.catalog), *found;
    assert_ok(catalog_find(reader.catalog, dbo, CATALOG_TABLE, "N", &found));
    assert_null(found);
    assert_ok(catalog_get(reader.catalog, dbo, CATALOG_TABLE, "P", &found));
    assert_int_equal(count_files(), 2);
    catalog_close(reader.catalog);
    run(READ("N"));
    assert_int_equal(count_files(), 0);
}

TEST(only_a_dead_jobs_files_are_reclaimed) {
    empty_root();
    TestJob writer = start(FILL_N);
    end(start(FILL_N));
    assert_int_equal(count_files(), 2); /* with its marker */
    catalog_close(writer.catalog);
    end(start(READ("usql.tables")));
    assert_int_equal(rmdir(root), 0);
    assert_int_equal(mkdir(root, 0700), 0);
}

TEST(a_jobs_id_is_kept_while_it_is_unsettled) {
    make_tables();
    TestJob job = start(INSERT_T);
    assert_ok(catalog_commit(job.catalog, UNSETTLED_JOB, is_unsettled));
    run(INSERT_T);
    run(INSERT_T);
    const uint64_t ids[] = {UNSETTLED_JOB, last_job_id - 1, last_job_id};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        bool has_committed;
        assert_ok(catalog_has_committed(job.catalog, ids[i], &has_committed));
        assert_int_equal(has_committed, i != 1);
    }
    end(job);
}

static uint64_t fingerprint_of(const char *text) {
    TestJob job = start(text);
    end(job);
    return catalog_fingerprint(job.catalog);
}

TEST(the_fingerprint_follows_what_was_read) {
    make_tables();
    uint64_t first = fingerprint_of(READ("V") CREATE_N);
    run(INSERT_P(2));
    assert_int_equal(fingerprint_of(READ("V") CREATE_N), first);
    run(INSERT_T);
    uint64_t second = fingerprint_of(READ("V") CREATE_N);
    assert_int_not_equal(second, first);
    run(CREATE_N);
    assert_int_not_equal(fingerprint_of(READ("V") CREATE_N), second);
}

TEST(a_store_that_cannot_be_understood_is_refused) {
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 2", "has format 2, but this usql-mpi knows only format 1"},
        {"PRAGMA application_id = 7", "another program's database"},
        {"DROP TABLE files", "is damaged"},
        {"UPDATE entries SET definition = '{}' WHERE name = 'P'", "the definition of table master.dbo.P"},
        {"UPDATE entries SET definition = 'xy,' WHERE kind = 'partition'", "of master.dbo.P cannot be read"},
        {"UPDATE files SET file = '../' || file", "the files of partition (1) of master.dbo.P"},
        {"UPDATE files SET size = 1", "table master.dbo.P is damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        make_tables();
        edit_store(cases[i][0]);
        assert_refused(READ("P"), cases[i][1]);
    }
}

int main(void) {
    strcpy(root, "/tmp/usql-tables-XXXXXX");
    if (!mkdtemp(root)) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_definitions_are_refused),
        cmocka_unit_test(statements_act_on_files_in_their_order),
        cmocka_unit_test(of_two_jobs_that_conflict_the_later_fails),
        cmocka_unit_test(jobs_that_create_one_table_both_fill_it),
        cmocka_unit_test(a_job_keeps_its_state_and_its_files),
        cmocka_unit_test(only_a_dead_jobs_files_are_reclaimed),
        cmocka_unit_test(a_jobs_id_is_kept_while_it_is_unsettled),
        cmocka_unit_test(the_fingerprint_follows_what_was_read),
        cmocka_unit_test(a_store_that_cannot_be_understood_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    empty_root();
    rmdir(root);
    arena_free(&arena);
    return failures;
}
