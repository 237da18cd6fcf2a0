/* A test that a page of docs/ is what a function makes. With --print, the program prints that page. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "unit.h"

static Buffer make_page(void);

static void the_page_is_up_to_date(void **name) {
    Buffer page = make_page(), path = {0}, committed = {0};
    buffer_printf(&path, "%.*s../../docs/%s", (int)(strrchr(__FILE__, '/') + 1 - __FILE__), __FILE__,
                  (char *)*name);
    FILE *file = fopen(path.bytes, "rb");
    assert_non_null(file);
    size_t size = fread(buffer_reserve(&committed, page.size + 1), 1, page.size + 1, file);
    fclose(file);
    bool same = size == page.size && memcmp(committed.bytes, page.bytes, size) == 0;
    buffer_free(&page);
    buffer_free(&path);
    buffer_free(&committed);
    if (!same) fail_msg("the page is out of date: run this program with --print > docs/%s", (char *)*name);
}

static inline int check_or_print_page(int argc, char **argv, char *name) {
    if (argc == 2 && strcmp(argv[1], "--print") == 0) {
        Buffer page = make_page();
        int result = fputs(page.bytes, stdout);
        buffer_free(&page);
        return result < 0;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(the_page_is_up_to_date, name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
