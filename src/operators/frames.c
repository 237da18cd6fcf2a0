/* Each partition is cut into blocks as long as the frame. A frame is then the end of one block and the start
 * of the next, so running merges from both ends of each block give every frame with one more merge (van
 * Herk's method). That is linear for any aggregate and any frame, and never subtracts. Frames by
 * values differ in length, but never move back, so a block ends wherever a frame would else lie within it. */
#include "operators/frames.h"

#include "base/memory.h"
#include "operators/sort_keys.h"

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
    Type types[MOST_STATE_COLUMNS + RANGE_COLUMNS];
    size_t count = window_element_types(function, types);
    for (size_t c = 0; function->range.is_set && c < RANGE_COLUMNS; c++)
        types[count++] = (Type){TYPE_BYTES, false};
    aggregate_states_init(elements, types, count, PURPOSE);
}

/* Fills them in for the last elements, which are these rows. */
static Status add_range_keys(Rows *elements, const FrameRange *range, const Batch *rows, Arena *arena) {
    for (size_t c = 0; c < RANGE_COLUMNS; c++) {
        SortKey key = range->columns[c];
        Batch column = {rows->rows, 1, &rows->columns[key.column]};
        key.column = 0;
        Str *keys, *kept = frames_range_keys(elements, c) + elements->all.rows - rows->rows;
        TRY(sort_keys_encode(&(SortOrder){&key, 1, &(Type){column.columns->type, true}}, &column, arena,
                             &keys));
        for (size_t i = 0; i < rows->rows; i++) kept[i] = str_keep(keys[i], &elements->text);
    }
    return STATUS_OK;
}

Status frames_add_rows(Rows *elements, const StageFunction *function, const Batch *rows, size_t first,
                       size_t count, Arena *arena) {
    if (count == 0) return STATUS_OK;
    Batch slice = batch_slice(rows, first, count, arena);
    if (function->kind != WINDOW_AGGREGATE && !function->range.is_set)
        return rows_append(elements, &(Batch){count, 1, &slice.columns[function->aggregate.function.column]},
                           (Selection){NULL, count});
    Grouping each = {numbers_from(elements->all.rows, count, arena), NULL, count, &elements->text};
    TRY(rows_append_blank(elements, count));
    if (function->range.is_set) TRY(add_range_keys(elements, &function->range, &slice, arena));
    StageAggregate aggregate = function->aggregate;
    if (function->kind != WINDOW_AGGREGATE) aggregate.function.kind = AGGREGATE_ANY;
    return aggregate_update(&aggregate, &slice, each, elements->all.columns);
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

/* Moves the frame of one element on to that of the next. */
static Frame slide(const StageFunction *function, const Rows *elements, int64_t element, Frame frame,
                   int64_t end) {
    const Str *keys = frames_range_keys(elements, RANGE_KEY),
              *first = &frames_range_keys(elements, RANGE_FIRST)[element],
              *last = &frames_range_keys(elements, RANGE_LAST)[element];
    while (function->first != -FRAME_UNBOUNDED && frame.first < end &&
           str_compare(&keys[frame.first], first) < 0)
        frame.first++;
    if (function->last == FRAME_UNBOUNDED) frame.last = end - 1;
    while (frame.last + 1 < end && str_compare(&keys[frame.last + 1], last) <= 0) frame.last++;
    return frame;
}

/* The frame of each element that needs a result. */
static Frame *list_frames(const StageFunction *function, const Frames *frames, const Rows *elements,
                          Arena *arena) {
    Frame *list = ARENA_NEW(arena, Frame, frames->count);
    const int64_t first = (int64_t)frames->first;
    for (size_t p = 0; p < frames->partition_count; p++) {
        const int64_t start = frames->starts[p], end = frames->starts[p + 1];
        Frame frame = {start, start - 1};
        for (int64_t i = MAX(start, first), last = end_of_results(frames, p); i < last; i++)
            list[i - first] = frame = function->range.is_set ? slide(function, elements, i, frame, end)
                                                             : frame_of(function, i, start, end);
    }
    return list;
}

/* A frame with an unbounded side is longer than any partition, which is then one block. */
static int64_t block_length(const StageFunction *function) {
    bool is_unbounded = function->first == -FRAME_UNBOUNDED || function->last == FRAME_UNBOUNDED;
    return is_unbounded || function->range.is_set ? FRAME_UNBOUNDED : function->last - function->first + 1;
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

/* The same for frames by values. It gives their blocks, as partitions. */
static Frames split_ranges(const StageFunction *function, const Frames *frames, const Rows *elements,
                           Pairs *heads, Pairs *tails, Arena *arena) {
    const Frame *list = list_frames(function, frames, elements, arena);
    uint32_t *starts = ARENA_NEW(arena, uint32_t, elements->all.rows + 2);
    size_t count = 0;
    for (size_t i = 0; i < frames->count; i++) {
        Frame frame = list[i];
        if (frame.last < frame.first) continue;
        if (frame.first > starts[count]) starts[++count] = frame.last + 1;
        add_pair(heads, i, frame.first, frame.first < starts[count]);
        add_pair(tails, i, frame.last, frame.last >= starts[count]);
    }
    starts[++count] = elements->all.rows;
    return (Frames){starts, count};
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
    Frames blocks = *frames;
    if (function->range.is_set)
        blocks = split_ranges(function, frames, elements, &heads, &tails, arena);
    else
        split_frames(function, frames, &heads, &tails);
    TRY(rows_append_blank(results, frames->count));
    if (heads.count > 0) {
        Rows backwards;
        frames_init_elements(&backwards, function);
        Status status = merge_heads(function, &blocks, elements, heads, &backwards, results, arena);
        rows_free(&backwards);
        TRY(status);
    }
    TRY(run_through_blocks(function, &blocks, false, elements, arena));
    TRY(merge_pairs(function, elements, tails, results));
    return aggregate_result(&function->aggregate, results->all.columns, frames->count, arena, result);
}

static Status pick_values(const StageFunction *function, const Frames *frames, Rows *elements, Arena *arena,
                          Vector *result) {
    const int64_t null_element = (int64_t)elements->all.rows;
    TRY(rows_append_blank(elements, 1));
    uint32_t *picked = ARENA_ARRAY(arena, uint32_t, frames->count);
    const Frame *list = list_frames(function, frames, elements, arena);
    for (size_t i = 0; i < frames->count; i++) {
        int64_t edge = function->kind == WINDOW_FIRST_VALUE ? list[i].first : list[i].last;
        picked[i] = list[i].last < list[i].first ? null_element : edge;
    }
    *result = vector_gather(elements->all.columns, (Selection){picked, frames->count}, arena);
    return STATUS_OK;
}

/* An array is as large as its frame, so each is made from the elements, and equal frames share one. */
static Status collect_frames(const StageFunction *function, const Frames *frames, const Rows *elements,
                             Rows *results, Arena *arena, Vector *result) {
    const Frame *list = list_frames(function, frames, elements, arena);
    uint32_t *picked = ARENA_ARRAY(arena, uint32_t, frames->count);
    Pairs pairs = new_pairs(elements->all.rows, arena);
    for (size_t i = 0; i < frames->count; i++) {
        if (i == 0 || list[i].first != list[i - 1].first || list[i].last != list[i - 1].last) {
            pairs.count = 0;
            for (int64_t e = list[i].first; e <= list[i].last; e++)
                add_pair(&pairs, results->all.rows, e, true);
            TRY(rows_append_blank(results, 1));
            TRY(merge_pairs(function, elements, pairs, results));
        }
        picked[i] = results->all.rows - 1;
    }
    TRY(aggregate_result(&function->aggregate, results->all.columns, results->all.rows, arena, result));
    *result = vector_gather(result, (Selection){picked, frames->count}, arena);
    return STATUS_OK;
}

Status frames_evaluate(const StageFunction *function, const Frames *frames, Rows *elements, Rows *results,
                       Arena *arena, Vector *result) {
    TRY(memory_ask(elements->all.rows * 6 * sizeof(uint64_t), PURPOSE));
    if (function->kind != WINDOW_AGGREGATE)
        TRY(pick_values(function, frames, elements, arena, result));
    else if (function->aggregate.function.kind == AGGREGATE_ARRAY)
        TRY(collect_frames(function, frames, elements, results, arena, result));
    else
        TRY(aggregate_frames(function, frames, elements, results, arena, result));
    *result = vector_without_needless_nulls(*result, frames->count);
    return STATUS_OK;
}

Vector frames_share_with_peers(const StageFunction *function, const Vector *result, const uint64_t *ties,
                               size_t count, Arena *arena) {
    uint32_t *picked = numbers_from(0, count, arena);
    if (function->last == 0)
        for (size_t i = count; i-- > 1;) picked[i - 1] = ties[i] ? picked[i] : i - 1;
    else
        for (size_t i = 1; i < count; i++) picked[i] = ties[i] ? picked[i - 1] : i;
    return vector_gather(result, (Selection){picked, count}, arena);
}
