/* The benchmark's `scan` job as one loop, written by hand for its one file: the limit for a general engine.
 * It trusts the file, so it checks no value and no encoding.
 *
 * usage: fused_scan FILE PROCESSES [OUTPUT]      With no output it only reads the file. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/byte_masks.h"

enum { BLOCK = 256 << 10, WINDOW = 16 << 10, SLACK = 64, LONGEST_LINE = 4096, FLAGS = 32 };
enum { QUANTITY = 4, PRICE, DISCOUNT, TAX, RETURN_FLAG, LINE_STATUS, SHIP_DATE };

typedef struct Totals {
    int64_t lines, units;
    double gross, net, charged, discount;
} Totals;

/* By the low bits of two capital letters. */
typedef Totals Groups[FLAGS][FLAGS];

/* Up to eight digits, in the high bytes of a word. */
static inline uint32_t digits_value(uint64_t word) {
    word = (word & 0x0F0F0F0F0F0F0F0F) * 2561 >> 8;
    word = (word & 0x00FF00FF00FF00FF) * 6553601 >> 16;
    return (word & 0x0000FFFF0000FFFF) * 42949672960001 >> 32;
}

static inline uint32_t read_whole(const char *begin, const char *end) {
    return digits_value(load_u64(begin) << 8 * (8 - (end - begin)));
}

static inline double read_cents(const char *begin, const char *end) {
    return (read_whole(begin, end - 3) * 100 + (end[-2] & 15) * 10 + (end[-1] & 15)) / 100.0;
}

/* A number that orders as the text yyyy-MM-dd does. */
static inline uint64_t date_order(const char *date) {
    return (__builtin_bswap64(load_u64(date)) & ~(uint64_t)0xFF) | (date[8] & 15) << 4 | (date[9] & 15);
}

/* Bit i of `ends` is set if byte i of the row ends a field. The fields that it needs are in the first 57. */
static inline void add_row(const char *row, uint64_t ends, Groups groups) {
    const char *after[SHIP_DATE];
    for (int field = 0; field < SHIP_DATE; field++, ends &= ends - 1)
        after[field] = row + __builtin_ctzll(ends);
#define FIELD(index) after[(index)-1] + 1, after[index]
    if (date_order(after[LINE_STATUS] + 1) > date_order("1998-03-01")) return;
    double price = read_cents(FIELD(PRICE)), discount = read_cents(FIELD(DISCOUNT));
    Totals *totals = &groups[after[RETURN_FLAG][-1] & (FLAGS - 1)][after[LINE_STATUS][-1] & (FLAGS - 1)];
    totals->lines++;
    totals->units += read_whole(FIELD(QUANTITY));
    totals->gross += price;
    totals->net += price * (1 - discount);
    totals->charged += price * (1 - discount) * (1 + read_cents(FIELD(TAX)));
    totals->discount += discount;
}

/* Gives the size of the whole rows at the start of the text. A row is longer than 64 bytes. */
VECTOR_TARGET static size_t add_rows(const char *text, uint32_t size, Groups groups) {
    static const PlainBytes csv = {',', '"', {'\n', '\n'}};
    uint64_t separators[WINDOW / 64 + 1], quoted = 0;
    uint32_t starts[WINDOW / 64 + 2] = {0}, rows = 0;
    for (uint32_t at = 0; at < size; at += 64) {
        ByteMasks masks = vector_kernels.classify(text + at, &csv);
        quoted = vector_kernels.running_xor(masks.quotes) ^ (uint64_t)((int64_t)quoted >> 63);
        separators[at / 64] = masks.separators & ~quoted;
        uint64_t line_end = masks.line_ends & ~quoted;
        starts[rows + 1] = at + (line_end ? __builtin_ctzll(line_end) : 64) + 1;
        rows += line_end != 0;
    }
    if (starts[rows] > size) rows--;
    for (const uint32_t *start = starts; start < starts + rows; start++)
        add_row(text + *start, load_u64((const char *)separators + *start / 8) >> *start % 8, groups);
    return starts[rows];
}

/* With no groups, it only reads. */
static bool scan(int file, off_t at, off_t end, Groups groups) {
    static char block[BLOCK + SLACK];
    while (at < end) {
        ssize_t size = pread(file, block, MIN(end - at, BLOCK), at), done = groups ? 0 : size, step = 1;
        for (; done < size && step; done += step)
            step = (ssize_t)add_rows(block + done, MIN(size - done, WINDOW), groups);
        if (done <= 0) return false;
        at += done;
    }
    return true;
}

static off_t line_start(int file, off_t at) {
    char text[LONGEST_LINE];
    ssize_t size = at ? pread(file, text, sizeof text, at - 1) : 0;
    const char *end = size > 0 ? memchr(text, '\n', size) : NULL;
    return end ? at + (end - text) : at;
}

static bool write_groups(Groups *shares, int count, const char *path) {
    FILE *out = fopen(path, "w");
    for (int key = 0; out && key < FLAGS * FLAGS; key++) {
        Totals all = {0};
        for (int i = 0; i < count; i++) {
            Totals t = shares[i][key / FLAGS][key % FLAGS];
            all = (Totals){all.lines + t.lines, all.units + t.units,     all.gross + t.gross,
                           all.net + t.net,     all.charged + t.charged, all.discount + t.discount};
        }
        if (all.lines)
            fprintf(out, "%c,%c,%lld,%.17g,%.17g,%.17g,%.17g,%lld\n", '@' + key / FLAGS, '@' + key % FLAGS,
                    (long long)all.units, all.gross, all.net, all.charged, all.discount / (double)all.lines,
                    (long long)all.lines);
    }
    return out && fclose(out) == 0;
}

int main(int argc, char **argv) {
    if (argc < 3 || !has_vector_kernels()) return 2;
    int file = open(argv[1], O_RDONLY), count = (int)strtol(argv[2], NULL, 10), status = 0, failed = 0;
    Groups *shares =
        mmap(NULL, count * sizeof(Groups), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (file < 0 || shares == MAP_FAILED) return 1;
    off_t size = lseek(file, 0, SEEK_END);
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        if (child < 0) return 1;
        if (child == 0)
            return !scan(file, line_start(file, size * i / count), line_start(file, size * (i + 1) / count),
                         argc > 3 ? shares[i] : NULL);
    }
    while (wait(&status) > 0) failed |= status;
    return failed || (argc > 3 && !write_groups(shares, count, argv[3]));
}
