#include <stdio.h>
#include <unistd.h>

#include "syntax/script.h"
#include "unit.h"

static Arena arena;

/* Through a pipe, which has no size to ask for. */
static Status load(const char *bytes, size_t size, Script *script) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], bytes, size), size);
    close(ends[1]);
    Status status = script_load(arena_printf(&arena, "/dev/fd/%d", ends[0]), &arena, script);
    close(ends[0]);
    return status;
}

static void assert_fails(Status status, const char *part) {
    assert_true(status.error && status.error->kind == ERROR_COMPILE && strstr(status.error->message, part));
    status_free(status);
}

TEST(marks_choose_the_encoding) {
    Script script;
    assert_ok(load("\xEF\xBB\xBFx\xC3\xA9", 6, &script));
    assert_string_equal(script.text, "xé");
    assert_ok(load("\xFF\xFEx\0\xE9\0", 6, &script));
    assert_string_equal(script.text, "xé");
    assert_ok(load("\xFE\xFF\0x\0\xE9", 6, &script));
    assert_string_equal(script.text, "xé");
    assert_int_equal(script.length, 3);
    assert_ok(load("", 0, &script));
    assert_string_equal(script.text, "");
}

TEST(unreadable_scripts_are_compile_errors) {
    Script script;
    assert_fails(load("\xFF\xFE\n\0\0\xDC", 6, &script), "line 2");
    assert_fails(script_load("/", &arena, &script), "directory");
    assert_fails(script_load("/dev/zero", &arena, &script), "64 MB");
}

TEST(places_count_lines_and_characters) {
    const char *text = "a\r\nb\rc\n\t語é!\r\n";
    Script script = {"test", text, strlen(text)};
    SourcePos pos = strchr(text, '!') - text + 1;
    LineColumn place = script_locate(&script, pos);
    assert_int_equal(place.line, 4);
    assert_int_equal(place.column, 4);
    Buffer excerpt = {0};
    script_excerpt(&script, pos, &excerpt);
    assert_string_equal(excerpt.bytes, " 語é!\n    ^\n");
    buffer_free(&excerpt);
}

TEST(places_are_found_far_into_a_script) {
    enum { LINES = 2000 };
    static const char line[] = "語\r\n"; /* five bytes, so that marks fall at each of its offsets */
    char *text = arena_bytes(&arena, LINES * strlen(line) + 1), *end = text;
    for (size_t i = 0; i < LINES; i++) end = stpcpy(end, line);
    Script script;
    assert_ok(load(text, end - text, &script));
    for (uint32_t i = 0; i < LINES; i++) {
        LineColumn place = script_locate(&script, i * strlen(line) + strlen("語") + 1);
        assert_true(place.line == i + 1 && place.column == 2);
    }
}

TEST(a_long_line_is_cut_around_the_place) {
    const char *text = arena_printf(&arena, "%5000s%5000s", "!", "");
    Buffer excerpt = {0};
    script_excerpt(&(Script){"test", text, strlen(text)}, 5000, &excerpt);
    assert_true(excerpt.size < 400);
    assert_int_equal(strchr(excerpt.bytes, '!') - excerpt.bytes,
                     strchr(excerpt.bytes, '^') - strchr(excerpt.bytes, '\n') - 1);
    buffer_free(&excerpt);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_choose_the_encoding),
        cmocka_unit_test(unreadable_scripts_are_compile_errors),
        cmocka_unit_test(places_count_lines_and_characters),
        cmocka_unit_test(places_are_found_far_into_a_script),
        cmocka_unit_test(a_long_line_is_cut_around_the_place),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
