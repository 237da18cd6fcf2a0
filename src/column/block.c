#include "column/block.h"

#include "base/memory.h"

/* It is followed by a bit for each null, if there are any, the narrowed words, and any text. */
typedef struct ColumnHeader {
    uint64_t base;
    uint64_t size : 48; /* of what follows */
    uint64_t width : 8; /* bytes for each word: 0, 1, 2, 4 or 8 */
    uint64_t has_nulls : 8;
} ColumnHeader;

size_t batch_text_bytes(const Batch *batch, size_t first, size_t count) {
    size_t bytes = 0;
    for (const Vector *column = batch->columns; column < batch->columns + batch->column_count; column++)
        if (type_storage(column->type) == STORAGE_STRING) bytes += str_long_bytes(column->str + first, count);
    return bytes;
}

size_t batch_bytes(const Batch *batch, size_t first, size_t count) {
    size_t row_size = 0;
    for (size_t c = 0; c < batch->column_count; c++) row_size += value_size(batch->columns[c].type);
    return count * row_size + batch_text_bytes(batch, first, count);
}

static size_t width_needed(const uint64_t *words, size_t count) {
    uint64_t changes = 0; /* the highest set bit is the highest that differs from the sign above it */
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = words[i] - words[0];
        changes |= distance ^ distance << 1;
    }
    return changes == 0 ? 0 : changes >> 8 == 0 ? 1 : changes >> 16 == 0 ? 2 : changes >> 32 == 0 ? 4 : 8;
}

#define DEFINE_WIDTH(bits)                                                                               \
    typedef int##bits##_t __attribute__((aligned(1), may_alias)) Narrow##bits;                           \
    static void narrow##bits(const uint64_t *restrict words, size_t count, Narrow##bits *restrict out) { \
        for (size_t i = 0; i < count; i++) out[i] = (int##bits##_t)(words[i] - words[0]);                \
    }                                                                                                    \
    static void widen##bits(const Narrow##bits *restrict in, uint64_t base, size_t count,                \
                            uint64_t *restrict words) {                                                  \
        for (size_t i = 0; i < count; i++) words[i] = base + (uint64_t)(int64_t)in[i];                   \
    }
DEFINE_WIDTH(8)
DEFINE_WIDTH(16)
DEFINE_WIDTH(32)

static void put_words(const uint64_t *words, size_t count, ColumnHeader *header, Buffer *out) {
    header->base = words[0];
    header->width = width_needed(words, count);
    void *to = buffer_reserve(out, count * header->width);
    out->size += count * header->width;
    switch (header->width) {
    case 1: narrow8(words, count, to); break;
    case 2: narrow16(words, count, to); break;
    case 4: narrow32(words, count, to); break;
    case 8: memcpy(to, words, count * sizeof *words); break;
    }
}

static void get_words(const void *from, ColumnHeader header, size_t count, uint64_t *words) {
    switch (header.width) {
    case 1: widen8(from, header.base, count, words); break;
    case 2: widen16(from, header.base, count, words); break;
    case 4: widen32(from, header.base, count, words); break;
    case 8: memcpy(words, from, count * sizeof *words); break;
    default:
        for (size_t i = 0; i < count; i++) words[i] = header.base;
    }
}

static Status put_strings(const Str *strings, size_t count, ColumnHeader *header, Buffer *out) {
    uint64_t lengths[BATCH_ROWS], total = 0, lengths_seen = 0;
    lengths[0] = 0;
    for (size_t i = 0; i < count; i++) {
        total += lengths[i] = str_length(&strings[i]);
        lengths_seen |= lengths[i];
    }
    TRY(memory_ask(total, "a block of rows")); /* a join can repeat one long string in every row */
    put_words(lengths, count, header, out);
    char *to = buffer_reserve(out, total + COPY_PADDING);
    out->size += total;
    if (lengths_seen <= STR_SHORT)
        for (size_t i = 0; i < count; to += lengths[i++]) memcpy(to, &strings[i], sizeof(Str));
    else
        for (size_t i = 0; i < count; to += lengths[i++])
            copy_text_padded(to, str_bytes(&strings[i]), lengths[i]);
    return STATUS_OK;
}

static void get_strings(const char *from, ColumnHeader header, size_t count, Str *strings) {
    uint64_t lengths[BATCH_ROWS];
    get_words(from, header, count, lengths);
    const char *text = from + count * header.width;
    for (size_t i = 0; i < count; text += lengths[i++]) strings[i] = str_view_padded(text, lengths[i]);
}

/* Multiplying moves eight flags between the bytes of a word and the bits of a byte. */
static void put_nulls(const uint8_t *nulls, size_t count, Buffer *out) {
    uint8_t *bits = (uint8_t *)buffer_reserve(out, divide_up(count, 8));
    out->size += divide_up(count, 8);
    for (size_t i = 0; i < count; i += 8) {
        uint64_t flags = load_u64(nulls + i) & str_short_masks[MIN(count - i, 8)][0];
        bits[i / 8] = flags * 0x0102040810204080 >> 56;
    }
}

static uint8_t *get_nulls(const uint8_t *bits, size_t count, Arena *arena) {
    uint8_t *nulls = arena_alloc(arena, round_up(count, 8));
    for (size_t i = 0; i < count; i += 8) {
        uint64_t spread = bits[i / 8] * (uint64_t)0x0101010101010101 & 0x8040201008040201;
        store_u64(nulls + i, (spread + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101);
    }
    return nulls;
}

static Status put_column(Vector vector, size_t count, Buffer *out) {
    ColumnHeader header = {.has_nulls = vector.nulls && memchr(vector.nulls, 1, count)};
    size_t start = out->size;
    buffer_append(out, &header, sizeof header);
    if (vector.type == TYPE_NONE) return STATUS_OK;
    if (header.has_nulls) put_nulls(vector.nulls, count, out);
    if (type_storage(vector.type) == STORAGE_STRING)
        TRY(put_strings(vector.str, count, &header, out));
    else
        put_words(vector.u64, count, &header, out);
    header.size = out->size - start - sizeof header;
    memcpy(out->bytes + start, &header, sizeof header);
    return STATUS_OK;
}

Status block_encode(const Batch *batch, size_t first, size_t count, Buffer *out) {
    BlockHeader header;
    memset(&header, 0, sizeof header);
    size_t start = out->size;
    buffer_append(out, &header, sizeof header);
    for (size_t c = 0; c < batch->column_count; c++)
        TRY(put_column(vector_from(&batch->columns[c], first), count, out));
    header.size = out->size - start;
    header.rows = count;
    memcpy(out->bytes + start, &header, sizeof header);
    return STATUS_OK;
}

static Vector get_column(const char *from, ColumnHeader header, TypeId type, size_t count, Arena *arena) {
    Vector vector = vector_new(type, count, arena);
    if (header.has_nulls) {
        vector.nulls = get_nulls((const uint8_t *)from, count, arena);
        from += divide_up(count, 8);
    }
    if (type_storage(type) == STORAGE_STRING)
        get_strings(from, header, count, vector.str);
    else
        get_words(from, header, count, vector.u64);
    return vector;
}

Batch block_decode(const char *block, const Type *types, size_t column_count, Arena *arena) {
    Batch batch = batch_new(block_header(block).rows, column_count, arena);
    const char *at = block + sizeof(BlockHeader);
    for (size_t c = 0; c < column_count; c++) {
        ColumnHeader header;
        memcpy(&header, at, sizeof header);
        at += sizeof header;
        if (types[c].id != TYPE_NONE)
            batch.columns[c] = get_column(at, header, types[c].id, batch.rows, arena);
        at += header.size;
    }
    return batch;
}
