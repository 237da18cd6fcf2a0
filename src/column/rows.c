#include "column/rows.h"

#include "base/memory.h"

void rows_init(Rows *rows, const Type *types, size_t column_count, const char *purpose) {
    *rows =
        (Rows){.all = {0, column_count, memory_zeroed(column_count * sizeof(Vector))}, .purpose = purpose};
    for (size_t c = 0; c < column_count; c++) {
        rows->all.columns[c].type = types[c].id;
        rows->row_size += value_size(types[c].id);
    }
}

void rows_free(Rows *rows) {
    for (size_t c = 0; c < rows->all.column_count; c++) {
        memory_free(rows->all.columns[c].data);
        memory_free(rows->all.columns[c].nulls);
    }
    memory_free(rows->all.columns);
    arena_free(&rows->text);
    *rows = (Rows){0};
}

void rows_shrink(Rows *rows) {
    for (Vector *column = rows->all.columns; column < rows->all.columns + rows->all.column_count; column++) {
        if (column->data) column->data = memory_resize(column->data, 0);
        if (column->nulls) column->nulls = memory_resize(column->nulls, 0);
    }
    rows->all.rows = rows->capacity = 0;
    arena_free(&rows->text);
}

void rows_clear(Rows *rows) {
    rows->all.rows = 0;
    arena_reset(&rows->text);
}

Status rows_reserve(Rows *rows, size_t more) {
    size_t needed = rows->all.rows + more;
    if (LIKELY(needed <= rows->capacity)) return STATUS_OK;
    if (needed > MOST_HELD_ROWS)
        return run_error("%s needs more than the limit of %zu rows in one partition", rows->purpose,
                         MOST_HELD_ROWS);
    size_t capacity = MIN(MAX(needed, rows->capacity + rows->capacity / 2), MOST_HELD_ROWS);
    TRY(memory_ask((capacity - rows->capacity) * rows->row_size, rows->purpose));
    rows->capacity = capacity;
    for (Vector *column = rows->all.columns; column < rows->all.columns + rows->all.column_count; column++) {
        if (column->type != TYPE_NONE)
            column->data = memory_resize(column->data, capacity * value_size(column->type));
        if (column->nulls) column->nulls = memory_resize(column->nulls, capacity);
    }
    return STATUS_OK;
}

void rows_allow_nulls(Rows *rows, size_t column) {
    Vector *vector = &rows->all.columns[column];
    if (!vector->nulls) vector->nulls = memory_zeroed(rows->capacity);
}

static Status keep_text(Rows *rows, Str *restrict strings, size_t count) {
    size_t total = str_long_bytes(strings, count);
    if (total == 0) return STATUS_OK;
    TRY(memory_ask(total, rows->purpose));
    char *to = arena_bytes(&rows->text, total + COPY_PADDING);
    for (size_t i = 0; i < count; i++) {
        uint64_t is_long = str_long_mask(&strings[i]);
        size_t length = (uint32_t)(strings[i].words[1] & is_long);
        copy_text_padded(to, str_bytes(&strings[i]), length);
        strings[i].words[0] = choose_word(is_long, (uintptr_t)to, strings[i].words[0]);
        to += length;
    }
    arena_give_back(&rows->text, to);
    return STATUS_OK;
}

Status rows_append(Rows *rows, const Batch *batch, Selection selection) {
    if (selection.count == 0) return STATUS_OK;
    TRY(rows_reserve(rows, selection.count));
    for (size_t c = 0; c < rows->all.column_count; c++) {
        if (rows->all.columns[c].type == TYPE_NONE) continue;
        if (batch->columns[c].nulls) rows_allow_nulls(rows, c);
        Vector end = vector_from(&rows->all.columns[c], rows->all.rows);
        vector_copy(&batch->columns[c], selection, &end);
        if (type_storage(end.type) == STORAGE_STRING) TRY(keep_text(rows, end.str, selection.count));
    }
    rows->all.rows += selection.count;
    return STATUS_OK;
}

Status rows_append_stored(Rows *rows, StoreCursor *cursor, Arena *scratch) {
    FOR_EACH_STORED(batch, cursor, scratch) TRY(rows_append(rows, &batch, batch_all_rows(&batch)));
    return STATUS_OK;
}

Status rows_append_blank(Rows *rows, size_t count) {
    if (count == 0) return STATUS_OK;
    TRY(rows_reserve(rows, count));
    for (size_t c = 0; c < rows->all.column_count; c++) {
        Vector end = vector_from(&rows->all.columns[c], rows->all.rows);
        if (end.data) memset(end.data, 0, count * value_size(end.type));
        if (end.nulls) memset(end.nulls, 1, count);
    }
    rows->all.rows += count;
    return STATUS_OK;
}

Status rows_reorder(Rows *rows, const uint32_t *order) {
    TRY(memory_ask(rows->capacity * MIN(rows->row_size, sizeof(Str)), rows->purpose));
    for (Vector *column = rows->all.columns; column < rows->all.columns + rows->all.column_count; column++) {
        if (!column->data) continue;
        Vector old = *column;
        column->data = memory_alloc(rows->capacity * value_size(old.type));
        if (old.nulls) column->nulls = memory_alloc(rows->capacity);
        vector_copy(&old, (Selection){order, rows->all.rows}, column);
        memory_free(old.data);
        memory_free(old.nulls);
    }
    return STATUS_OK;
}
