#include "partition/window.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/files.h"
#include "base/memory.h"
#include "column/str.h"

#define READ_SIZE (128 * KIB) /* stays in the second-level cache until it is converted */
#define LEAST_READ (2 * KIB)
#define INVALID_BYTE '\xFF' /* in UTF-8 */
enum { LONGEST_MARK = 5 };

struct CodePageEntry {
    char bytes[3]; /* of UTF-8 */
    uint8_t size;
};

static const struct {
    const char *bytes, *encoding, *spelling;
    size_t size;
} marks[] = {
    {"\xEF\xBB\xBF", "", "Encoding.UTF8", 3},
    {"\xFF\xFE\0\0", "UTF-32LE", "Encoding.UTF32", 4},
    {"\0\0\xFE\xFF", "UTF-32BE", "Encoding.GetEncoding(\"utf-32BE\")", 4},
    {"\xFF\xFE", "UTF-16LE", "Encoding.Unicode", 2},
    {"\xFE\xFF", "UTF-16BE", "Encoding.BigEndianUnicode", 2},
};

/* How files start that are often taken for text. A code page would read them without complaint. */
static const struct {
    const char *bytes, *format, *hint;
} signatures[] = {
    {"\x1F\x8B\x08", "gzip", "a file is decompressed once, if its name ends in .gz"},
    {"\x28\xB5\x2F\xFD", "zstd", "a file is decompressed once, if its name ends in .zst"},
    {"PK\x03\x04", "a zip archive or an Excel workbook", "unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook or another Office file", "save it as CSV"},
    {"PAR1\x15", "Parquet", "read it with Extractors.Parquet()"},
};

bool encoding_is_ascii(const char *encoding) { return strcasestr(encoding, "ASCII"); }

bool encoding_needs_decoding(const char *encoding) { return *encoding && !encoding_is_ascii(encoding); }

size_t encoding_unit(const char *encoding) {
    static const struct {
        const char *prefix;
        size_t unit;
    } units[] = {{"CP125", 1}, {"ISO-8859-", 1}, {"UTF-16", 2}, {"UTF-32", 4}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strncasecmp(encoding, units[i].prefix, strlen(units[i].prefix)) == 0) return units[i].unit;
    return !encoding_needs_decoding(encoding);
}

size_t valid_text_length(const char *text, size_t length, bool only_ascii) {
    size_t at = 0;
    while (at < length) {
        uint64_t high_bits = load_u64(text + at) & 0x8080808080808080;
        at += high_bits ? __builtin_ctzll(high_bits) / 8 : 8;
        if (!high_bits || at >= length) continue;
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)text + at, (ssize_t)(length - at), &point);
        if (size < 0 || only_ascii) return at;
        at += size;
    }
    return length;
}

size_t text_row_limit(void) { return MIN(STR_MAX_LENGTH, memory_limit() / 4); }

Status error_in_row(Status status, uint64_t offset) {
    if (!status.error) return status;
    status.error->in_input = true;
    status.error->input_offset = offset;
    return status;
}

/* A fault that comes after some text is left for the next call, which meets it again. */
static Status decompress(TextWindow *window, char *into, size_t size, size_t *got) {
    for (size_t more = *got = 0; *got < size && !window->is_drained; *got += more) {
        Status status = decompressor_read(window->decompressor, into + *got, size - *got, &more);
        if (status.error && *got == 0) return error_in_row(status, window->offset);
        status_free(status);
        if (status.error) break;
        window->is_drained = more == 0;
    }
    window->file_offset = decompressor_position(window->decompressor);
    return STATUS_OK;
}

/* Gives up to `size` bytes of the file, decompressed. It gives none only at the end. */
static Status read_bytes(TextWindow *window, char *into, size_t size, size_t *got) {
    uint64_t before = window->file_offset;
    if (window->decompressor) {
        TRY(decompress(window, into, size, got));
    } else {
        *got = MIN(size, window->file.size - window->file_offset);
        TRY(file_read_exactly(window->fd, window->file.path.shown, window->file_offset, into, *got));
        window->file_offset += *got;
        window->is_drained = window->file_offset == window->file.size;
    }
    if (window->bytes_read) *window->bytes_read += window->file_offset - before;
    return STATUS_OK;
}

static Status read_undecoded(TextWindow *window, size_t size) {
    if (window->is_drained) return STATUS_OK;
    size_t got;
    TRY(read_bytes(window, buffer_reserve(&window->undecoded, size), size, &got));
    window->undecoded.size += got;
    return STATUS_OK;
}

static void drop_undecoded(TextWindow *window, size_t size) {
    window->undecoded.size -= size;
    memmove(window->undecoded.bytes, window->undecoded.bytes + size, window->undecoded.size);
}

static Status check_is_text(const char *head, size_t size) {
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        size_t length = strlen(signatures[i].bytes);
        if (size >= length && memcmp(head, signatures[i].bytes, length) == 0)
            return status_hint(run_error("the file is not text, but %s", signatures[i].format), "%s",
                               signatures[i].hint);
    }
    return STATUS_OK;
}

/* Gives the size of the byte order mark that the bytes start with, or 0. */
static Status measure_mark(const TextWindow *window, const char *head, size_t size, size_t *mark_size) {
    *mark_size = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (size < marks[i].size || memcmp(head, marks[i].bytes, marks[i].size) != 0) continue;
        if (strcasecmp(marks[i].encoding, window->file.encoding) != 0)
            return error_in_row(
                status_hint(run_error("the file's byte order mark is that of another encoding"),
                            "give the extractor encoding: %s", marks[i].spelling),
                0);
        *mark_size = marks[i].size;
        break;
    }
    return error_in_row(check_is_text(head, size), 0);
}

static Status pass_mark(TextWindow *window) {
    size_t size;
    if (window->decoder) {
        TRY(read_undecoded(window, LONGEST_MARK));
        TRY(measure_mark(window, window->undecoded.bytes, window->undecoded.size, &size));
        if (size > 0) drop_undecoded(window, window->offset = size);
        return STATUS_OK;
    }
    TRY(text_window_extend(window));
    TRY(measure_mark(window, window->text, window->length, &size));
    text_window_pass(window, size);
    return STATUS_OK;
}

static void close_file(TextWindow *window) {
    if (window->is_open) close(window->fd);
    decompressor_free(window->decompressor);
    window->decompressor = NULL;
    window->is_open = false;
}

static Status open_file(TextWindow *window, const TextFile *file) {
    if (window->is_open && !window->decompressor && window->file.path.host == file->path.host)
        return STATUS_OK;
    close_file(window);
    window->fd = open(file->path.host, O_RDONLY | O_CLOEXEC);
    if (window->fd < 0) return system_error("read", file->path.shown);
    window->is_open = true;
    window->file = *file;
    Compression compression = compression_of(file->path.host);
    if (compression)
        window->decompressor = decompressor_new(compression, window->fd, file->path.shown, file->size);
    return STATUS_OK;
}

/* Given a whole text in 1255 or 1258, iconv would join letters to their accents, which .NET does not. */
static CodePageEntry *tabulate_code_page(iconv_t decoder) {
    CodePageEntry *entries = memory_zeroed((UINT8_MAX + 1) * sizeof *entries);
    for (int i = 0; i <= UINT8_MAX; i++) {
        char byte = (char)i, *in = &byte, *out = entries[i].bytes;
        size_t room = sizeof entries->bytes;
        if (iconv(decoder, &in, &(size_t){1}, &out, &room) == (size_t)-1) *out++ = INVALID_BYTE;
        iconv(decoder, NULL, NULL, &out, &room);
        entries[i].size = out - entries[i].bytes;
    }
    return entries;
}

/* The decoder is slow to open, so it is kept from file to file. */
static Status reset_decoder(TextWindow *window, const char *encoding) {
    if (window->decoder) {
        iconv(window->decoder, NULL, NULL, NULL, NULL);
    } else if (encoding_needs_decoding(encoding)) {
        iconv_t decoder = iconv_open("UTF-8", encoding);
        if ((intptr_t)decoder == -1) return system_error("decode", encoding);
        window->decoder = decoder;
        if (encoding_unit(encoding) == 1) window->code_page = tabulate_code_page(decoder);
    }
    return STATUS_OK;
}

/* Gives the place for `size` bytes of text. */
static char *reserve_text(TextWindow *window, size_t size) {
    char *start = buffer_reserve(&window->buffer, WINDOW_PADDING + size + WINDOW_PADDING);
    window->text = start + WINDOW_PADDING;
    return (char *)memset(start, 0, WINDOW_PADDING) + WINDOW_PADDING;
}

Status text_window_open(TextWindow *window, const TextFile *file, uint64_t offset, uint64_t wanted_end) {
    TRY(open_file(window, file));
    TRY(reset_decoder(window, file->encoding));
    window->file = *file;
    *reserve_text(window, 0) = '\0';
    window->length = 0;
    window->offset = window->file_offset = offset;
    window->wanted_end = wanted_end;
    window->at_end = window->is_drained = false;
    window->undecoded.size = 0;
    return offset == 0 ? pass_mark(window) : STATUS_OK;
}

static void narrow_units(char *text, size_t count, size_t unit, bool is_big_endian) {
    for (size_t i = 0; i < count; i++) {
        uint32_t value = 0;
        for (size_t byte = 0; byte < unit; byte++)
            value = value << 8 | (uint8_t)text[i * unit + (is_big_endian ? byte : unit - 1 - byte)];
        text[i] = (char)(value < 0x80 ? value : 0xFF);
    }
}

Status text_window_sample(TextWindow *window, const TextFile *file, uint64_t offset, size_t units) {
    TRY(open_file(window, file));
    size_t unit = MAX(1, encoding_unit(file->encoding)), size = MIN(units * unit, file->size - offset);
    char *text = reserve_text(window, size);
    TRY(file_read_exactly(window->fd, file->path.shown, offset, text, size));
    if (encoding_needs_decoding(file->encoding))
        narrow_units(text, size / unit, unit, strcasestr(file->encoding, "BE"));
    window->length = size / unit;
    window->offset = offset;
    window->at_end = offset + size == file->size;
    return STATUS_OK;
}

void text_window_lend(TextWindow *window, const TextFile *file, const char *text, size_t length,
                      uint64_t offset) {
    close_file(window);
    window->file = *file;
    window->text = text;
    window->length = length;
    window->offset = offset;
    window->at_end = true;
}

/* Gives the size of the text. It may write a few bytes past that. */
static size_t decode_code_page(TextWindow *window, char *into) {
    const CodePageEntry *entries = window->code_page;
    const uint8_t *raw = (const uint8_t *)window->undecoded.bytes;
    size_t size = 0;
    for (size_t i = 0, count = window->undecoded.size; i < count; i++) {
        CodePageEntry entry = entries[raw[i]];
        memcpy(into + size, &entry, sizeof entry);
        size += entry.size;
    }
    window->undecoded.size = 0;
    return size;
}

/* An invalid code unit becomes a byte that is invalid in UTF-8, so that it is found with its row. */
static Status read_decoded(TextWindow *window, char *into, size_t *size) {
    enum { MOST_GROWTH = 3 }; /* from a byte of a code page, or from two of UTF-16 */
    size_t unit = MAX(1, encoding_unit(window->file.encoding)), room = *size;
    size_t wanted = (room / MOST_GROWTH - LONGEST_MARK) * MIN(unit, 2);
    if (window->undecoded.size < wanted) TRY(read_undecoded(window, wanted - window->undecoded.size));
    if (window->code_page) {
        *size = decode_code_page(window, into);
        return STATUS_OK;
    }
    char *raw = window->undecoded.bytes;
    size_t left = window->undecoded.size;
    while (left > 0 && iconv(window->decoder, &raw, &left, &into, &room) == (size_t)-1 && room > 0 &&
           (errno == EILSEQ || (errno == EINVAL && window->is_drained))) {
        *into++ = INVALID_BYTE;
        room--;
        raw += MIN(unit, left);
        left -= MIN(unit, left);
    }
    if (left < window->undecoded.size) drop_undecoded(window, window->undecoded.size - left);
    if (window->is_drained && left == 0) iconv(window->decoder, NULL, NULL, &into, &room);
    *size -= room;
    return STATUS_OK;
}

static Status check_row_limit(const TextWindow *window, size_t limit) {
    if (window->length <= limit) return STATUS_OK;
    Status status = run_error("the row is longer than the limit of %.4g MB%s", (double)limit / MIB,
                              limit < STR_MAX_LENGTH ? ", a quarter of --memory" : "");
    return error_in_row(status_hint(status,
                                    "look for a quote that is never closed; if quotes are plain text, "
                                    "give the extractor quoting: false"),
                        window->offset);
}

Status text_window_extend(TextWindow *window) {
    size_t limit = text_row_limit();
    TRY(check_row_limit(window, limit));
    uint64_t wanted = window->wanted_end - MIN(window->wanted_end, window->offset + window->length);
    size_t size =
        MAX(MIN(wanted, READ_SIZE) + LEAST_READ, window->length); /* a long row doubles the window */
    size = MIN(size, limit - window->length + LEAST_READ);

    memmove(window->buffer.bytes + WINDOW_PADDING, window->text, window->length);
    char *text = reserve_text(window, window->length + size);
    char *end = text + window->length;
    TRY(window->decoder ? read_decoded(window, end, &size) : read_bytes(window, end, size, &size));
    window->length += size;
    text[window->length] = '\0';
    window->at_end = window->is_drained && window->undecoded.size == 0;
    return STATUS_OK;
}

Status text_window_have(TextWindow *window, size_t length) {
    while (window->length < length && !window->at_end) TRY(text_window_extend(window));
    return STATUS_OK;
}

void text_window_free(TextWindow *window) {
    if (window->decoder) iconv_close(window->decoder);
    memory_free(window->code_page);
    close_file(window);
    buffer_free(&window->buffer);
    buffer_free(&window->undecoded);
}
