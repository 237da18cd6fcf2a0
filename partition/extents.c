#include "partition/extents.h"

#include "base/memory.h"

enum { EXTENTS_PER_RANK = 16, USUAL_MOST_EXTENTS = 1 << 16, MOST_EXTENTS = 1 << 20 };
#define USUAL_SMALLEST (256 * KIB)
#define USUAL_LARGEST (2 * MIB)
#define OPENING_COST (8 * KIB) /* starting an extent takes as long as reading this much */

uint64_t extent_size_for(uint64_t total, int rank_count, uint64_t wanted) {
    if (wanted) return MAX(wanted, total / MOST_EXTENTS);
    uint64_t share = total / rank_count / EXTENTS_PER_RANK;
    uint64_t largest = MAX(USUAL_LARGEST, total / USUAL_MOST_EXTENTS);
    return MAX(USUAL_SMALLEST, MIN(share, largest));
}

static Status pass_records(const RecordSyntax *syntax, TextWindow *window, uint64_t offset) {
    for (RecordSize size = {1, 1}; window->offset < offset && size.whole > 0;
         text_window_pass(window, size.whole))
        TRY(record_measure(syntax, window, &size));
    return STATUS_OK;
}

/* The first extent always holds the first record, which is converted in full. */
static Status cut_off_extents(TextWindow *window, const RecordSyntax *syntax, uint64_t size, Extent *rest,
                              Arena *arena, ExtentList *list) {
    TRY(records_pass_preamble(syntax, window));
    for (uint64_t cut = window->offset + size; cut < window->file.size; cut += size) {
        if (rest->exact) {
            TRY(pass_records(syntax, window, cut));
            cut = window->offset;
        }
        ARENA_PUSH(arena, list->extents, list->count, (Extent){rest->begin, cut, rest->file, rest->exact});
        rest->begin = cut;
    }
    return STATUS_OK;
}

Status extents_cut(const TextFile *file, uint32_t file_index, const RecordSyntax *syntax, uint64_t size,
                   bool exactly, Arena *arena, ExtentList *list) {
    Extent rest = {0, UINT64_MAX, file_index, exactly};
    if (file->size > size && !encoding_needs_decoding(file->encoding)) {
        TextWindow window = {0};
        Status status = text_window_open(&window, file, 0, exactly ? UINT64_MAX : 0);
        if (!status.error) status = cut_off_extents(&window, syntax, size, &rest, arena, list);
        text_window_free(&window);
        /* A fault in the text is left to the extent's reader: an earlier one may be the first to report. */
        if (status.error && !status.error->in_input) return status;
        status_free(status);
    }
    ARENA_PUSH(arena, list->extents, list->count, rest);
    return STATUS_OK;
}

typedef struct Load {
    uint64_t bytes;
    uint32_t rank;
} Load;

static bool is_lighter(Load a, Load b) { return a.bytes != b.bytes ? a.bytes < b.bytes : a.rank < b.rank; }

static void sink_root(Load *heap, size_t count) {
    Load load = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && is_lighter(heap[child + 1], heap[child])) child++;
        if (!is_lighter(heap[child], load)) break;
        heap[at] = heap[child];
    }
    heap[at] = load;
}

void extents_deal(const uint64_t *sizes, size_t count, int rank_count, uint32_t *owners) {
    Load *heap = memory_alloc(rank_count * sizeof *heap);
    for (int rank = 0; rank < rank_count; rank++) heap[rank] = (Load){0, rank};
    for (size_t i = 0; i < count; i++) {
        owners[i] = heap[0].rank;
        heap[0].bytes += sizes[i] + OPENING_COST;
        sink_root(heap, rank_count);
    }
    memory_free(heap);
}
