#include "formats/scanner.h"

#include "formats/byte_masks.h"

enum { BLOCK = 64, USUAL_MARKS = 32 * 1024, MOST_MARKS = 1024 * 1024, FEWEST_ROWS = 64 };

/* A pass over some text. Without `marks` it only looks for the last line end. */
typedef struct Pass {
    const char *text;
    size_t length;
    uint32_t *marks;
    size_t most_marks, most_line_ends;
} Pass;

/* What a pass found, before it is checked against the shape of the rows. */
typedef struct Separators {
    size_t count, line_ends; /* line ends count as separators too */
    bool has_quotes, has_doubled_quotes, has_high_bytes;
    bool met_obstacle;    /* a stray quote, a wide one or an escape */
    size_t last_line_end; /* as a mark, or 0 */
} Separators;

/* What a block needs to know of the one before it. Only the top bit of each counts. */
typedef struct QuoteState {
    uint64_t inside, closing;
    uint64_t quotes, doubled; /* not 0 once one was seen */
} QuoteState;

ALWAYS_INLINE uint64_t after(uint64_t mask, uint64_t previous) { return mask << 1 | previous >> 63; }

/* Takes what is inside quotes out of `separators`. Returns the bytes at which the quoting is not plain. */
ALWAYS_INLINE uint64_t apply_quotes(const MaskKernels *kernels, QuoteState *state, uint64_t quotes,
                                    uint64_t previous_separators, uint64_t *separators) {
    uint64_t inside = kernels->running_xor(quotes) ^ (uint64_t)((int64_t)state->inside >> 63);
    uint64_t opening = quotes & inside, closing = quotes & ~inside;
    *separators &= ~inside;
    uint64_t after_closing = after(closing, state->closing);
    uint64_t stray = opening & ~(after(*separators, previous_separators) | after_closing);
    stray |= after_closing & ~(*separators | quotes);
    state->doubled |= after_closing & quotes;
    state->quotes |= quotes;
    state->inside = inside;
    state->closing = closing;
    return stray;
}

enum { USUAL_BITS = 4 }; /* in a byte of a mask. More take fields that are empty */
typedef uint32_t Offsets __attribute__((vector_size(USUAL_BITS * sizeof(uint32_t))));

/* For each byte: the places of its set bits, and the size of those among the first Offsets and among both. */
static Offsets first_places[256], later_places[256];
static struct { size_t first, both; } place_sizes[256];

static void fill_bit_tables(void) {
    for (int byte = 0; byte < 256; byte++) {
        size_t count = 0;
        for (int bit = 0; bit < 8; bit++)
            if (byte >> bit & 1) {
                (count < USUAL_BITS ? first_places : later_places)[byte][count % USUAL_BITS] = bit;
                count++;
            }
        place_sizes[byte].first = MIN(count, USUAL_BITS) * sizeof(uint32_t);
        place_sizes[byte].both = count * sizeof(uint32_t);
    }
}

/* Writes as many offsets for each byte of the mask, since a loop on their number would be mispredicted. */
ALWAYS_INLINE char *write_offsets(char *out, Offsets bases, uint64_t mask, bool is_dense) {
    Offsets step = 8 + (Offsets){0};
    HIDE_VECTOR(step); /* else GCC makes each multiple of it anew for each block */
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, mask >>= 8, bases += step) {
        Offsets first = first_places[mask & 0xFF] + bases, later = later_places[mask & 0xFF] + bases;
        memcpy(out, &first, sizeof first);
        if (is_dense) memcpy(out + sizeof first, &later, sizeof later);
        out += is_dense ? place_sizes[mask & 0xFF].both : place_sizes[mask & 0xFF].first;
    }
    return out;
}

static __attribute__((noinline)) void write_dense_offsets(uint32_t *marks, Offsets bases, uint64_t mask) {
    write_offsets((char *)marks, bases, mask, true);
}

ALWAYS_INLINE uint32_t *note_offsets(uint32_t *marks, Offsets bases, uint64_t mask) {
    uint32_t *end = marks + __builtin_popcountll(mask);
    if (UNLIKELY(write_offsets((char *)marks, bases, mask, false) != (char *)end))
        write_dense_offsets(marks, bases, mask);
    return end;
}

/* Where the symbol starts. */
ALWAYS_INLINE uint64_t match_symbol(const MaskKernels *kernels, const char *block, const Symbol *symbol) {
    if (symbol->size == 0) return 0;
    uint64_t starts = kernels->match(block, symbol->bytes[0]);
    for (size_t i = 1; i < symbol->size; i++) starts &= kernels->match(block + i, symbol->bytes[i]);
    return starts;
}

/* All bytes of the symbols that start here. Those in the next block are added to `overhang`. */
ALWAYS_INLINE uint64_t cover(uint64_t starts, size_t size, uint64_t *overhang) {
    uint64_t covered = starts;
    for (size_t i = 1; i < size; i++) {
        covered |= starts << i;
        *overhang |= starts >> (BLOCK - i);
    }
    return covered;
}

/* Each byte of a wide separator is a separator, but only the first of a line end counts as one. */
ALWAYS_INLINE ByteMasks classify_any(const MaskKernels *kernels, const char *block,
                                     const RecordSyntax *syntax, uint64_t *overhang, uint64_t *obstacles) {
    ByteMasks masks = {*overhang, .high_bytes = kernels->classify(block, &(PlainBytes){0}).high_bytes};
    *overhang = 0;
    masks.line_ends = syntax->line_end.size ? match_symbol(kernels, block, &syntax->line_end)
                                            : kernels->match(block, '\n') | kernels->match(block, '\r');
    masks.separators |=
        cover(masks.line_ends, syntax->line_end.size, overhang) |
        cover(match_symbol(kernels, block, &syntax->delimiter), syntax->delimiter.size, overhang);
    *obstacles = match_symbol(kernels, block, &syntax->escape);
    *(syntax->quote.size > 1 ? obstacles : &masks.quotes) |= match_symbol(kernels, block, &syntax->quote);
    return masks;
}

static bool is_plain(const RecordSyntax *syntax) {
    return syntax->delimiter.size <= 1 && syntax->quote.size <= 1 && syntax->line_end.size <= 1 &&
           syntax->escape.size == 0;
}

static PlainBytes plain_bytes(const RecordSyntax *syntax) {
    PlainBytes bytes = {syntax->delimiter.bytes[0], syntax->quote.bytes[0], {'\n', '\r'}};
    if (syntax->line_end.size) bytes.line_ends[0] = bytes.line_ends[1] = syntax->line_end.bytes[0];
    if (!syntax->delimiter.size) bytes.delimiter = bytes.line_ends[0];
    return bytes;
}

/* A block that has quotes or an obstacle, starts in a quoted field, or is the last. Gives its separators. */
ALWAYS_INLINE uint64_t mind_quotes(const MaskKernels *kernels, QuoteState *state, ByteMasks masks,
                                   size_t size, uint64_t previous_separators, uint64_t *obstacles) {
    uint64_t valid = LIKELY(size >= BLOCK) ? UINT64_MAX : ((uint64_t)1 << size) - 1;
    uint64_t separators = masks.separators & valid;
    *obstacles |= apply_quotes(kernels, state, masks.quotes & valid, previous_separators, &separators);
    *obstacles &= valid;
    return UNLIKELY(*obstacles) ? separators & ((*obstacles & -*obstacles) - 1) : separators;
}

ALWAYS_INLINE Separators run_pass(const MaskKernels *kernels, const RecordSyntax syntax, const Pass pass,
                                  bool has_plain_bytes, bool has_marks) {
    const PlainBytes bytes = plain_bytes(&syntax);
    uint32_t *next = pass.marks, *full = has_marks ? pass.marks + pass.most_marks : NULL;
    QuoteState state = {0};
    Offsets bases = 1 + (Offsets){0};
    Separators found = {0};
    uint64_t high_bytes = 0, overhang = 0, separators = UINT64_MAX;
    size_t end = pass.length, whole_blocks = end - end % BLOCK, unquoted_end = whole_blocks;
    for (size_t at = 0; at < end; at += BLOCK, bases += BLOCK) {
        uint64_t obstacles = 0;
        ByteMasks masks = has_plain_bytes
                              ? kernels->classify(pass.text + at, &bytes)
                              : classify_any(kernels, pass.text + at, &syntax, &overhang, &obstacles);
        high_bytes |= masks.high_bytes;
        if (LIKELY(!(masks.quotes | obstacles) && at < unquoted_end)) {
            separators = masks.separators;
        } else {
            if (!syntax.quote.size) masks.quotes = 0;
            separators = mind_quotes(kernels, &state, masks, end - at, separators, &obstacles);
            unquoted_end = (state.inside | state.closing) >> 63 ? 0 : whole_blocks;
            if (UNLIKELY(obstacles)) end = 0;
        }
        uint64_t ends = separators & masks.line_ends;
        if (has_marks) {
            found.line_ends += __builtin_popcountll(ends);
            next = note_offsets(next, bases, separators);
            if (found.line_ends >= pass.most_line_ends || next >= full) break;
        } else {
            found.last_line_end = ends ? at + BLOCK - __builtin_clzll(ends) : found.last_line_end;
        }
    }
    found.count = has_marks ? next - pass.marks : 0;
    found.has_quotes = state.quotes;
    found.has_doubled_quotes = state.doubled;
    found.has_high_bytes = high_bytes;
    found.met_obstacle = end < pass.length;
    return found;
}

ALWAYS_INLINE Separators choose_pass(const MaskKernels *kernels, const RecordSyntax *syntax,
                                     const Pass *pass) {
    if (is_plain(syntax))
        return pass->marks ? run_pass(kernels, *syntax, *pass, true, true)
                           : run_pass(kernels, *syntax, *pass, true, false);
    return pass->marks ? run_pass(kernels, *syntax, *pass, false, true)
                       : run_pass(kernels, *syntax, *pass, false, false);
}

static Separators pass_portably(const RecordSyntax *syntax, const Pass *pass) {
    return choose_pass(&portable_kernels, syntax, pass);
}

VECTOR_TARGET static Separators pass_with_vectors(const RecordSyntax *syntax, const Pass *pass) {
    return choose_pass(&vector_kernels, syntax, pass);
}

static Separators find_separators(const Scanner *scanner, Pass pass) {
    return (scanner->path == SCAN_FASTEST ? pass_with_vectors : pass_portably)(&scanner->syntax, &pass);
}

/* The marks of one scan, on their way to being rows. */
typedef struct Marks {
    const RecordSyntax *syntax;
    const char *text; /* one byte before the text, where mark 0 is */
    size_t length;    /* from there */
    const uint32_t *offsets;
    size_t last;
} Marks;

static inline size_t line_end_of(const Marks *marks, size_t index) {
    uint32_t offset = marks->offsets[index];
    return line_end_at(marks->syntax, marks->text + offset, marks->length - offset);
}

static size_t next_line_end(const Marks *marks, size_t index) {
    while (index <= marks->last && !line_end_of(marks, index)) index++;
    return index;
}

/* The index of the mark after a row's last needed field, from the mark before the row. */
static size_t needed_marks(const Scanner *scanner) {
    return (scanner->shape.fields - 1) * scanner->marks_per_field + 1;
}

static bool fits_shape(const Scanner *scanner, size_t end_mark) {
    return scanner->shape.allows_more ? end_mark >= needed_marks(scanner) : end_mark == needed_marks(scanner);
}

static bool rows_end_alike(const Marks *marks, const FieldTable *table, size_t end_mark) {
    const uint32_t *ends = marks->offsets + end_mark;
    const char *text = marks->text;
    uint64_t first = load_u64(text + ends[0]),
             compared = ((uint64_t)1 << 8 * (table->stride - end_mark + 1)) - 1;
    uint64_t differences = 0;
    for (size_t row = 0; row < table->rows; row++)
        differences |= load_u64(text + ends[row * table->stride]) ^ first;
    if (differences & compared) return false;
    if (marks->syntax->line_end.size || (first & compared) != '\r') return true;
    for (size_t row = 0; row < table->rows; row++)
        if (line_end_of(marks, end_mark + row * table->stride) != 1) return false;
    return true;
}

/* The usual case: all rows are like the first, so the marks are their table as they stand. Counting the line
 * ends shows, for all rows at once, that none has one but its own. */
static bool take_even_rows(Scanner *scanner, const Marks *marks, size_t line_ends, size_t most_rows,
                           Scan *scan) {
    size_t end_mark = next_line_end(marks, 1);
    if (end_mark > marks->last) return false;
    size_t end_size = line_end_of(marks, end_mark);
    scanner->line_ends_per_row = marks->syntax->line_end.size ? 1 : end_size;
    if (!fits_shape(scanner, end_mark) || (end_mark == 1 && scanner->shape.skips_empty_lines)) return false;
    FieldTable *table = &scan->fields;
    table->stride = end_mark + end_size - 1;
    table->rows = MIN(marks->last / table->stride, most_rows);
    size_t expected = table->rows * scanner->line_ends_per_row;
    for (size_t i = table->rows * table->stride + 1; i <= marks->last; i++)
        expected += line_end_of(marks, i) > 0;
    scan->size = marks->offsets[table->rows * table->stride];
    return expected == line_ends && rows_end_alike(marks, table, end_mark);
}

/* Rows that differ in their line ends or in fields that are not needed, and empty lines: each row's marks are
 * copied to a table. */
static void take_uneven_rows(Scanner *scanner, const Marks *marks, size_t most_rows, Scan *scan) {
    FieldTable *table = &scan->fields;
    table->stride = needed_marks(scanner) + 1;
    uint32_t *copies =
        (uint32_t *)buffer_reserve(&scanner->copies, (marks->last + most_rows) * sizeof *copies);
    size_t first = 0, rows = 0;
    for (size_t end; rows < most_rows && (end = next_line_end(marks, first + 1)) <= marks->last;) {
        size_t next = end + line_end_of(marks, end) - 1;
        if (next > marks->last) break;
        if (!scanner->shape.skips_empty_lines || marks->offsets[end] > marks->offsets[first] + 1) {
            if (!fits_shape(scanner, end - first)) {
                scan->met_hard_record = true;
                break;
            }
            memcpy(copies + rows++ * table->stride, marks->offsets + first, table->stride * sizeof *copies);
        }
        first = next;
    }
    table->marks = copies;
    table->rows = rows;
    scan->size = marks->offsets[first];
}

/* A symbol that is cut short by the end of the text must not be seen, nor completed by the padding. */
static size_t scannable_length(const RecordSyntax *syntax, const char *text, size_t length) {
    return is_plain(syntax) ? settled_length(syntax, text, length) : length - MIN(length, LONGEST_SYMBOL - 1);
}

Scan scanner_scan(Scanner *scanner, const char *text, size_t length, size_t most_rows) {
    const RecordSyntax *syntax = &scanner->syntax;
    size_t most_marks = MIN(MOST_MARKS, MAX(USUAL_MARKS, FEWEST_ROWS * (needed_marks(scanner) + 1)));
    uint32_t *offsets =
        (uint32_t *)buffer_reserve(&scanner->marks, (1 + most_marks + 2 * BLOCK) * sizeof *offsets);
    offsets[0] = 0;
    Separators found =
        find_separators(scanner, (Pass){text, scannable_length(syntax, text, length), offsets + 1, most_marks,
                                        most_rows * scanner->line_ends_per_row});
    Marks marks = {syntax, text - 1, length + 1, offsets, found.count};
    Scan scan = {{marks.text, offsets, .has_quotes = found.has_quotes,
                  .has_doubled_quotes = found.has_doubled_quotes, .quote = syntax->quote.bytes[0]},
                 .all_ascii = !found.has_high_bytes,
                 .met_hard_record = found.met_obstacle};
    if (!take_even_rows(scanner, &marks, found.line_ends, most_rows, &scan))
        take_uneven_rows(scanner, &marks, most_rows, &scan);
    scan.met_hard_record |= scan.size == 0 && (found.count >= most_marks || found.line_ends > 0);
    return scan;
}

size_t scanner_whole_records(const Scanner *scanner, const TextWindow *window) {
    const RecordSyntax *syntax = &scanner->syntax;
    TextWindow rest = *window;
    for (size_t size = 1; size > 0; text_window_pass(&rest, size)) {
        size_t mark =
            find_separators(scanner, (Pass){rest.text, scannable_length(syntax, rest.text, rest.length)})
                .last_line_end;
        if (mark--) text_window_pass(&rest, mark + line_end_at(syntax, rest.text + mark, rest.length - mark));
        size = record_in_window(syntax, &rest).whole;
    }
    return window->length - rest.length;
}

void scanner_init(Scanner *scanner, const RecordSyntax *syntax, ScanPath path) {
    *scanner = (Scanner){*syntax, has_vector_kernels() ? path : SCAN_PORTABLE,
                         .marks_per_field = MAX(1, syntax->delimiter.size), .line_ends_per_row = 1};
    if (place_sizes[1].both == 0) fill_bit_tables();
}

void scanner_free(Scanner *scanner) {
    buffer_free(&scanner->marks);
    buffer_free(&scanner->copies);
}
