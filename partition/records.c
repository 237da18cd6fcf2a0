#include "partition/records.h"

typedef char Bytes __attribute__((vector_size(16)));

/* The first bytes of the symbols that a search stops at. */
typedef struct Stops {
    char line_ends[2], quote, escape;
} Stops;

static Stops line_end_stops(const RecordSyntax *syntax) {
    char first = syntax->line_end.bytes[0];
    return syntax->line_end.size ? (Stops){{first, first}, first, first} : (Stops){{'\n', '\r'}, '\n', '\n'};
}

ALWAYS_INLINE size_t next_stop(Stops stops, const char *text, size_t at, size_t length) {
    for (; at < length; at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, text + at, sizeof bytes);
        Bytes found = (Bytes)((bytes == stops.line_ends[0]) | (bytes == stops.line_ends[1]) |
                              (bytes == stops.quote) | (bytes == stops.escape));
        uint64_t low = load_u64(&found), high = load_u64((const char *)&found + 8);
        if (low | high)
            return MIN(length, at + (low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high)) / 8);
    }
    return length;
}

size_t escaped_at(const RecordSyntax *syntax, const char *text, size_t left) {
    size_t quote = symbol_at(&syntax->quote, text, left);
    if (syntax->escapes_like_opencsv) return quote ? quote : symbol_at(&syntax->escape, text, left);
    if (quote || left == 0) return 0;
    size_t size = 1;
    while (size < left && (text[size] & 0xC0) == 0x80) size++;
    return size;
}

static bool starts_field(const RecordSyntax *syntax, const char *text, size_t at) {
    size_t size = syntax->delimiter.size;
    return at == 0 || (at >= size && symbol_at(&syntax->delimiter, text + at - size, size));
}

/* What may be cut short by the end of the text gets the benefit of the doubt. */
static bool may_follow_closing_quote(const RecordSyntax *syntax, const char *text, size_t left) {
    return left < LONGEST_SYMBOL || symbol_at(&syntax->delimiter, text, left) ||
           symbol_at(&syntax->quote, text, left) || line_end_at(syntax, text, left);
}

RecordSize record_find(const RecordSyntax *syntax, const char *text, size_t length, bool inside_quotes) {
    Stops stops = line_end_stops(syntax);
    if (syntax->quote.size) stops.quote = syntax->quote.bytes[0];
    if (syntax->escape.size) stops.escape = syntax->escape.bytes[0];
    size_t after_closing = SIZE_MAX, after_escaped = SIZE_MAX;
    bool is_misquoted = false;
    for (size_t at = 0; (at = next_stop(stops, text, at, length)) < length;) {
        size_t quote = symbol_at(&syntax->quote, text + at, length - at);
        if (quote && inside_quotes) {
            inside_quotes = false;
            after_closing = at += quote;
            is_misquoted |= !may_follow_closing_quote(syntax, text + at, length - at);
        } else if (quote) { /* right after a closing quote, it doubles that one */
            inside_quotes = at == after_closing || (at != after_escaped && starts_field(syntax, text, at));
            at += quote;
        } else if (symbol_at(&syntax->escape, text + at, length - at)) {
            at += syntax->escape.size;
            after_escaped = at += escaped_at(syntax, text + at, length - at);
        } else {
            size_t end = inside_quotes ? 0 : line_end_at(syntax, text + at, length - at);
            if (end) return (RecordSize){at, at + end, is_misquoted};
            at++;
        }
    }
    return (RecordSize){length, 0, is_misquoted};
}

RecordSize record_in_window(const RecordSyntax *syntax, const TextWindow *window) {
    size_t length = window->at_end ? window->length : settled_length(syntax, window->text, window->length);
    return record_find(syntax, window->text, length, false);
}

Status record_measure(const RecordSyntax *syntax, TextWindow *window, RecordSize *size) {
    while ((*size = record_in_window(syntax, window)).whole == 0 && !window->at_end)
        TRY(text_window_extend(window));
    if (size->whole == 0) size->whole = size->text;
    return STATUS_OK;
}

size_t records_find_line_end(const RecordSyntax *syntax, const char *text, size_t length) {
    Stops stops = line_end_stops(syntax);
    size_t at = 0;
    while ((at = next_stop(stops, text, at, length)) < length && !line_end_at(syntax, text + at, length - at))
        at++;
    return at;
}

/* A line end that starts in the window's first so many bytes is wholly in it. */
static size_t sure_length(const TextWindow *window) {
    return window->at_end ? window->length : window->length - MIN(window->length, LONGEST_SYMBOL - 1);
}

Status records_pass_lines(const RecordSyntax *syntax, TextWindow *window, uint64_t total, uint64_t *lines) {
    while (*lines < total && (window->length > 0 || !window->at_end)) {
        size_t at = records_find_line_end(syntax, window->text, window->length), sure = sure_length(window);
        if (at < sure) {
            text_window_pass(window, at + line_end_at(syntax, window->text + at, window->length - at));
            ++*lines;
            continue;
        }
        text_window_pass(window, sure);
        if (!window->at_end) TRY(text_window_extend(window));
    }
    return STATUS_OK;
}

Status records_pass_empty_lines(const RecordSyntax *syntax, TextWindow *window, uint64_t *lines) {
    for (;; ++*lines) {
        TRY(text_window_have(window, MAX(syntax->line_end.size, 1)));
        if (!line_end_at(syntax, window->text, window->length)) return STATUS_OK;
        TRY(text_window_have(window, 2));
        text_window_pass(window, line_end_at(syntax, window->text, window->length));
    }
}

/* Counts `first` anywhere and `second` unless it follows `first`. The inner loop is made for vectors. */
static uint64_t count_bytes_and_pairs(const char *text, size_t length, char first, char second) {
    enum { RUN = 128 };
    if (length == 0) return 0;
    uint64_t count = text[0] == first || text[0] == second;
    for (size_t at = 1; at < length; at += RUN) {
        uint8_t in_run = 0;
        for (size_t i = at, end = MIN(length, at + RUN); i < end; i++)
            in_run += (text[i] == first) | ((text[i] == second) & (text[i - 1] != first));
        count += in_run;
    }
    return count;
}

uint64_t records_count_lines(const RecordSyntax *syntax, const char *text, size_t length) {
    const Symbol *end = &syntax->line_end;
    if (end->size == 0) return count_bytes_and_pairs(text, length, '\r', '\n');
    if (end->size == 1) return count_bytes_and_pairs(text, length, end->bytes[0], end->bytes[0]);
    uint64_t count = 0;
    for (size_t at = 0; (at += records_find_line_end(syntax, text + at, length - at)) < length;
         at += end->size)
        count++;
    return count;
}

/* Moves `at` past a line end that it would split. */
static size_t outside_line_end(const RecordSyntax *syntax, const TextWindow *window, size_t at) {
    for (size_t start = at - MIN(at, LONGEST_SYMBOL - 1); start < at; start++) {
        size_t end = start + line_end_at(syntax, window->text + start, window->length - start);
        if (end > at) return end;
    }
    return at;
}

static Status count_lines_before(const RecordSyntax *syntax, TextWindow *window, uint64_t offset,
                                 uint64_t *count) {
    while (window->offset < offset) {
        size_t length = window->length < offset - window->offset
                            ? outside_line_end(syntax, window, sure_length(window))
                            : offset - window->offset;
        *count += records_count_lines(syntax, window->text, length);
        text_window_pass(window, length);
        if (window->at_end) break;
        if (window->offset < offset) TRY(text_window_extend(window));
    }
    return STATUS_OK;
}

static Status add_lines(const RecordSyntax *syntax, const TextFile *file, uint64_t opened_at, uint64_t offset,
                        uint64_t *count) {
    if (offset <= opened_at) return STATUS_OK;
    TextWindow window = {0};
    Status status = text_window_open(&window, file, opened_at, UINT64_MAX);
    if (!status.error) status = count_lines_before(syntax, &window, offset, count);
    text_window_free(&window);
    return status;
}

Status records_line_at(const RecordSyntax *syntax, const TextFile *file, uint64_t opened_at, uint64_t offset,
                       uint64_t *line) {
    *line = 1;
    TextFile before = {file->path, opened_at, file->encoding};
    if (opened_at > 0) TRY(add_lines(syntax, &before, 0, UINT64_MAX, line));
    return add_lines(syntax, file, opened_at, offset, line);
}
