#include "column/vector.h"

Vector vector_new(TypeId type, size_t rows, Arena *arena) {
    if (type == TYPE_NONE) return (Vector){0};
    return (Vector){.type = type, .data = arena_alloc(arena, rows * value_size(type))};
}

Vector vector_repeat(TypeId type, Value value, size_t rows, Arena *arena) {
    Vector vector = vector_new(type, rows, arena);
    vector.constant = true;
    if (value.is_null) vector.nulls = memset(arena_alloc(arena, rows), 1, rows);
    if (!vector.data) return vector;
    if (holds_text(type))
        for (size_t i = 0; i < rows; i++) vector.str[i] = value.str;
    else
        for (size_t i = 0; i < rows; i++) vector.u64[i] = value.u64;
    return vector;
}

Vector vector_from(const Vector *vector, size_t first) {
    Vector rest = *vector;
    if (rest.nulls) rest.nulls += first;
    if (rest.data) rest.data = (char *)rest.data + first * value_size(rest.type);
    return rest;
}

static void copy_values(const Vector *from, const uint32_t *restrict rows, size_t count, void *restrict to) {
    if (!rows) {
        memcpy(to, from->data, count * value_size(from->type));
    } else if (holds_text(from->type)) {
        const Str *strings = from->str;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) ((Str *)to)[i] = strings[rows[i]];
    } else {
        const uint64_t *words = from->u64;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) ((uint64_t *)to)[i] = words[rows[i]];
    }
}

void vector_copy(const Vector *from, Selection selection, Vector *to) {
    copy_values(from, selection.rows, selection.count, to->data);
    const uint8_t *nulls = from->nulls;
    uint8_t *out = to->nulls;
    if (!out) return;
    if (!nulls)
        memset(out, 0, selection.count);
    else if (!selection.rows)
        memcpy(out, nulls, selection.count);
    else
        for (size_t i = 0; i < selection.count; i++) out[i] = nulls[selection.rows[i]];
}

Vector vector_gather(const Vector *vector, Selection selection, Arena *arena) {
    if (!selection.rows || !vector->data) return *vector;
    Vector out = vector_new(vector->type, selection.count, arena);
    out.constant = vector->constant;
    if (vector->nulls) out.nulls = arena_alloc(arena, selection.count);
    vector_copy(vector, selection, &out);
    return out;
}

Value vector_get(const Vector *vector, size_t row) {
    Value value = {.is_null = vector->type == TYPE_NONE || vector_is_null(vector, row)};
    if (value.is_null) return value;
    if (holds_text(vector->type))
        value.str = vector->str[row];
    else
        value.u64 = vector->u64[row];
    return value;
}

void vector_set(Vector *vector, size_t row, Value value) {
    if (vector->nulls) vector->nulls[row] = value.is_null;
    if (holds_text(vector->type))
        vector->str[row] = value.str;
    else if (vector->data)
        vector->u64[row] = value.u64;
}

Batch batch_new(size_t rows, size_t column_count, Arena *arena) {
    return (Batch){rows, column_count, ARENA_NEW(arena, Vector, column_count)};
}

Batch batch_gather(const Batch *batch, Selection selection, Arena *arena) {
    Batch out = batch_new(selection.count, batch->column_count, arena);
    for (size_t c = 0; c < out.column_count; c++)
        out.columns[c] = vector_gather(&batch->columns[c], selection, arena);
    return out;
}

Batch batch_slice(const Batch *batch, size_t first, size_t count, Arena *arena) {
    Batch out = batch_new(MIN(count, batch->rows - first), batch->column_count, arena);
    for (size_t c = 0; c < out.column_count; c++) out.columns[c] = vector_from(&batch->columns[c], first);
    return out;
}

Batch batch_pick(const Batch *batch, const uint32_t *columns, size_t count, Arena *arena) {
    Batch out = batch_new(batch->rows, count, arena);
    for (size_t c = 0; c < count; c++) out.columns[c] = batch->columns[columns[c]];
    return out;
}

Batch batch_keep(const Batch *batch, const Type *types, Arena *arena) {
    Batch out = batch_new(batch->rows, batch->column_count, arena);
    for (size_t c = 0; c < out.column_count; c++)
        if (types[c].id != TYPE_NONE) out.columns[c] = batch->columns[c];
    return out;
}

uint32_t *numbers_from(size_t first, size_t count, Arena *arena) {
    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) numbers[i] = first + i;
    return numbers;
}
