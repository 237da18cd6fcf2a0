#include "column/collection.h"

#include "base/memory.h"

/* The parts of an array that is being written. */
typedef struct Draft {
    char *words, *text;
    uint8_t *nulls;
    size_t text_size; /* so far */
} Draft;

static size_t head_size(size_t count, bool has_nulls) {
    return (1 + count) * sizeof(uint64_t) + has_nulls * count;
}

static Status allow(size_t count, size_t size, const Arena *arena) {
    if (LIKELY(size < MIN((size_t)(arena->end - arena->next), STR_MAX_LENGTH))) return STATUS_OK;
    if (size <= STR_MAX_LENGTH) return memory_ask(size, "an array");
    return run_error("an array of %zu items is larger than the limit of %zu MiB", count,
                     STR_MAX_LENGTH / MIB);
}

/* `count` is not 0. A Str's worth of bytes may be written past the end, until the arena is next used. */
static Draft begin(size_t count, bool has_nulls, size_t text_size, Arena *arena, Str *array) {
    size_t size = head_size(count, has_nulls) + text_size;
    char *bytes = arena_bytes(arena, size + sizeof(Str)), *text = bytes + size - text_size;
    arena_give_back(arena, bytes + size);
    store_u64(bytes, count | (uint64_t)has_nulls << 32);
    *array = str_view(bytes, size);
    return (Draft){bytes + sizeof(uint64_t), text, (uint8_t *)text - has_nulls * count, 0};
}

static inline uint64_t add_text(Draft *draft, const Str *s) {
    size_t length = str_length(s), at = draft->text_size;
    memcpy(draft->text + at, str_bytes(s), sizeof *s);
    if (length > sizeof *s) memcpy(draft->text + at, s->view.bytes, length);
    draft->text_size += length;
    return array_piece(at, length);
}

Status array_pack(const Vector *items, size_t first, size_t count, Arena *arena, Str *array) {
    *array = (Str){0};
    if (count == 0) return STATUS_OK;
    const Str *strings = holds_text(items->type) ? items->str + first : NULL;
    size_t text_size = 0;
    for (size_t i = 0; strings && i < count; i++) text_size += str_length(&strings[i]);
    bool has_nulls = items->nulls && memchr(items->nulls + first, 1, count);
    TRY(allow(count, head_size(count, has_nulls) + text_size, arena));
    Draft draft = begin(count, has_nulls, text_size, arena, array);
    if (has_nulls) memcpy(draft.nulls, items->nulls + first, count);
    if (!strings) memcpy(draft.words, items->u64 + first, count * sizeof(uint64_t));
    for (size_t i = 0; strings && i < count; i++)
        store_u64(draft.words + i * sizeof(uint64_t), add_text(&draft, &strings[i]));
    return STATUS_OK;
}

Status array_pack_row(const Vector *columns, size_t count, size_t row, Arena *arena, Str *array) {
    *array = (Str){0};
    if (count == 0) return STATUS_OK;
    size_t text_size = 0;
    bool has_nulls = false;
    for (size_t c = 0; c < count; c++) {
        size_t at = columns[c].constant ? 0 : row;
        if (holds_text(columns[c].type)) text_size += str_length(&columns[c].str[at]);
        has_nulls |= vector_is_null(&columns[c], at);
    }
    TRY(allow(count, head_size(count, has_nulls) + text_size, arena));
    Draft draft = begin(count, has_nulls, text_size, arena, array);
    for (size_t c = 0; c < count; c++) {
        size_t at = columns[c].constant ? 0 : row;
        if (has_nulls) draft.nulls[c] = vector_is_null(&columns[c], at);
        store_u64(draft.words + c * sizeof(uint64_t),
                  holds_text(columns[c].type) ? add_text(&draft, &columns[c].str[at]) : columns[c].u64[at]);
    }
    return STATUS_OK;
}

Status array_pack_pieces(const char *text, size_t size, const uint64_t *pieces, size_t count, Arena *arena,
                         Str *array) {
    *array = (Str){0};
    if (count == 0) return STATUS_OK;
    TRY(allow(count, head_size(count, false) + size, arena));
    Draft draft = begin(count, false, size, arena, array);
    memcpy(draft.words, pieces, count * sizeof *pieces);
    memcpy(draft.text, text, size);
    return STATUS_OK;
}

size_t array_count(const Str *array) { return array_open(array).count; }

void array_unpack(const Str *array, size_t first, size_t count, Vector *out, size_t at) {
    const ArrayView view = array_open(array);
    if (holds_text(out->type)) {
        Str *restrict strings = out->str + at;
        for (size_t i = 0; i < count; i++) strings[i] = array_str(&view, first + i);
    } else {
        memcpy(out->u64 + at, view.words + first * sizeof(uint64_t), count * sizeof(uint64_t));
    }
    if (view.nulls)
        memcpy(out->nulls + at, view.nulls + first, count);
    else
        memset(out->nulls + at, 0, count);
}
