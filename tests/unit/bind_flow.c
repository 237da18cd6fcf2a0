#include "bind/flow.h"
#include "column/calendar.h"
#include "unit.h"

#define INPUT "'input': {'path': 'in', 'format': 'json'}"
#define WITH_SINKS(sinks) "{" INPUT ", 'sinks': {\n" sinks "}}"

static Arena arena;

/* With ' for ". */
static Status parse(const char *written, Flow *flow) {
    char *text = arena_text(&arena, written, strlen(written));
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return flow_parse(&(Script){"flow.json", text, strlen(text)}, &arena, flow);
}

TEST(every_key_is_read) {
    Flow flow;
    assert_ok(parse("{'name': 'n', 'batchTime': '1970-01-01T02:00:01+02:00',"
                    "'input': {'path': 'in', 'format': 'json', 'timestampColumn': 'a.t'},"
                    "'reference': {'r': {'path': 'r.csv', 'format': 'csv', 'delimiter': '§'}},"
                    "'sinks': {'blob': {'format': 'sqlite', 'path': 'blob.db', 'table': 't'}, 'c': "
                    "{'command': ['x', '']}}}",
                    &flow));
    assert_true(flow.has_batch_time && flow.batch_time == UNIX_EPOCH_TICKS + TICKS_PER_SECOND);
    assert_string_equal(flow.input.timestamp_column, "a.t");
    assert_string_equal(flow.references[0].delimiter, "§");
    assert_true(flow.sink_count == 2 && flow.sinks[0].kind == SINK_SQLITE &&
                flow.sinks[1].kind == SINK_COMMAND);
    assert_string_equal(flow.sinks[0].table, "t");
    assert_true(flow.sinks[1].command[1] && !flow.sinks[1].command[2]);
}

TEST(errors_name_the_line_and_the_key) {
    /* Each mistake is on line 2. */
    static const char *const cases[][2] = {
        {"{\n'name': }", "not valid JSON"},
        {"{'name': 'a',\n'name': 'b'}", "duplicate"},
        {"\n[]", "must hold an object"},
        {"\n{'sinks': {}}", "'input' is missing"},
        {"\n{" INPUT "}", "'sinks' is missing"},
        {"{'name': 'sink', 'input': {'sink': [1, {}]}, 'batchTime': 12 ,\n'sink': 1}",
         "unknown key 'sink'; did you mean 'sinks'?"},
        {"{" INPUT ",\n'batchTime': 'noon'}", "'batchTime' must be a time"},
        {"{'input': {'path': 'in',\n'format': 'csv'}}", "'input.format' must be json, not \"csv\""},
        {"{" INPUT ", 'reference': {'r': {'path': 'r', 'format': 'csv',\n'delimiter': ';;'}}}",
         "one character"},
        {"{" INPUT ", 'reference': {\n'dataxprocessedinput': {}}}", "cannot be named"},
        {WITH_SINKS("'s': {'format': 'json', 'path': ''}"), "'sinks.s.path' must be a string"},
        {WITH_SINKS("'s': {'format': 'json', 'path': 'p', 'table': 't'}"), "unknown key 'sinks.s.table'"},
        {WITH_SINKS("'s': {'format': 'sqlite', 'path': 'p'}"), "'sinks.s.table' is missing"},
        {WITH_SINKS("'s': {'command': 'x y'}"), "array of strings"},
        {WITH_SINKS("'s': {'command': ['x', 1]}"), "array of strings"},
        {WITH_SINKS("'s': {'command': ['x']}, 'S': {'command': ['x']}"), "names ignore case"},
        {WITH_SINKS("'s': {'format': 'cosmosdb'}"), "Cosmos DB"},
        {WITH_SINKS("'s': {'type': 'eventHub', 'connectionString': ''}"), "a file or a command sink"},
        {WITH_SINKS("'s': {'blob': {}}"), "blob storage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Status status = parse(cases[i][0], &(Flow){0});
        const Error *error = status.error;
        if (!error || error->kind != ERROR_COMPILE || strcmp(error->place, "flow.json:2") != 0 ||
            !strstr(error->message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error ? error->message : "no error");
        status_free(status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_key_is_read),
                                       cmocka_unit_test(errors_name_the_line_and_the_key)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
