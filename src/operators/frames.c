/* Each partition is cut into blocks as long as the frame. A frame is then the end of one block and the start
 * of the next, so running merges from both ends of each block give every frame with one more merge (van
 * Herk's method). That is linear for any aggregate and any frame, and never subtracts. */
#include "operators/frames.h"

#include "base/memory.h"

#define PURPOSE "a window"

typedef struct Pairs {
    uint32_t *groups, *sources;
    size_t count;
} Pairs;

static Pairs new_pairs(size_t most, Arena *arena) {
    return (Pairs){ARENA_ARRAY(arena, uint32_t, most + 1), ARENA_ARRAY(arena, uint32_t, most + 1), 0};
}

static inline void add_pair(Pairs *pairs, size_t group, size_t source, bool wanted) {
    pairs->groups[pairs->count] = group;
    pairs->sources[pairs->count] = source;
    pairs->count += wanted;
}

static Status merge_pairs(const StageFunction *function, const Rows *from, Pairs pairs, Rows *into) {
    return aggregate_merge(&function->aggregate, from->all.columns,
                           (Grouping){pairs.groups, pairs.sources, pairs.count, &into->text},
                           into->all.columns);
}

void frames_init_elements(Rows *elements, const StageFunction *function) {
    Type types[MOST_STATE_COLUMNS];
    aggregate_states_init(elements, types, window_element_types(function, types), PURPOSE);
}

Status frames_add_rows(Rows *elements, const StageFunction *function, const Batch *rows, size_t first,
                       size_t count, Arena *arena) {
    if (count == 0) return STATUS_OK;
    Batch slice = batch_slice(rows, first, count, arena);
    if (function->kind != WINDOW_AGGREGATE)
        return rows_append(elements, &(Batch){count, 1, &slice.columns[function->aggregate.function.column]},
                           (Selection){NULL, count});
    Grouping each = {numbers_from(elements->all.rows, count, arena), NULL, count, &elements->text};
    TRY(rows_append_blank(elements, count));
    return aggregate_update(&function->aggregate, &slice, each, elements->all.columns);
}

static Grouping into_last(Rows *elements, size_t count, Arena *arena) {
    uint32_t *groups = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) groups[i] = elements->all.rows - 1;
    return (Grouping){groups, NULL, count, &elements->text};
}

Status frames_fold_rows(Rows *elements, const StageFunction *function, const Batch *rows, size_t first,
                        size_t count, Arena *arena) {
    if (function->kind != WINDOW_AGGREGATE) return STATUS_OK;
    Batch slice = batch_slice(rows, first, count, arena);
    return aggregate_update(&function->aggregate, &slice, into_last(elements, count, arena),
                            elements->all.columns);
}

Status frames_fold_elements(Rows *elements, const StageFunction *function, const Batch *others,
                            Arena *arena) {
    if (function->kind != WINDOW_AGGREGATE) return STATUS_OK;
    return aggregate_merge(&function->aggregate, others->columns, into_last(elements, others->rows, arena),
                           elements->all.columns);
}

/* The elements from `first` to `last`. It is empty if last < first. */
typedef struct Frame {
    int64_t first, last;
} Frame;

static inline Frame frame_of(const StageFunction *function, int64_t element, int64_t start, int64_t end) {
    return (Frame){MAX(element + function->first, start), MIN(element + function->last, end - 1)};
}

static int64_t end_of_results(const Frames *frames, size_t partition) {
    return frames->partition_count == 1 ? (int64_t)(frames->first + frames->count)
                                        : frames->starts[partition + 1];
}

/* A frame with an unbounded side is longer than any partition, which is then one block. */
static int64_t block_length(const StageFunction *function) {
    bool is_unbounded = function->first == -FRAME_UNBOUNDED || function->last == FRAME_UNBOUNDED;
    return is_unbounded ? FRAME_UNBOUNDED : function->last - function->first + 1;
}

/* Turns each element into the merge of its block up to it, or from it on. */
static Status run_through_blocks(const StageFunction *function, const Frames *frames, bool backwards,
                                 Rows *elements, Arena *arena) {
    Pairs pairs = new_pairs(elements->all.rows, arena);
    const int64_t length = block_length(function);
    for (size_t p = 0; p < frames->partition_count; p++) {
        for (int64_t block = frames->starts[p]; block < frames->starts[p + 1]; block += length) {
            int64_t end = MIN(block + length, frames->starts[p + 1]);
            for (int64_t i = block + 1; !backwards && i < end; i++) add_pair(&pairs, i, i - 1, true);
            for (int64_t i = end - 1; backwards && i > block; i--) add_pair(&pairs, i - 1, i, true);
        }
    }
    return merge_pairs(function, elements, pairs, elements);
}

/* For each frame: the element from which it runs to the end of a block, and that to which it runs from a
 * start. */
static void split_frames(const StageFunction *function, const Frames *frames, Pairs *heads, Pairs *tails) {
    const int64_t length = block_length(function), first = (int64_t)frames->first;
    for (size_t p = 0; p < frames->partition_count; p++) {
        const int64_t start = frames->starts[p], end = frames->starts[p + 1];
        int64_t block = start;
        for (int64_t i = MAX(start, first), last = end_of_results(frames, p); i < last; i++) {
            Frame frame = frame_of(function, i, start, end);
            if (frame.last < frame.first) continue;
            while (frame.first >= block + length) block += length;
            add_pair(heads, i - first, frame.first, frame.first > block);
            add_pair(tails, i - first, frame.last, frame.first == block || frame.last >= block + length);
        }
    }
}

static Status merge_heads(const StageFunction *function, const Frames *frames, const Rows *elements,
                          Pairs heads, Rows *backwards, Rows *results, Arena *arena) {
    TRY(rows_append(backwards, &elements->all, batch_all_rows(&elements->all)));
    TRY(run_through_blocks(function, frames, true, backwards, arena));
    return merge_pairs(function, backwards, heads, results);
}

static Status aggregate_frames(const StageFunction *function, const Frames *frames, Rows *elements,
                               Rows *results, Arena *arena, Vector *result) {
    Pairs heads = new_pairs(frames->count, arena), tails = new_pairs(frames->count, arena);
    split_frames(function, frames, &heads, &tails);
    TRY(rows_append_blank(results, frames->count));
    if (heads.count > 0) {
        Rows backwards;
        frames_init_elements(&backwards, function);
        Status status = merge_heads(function, frames, elements, heads, &backwards, results, arena);
        rows_free(&backwards);
        TRY(status);
    }
    TRY(run_through_blocks(function, frames, false, elements, arena));
    TRY(merge_pairs(function, elements, tails, results));
    return aggregate_result(&function->aggregate, results->all.columns, frames->count, arena, result);
}

static Status pick_values(const StageFunction *function, const Frames *frames, Rows *elements, Arena *arena,
                          Vector *result) {
    const int64_t null_element = (int64_t)elements->all.rows, first = (int64_t)frames->first;
    TRY(rows_append_blank(elements, 1));
    uint32_t *picked = ARENA_ARRAY(arena, uint32_t, frames->count);
    for (size_t p = 0; p < frames->partition_count; p++) {
        const int64_t start = frames->starts[p], end = frames->starts[p + 1];
        for (int64_t i = MAX(start, first), last = end_of_results(frames, p); i < last; i++) {
            Frame frame = frame_of(function, i, start, end);
            int64_t edge = function->kind == WINDOW_FIRST_VALUE ? frame.first : frame.last;
            picked[i - first] = frame.last < frame.first ? null_element : edge;
        }
    }
    *result = vector_gather(elements->all.columns, (Selection){picked, frames->count}, arena);
    return STATUS_OK;
}

Status frames_evaluate(const StageFunction *function, const Frames *frames, Rows *elements, Rows *results,
                       Arena *arena, Vector *result) {
    TRY(memory_ask(elements->all.rows * 6 * sizeof(uint64_t), PURPOSE));
    TRY(function->kind == WINDOW_AGGREGATE
            ? aggregate_frames(function, frames, elements, results, arena, result)
            : pick_values(function, frames, elements, arena, result));
    *result = vector_without_needless_nulls(*result, frames->count);
    return STATUS_OK;
}
