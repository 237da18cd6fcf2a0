/* LINQ. The items of all the frame's rows are pushed through the stages together, a chunk at a time, and a
 * lambda is evaluated on a chunk as any expression is on a batch.
 *
 * C# pulls one item at a time, and so never runs a lambda on an item that comes after the last one it needs.
 * Where a stage can stop a row early, or depends on the item before, the rows therefore go in step: a chunk
 * holds the next item of each row that still wants one. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"
#include "expr/evaluate.h"

typedef struct Chunk {
    size_t count;     /* at most BATCH_ROWS */
    uint32_t *owners; /* for each item, its row of the frame */
    Vector items;
} Chunk;

typedef struct SeenKey {
    uint64_t hash; /* 0 marks an empty slot */
    uint32_t owner;
    Value key;
} SeenKey;

typedef struct Stage {
    const Expr *expr;
    int64_t *arrived; /* for each row, how many items have come */
    Vector argument;  /* for each row, how many to skip or take, or the result of a fold so far */
    Arena text;       /* of those results, or of the keys seen */
    size_t live_text; /* bytes in use in `text` when it was last tidied */
    size_t seen_count, slot_count;
    SeenKey *slots;
} Stage;

typedef struct Pipeline {
    const Frame *frame;
    size_t rows, stage_count;
    Stage *stages;
    bool in_step;
    uint32_t *closed_by; /* for each row, the last stage that wants no more of its items, or 0 */
    Arena arena;
    Buffer owners, values, nulls; /* of the items that have left the last stage */
} Pipeline;

static Status push(Pipeline *pipeline, uint32_t s, Chunk chunk, Arena *scratch);

/* A stage that gives items, as it goes through one array or range. */
typedef struct Cursor {
    const Str *array; /* NULL for a range */
    int64_t next, end;
    uint32_t owner;
} Cursor;

static void read_items(Cursor *cursor, size_t count, Chunk *chunk) {
    if (cursor->array) array_unpack(cursor->array, cursor->next, count, &chunk->items, chunk->count);
    for (size_t i = 0; i < count; i++) {
        if (!cursor->array) chunk->items.i64[chunk->count] = cursor->next + (int64_t)i;
        chunk->owners[chunk->count++] = cursor->owner;
    }
    cursor->next += (int64_t)count;
}

static Chunk new_chunk(TypeId type, size_t room, Arena *scratch) {
    Chunk chunk = {0, ARENA_ARRAY(scratch, uint32_t, room), vector_new(type, room, scratch)};
    chunk.items.nulls = arena_zeroed(scratch, room);
    return chunk;
}

/* The next chunk of stage s. Cursors that are done are taken off the list. */
static Chunk next_chunk(const Pipeline *pipeline, uint32_t s, Cursor **cursors, size_t *count,
                        Arena *scratch) {
    size_t room = pipeline->in_step ? MIN(*count, BATCH_ROWS) : BATCH_ROWS, kept = 0, c = 0;
    Chunk chunk = new_chunk(pipeline->stages[s].expr->type.id, room, scratch);
    for (; c < *count && chunk.count < room; c++) {
        Cursor cursor = (*cursors)[c];
        if (pipeline->closed_by[cursor.owner] > s) continue;
        size_t most = pipeline->in_step ? 1 : room - chunk.count;
        read_items(&cursor, MIN(most, (size_t)(cursor.end - cursor.next)), &chunk);
        if (cursor.next < cursor.end) (*cursors)[kept++] = cursor;
    }
    *cursors = memmove(*cursors + c - kept, *cursors, kept * sizeof **cursors);
    *count -= c - kept;
    if (!memchr(chunk.items.nulls, 1, chunk.count)) chunk.items.nulls = NULL;
    return chunk;
}

/* Stage s gives the items of each of the chunk's arrays or ranges. */
static Status give_items(Pipeline *pipeline, uint32_t s, Chunk sources, Arena *arena) {
    Cursor *cursors = ARENA_ARRAY(arena, Cursor, sources.count);
    for (size_t i = 0; i < sources.count; i++) {
        if (vector_is_null(&sources.items, i))
            return status_hint(run_error("cannot go through the items of a null collection"),
                               "test the value against null first");
        if (pipeline->stages[s].expr->stage == PIPE_RANGE) {
            int64_t range = sources.items.i64[i], first = range >> 32;
            cursors[i] = (Cursor){NULL, first, first + (uint32_t)range, sources.owners[i]};
        } else {
            const Str *array = &sources.items.str[i];
            cursors[i] = (Cursor){array, 0, (int64_t)array_count(array), sources.owners[i]};
        }
    }
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t open = sources.count; open > 0 && !status.error; arena_reset(&scratch))
        status = push(pipeline, s + 1, next_chunk(pipeline, s, &cursors, &open, &scratch), &scratch);
    arena_free(&scratch);
    return status;
}

/* With every row present. */
static Vector in_full(Vector value, size_t rows, Arena *arena) {
    if (value.constant) value = vector_repeat(value.type, vector_get(&value, 0), rows, arena);
    value.constant = false;
    return value;
}

/* `second` is the value of the local after the item's. */
static Status run_body(const Pipeline *pipeline, const Expr *stage, Chunk chunk, Vector second,
                       Arena *scratch, Vector *out) {
    const Frame *outer = pipeline->frame;
    uint32_t *rows = chunk.owners;
    if (outer->selection.rows) {
        rows = ARENA_ARRAY(scratch, uint32_t, chunk.count);
        for (size_t i = 0; i < chunk.count; i++) rows[i] = outer->selection.rows[chunk.owners[i]];
    }
    Binding item = {outer->bindings, stage->local, chunk.items, rows},
            other = {&item, stage->local + 1, second};
    Pool pool = {.arena = scratch, .rows = chunk.count};
    Frame frame = {outer->batch, {NULL, chunk.count}, &pool, scratch, outer->buffer, &other};
    TRY(evaluate(stage->args[0], &frame, out));
    *out = in_full(*out, chunk.count, scratch);
    return STATUS_OK;
}

static SeenKey *find_slot(const Stage *stage, TypeId type, const SeenKey *wanted) {
    for (size_t at = wanted->hash >> 1;; at++) {
        SeenKey *slot = &stage->slots[at & (stage->slot_count - 1)];
        if (!slot->hash) return slot;
        if (slot->hash != wanted->hash || slot->owner != wanted->owner) continue;
        const Value *a = &slot->key, *b = &wanted->key;
        if (a->is_null == b->is_null && (holds_text(type) ? str_equal(&a->str, &b->str) : a->u64 == b->u64))
            return slot;
    }
}

static Status make_room_for_keys(Stage *stage, TypeId type, size_t more) {
    size_t old_count = stage->slot_count, count = MAX(old_count, 16);
    while (count < 2 * (stage->seen_count + more)) count *= 2;
    TRY(memory_ask((count > old_count) * count * sizeof(SeenKey), "the items of Distinct"));
    if (count == old_count) return STATUS_OK;
    SeenKey *old = stage->slots;
    stage->slots = memory_zeroed(count * sizeof *old);
    stage->slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].hash) *find_slot(stage, type, &old[i]) = old[i];
    memory_free(old);
    return STATUS_OK;
}

static bool is_new_key(Stage *stage, uint32_t owner, TypeId type, Value key) {
    uint64_t hash = holds_text(type) ? XXH3_64bits_withSeed(str_bytes(&key.str), str_length(&key.str), owner)
                                     : XXH3_64bits_withSeed(&key.u64, sizeof key.u64, owner);
    SeenKey wanted = {hash | 1, owner, key}, *slot = find_slot(stage, type, &wanted);
    if (slot->hash) return false;
    if (holds_text(type)) wanted.key.str = str_keep(key.str, &stage->text);
    *slot = wanted;
    stage->seen_count++;
    return true;
}

static void close_row(Pipeline *pipeline, uint32_t s, uint32_t row) {
    pipeline->closed_by[row] = MAX(pipeline->closed_by[row], s);
}

/* Whether item i, whose index in its row is `index`, gets past a stage that picks items. */
static bool passes(Pipeline *pipeline, uint32_t s, uint32_t row, int64_t index, const Vector *body,
                   size_t i) {
    Stage *stage = &pipeline->stages[s];
    switch (stage->expr->stage) {
    case PIPE_SKIP: return index >= stage->argument.i64[row];
    case PIPE_TAKE:
        if (index + 1 >= stage->argument.i64[row]) close_row(pipeline, s, row);
        return index < stage->argument.i64[row];
    case PIPE_WHILE:
        if (!body->u64[i]) close_row(pipeline, s, row);
        return body->u64[i];
    case PIPE_DISTINCT: return is_new_key(stage, row, body->type, vector_get(body, i));
    default: return body->u64[i];
    }
}

static Chunk pick(Pipeline *pipeline, uint32_t s, Chunk chunk, const int64_t *indexes, const Vector *body,
                  Arena *scratch) {
    uint32_t *kept = ARENA_ARRAY(scratch, uint32_t, chunk.count), count = 0;
    for (uint32_t i = 0; i < chunk.count; i++) {
        uint32_t row = chunk.owners[count] = chunk.owners[i];
        kept[count] = i;
        count += passes(pipeline, s, row, indexes[i], body, i);
    }
    Selection selection = {count < chunk.count ? kept : NULL, count};
    return (Chunk){count, chunk.owners, vector_gather(&chunk.items, selection, scratch)};
}

/* Copies the text of a fold's results to `to`. */
static void move_results(Stage *stage, size_t rows, Arena *to) {
    for (size_t row = 0; row < rows; row++) stage->argument.str[row] = str_keep(stage->argument.str[row], to);
}

static Status fold(const Pipeline *pipeline, Stage *stage, Chunk chunk, Arena *scratch) {
    Vector so_far = vector_gather(&stage->argument, (Selection){chunk.owners, chunk.count}, scratch), results;
    TRY(run_body(pipeline, stage->expr, chunk, so_far, scratch, &results));
    for (size_t i = 0; i < chunk.count; i++) {
        Value result = vector_get(&results, i);
        if (holds_text(results.type)) result.str = str_keep(result.str, &stage->text);
        vector_set(&stage->argument, chunk.owners[i], result);
    }
    if (arena_used(&stage->text) <= 2 * stage->live_text + MIB) return STATUS_OK;
    Arena tidy = {0}; /* without the results that later ones have replaced */
    move_results(stage, pipeline->rows, &tidy);
    arena_free(&stage->text);
    stage->text = tidy;
    stage->live_text = arena_used(&tidy);
    return memory_ask(stage->live_text, "the results of Aggregate");
}

static Status collect(Pipeline *pipeline, Chunk chunk) {
    TRY(memory_ask(pipeline->values.size, "the items of a sequence"));
    size_t size = chunk.count * value_size(chunk.items.type);
    Vector kept = {.type = chunk.items.type,
                   .nulls = (uint8_t *)buffer_reserve(&pipeline->nulls, chunk.count),
                   .data = buffer_reserve(&pipeline->values, size)};
    vector_copy(&chunk.items, (Selection){NULL, chunk.count}, &kept);
    for (size_t i = 0; holds_text(kept.type) && i < chunk.count; i++)
        kept.str[i] = str_keep(kept.str[i], &pipeline->arena);
    pipeline->nulls.size += chunk.count;
    pipeline->values.size += size;
    buffer_append(&pipeline->owners, chunk.owners, chunk.count * sizeof *chunk.owners);
    return STATUS_OK;
}

/* Takes a chunk through stage s and those after it. */
static Status push(Pipeline *pipeline, uint32_t s, Chunk chunk, Arena *scratch) {
    for (; chunk.count > 0; s++) {
        if (s == pipeline->stage_count) return collect(pipeline, chunk);
        Stage *stage = &pipeline->stages[s];
        PipeStage kind = stage->expr->stage;
        if (kind == PIPE_FOLD) return fold(pipeline, stage, chunk, scratch);
        Vector indexes = vector_new(TYPE_INT, chunk.count, scratch), body = {0};
        for (size_t i = 0; i < chunk.count; i++) indexes.i64[i] = stage->arrived[chunk.owners[i]]++;
        if (kind == PIPE_COUNT) break;
        if (kind >= PIPE_SELECT) TRY(run_body(pipeline, stage->expr, chunk, indexes, scratch, &body));
        if (kind == PIPE_MANY)
            return give_items(pipeline, s, (Chunk){chunk.count, chunk.owners, body}, scratch);
        if (kind == PIPE_DISTINCT) TRY(make_room_for_keys(stage, body.type, chunk.count));
        if (kind == PIPE_SELECT)
            chunk.items = body;
        else
            chunk = pick(pipeline, s, chunk, indexes.i64, &body, scratch);
    }
    return STATUS_OK;
}

static Status open_stage(Pipeline *pipeline, uint32_t s) {
    Stage *stage = &pipeline->stages[s];
    const Expr *expr = stage->expr;
    stage->arrived = ARENA_NEW(&pipeline->arena, int64_t, pipeline->rows);
    if (expr->stage != PIPE_SKIP && expr->stage != PIPE_TAKE && expr->stage != PIPE_FOLD) return STATUS_OK;
    Vector given;
    TRY(evaluate(expr->args[expr->arg_count - 1], pipeline->frame, &given));
    stage->argument = new_result(expr->args[expr->arg_count - 1], pipeline->frame);
    for (size_t row = 0; row < pipeline->rows; row++) {
        vector_set(&stage->argument, row, vector_get(&given, given.constant ? 0 : row));
        if (expr->stage == PIPE_TAKE && stage->argument.i64[row] <= 0) close_row(pipeline, s, row);
    }
    return STATUS_OK;
}

/* Packs the items that were collected into an array for each row. */
static Status pack_results(Pipeline *pipeline, TypeId type, Vector *out) {
    const uint32_t *owners = (const uint32_t *)pipeline->owners.bytes;
    size_t count = pipeline->nulls.size, *ends = ARENA_NEW(&pipeline->arena, size_t, pipeline->rows + 1);
    Vector items = {.type = type, .nulls = (uint8_t *)pipeline->nulls.bytes, .data = pipeline->values.bytes};
    if (count > UINT32_MAX) return run_error("the sequences of one batch of rows have too many items");
    for (size_t i = 0; i < count; i++) ends[owners[i] + 1]++;
    for (size_t row = 0; row < pipeline->rows; row++) ends[row + 1] += ends[row];
    if (pipeline->in_step) {
        size_t *next = arena_copy(&pipeline->arena, ends, pipeline->rows * sizeof *ends);
        uint32_t *order = ARENA_ARRAY(&pipeline->arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++) order[next[owners[i]]++] = i;
        items = vector_gather(&items, (Selection){order, count}, &pipeline->arena);
    }
    for (size_t row = 0; row < pipeline->rows; row++)
        TRY(array_pack(&items, ends[row], ends[row + 1] - ends[row], pipeline->frame->text, &out->str[row]));
    return STATUS_OK;
}

/* Whether it assigns to a variable from outside the stage whose local is given. */
static bool assigns_outside(const Expr *expr, uint32_t local) {
    for (; expr->arg_count > 0; expr = expr->args[0]) {
        if (expr->kind == EXPR_ASSIGN && expr->local < local) return true;
        for (size_t a = 1; a < expr->arg_count; a++)
            if (assigns_outside(expr->args[a], local)) return true;
    }
    return false;
}

static Status run(Pipeline *pipeline, const Expr *expr, Vector *value) {
    size_t rows = pipeline->rows;
    bool has_body = false;
    for (uint32_t s = 0; s < pipeline->stage_count; s++) {
        PipeStage kind = (pipeline->stages[s].expr = expr->args[s + 1])->stage;
        pipeline->in_step |= kind == PIPE_FOLD || kind == PIPE_WHILE || (kind == PIPE_TAKE && has_body);
        pipeline->in_step |= assigns_outside(expr->args[s + 1], expr->args[s + 1]->local);
        has_body |= kind >= PIPE_SELECT;
        TRY(open_stage(pipeline, s));
    }
    Chunk sources = {rows, ARENA_ARRAY(&pipeline->arena, uint32_t, rows),
                     in_full(*value, rows, &pipeline->arena)};
    for (uint32_t row = 0; row < rows; row++) sources.owners[row] = row;
    TRY(give_items(pipeline, 0, sources, &pipeline->arena));

    Stage *last = &pipeline->stages[pipeline->stage_count - 1];
    if (last->expr->stage == PIPE_FOLD) {
        if (holds_text(expr->type.id)) move_results(last, rows, pipeline->frame->text);
        *value = last->argument;
        return STATUS_OK;
    }
    *value =
        (Vector){.type = expr->type.id, .data = pool_take(pipeline->frame->pool, value_size(expr->type.id))};
    if (last->expr->stage != PIPE_COUNT) return pack_results(pipeline, last->expr->type.id, value);
    memcpy(value->i64, last->arrived, rows * sizeof *value->i64);
    return STATUS_OK;
}

Status evaluate_pipeline(const Expr *expr, const Frame *frame, Vector *value) {
    Pipeline pipeline = {.frame = frame, .rows = frame->selection.count, .stage_count = expr->arg_count - 1};
    pipeline.stages = ARENA_NEW(&pipeline.arena, Stage, pipeline.stage_count);
    pipeline.closed_by = ARENA_NEW(&pipeline.arena, uint32_t, pipeline.rows);
    Status status = run(&pipeline, expr, value);
    for (size_t s = 0; s < pipeline.stage_count; s++) {
        arena_free(&pipeline.stages[s].text);
        memory_free(pipeline.stages[s].slots);
    }
    buffer_free(&pipeline.owners);
    buffer_free(&pipeline.values);
    buffer_free(&pipeline.nulls);
    arena_free(&pipeline.arena);
    return status;
}
