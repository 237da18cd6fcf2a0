#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/spill.h"
#include "unit.h"

enum { FRAME_WORDS = 5000, FRAME_COUNT = 200 };

static char folder[] = "/tmp/usql-spill-XXXXXX";

static void fill(uint64_t *words, uint64_t seed) {
    for (size_t i = 0; i < FRAME_WORDS; i++) words[i] = next_random(&seed);
}

/* The file has no name, but it takes the lowest descriptor that is free. */
static int next_descriptor(void) {
    int fd = dup(0);
    close(fd);
    return fd;
}

static struct stat describe(int fd) {
    struct stat about;
    assert_int_equal(fstat(fd, &about), 0);
    return about;
}

TEST(frames_come_back_from_a_private_file_that_shrinks) {
    static uint64_t words[FRAME_WORDS], back[FRAME_WORDS];
    SpillFrame frames[FRAME_COUNT];
    int fd = next_descriptor();
    spill_set_folder(folder);
    for (size_t f = 0; f < FRAME_COUNT; f++) {
        fill(words, f);
        assert_ok(spill_write(words, sizeof words, &frames[f]));
    }
    assert_int_equal(spill_take_totals().bytes, FRAME_COUNT * sizeof words);
    assert_int_equal(describe(fd).st_nlink, 0);
    assert_int_equal(describe(fd).st_mode & 0777, 0600);
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        size_t f = i * 77 % FRAME_COUNT;
        fill(words, f);
        assert_ok(spill_read(frames[f], back));
        assert_memory_equal(words, back, sizeof words);
        spill_release(frames[f]);
    }
    assert_int_equal(describe(fd).st_size, 0);
    spill_close();
}

TEST(a_full_folder_is_named) {
    static uint64_t words[FRAME_WORDS];
    fill(words, 1);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, usual.rlim_max});
    spill_set_folder(folder);
    Status status = STATUS_OK;
    for (size_t f = 0; f < FRAME_COUNT && !status.error; f++)
        status = spill_write(words, sizeof words, &(SpillFrame){0});
    setrlimit(RLIMIT_FSIZE, &usual);
    char wanted[128];
    snprintf(wanted, sizeof wanted, "cannot write to the temporary folder '%s' on host ", folder);
    assert_true(status.error && strstr(status.error->message, wanted));
    status_free(status);
    spill_close();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_back_from_a_private_file_that_shrinks),
        cmocka_unit_test(a_full_folder_is_named),
    };
    if (!mkdtemp(folder)) return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(folder) == 0 ? failures : 1;
}
