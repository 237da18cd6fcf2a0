#include "formats/scanner.h"

#include "base/memory.h"
#include "column/vector.h"
#include "formats/byte_masks.h"

enum { BLOCK = 64, MOST_MARKS = 32 * 1024 };

/* What one pass over the text found, before it is checked against the schema. */
typedef struct Separators {
    size_t count, line_ends; /* line ends count as separators too */
    bool has_quotes, has_doubled_quotes, has_high_bytes, has_stray_quote;
} Separators;

/* What a block needs to know of the one before it. Only the top bit of each counts. */
typedef struct QuoteState {
    uint64_t inside, separators, closing;
    uint64_t doubled; /* not 0 once a doubled quote was seen */
} QuoteState;

ALWAYS_INLINE uint64_t after(uint64_t mask, uint64_t previous) { return mask << 1 | previous >> 63; }

/* Takes what is inside quotes out of `separators`. Returns the bytes at which the quoting is not plain. */
ALWAYS_INLINE uint64_t apply_quotes(const MaskKernels *kernels, QuoteState *state, uint64_t quotes,
                                    uint64_t *separators) {
    uint64_t inside = kernels->running_xor(quotes) ^ (uint64_t)((int64_t)state->inside >> 63);
    uint64_t opening = quotes & inside, closing = quotes & ~inside;
    *separators &= ~inside;
    uint64_t after_closing = after(closing, state->closing);
    uint64_t stray = opening & ~(after(*separators, state->separators) | after_closing);
    stray |= after_closing & ~(*separators | quotes);
    state->doubled |= after_closing & quotes;
    state->inside = inside;
    state->closing = closing;
    return stray;
}

typedef uint32_t Offsets __attribute__((vector_size(32)));

/* For each byte, the places of its set bits and their number. */
static Offsets bit_places[256];
static uint8_t bit_counts[256];

static void fill_bit_tables(void) {
    for (int byte = 0; byte < 256; byte++)
        for (int bit = 0; bit < 8; bit++)
            if (byte >> bit & 1) bit_places[byte][bit_counts[byte]++] = bit;
}

/* Always writes eight offsets for each byte of the mask: a loop on their number would be mispredicted. */
ALWAYS_INLINE uint32_t *note_offsets(uint32_t *marks, uint32_t base, uint64_t mask) {
    Offsets bases = base + (Offsets){0};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, mask >>= 8, bases += 8) {
        Offsets offsets = bit_places[mask & 0xFF] + bases;
        memcpy(marks, &offsets, sizeof offsets);
        marks += bit_counts[mask & 0xFF];
    }
    return marks;
}

ALWAYS_INLINE Separators find_separators(const MaskKernels *kernels, const Scanner *scanner, const char *text,
                                         size_t length, size_t most_line_ends, size_t most_marks) {
    const RecordSyntax syntax = scanner->syntax;
    uint32_t *first = scanner->marks + 1, *next = first;
    QuoteState state = {.separators = UINT64_MAX};
    uint64_t high_bytes = 0, any_quotes = 0, stray = 0;
    size_t line_ends = 0;
    for (size_t at = 0; at < length && line_ends < most_line_ends && next < first + most_marks && !stray;
         at += BLOCK) {
        ByteMasks masks = kernels->classify(text + at, &syntax);
        uint64_t valid = LIKELY(length - at >= BLOCK) ? UINT64_MAX : ((uint64_t)1 << (length - at)) - 1;
        uint64_t separators = masks.separators & valid;
        high_bytes |= masks.high_bytes;
        any_quotes |= masks.quotes & valid;
        if (any_quotes) stray = apply_quotes(kernels, &state, masks.quotes, &separators) & valid;
        if (UNLIKELY(stray)) separators &= (stray & -stray) - 1;
        state.separators = separators;
        line_ends += __builtin_popcountll(separators & masks.line_ends);
        next = note_offsets(next, at + 1, separators);
    }
    return (Separators){next - first, line_ends, any_quotes, state.doubled, high_bytes, stray};
}

static Separators find_portably(const Scanner *scanner, const char *text, size_t length,
                                size_t most_line_ends, size_t most_marks) {
    return find_separators(&portable_kernels, scanner, text, length, most_line_ends, most_marks);
}

VECTOR_TARGET static Separators find_with_vectors(const Scanner *scanner, const char *text, size_t length,
                                                  size_t most_line_ends, size_t most_marks) {
    return find_separators(&vector_kernels, scanner, text, length, most_line_ends, most_marks);
}

/* How many rows, from the first, end where and how the first does. */
static size_t count_rows_ending_alike(const RecordSyntax *syntax, const FieldTable *table, size_t length) {
    const char *text = table->text;
    const uint32_t *ends = table->marks + syntax->field_count;
    size_t row = 0;
    if (table->stride > syntax->field_count) {
        while (row < table->rows && memcmp(text + ends[row * table->stride], "\r\n", 2) == 0) row++;
        return row;
    }
    char ending = text[ends[0]];
    if (!is_line_end(syntax, ending)) return 0;
    bool may_start_crlf = ending == '\r' && allows_crlf(syntax);
    for (; row < table->rows; row++) {
        uint32_t end = ends[row * table->stride];
        if (text[end] != ending || (may_start_crlf && (end == length || text[end + 1] == '\n'))) break;
    }
    return row;
}

/* How many rows, from the first, have no line end but their own. Counting settles it for all rows at once. */
static size_t count_unbroken_rows(const RecordSyntax *syntax, const FieldTable *table, Separators found) {
    size_t expected = table->rows * (table->stride - syntax->field_count + 1);
    for (size_t i = table->rows * table->stride + 1; i <= found.count; i++)
        expected += is_line_end(syntax, table->text[table->marks[i]]);
    if (expected == found.line_ends) return table->rows;
    for (size_t row = 0; row < table->rows; row++)
        for (size_t field = 1; field < syntax->field_count; field++)
            if (is_line_end(syntax, table->text[table->marks[row * table->stride + field]])) return row;
    return table->rows;
}

Scan scanner_scan(Scanner *scanner, const char *text, size_t length, size_t most_rows) {
    const RecordSyntax *syntax = &scanner->syntax;
    most_rows = MIN(most_rows, scanner->most_rows);
    size_t most_marks = most_rows * (syntax->field_count + 1);
    Separators found = (scanner->path == SCAN_FASTEST ? find_with_vectors : find_portably)(
        scanner, text, length, 2 * most_rows, most_marks);

    FieldTable table = {text - 1, scanner->marks,   syntax->field_count,
                        0,        found.has_quotes, found.has_doubled_quotes};
    if (found.count >= table.stride && table.stride > 0) {
        uint32_t first_end = table.marks[syntax->field_count];
        table.stride +=
            allows_crlf(syntax) && first_end < length && memcmp(table.text + first_end, "\r\n", 2) == 0;
        table.rows = MIN(found.count / table.stride, most_rows);
    }
    size_t candidates = table.rows;
    if (table.rows > 0) table.rows = count_rows_ending_alike(syntax, &table, length);
    if (table.rows > 0) table.rows = count_unbroken_rows(syntax, &table, found);
    bool is_hard =
        table.rows < candidates || found.has_stray_quote || (candidates == 0 && found.line_ends > 0);
    return (Scan){table, !found.has_high_bytes, is_hard};
}

void scanner_init(Scanner *scanner, const RecordSyntax *syntax, ScanPath path) {
    size_t most_rows = MIN(BATCH_ROWS, MAX(64, MOST_MARKS / syntax->field_count));
    size_t most_marks = 1 + most_rows * (syntax->field_count + 1) + 2 * BLOCK;
    *scanner = (Scanner){*syntax, has_vector_kernels() ? path : SCAN_PORTABLE,
                         memory_alloc(most_marks * sizeof(uint32_t)), most_rows};
    scanner->marks[0] = 0;
    if (bit_counts[1] == 0) fill_bit_tables();
}

void scanner_free(Scanner *scanner) { memory_free(scanner->marks); }
