#include "partition/window.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "column/str.h"

#define READ_SIZE (128 * KIB) /* stays in the second-level cache until it is converted */
#define LEAST_READ (2 * KIB)
enum { LONGEST_MARK = 4 };

static const struct {
    const char *bytes, *encoding, *spelling;
    size_t size;
} marks[] = {
    {"\xEF\xBB\xBF", "", "Encoding.UTF8", 3},
    {"\xFF\xFE\0\0", "UTF-32LE", "Encoding.UTF32", 4},
    {"\xFF\xFE", "UTF-16LE", "Encoding.Unicode", 2},
    {"\xFE\xFF", "UTF-16BE", "Encoding.BigEndianUnicode", 2},
};

bool encoding_is_ascii(const char *encoding) { return strcasestr(encoding, "ASCII"); }

bool encoding_needs_decoding(const char *encoding) { return *encoding && !encoding_is_ascii(encoding); }

Status error_in_row(Status status, uint64_t offset) {
    if (!status.error) return status;
    status.error->in_input = true;
    status.error->input_offset = offset;
    return status;
}

/* Appends up to `size` bytes of the file, decompressed. It gives none only at the end. */
static Status read_bytes(TextWindow *window, char *into, size_t size, size_t *got) {
    uint64_t before = window->file_offset;
    if (window->decompressor) {
        TRY(error_in_row(decompressor_read(window->decompressor, into, size, got), window->offset));
        window->file_offset = decompressor_position(window->decompressor);
        window->is_drained = *got == 0;
    } else {
        *got = MIN(size, window->file.size - window->file_offset);
        TRY(file_read_exactly(window->fd, window->file.path.shown, window->file_offset, into, *got));
        window->file_offset += *got;
        window->is_drained = window->file_offset == window->file.size;
    }
    if (window->bytes_read) *window->bytes_read += window->file_offset - before;
    return STATUS_OK;
}

static Status have_undecoded(TextWindow *window, size_t size) {
    Buffer *raw = &window->undecoded;
    for (size_t got; raw->size < size && !window->is_drained; raw->size += got)
        TRY(read_bytes(window, buffer_reserve(raw, size - raw->size), size - raw->size, &got));
    return STATUS_OK;
}

static void drop_undecoded(TextWindow *window, size_t size) {
    window->undecoded.size -= size;
    memmove(window->undecoded.bytes, window->undecoded.bytes + size, window->undecoded.size);
}

static Status pass_mark(TextWindow *window) {
    TRY(have_undecoded(window, LONGEST_MARK));
    const char *head = window->undecoded.bytes;
    size_t size = window->undecoded.size;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (size < marks[i].size || memcmp(head, marks[i].bytes, marks[i].size) != 0) continue;
        if (strcasecmp(marks[i].encoding, window->file.encoding) != 0)
            return error_in_row(
                status_hint(run_error("the file's byte order mark is that of another encoding"),
                            "give the extractor encoding: %s", marks[i].spelling),
                0);
        drop_undecoded(window, window->offset = marks[i].size);
        break;
    }
    return STATUS_OK;
}

static void close_file(TextWindow *window) {
    if (window->is_open) close(window->fd);
    if (window->decoder) iconv_close(window->decoder);
    decompressor_free(window->decompressor);
    window->decompressor = NULL;
    window->is_open = false;
    window->decoder = NULL;
}

static Status open_file(TextWindow *window, const TextFile *file) {
    close_file(window);
    window->fd = open(file->path.host, O_RDONLY | O_CLOEXEC);
    if (window->fd < 0) return system_error("read", file->path.shown);
    window->is_open = true;
    Compression compression = compression_of(file->path.host);
    if (compression)
        window->decompressor = decompressor_new(compression, window->fd, file->path.shown, file->size);
    if (!encoding_needs_decoding(file->encoding)) return STATUS_OK;
    iconv_t decoder = iconv_open("UTF-8", file->encoding);
    if ((intptr_t)decoder == -1) return system_error("decode", file->encoding);
    window->decoder = decoder;
    return STATUS_OK;
}

Status text_window_open(TextWindow *window, const TextFile *file, uint64_t offset, uint64_t wanted_end) {
    if (!window->is_open || window->decoder || window->decompressor ||
        window->file.path.host != file->path.host)
        TRY(open_file(window, file));
    window->file = *file;
    window->text =
        (char *)memset(buffer_reserve(&window->buffer, WINDOW_PADDING), 0, WINDOW_PADDING) + WINDOW_PADDING;
    window->length = 0;
    window->offset = window->file_offset = offset;
    window->wanted_end = wanted_end;
    window->at_end = window->is_drained = false;
    window->undecoded.size = 0;
    return offset == 0 ? pass_mark(window) : STATUS_OK;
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

/* What was read to look for a byte order mark comes first. */
static Status read_plain(TextWindow *window, char *into, size_t *size) {
    size_t held = window->undecoded.size, got = 0;
    if (held > 0) memcpy(into, window->undecoded.bytes, held);
    window->undecoded.size = 0;
    if (!window->is_drained) TRY(read_bytes(window, into + held, *size - held, &got));
    *size = held + got;
    return STATUS_OK;
}

/* Gives the text before an invalid byte first, so that the error comes when the reader is at its row. */
static Status read_decoded(TextWindow *window, char *into, size_t *size) {
    TRY(have_undecoded(window, *size / 4 + 4));
    char *raw = window->undecoded.bytes;
    size_t raw_size = window->undecoded.size, left = raw_size, room = *size;
    iconv(window->decoder, &raw, &left, &into, &room);
    if (left > 0 && left == raw_size)
        return error_in_row(status_hint(run_error("the text is not valid %s", window->file.encoding),
                                        "give the extractor the file's real encoding"),
                            window->offset);
    if (raw_size > 0) drop_undecoded(window, raw_size - left);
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
    size_t limit = MIN(STR_MAX_LENGTH, memory_limit() / 4);
    TRY(check_row_limit(window, limit));
    uint64_t wanted = window->wanted_end - MIN(window->wanted_end, window->offset + window->length);
    size_t size =
        MAX(MIN(wanted, READ_SIZE) + LEAST_READ, window->length); /* a long row doubles the window */
    size = MIN(size, limit - window->length + LEAST_READ);

    memmove(window->buffer.bytes + WINDOW_PADDING, window->text, window->length);
    char *text = buffer_reserve(&window->buffer, WINDOW_PADDING + window->length + size) + WINDOW_PADDING;
    window->text = text;
    TRY((window->decoder ? read_decoded : read_plain)(window, text + window->length, &size));
    window->length += size;
    window->at_end = window->is_drained && window->undecoded.size == 0;
    return STATUS_OK;
}

void text_window_free(TextWindow *window) {
    close_file(window);
    buffer_free(&window->buffer);
    buffer_free(&window->undecoded);
}
