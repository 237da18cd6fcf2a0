/* Large files are written past the page cache, where the file system is one that gains by it. */
#include "unit.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/files.h"
#include "formats/file_sink.h"

#define FILE_BYTES (36 * MIB + 123)

/* Two sinks take turns, as ranks do, with stretches from less than a page to more than a buffer. */
static Status write_in_turns(const char *path, const char *bytes) {
    static const size_t sizes[] = {3 * MIB + 1, 7, 4096, 5000, 2 * MIB, 100 * KIB + 5, 1};
    FileSink sinks[2];
    for (size_t s = 0; s < 2; s++) sinks[s] = (FileSink){path, "the file", .memory = DIRECT_WRITES_BYTES};
    Status status = STATUS_OK;
    for (size_t at = 0, turn = 0, size; at < FILE_BYTES && !status.error; at += size, turn++) {
        size = MIN(sizes[turn % COUNT_OF(sizes)], FILE_BYTES - at);
        status = file_sink_write(&sinks[turn / 2 % 2], 0, at, bytes + at, size);
    }
    for (size_t s = 0; s < 2; s++) {
        status = status_first(status, file_sink_sync(&sinks[s]));
        file_sink_free(&sinks[s]);
    }
    return status;
}

TEST(all_bytes_arrive_or_the_writing_fails) {
    char path[] = "/var/tmp/usql-file-sink-XXXXXX", *bytes = malloc(FILE_BYTES + 8),
         *got = malloc(FILE_BYTES + 1);
    int fd = mkstemp(path);
    for (size_t at = 0; at < FILE_BYTES; at += 8) store_u64(bytes + at, (at + 1) * 0x9E3779B97F4A7C15);
    assert_ok(write_in_turns(path, bytes));
    size_t size;
    assert_ok(file_read_at(fd, path, 0, got, FILE_BYTES + 1, &size));
    assert_int_equal(size, FILE_BYTES);
    assert_int_equal(memcmp(got, bytes, FILE_BYTES), 0);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_BYTES - 10000, usual.rlim_max});
    Status status = write_in_turns(path, bytes);
    setrlimit(RLIMIT_FSIZE, &usual);
    unlink(path);
    assert_true(status.error && strstr(status.error->message, "too large"));
    status_free(status);
    close(fd);
    free(bytes);
    free(got);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_bytes_arrive_or_the_writing_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
