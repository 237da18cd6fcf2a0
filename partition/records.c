#include "partition/records.h"

static Status have_bytes(TextWindow *window, size_t count) {
    while (window->length < count && !window->at_end) TRY(text_window_extend(window));
    return STATUS_OK;
}

/* The size of the line end that starts at text[at]: 0 at the end of the file. */
static Status measure_line_end(const RecordSyntax *syntax, TextWindow *window, size_t at, size_t *size) {
    *size = at < window->length;
    if (!*size || window->text[at] != '\r' || !allows_crlf(syntax)) return STATUS_OK;
    TRY(have_bytes(window, at + 2));
    *size += at + 1 < window->length && window->text[at + 1] == '\n';
    return STATUS_OK;
}

/* The offset of the first line end outside quotes, or `length`. */
static size_t find_record_end(const RecordSyntax *syntax, const char *text, size_t length) {
    bool quote_opens =
        true; /* at the start of a field, or right after a closing quote, which it then doubles */
    for (size_t at = 0; at < length; at++) {
        if (is_line_end(syntax, text[at])) return at;
        if (quote_opens && text[at] == syntax->quote && syntax->quote != NO_QUOTE) {
            const char *closing = memchr(text + at + 1, syntax->quote, length - at - 1);
            if (!closing) break;
            at = closing - text;
        } else {
            quote_opens = text[at] == syntax->delimiter;
        }
    }
    return length;
}

Status record_measure(const RecordSyntax *syntax, TextWindow *window, RecordSize *size) {
    while ((size->text = find_record_end(syntax, window->text, window->length)) == window->length &&
           !window->at_end)
        TRY(text_window_extend(window));
    TRY(measure_line_end(syntax, window, size->text, &size->whole));
    size->whole += size->text;
    return STATUS_OK;
}

Status records_pass_line(const RecordSyntax *syntax, TextWindow *window, uint64_t limit) {
    for (;;) {
        size_t at = 0;
        while (at < window->length && !is_line_end(syntax, window->text[at])) at++;
        text_window_pass(window, at);
        if (window->length > 0 || window->at_end) break;
        if (window->offset >= limit) return STATUS_OK;
        TRY(text_window_extend(window));
    }
    size_t size;
    TRY(measure_line_end(syntax, window, 0, &size));
    text_window_pass(window, size);
    return STATUS_OK;
}

Status records_pass_preamble(const RecordSyntax *syntax, TextWindow *window) {
    for (uint64_t line = 0;; line++) {
        TRY(have_bytes(window, 1));
        if (window->length == 0) return STATUS_OK;
        bool is_empty = skips_empty_lines(syntax) && is_line_end(syntax, window->text[0]);
        if (line >= syntax->skipped_lines && !is_empty) return STATUS_OK;
        TRY(records_pass_line(syntax, window, UINT64_MAX));
    }
}

static Status count_lines(const RecordSyntax *syntax, TextWindow *window, uint64_t offset, uint64_t *line) {
    char previous = 0;
    while (window->offset < offset && !window->at_end) {
        TRY(text_window_extend(window));
        size_t length = MIN(window->length, offset - window->offset);
        const char *text = window->text;
        uint64_t ends = 0, pairs = length > 0 && previous == '\r' && text[0] == '\n';
        for (size_t i = 0; i < length; i++)
            ends += (text[i] == syntax->line_ends[0]) | (text[i] == syntax->line_ends[1]);
        for (size_t i = 1; i < length; i++) pairs += (text[i - 1] == '\r') & (text[i] == '\n');
        *line += ends - (allows_crlf(syntax) ? pairs : 0);
        if (length > 0) previous = text[length - 1];
        text_window_pass(window, length);
    }
    return STATUS_OK;
}

Status records_line_at(const RecordSyntax *syntax, const TextFile *file, uint64_t offset, uint64_t *line) {
    *line = 1;
    if (offset == 0) return STATUS_OK;
    TextWindow window = {0};
    Status status = text_window_open(&window, file, 0, offset);
    if (!status.error) status = count_lines(syntax, &window, offset, line);
    text_window_free(&window);
    return status;
}
