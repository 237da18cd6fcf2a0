/* Text files for the reader's tests. A generated one is written from its values, so its rows are known. */
#pragma once

#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utf8proc.h>
#include <zstd.h>

#include "formats_reading.h"

enum { MOST_FIELDS = 5 };
#define WHOLE UINT64_MAX
#define CSV .delimiter = ',', .quoting = true, .quote = '"'

typedef struct Sample {
    FileFormat format;
    size_t column_count, projection_count;
    FileColumn columns[MOST_FIELDS];
    uint32_t projection[MOST_FIELDS];
    bool is_compressed;
    Buffer text, rows; /* as an Outcome has them */
    InputFile file;
    char path[64];
} Sample;

static size_t below(uint64_t *seed, size_t limit) { return next_random(seed) % limit; }
#define PICK(seed, items) (items)[below(seed, COUNT_OF(items))]

static void append_text(Buffer *out, const char *text) { buffer_append(out, text, strlen(text)); }

static void append_point(Buffer *out, uint32_t point) {
    if (point == ROW_END_CRLF)
        append_text(out, "\r\n");
    else
        out->size += utf8proc_encode_char((int32_t)point, (uint8_t *)buffer_reserve(out, 4));
}

/* A '~' in the text becomes bytes that are invalid in UTF-16, UTF-32 and code page 1252. */
static Buffer encoded(const Sample *sample) {
    const char *encoding = sample->format.text.encoding;
    Buffer out = {0};
    size_t left = sample->text.size, room = 8 * left + 8, unit = encoding_unit(encoding);
    char *from = sample->text.bytes, *to = buffer_reserve(&out, room);
    if (!*encoding) {
        buffer_append(&out, from, left);
        return out;
    }
    iconv_t encoder = iconv_open(encoding, "UTF-8");
    assert_int_not_equal(iconv(encoder, &from, &left, &to, &room), -1);
    iconv(encoder, NULL, NULL, &to, &room);
    iconv_close(encoder);
    out.size = to - out.bytes;
    char *mark = memchr(sample->text.bytes, '~', sample->text.size) ? memchr(out.bytes, '~', out.size) : NULL;
    if (mark) memset(mark - (mark - out.bytes) % unit, unit == 1 ? 0x81 : 0xDC, unit);
    return out;
}

static void save(Sample *sample) {
    Buffer bytes = encoded(sample), packed = {0};
    if (sample->is_compressed) {
        size_t room = ZSTD_compressBound(bytes.size);
        packed.size = ZSTD_compress(buffer_reserve(&packed, room), room, bytes.bytes, bytes.size, 1);
    }
    const Buffer *stored = sample->is_compressed ? &packed : &bytes;
    snprintf(sample->path, sizeof sample->path, "/tmp/usql-reader-XXXXXX.%s",
             sample->is_compressed ? "zst" : "csv");
    int fd = mkstemps(sample->path, 4);
    assert_int_equal(write(fd, stored->bytes, stored->size), stored->size);
    close(fd);
    sample->file = (InputFile){{sample->path, sample->path}, stored->size};
    buffer_free(&bytes);
    buffer_free(&packed);
}

static void free_sample(Sample *sample) {
    unlink(sample->path);
    buffer_free(&sample->text);
    buffer_free(&sample->rows);
}

static ReadSpec spec_of(const Sample *sample) {
    return (ReadSpec){&sample->format, sample->column_count, sample->columns, sample->projection_count,
                      sample->projection};
}

/* Writing files from values */

typedef struct Generator {
    Sample *sample;
    const TextOptions *options;
    uint64_t *seed;
    size_t oddness;
    bool has_wide_text;
} Generator;

static bool is_odd(const Generator *g, size_t one_in) { return below(g->seed, one_in) < g->oddness; }

static bool may_end_row(const TextOptions *options, uint32_t point) {
    if (options->row_delimiter == ROW_END_CRLF) return point == '\r';
    return options->row_delimiter ? point == options->row_delimiter : point == '\r' || point == '\n';
}

/* Returns false if the character cannot stand here. */
static bool write_character(const Generator *g, uint32_t point, bool quoted, bool is_first) {
    const TextOptions *options = g->options;
    Buffer *text = &g->sample->text;
    bool is_quote = options->quoting && point == options->quote, escapes = options->has_escape;
    bool separates = !quoted && (point == options->delimiter || may_end_row(options, point));
    if (separates && (!escapes || options->is_ms_csv)) return false;
    if (is_quote && escapes && options->is_ms_csv && (!quoted || below(g->seed, 2))) {
        append_point(text, options->escape);
    } else if (is_quote) {
        if (!quoted && is_first) return false;
        if (quoted) append_point(text, point);
    } else if (escapes && (separates || point == options->escape || (point == 'a' && is_odd(g, 20)))) {
        append_point(text, options->escape);
        if (point == '\r') point = 'r';
        if (point == '\n' && below(g->seed, 2)) point = 'n';
    }
    append_point(text, point);
    return true;
}

static void generate_field(const Generator *g, Buffer *value) {
    const TextOptions *options = g->options;
    /* Two of the wide ones hold the bytes of LF and of a quote in UTF-16. */
    uint32_t plain[] = {'a', 'b', '1', ' ', 0xE9, 0xA9}, wide[] = {0x4E0A, 0x220D, 0x2193, 0x1F601};
    uint32_t odd[] = {options->quote, options->quote, options->delimiter, '\n', '\r', '\\', '"', 'a'};
    if (options->has_escape) odd[5] = options->escape;
    if (options->row_delimiter && options->row_delimiter != ROW_END_CRLF) odd[7] = options->row_delimiter;
    bool quoted = options->quoting && is_odd(g, 8);
    if (quoted) append_point(&g->sample->text, options->quote);
    size_t start = g->sample->text.size;
    for (size_t count = below(g->seed, below(g->seed, 10) ? 5 : 50); count > 0; count--) {
        uint32_t point = is_odd(g, quoted ? 12 : 60)              ? PICK(g->seed, odd)
                         : g->has_wide_text && !below(g->seed, 8) ? PICK(g->seed, wide)
                                                                  : PICK(g->seed, plain);
        if (write_character(g, point, quoted, g->sample->text.size == start)) append_point(value, point);
    }
    if (quoted) append_point(&g->sample->text, options->quote);
    append_text(value, "\1");
}

static void generate_row(const Generator *g, size_t extra_fields) {
    Sample *sample = g->sample;
    size_t start = sample->text.size;
    Buffer unused = {0};
    for (size_t field = 0; field < sample->column_count + extra_fields; field++) {
        if (field > 0) append_point(&sample->text, g->options->delimiter);
        generate_field(g, field < sample->column_count ? &sample->rows : &unused);
    }
    buffer_free(&unused);
    if (sample->text.size == start) { /* libcsv drops empty lines */
        append_text(&sample->text, "x");
        sample->rows.size--;
        append_text(&sample->rows, "x\1");
    }
    append_text(&sample->rows, "\2");
}

static void generate_rows(const Generator *g, size_t rows) {
    static const uint32_t endings[] = {'\n', ROW_END_CRLF, '\r'};
    Sample *sample = g->sample;
    size_t ending = below(g->seed, 4);
    for (size_t row = 0; row < rows; row++) {
        generate_row(g, sample->projection_count ? 1 + is_odd(g, 20) - is_odd(g, 20) : 0);
        if (row + 1 == rows && below(g->seed, 3) == 0) break;
        uint32_t end = g->options->row_delimiter;
        if (!end) end = ending < 3 ? endings[ending] : PICK(g->seed, endings);
        append_point(&sample->text, end);
        if (sample->column_count > 1 && is_odd(g, 60)) append_point(&sample->text, end);
    }
}

static void choose_syntax(TextOptions *options, uint64_t *seed) {
    static const uint32_t delimiters[] = {',', '\0', 0xA7, 0x2192, 0x1F600}, quotes[] = {'"', '\'', 0xAB};
    static const uint32_t row_ends[] = {0, 0, '|', '\n', ROW_END_CRLF, 0xB6, 0x21B5},
                          escapes[] = {'\\', 0xAC};
    *options = (TextOptions){.delimiter = PICK(seed, delimiters)};
    options->row_delimiter = PICK(seed, row_ends);
    options->quoting = below(seed, 5);
    options->quote = PICK(seed, quotes);
    options->has_escape = below(seed, 2);
    options->escape = PICK(seed, escapes);
    options->is_ms_csv = below(seed, 2);
}

typedef enum Variety { PLAIN_CSV, ANY_SYNTAX, ANY_ENCODING } Variety;

static void make_sample(Sample *sample, uint64_t *seed, Variety variety, size_t rows, bool is_compressed) {
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "CP1252"};
    *sample = (Sample){{.text = {CSV}}, 1 + below(seed, MOST_FIELDS), .is_compressed = is_compressed};
    TextOptions *options = &sample->format.text;
    const char *encoding = variety == ANY_ENCODING ? PICK(seed, encodings) : "";
    if (variety != PLAIN_CSV && *encoding != 'C') choose_syntax(options, seed);
    snprintf(options->encoding, sizeof options->encoding, "%s", encoding);
    for (size_t c = 0; c < sample->column_count; c++) {
        sample->columns[c] = (FileColumn){"c", type_of(TYPE_STRING), true};
        sample->projection[c] = c;
    }
    if (variety != PLAIN_CSV && below(seed, 3) == 0) sample->projection_count = sample->column_count;
    if (variety != PLAIN_CSV && *encoding != 'C' && below(seed, 2)) append_point(&sample->text, 0xFEFF);
    generate_rows(&(Generator){sample, options, seed, below(seed, 6), *encoding != 'C'}, rows);
    save(sample);
}
