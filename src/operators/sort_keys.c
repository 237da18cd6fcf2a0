#include "operators/sort_keys.h"

#include "base/memory.h"
#include "column/decimal.h"
#include "column/order.h"

enum { DECIMAL_KEY_BYTES = 14 };

/* The bytes of a word that can differ between values of the type. */
static size_t word_width(TypeId type) {
    if (type == TYPE_BOOL) return 1;
    return type_storage(type) == STORAGE_SIGNED && type_table[type].bits ? type_table[type].bits / 8 : 8;
}

static size_t longest_key(const Vector *column, size_t row) {
    if (type_storage(column->type) != STORAGE_STRING) return 1 + sizeof(uint64_t);
    if (column->type == TYPE_DECIMAL) return 1 + DECIMAL_KEY_BYTES;
    return 2 + str_length(&column->str[row]) * (column->type == TYPE_STRING ? 1 : 2);
}

/* Where keys are being put: each at an end of its own, or all at one offset in short strings. */
typedef struct KeyPlaces {
    char **ends; /* or NULL */
    Str *keys;   /* zero from `offset` on, but for their lengths */
    size_t offset;
} KeyPlaces;

/* The first `width` bytes of the word, whose others are zero. */
ALWAYS_INLINE void put_word(KeyPlaces to, size_t row, uint64_t bytes, size_t width) {
    if (to.ends) {
        store_u64(to.ends[row], bytes);
        to.ends[row] += width;
    } else if (to.offset < 8) {
        to.keys[row].words[0] |= bytes << 8 * to.offset;
        to.keys[row].words[1] |= bytes >> 8 >> (56 - 8 * to.offset);
    } else {
        to.keys[row].words[1] |= bytes << 8 * (to.offset - 8);
    }
}

ALWAYS_INLINE void put_words(Storage storage, const Vector *column, size_t rows, SortKey key, KeyPlaces to) {
    const size_t width = storage == STORAGE_REAL ? 8 : word_width(column->type);
    const uint64_t *words = column->u64;
    uint64_t flip = -(uint64_t)key.descending << (64 - 8 * width);
    if (storage == STORAGE_SIGNED && !type_table[column->type].is_signed && width < 8) flip ^= SIGN_BIT;
    for (size_t i = 0; i < rows; i++) {
        uint64_t word = order_form(storage, key_form(storage, words[i]) << (64 - 8 * width));
        if (storage == STORAGE_REAL) word -= key.nan_is_greatest; /* its form is 0 */
        put_word(to, i, __builtin_bswap64(word ^ flip), width);
    }
}

/* UTF-8 has no byte 0xFF, so adding one to each frees 0 to end the string, below all that can follow. */
static void put_strings(const Vector *column, size_t rows, uint64_t flip, char **ends) {
    for (size_t i = 0; i < rows; i++) {
        const char *text = str_bytes(&column->str[i]);
        size_t length = str_length(&column->str[i]);
        for (size_t at = 0; at < length; at += 8)
            store_u64(ends[i] + at, (load_u64(text + at) + 0x0101010101010101) ^ flip);
        ends[i][length] = (char)flip;
        ends[i] += length + 1;
    }
}

/* Any byte can occur, so the two lowest each take two, and 0 is again free to end the value. */
static void put_bytes(const Vector *column, size_t rows, uint64_t flip, char **ends) {
    for (size_t i = 0; i < rows; i++) {
        const uint8_t *bytes = (const uint8_t *)str_bytes(&column->str[i]);
        for (size_t at = 0; at < str_length(&column->str[i]); at++) {
            if (bytes[at] <= 1) *ends[i]++ = (char)(1 ^ flip);
            *ends[i]++ = (char)(bytes[at] ^ flip);
        }
        *ends[i]++ = (char)flip;
    }
}

/* As a floating-point number: a byte for the sign and the power of ten, then exactly 29 digits, in 97 bits.
 */
static void put_decimals(const Vector *column, size_t rows, uint64_t flip, char **ends) {
    enum { DIGITS = 29 };
    __uint128_t powers[DIGITS + 1] = {1};
    for (int i = 1; i <= DIGITS; i++) powers[i] = 10 * powers[i - 1];
    for (size_t i = 0; i < rows; i++) {
        Decimal value = decimal_unpack(&column->str[i]);
        uint64_t high = (uint64_t)(value.magnitude >> 64);
        int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)value.magnitude | 1);
        int digits = bits * 1233 >> 12; /* log10(2) of the bits: right, or one short */
        digits += value.magnitude >= powers[digits];
        __uint128_t key = (__uint128_t)(digits ? 0x80 + DIGITS + digits - value.scale : 0x80) << 120;
        key |= value.magnitude * powers[DIGITS - digits] << 16;
        uint64_t mask = value.negative && digits ? ~flip : flip;
        store_u64(ends[i], __builtin_bswap64((uint64_t)(key >> 64) ^ mask));
        store_u64(ends[i] + 8, __builtin_bswap64((uint64_t)key ^ mask));
        ends[i] += DECIMAL_KEY_BYTES;
    }
}

static void put_column(const Vector *column, Type type, SortKey key, size_t rows, KeyPlaces to) {
    if (type.nullable) /* the direction does not move nulls */
        for (size_t i = 0; i < rows; i++) put_word(to, i, vector_is_null(column, i) != key.nulls_first, 1);
    to.offset += type.nullable;
    uint64_t flip = -(uint64_t)key.descending;
    switch (type_storage(type.id)) {
    case STORAGE_STRING:
        (type.id == TYPE_STRING    ? put_strings
         : type.id == TYPE_DECIMAL ? put_decimals
                                   : put_bytes)(column, rows, flip, to.ends);
        break;
    case STORAGE_SIGNED: put_words(STORAGE_SIGNED, column, rows, key, to); break;
    case STORAGE_REAL: put_words(STORAGE_REAL, column, rows, key, to); break;
    case STORAGE_DATETIME: put_words(STORAGE_DATETIME, column, rows, key, to); break;
    default: put_words(STORAGE_UNSIGNED, column, rows, key, to); break;
    }
}

enum { ROWS_AT_ONCE = 256, OVERRUN = 8 }; /* words are stored whole, so each key needs room past its end */

static Status encode_some(const SortOrder *order, const Batch *batch, size_t first, Arena *arena, Str *keys) {
    const SortKey *sort_keys = order->keys;
    const Type *types = order->types;
    size_t rows = MIN(ROWS_AT_ONCE, batch->rows - first), sizes[ROWS_AT_ONCE], total = 0;
    for (size_t i = 0; i < rows; i++) sizes[i] = OVERRUN;
    for (size_t k = 0; k < order->count; k++)
        for (size_t i = 0; i < rows; i++)
            sizes[i] += longest_key(&batch->columns[sort_keys[k].column], first + i);
    for (size_t i = 0; i < rows; i++) total += sizes[i];
    TRY(memory_ask(total, "ORDER BY"));
    char *text = arena_bytes(arena, total), *ends[ROWS_AT_ONCE];
    for (size_t i = 0, at = 0; i < rows; at += sizes[i++]) ends[i] = text + at;
    for (size_t k = 0; k < order->count; k++) {
        Vector column = vector_from(&batch->columns[sort_keys[k].column], first);
        put_column(&column, types[sort_keys[k].column], sort_keys[k], rows, (KeyPlaces){ends});
    }
    bool all_short = true;
    for (size_t i = 0, at = 0; i < rows; at += sizes[i++]) {
        keys[i] = str_view_padded(text + at, ends[i] - (text + at));
        all_short &= str_is_short(&keys[i]);
    }
    if (all_short) arena_give_back(arena, text);
    return STATUS_OK;
}

static size_t fixed_width(Type type) {
    return type_storage(type.id) == STORAGE_STRING ? STR_MAX_LENGTH : type.nullable + word_width(type.id);
}

static void encode_short(const SortOrder *order, const Batch *batch, size_t first, size_t length, Str *keys) {
    size_t rows = MIN(ROWS_AT_ONCE, batch->rows - first);
    for (size_t i = 0; i < rows; i++) keys[i] = (Str){.words = {0, length << 56}};
    KeyPlaces to = {.keys = keys};
    for (const SortKey *key = order->keys; key < order->keys + order->count; key++) {
        Vector column = vector_from(&batch->columns[key->column], first);
        put_column(&column, order->types[key->column], *key, rows, to);
        to.offset += fixed_width(order->types[key->column]);
    }
}

Status sort_keys_encode(const SortOrder *order, const Batch *batch, Arena *arena, Str **keys) {
    TRY(memory_ask(batch->rows * sizeof(Str), "ORDER BY"));
    *keys = ARENA_ARRAY(arena, Str, batch->rows);
    size_t length = 0;
    for (size_t k = 0; k < order->count; k++) length += fixed_width(order->types[order->keys[k].column]);
    for (size_t first = 0; first < batch->rows; first += ROWS_AT_ONCE) {
        if (length <= STR_SHORT)
            encode_short(order, batch, first, length, *keys + first);
        else
            TRY(encode_some(order, batch, first, arena, *keys + first));
    }
    return STATUS_OK;
}
