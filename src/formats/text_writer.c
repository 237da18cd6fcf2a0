/* Batches -> the bytes of a delimited text file. */
#include <errno.h>
#include <iconv.h>
#include <utf8proc.h>

#include "base/memory.h"
#include "column/bytes.h"
#include "column/half_pair.h"
#include "column/print.h"
#include "column/sql_spelling.h"
#include "formats/writer.h"
#include "partition/window.h"

enum { CELLS_AT_ONCE = 512 }; /* they stay in the first-level cache between printing and copying */

typedef int8_t Bytes16 __attribute__((vector_size(16)));

static inline bool any_byte(Bytes16 bytes) {
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    return halves[0] | halves[1];
}

typedef struct TextWriter {
    Writer base;
    const TextOptions *options;
    iconv_t encoder; /* NULL until it is needed */
    Buffer unencoded, date;
    Arena scratch;
} TextWriter;

/* Doubles quotes, and writes U+FFFD for half of a surrogate pair. */
static char *put_text_carefully(char *out, const char *text, size_t length, bool quoted) {
    for (size_t i = 0; i < length; i++) {
        if (starts_with_half(text + i, length - i)) {
            out = put_replacement(out);
            i += HALF_BYTES - 1;
            continue;
        }
        *out++ = text[i];
        *out = '"';
        out += quoted && text[i] == '"';
    }
    return out;
}

/* Copies 16 bytes, and marks those among the first `length` that need care. */
static inline Bytes16 copy_and_check(char *out, const char *text, ptrdiff_t length) {
    Bytes16 bytes;
    memcpy(&bytes, text, sizeof bytes);
    memcpy(out, &bytes, sizeof bytes);
    const Bytes16 places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ((bytes == '"') | (bytes == (int8_t)HALF_LEAD_BYTE)) & (places < (int8_t)MIN(length, 16));
}

/* Needs room for twice the text and COPY_PADDING more. `is_plain` says that it is short and needs no care. */
ALWAYS_INLINE char *put_string(char *out, const Str *s, bool quoted, bool is_plain) {
    *out = '"';
    out += quoted;
    if (is_plain) {
        memcpy(out, s, sizeof *s);
        out += s->in_place.length;
    } else {
        const char *text = str_bytes(s);
        ptrdiff_t length = (ptrdiff_t)str_length(s), at = 0;
        Bytes16 special = {0};
        for (; at < COPY_PADDING; at += 16) special |= copy_and_check(out + at, text + at, length - at);
        for (; at < length; at += 16) special |= copy_and_check(out + at, text + at, length - at);
        out = UNLIKELY(any_byte(special)) ? put_text_carefully(out, text, length, quoted) : out + length;
    }
    *out = '"';
    return out + quoted;
}

static bool are_plain(const Str *strings, size_t count) {
    Bytes16 special = {0};
    for (size_t i = 0; i < count; i++) {
        Bytes16 bytes;
        memcpy(&bytes, &strings[i], sizeof bytes);
        special |= (bytes == '"') | (bytes < 0); /* which covers STR_LONG_MARK too */
    }
    return !any_byte(special);
}

/* A character in UTF-8. All its bytes are copied, whatever its length. */
typedef struct Mark {
    char bytes[4];
    uint32_t length;
} Mark;

static Mark mark_of(uint32_t point) {
    Mark mark = {0};
    mark.length = utf8proc_encode_char((int32_t)point, (uint8_t *)mark.bytes);
    return mark;
}

static Mark row_end_of(const TextOptions *options) {
    bool is_crlf = !options->row_delimiter || options->row_delimiter == ROW_END_CRLF;
    return is_crlf ? (Mark){"\r\n", 2} : mark_of(options->row_delimiter);
}

ALWAYS_INLINE char *put_mark(char *out, Mark mark) {
    memcpy(out, mark.bytes, sizeof mark.bytes);
    return out + mark.length;
}

static inline bool starts_with(const char *text, const char *end, Mark mark) {
    return *text == *mark.bytes && end - text >= mark.length && memcmp(text, mark.bytes, mark.length) == 0;
}

/* Puts the escape character before itself, CR and LF, and outside quotes before a delimiter. */
static Status escape_strings(TextWriter *writer, size_t rows, Vector *column) {
    const TextOptions *options = writer->options;
    const Mark escape = mark_of(options->escape);
    const Mark delimiter = options->quoting ? escape : mark_of(options->delimiter);
    const Mark row_end = options->quoting ? escape : row_end_of(options);
    Str *escaped = ARENA_ARRAY(&writer->scratch, Str, rows);
    for (size_t row = 0; row < rows; row++) {
        const char *text = str_bytes(&column->str[row]), *end = text + str_length(&column->str[row]);
        size_t room = (end - text) * (escape.length + 1) + sizeof escape;
        if (room > KIB) TRY(memory_ask(room, "the text of an output"));
        char *start = arena_bytes(&writer->scratch, room), *out = start;
        for (; text < end; text++) {
            if (*text == '\r' || *text == '\n' || starts_with(text, end, escape) ||
                starts_with(text, end, delimiter) || starts_with(text, end, row_end))
                out = put_mark(out, escape);
            *out++ = *text == '\r' ? 'r' : *text == '\n' ? 'n' : *text;
        }
        arena_give_back(&writer->scratch, out);
        escaped[row] = str_view_padded(start, out - start);
    }
    column->str = escaped;
    return STATUS_OK;
}

/* The characters that the format "O" can give. */
static bool is_in_round_trip(uint32_t point) {
    return point > 0 && point < 128 && strchr("0123456789-T:.Z+", (int)point);
}

static bool formats_dates(const TextOptions *options) {
    return *options->datetime_format || is_in_round_trip(options->delimiter) ||
           is_in_round_trip(options->row_delimiter);
}

static Status format_dates(TextWriter *writer, size_t rows, Vector *column) {
    const char *format = *writer->options->datetime_format ? writer->options->datetime_format : "O";
    Vector text = vector_new(TYPE_STRING, rows, &writer->scratch);
    text.nulls = column->nulls;
    for (size_t row = 0; row < rows; row++) {
        Buffer *date = &writer->date;
        date->size = 0;
        TRY(print_datetime(column->u64[row], format, strlen(format), date));
        text.str[row] = str_keep(str_view(date->bytes, date->size), &writer->scratch);
    }
    *column = text;
    return STATUS_OK;
}

/* Quotes just the dates that could not be read back without. */
static void quote_dates(TextWriter *writer, size_t rows, Str *dates) {
    const Mark delimiter = mark_of(writer->options->delimiter), row_end = row_end_of(writer->options);
    for (size_t row = 0; row < rows; row++) {
        const char *text = str_bytes(&dates[row]), *end = text + str_length(&dates[row]), *at = text;
        while (at < end && *at != '"' && *at != '\r' && *at != '\n' && !starts_with(at, end, delimiter) &&
               !starts_with(at, end, row_end))
            at++;
        if (at == end) continue;
        char *quoted = arena_bytes(&writer->scratch, 2 * (end - text) + 3);
        char *out = put_text_carefully(quoted + 1, text, end - text, true);
        *quoted = *out++ = '"';
        dates[row] = str_view(quoted, out - quoted);
    }
}

static void format_chars(TextWriter *writer, size_t rows, Vector *column) {
    Vector text = vector_new(TYPE_STRING, rows, &writer->scratch);
    text.nulls = column->nulls;
    for (size_t row = 0; row < rows; row++) {
        Mark letter = mark_of(column->u64[row]);
        text.str[row] = str_view(letter.bytes, letter.length);
    }
    *column = text;
}

/* A byte[] is written as a string of hex digits, which needs no quotes. */
static Status format_bytes(TextWriter *writer, size_t rows, Vector *column) {
    Vector text = vector_new(TYPE_STRING, rows, &writer->scratch);
    text.nulls = column->nulls;
    for (size_t row = 0; row < rows; row++) {
        size_t count = str_length(&column->str[row]);
        TRY(memory_ask(2 * count, "the text of an output"));
        char *digits = arena_bytes(&writer->scratch, 2 * count);
        hex_write(str_bytes(&column->str[row]), count, true, digits);
        text.str[row] = str_view(digits, 2 * count);
    }
    *column = text;
    return STATUS_OK;
}

typedef struct Field {
    const uint8_t *nulls;
    const Str *strings; /* NULL where the text is in a cell */
    bool quoted, is_plain;
} Field;

typedef struct RowLayout {
    const TextOptions *options;
    const Field *fields;
    size_t field_count;
    const Cell *cells; /* row after row */
} RowLayout;

static char *put_rows(char *out, RowLayout layout, size_t first, size_t count) {
    const Mark delimiter = mark_of(layout.options->delimiter), row_end = row_end_of(layout.options);
    const char *null_text = layout.options->null_escape;
    const size_t null_length = layout.options->has_null_escape ? strlen(null_text) : 0;
    const Cell *cell = layout.cells;
    for (size_t row = first; row < first + count; row++) {
        for (const Field *field = layout.fields; field < layout.fields + layout.field_count;
             field++, cell++) {
            if (field->nulls && field->nulls[row]) {
                if (null_length) out = mempcpy(out, null_text, null_length);
            } else if (field->strings) {
                out = put_string(out, &field->strings[row], field->quoted, field->is_plain);
            } else {
                memcpy(out, cell, 32);
                if (UNLIKELY(cell->length > 32)) memcpy(out, cell, sizeof *cell);
                out += cell->length;
            }
            out = put_mark(out, delimiter);
        }
        out = put_mark(out - delimiter.length, row_end);
    }
    return out;
}

static size_t most_bytes(RowLayout layout, size_t first, size_t count) {
    size_t bytes = count * (layout.field_count + 1) * (sizeof layout.options->null_escape + sizeof(Mark));
    for (const Field *field = layout.fields; field < layout.fields + layout.field_count; field++)
        for (size_t row = first; field->strings && !field->is_plain && row < first + count; row++)
            bytes += 2 * str_length(&field->strings[row]);
    return bytes;
}

/* Turns the column into strings, unless it is printed into cells. */
static Status prepare_field(TextWriter *writer, size_t rows, Vector *column, Field *field) {
    const TextOptions *options = writer->options;
    TypeId type = column->type;
    *field = (Field){column->nulls};
    if (type == TYPE_DATETIME && formats_dates(options)) TRY(format_dates(writer, rows, column));
    if (type == TYPE_CHAR && options->char_as_string) format_chars(writer, rows, column);
    if (type == TYPE_BYTES) TRY(format_bytes(writer, rows, column));
    if (column->type != TYPE_STRING) return STATUS_OK;
    if (options->has_escape && type != TYPE_BYTES) TRY(escape_strings(writer, rows, column));
    if (options->quoting && type == TYPE_DATETIME) quote_dates(writer, rows, column->str);
    field->quoted = options->quoting && (type == TYPE_STRING || type == TYPE_CHAR);
    field->strings = column->str;
    field->is_plain = are_plain(column->str, rows);
    return STATUS_OK;
}

static Status format_rows(TextWriter *writer, const Batch *batch, Buffer *out) {
    size_t width = batch->column_count, step = MAX(CELLS_AT_ONCE / width, 8);
    Vector *columns = arena_copy(&writer->scratch, batch->columns, width * sizeof *columns);
    Field *fields = ARENA_NEW(&writer->scratch, Field, width);
    for (size_t c = 0; c < width; c++) {
        TRY(prepare_field(writer, batch->rows, &columns[c], &fields[c]));
    }
    Cell *cells = ARENA_ARRAY(&writer->scratch, Cell, step * width);
    RowLayout layout = {writer->options, fields, width, cells};
    for (size_t first = 0; first < batch->rows; first += step) {
        size_t count = MIN(step, batch->rows - first), room = most_bytes(layout, first, count);
        for (size_t c = 0; c < width; c++) {
            Vector rest = vector_from(&columns[c], first);
            if (fields[c].strings) continue;
            if (writer->base.spec->format->is_sink)
                spell_cells(SPELL_BARE, writer->base.spec->columns[c].type, &rest, count, cells + c, width);
            else
                print_column(&rest, count, cells + c, width);
        }
        TRY(memory_ask(room, "the text of an output"));
        char *end = put_rows(buffer_reserve(out, room), layout, first, count);
        out->size = end - out->bytes;
    }
    return STATUS_OK;
}

/* A code page gets '?' for a character that it lacks. iconv decodes far ahead before it meets one, so it is
 * given less at a time after each. */
static Status encode(TextWriter *writer, Buffer *out) {
    enum { FIRST_STEP = 16 };
    char *in = writer->unencoded.bytes;
    size_t left = writer->unencoded.size, room = 4 * left + 8;
    TRY(memory_ask(room, "the text of an output"));
    char *end = buffer_reserve(out, room);
    for (size_t step = FIRST_STEP; left > 0; step *= 2) {
        char *start = in;
        bool is_cut = step < left;
        bool is_done = iconv(writer->encoder, &in, &(size_t){MIN(step, left)}, &end, &room) != (size_t)-1;
        left -= in - start;
        if (is_done || (is_cut && errno == EINVAL)) continue;
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)in, (ssize_t)left, &point);
        if (errno != EILSEQ || size < 1 || encoding_is_ascii(writer->options->encoding))
            return status_hint(run_error("cannot write %s in %s", quote_value(in, MAX(size, 1)).text,
                                         writer->options->encoding),
                               "give the outputter another encoding");
        in += size - 1;
        left -= size - 1;
        *in = '?';
        step = FIRST_STEP;
    }
    iconv(writer->encoder, NULL, NULL, &end, &room);
    out->size = end - out->bytes;
    return STATUS_OK;
}

static Status write_rows(Writer *base, const Batch *batch, Buffer *out) {
    TextWriter *writer = (TextWriter *)base;
    const char *encoding = writer->options->encoding;
    arena_reset(&writer->scratch);
    if (!*encoding) return format_rows(writer, batch, out);
    if (!writer->encoder) {
        iconv_t encoder = iconv_open(encoding, "UTF-8");
        if ((intptr_t)encoder == -1) return system_error("encode", encoding);
        writer->encoder = encoder;
    }
    writer->unencoded.size = 0;
    TRY(format_rows(writer, batch, &writer->unencoded));
    return encode(writer, out);
}

static Status write_header(Writer *writer, Buffer *out) {
    const WriteSpec *spec = writer->spec;
    if (!spec->format->text.header) return STATUS_OK;
    Arena arena = {0};
    Batch row = batch_new(1, spec->column_count, &arena);
    for (size_t c = 0; c < spec->column_count; c++) {
        Str name = str_keep(str_view(spec->columns[c].name, strlen(spec->columns[c].name)), &arena);
        row.columns[c] = vector_repeat(TYPE_STRING, (Value){.str = name}, 1, &arena);
    }
    Status status = write_rows(writer, &row, out);
    arena_free(&arena);
    return status;
}

static Writer *create(const WriteSpec *spec) {
    TextWriter *writer = memory_alloc(sizeof *writer);
    *writer = (TextWriter){{&text_writer_type, spec}, &spec->format->text};
    return &writer->base;
}

static void destroy(Writer *base) {
    TextWriter *writer = (TextWriter *)base;
    if (writer->encoder) iconv_close(writer->encoder);
    buffer_free(&writer->unencoded);
    buffer_free(&writer->date);
    arena_free(&writer->scratch);
    memory_free(writer);
}

const WriterType text_writer_type = {create, destroy, write_rows, write_header};
