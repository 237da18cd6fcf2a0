/* Cuts a file into extents, and finds where their records start.
 *
 * A cut is moved on to the next line. That line may start inside quotes, so the text after it is read both
 * ways until one reading goes wrong or the two agree on the start of a record. In a file with no quoted line
 * break, any answer is right. Readers do this for themselves over a short reach. If the head of a file shows
 * quoted line breaks, it is done here once, over a longer one. */
#include "formats/text_reader.h"

#define SHORT_REACH (2 * KIB)
#define LONG_REACH (16 * KIB)
#define LONGEST_REACH (4 * MIB)
#define HEAD_SIZE (64 * KIB)
enum { RECORDS_IN_REACH = 8 };

static size_t unit_of(const TextReader *self) { return encoding_unit(self->file.encoding); }

/* The first place from `offset` on that follows a line end. It may give up with any place from `limit` on. */
static Status find_line_start(TextReader *self, uint64_t offset, uint64_t limit, uint64_t *start) {
    const RecordSyntax *syntax = &self->scanner.syntax;
    TextWindow *probe = &self->probe;
    size_t unit = unit_of(self);
    *start = offset - MIN(offset, unit * MAX(1, syntax->line_end.size));
    for (size_t units = SHORT_REACH; *start < limit; units = MIN(2 * units, HEAD_SIZE)) {
        TRY(text_window_sample(probe, &self->file, *start, units));
        size_t at = records_find_line_end(syntax, probe->text, probe->length);
        if (probe->at_end || at + LONGEST_SYMBOL <= probe->length) {
            size_t end = at + line_end_at(syntax, probe->text + at, probe->length - at);
            *start = at < probe->length ? *start + end * unit : self->file.size;
            break;
        }
        *start += (probe->length - LONGEST_SYMBOL) * unit;
    }
    return STATUS_OK;
}

/* Where a record starts in a window that starts with a line. Returns whether more text could change that. */
static bool guess_record_start(const RecordSyntax *syntax, const TextWindow *probe, size_t *start) {
    const char *text = probe->text;
    size_t length = settled_length(syntax, text, probe->length);
    *start = 0;
    if (!memchr(text, syntax->quote.bytes[0], length)) return true;
    RecordSize rest = record_find(syntax, text, length, true);
    if (rest.is_misquoted || rest.whole == 0) return !rest.is_misquoted;
    size_t from_outside = 0, from_inside = rest.whole;
    while (from_outside != from_inside) {
        size_t *behind = from_outside < from_inside ? &from_outside : &from_inside;
        RecordSize size = record_find(syntax, text + *behind, length - *behind, false);
        if (size.is_misquoted || size.whole == 0) {
            *start = behind == &from_outside ? rest.whole : 0;
            return !size.is_misquoted;
        }
        *behind += size.whole;
    }
    *start = from_outside;
    return false;
}

/* Moves the start of a line on to that of a record. */
static Status move_to_record(TextReader *self, size_t reach, uint64_t *offset) {
    if (!self->scanner.syntax.quote.size || *offset >= self->file.size) return STATUS_OK;
    for (size_t units = SHORT_REACH, start;; units = MIN(8 * units, reach)) {
        TRY(text_window_sample(&self->probe, &self->file, *offset, units));
        if (guess_record_start(&self->scanner.syntax, &self->probe, &start) && units < reach &&
            !self->probe.at_end)
            continue;
        *offset += start * unit_of(self);
        return STATUS_OK;
    }
}

static Status find_record_start(TextReader *self, size_t reach, uint64_t *offset) {
    TRY(find_line_start(self, *offset, UINT64_MAX, offset));
    return move_to_record(self, reach, offset);
}

Status text_settle_extent(TextReader *self, Extent *extent) {
    if (!extent->exact && extent->begin > 0) {
        TRY(find_line_start(self, extent->begin, extent->end, &extent->begin));
        if (extent->begin >= extent->end) { /* no line starts in it */
            extent->end = extent->begin = MIN(extent->begin, self->file.size);
            return STATUS_OK;
        }
        TRY(move_to_record(self, SHORT_REACH, &extent->begin));
    }
    if (!extent->exact && extent->end < self->file.size)
        TRY(find_record_start(self, SHORT_REACH, &extent->end));
    extent->end = MIN(extent->end, self->file.size);
    return extent->begin > extent->end ? text_misaligned() : STATUS_OK;
}

Status text_open_extent(TextReader *self, Extent settled) {
    if (settled.begin == 0) return text_open_head(self, settled.end, UINT64_MAX);
    TRY(text_recall_layout(self));
    self->base.lines = 0;
    return text_window_open(&self->window, &(TextFile){self->file.path, settled.end, self->file.encoding},
                            settled.begin, UINT64_MAX);
}

/* How far to look from each cut, by the records that the window starts with; 0 if none has a line break. */
static size_t reach_for(const RecordSyntax *syntax, const TextWindow *window) {
    if (!syntax->quote.size || !memchr(window->text, syntax->quote.bytes[0], window->length)) return 0;
    size_t longest = 0;
    bool has_break = false;
    for (TextWindow rest = *window; rest.length > 0;) {
        RecordSize size = record_in_window(syntax, &rest);
        has_break |= records_find_line_end(syntax, rest.text, size.text) < size.text;
        longest = MAX(longest, size.text);
        text_window_pass(&rest, size.whole ? size.whole : rest.length);
    }
    return has_break ? MAX(LONG_REACH, RECORDS_IN_REACH * longest) : 0;
}

static Status holds_whole_records(TextReader *self, Extent extent, bool *is_whole) {
    TextWindow *window = &self->window;
    TRY(text_open_extent(self, extent));
    for (;;) {
        text_window_pass(window, scanner_whole_records(&self->scanner, window));
        if (window->at_end) break;
        TRY(text_window_extend(window));
    }
    *is_whole = window->length == 0;
    return STATUS_OK;
}

/* The first extent always holds the first record, which is converted in full. To keep the time linear, cuts
 * that look far ahead stand far apart, and after one that proves wrong the next is twice as far. */
static Status cut_off_extents(TextReader *self, Cutting cutting, Extent *rest, ExtentList *list) {
    size_t unit = unit_of(self), head_size = MIN(HEAD_SIZE, self->file.size / 16);
    TRY(text_open_head(self, self->file.size, head_size));
    TRY(text_window_have(&self->window, 1));
    size_t reach = reach_for(&self->scanner.syntax, &self->window);
    rest->exact = cutting.exactly || reach > 0;
    uint64_t least_size = reach > LONG_REACH ? reach / RECORDS_IN_REACH : 0;
    uint64_t size = round_up(MAX(cutting.size, least_size), unit), step = size;
    for (uint64_t cut = unit * self->window.offset + step; cut < self->file.size; cut += step) {
        if (rest->exact)
            TRY(find_record_start(self, MAX(reach, step > size ? MIN(step, LONGEST_REACH) : 0), &cut));
        if (cut >= self->file.size) break;
        Extent extent = {rest->begin, cut, cut - rest->begin, rest->file, rest->exact};
        bool is_whole = true;
        if (cutting.exactly) TRY(holds_whole_records(self, extent, &is_whole));
        step = is_whole ? size : 2 * step;
        if (!is_whole) continue;
        extents_add(list, extent);
        rest->begin = cut;
    }
    return STATUS_OK;
}

/* Line ends are found by code unit, without decoding, which can be done only for those of ASCII. */
static bool can_be_cut(const TextReader *self) {
    return unit_of(self) > 0 && !compression_of(self->file.path.host) &&
           (!encoding_needs_decoding(self->file.encoding) ||
            (uint8_t)self->scanner.syntax.line_end.bytes[0] < 0x80);
}

Status text_cut_file(TextReader *self, Cutting cutting, ExtentList *list) {
    Extent rest = {0, UINT64_MAX, 0, cutting.file};
    if (self->file.size > cutting.size && can_be_cut(self)) {
        Status status = cut_off_extents(self, cutting, &rest, list);
        /* A fault in the text is left to the extent's reader: an earlier one may be the first to report. */
        if (status.error && !status.error->in_input) return status;
        status_free(status);
    }
    rest.weight = self->file.size - rest.begin;
    extents_add(list, rest);
    return STATUS_OK;
}
