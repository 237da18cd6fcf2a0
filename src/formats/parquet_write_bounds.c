#include "formats/parquet_write_bounds.h"

#include <math.h>

#include "column/cursor.h"
#include "column/order.h"

enum { LEAST, GREATEST };

static void widen_integers(Bounds *bounds, const Leaf *leaf, const int64_t *values, size_t count) {
    const int64_t flip = leaf->type == TYPE_ULONG || leaf_is_exact(leaf, TYPE_DATETIME) ? INT64_MIN : 0;
    int64_t least = bounds->is_set ? bounds->ends[LEAST].i64 ^ flip : INT64_MAX;
    int64_t greatest = bounds->is_set ? bounds->ends[GREATEST].i64 ^ flip : INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, values[i] ^ flip);
        greatest = MAX(greatest, values[i] ^ flip);
    }
    bounds->ends[LEAST].i64 = least ^ flip;
    bounds->ends[GREATEST].i64 = greatest ^ flip;
    bounds->is_set = true;
}

static void widen_reals(Bounds *bounds, const double *values, size_t count) {
    double least = bounds->is_set ? bounds->ends[LEAST].f64 : INFINITY;
    double greatest = bounds->is_set ? bounds->ends[GREATEST].f64 : -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    bounds->ends[LEAST].f64 = least == 0 ? -0.0 : least; /* as the format asks */
    bounds->ends[GREATEST].f64 = greatest == 0 ? 0.0 : greatest;
    bounds->is_set = least <= greatest;
}

static inline Decimal load_decimal(const Str *stored) {
    Str value;
    exact_decimal_load(stored, &value);
    return decimal_unpack(&value);
}

static inline bool decimal_is_below(Decimal a, Decimal b) {
    if (UNLIKELY(a.scale != b.scale)) return decimal_compare(a, b) < 0;
    __int128_t a_sign = -(__int128_t)a.negative, b_sign = -(__int128_t)b.negative;
    return ((__int128_t)a.magnitude ^ a_sign) - a_sign < ((__int128_t)b.magnitude ^ b_sign) - b_sign;
}

static void widen_exact_decimals(Bounds *bounds, const Str *values, size_t count) {
    Str *least = &bounds->ends[LEAST].str, *greatest = &bounds->ends[GREATEST].str;
    if (!bounds->is_set) *least = *greatest = values[0];
    bounds->is_set = true;
    for (size_t i = 0; i < count; i++) {
        Decimal d = load_decimal(&values[i]);
        if (decimal_is_below(d, load_decimal(least))) *least = values[i];
        if (decimal_is_below(load_decimal(greatest), d)) *greatest = values[i];
    }
}

/* The first 15 bytes, as a number that sorts as they do. `flip` is the sign bit if they are a signed number.
 */
static inline __uint128_t head_of(const Str *s, uint64_t flip) {
    const char *bytes = str_bytes(s);
    uint64_t high = __builtin_bswap64(load_u64(bytes)), low = __builtin_bswap64(load_u64(bytes + 8));
    return (__uint128_t)(high ^ flip) << 64 | low >> 8;
}

/* Cutting keeps the order, so it is enough to keep a byte more than is written. */
static void keep_end(Bounds *bounds, size_t end, Str value) {
    size_t size = MIN(str_length(&value), BOUND_BYTES + 1);
    bounds->ends[end].str = str_view(memmove(bounds->kept[end].bytes, str_bytes(&value), size), size);
}

static void widen_bytes(Bounds *bounds, const Leaf *leaf, const Str *values, size_t count) {
    const uint64_t flip = leaf->type == TYPE_DECIMAL ? SIGN_BIT : 0;
    const Str *least = bounds->is_set ? &bounds->ends[LEAST].str : values;
    const Str *greatest = bounds->is_set ? &bounds->ends[GREATEST].str : values;
    __uint128_t least_head = head_of(least, flip), greatest_head = head_of(greatest, flip);
    for (const Str *s = values; s < values + count; s++) {
        __uint128_t head = head_of(s, flip);
        if (UNLIKELY(head <= least_head) && (head < least_head || str_compare(s, least) < 0)) {
            least = s;
            least_head = head;
        }
        if (UNLIKELY(head >= greatest_head) && (head > greatest_head || str_compare(s, greatest) > 0)) {
            greatest = s;
            greatest_head = head;
        }
    }
    keep_end(bounds, LEAST, *least);
    keep_end(bounds, GREATEST, *greatest);
    bounds->is_set = true;
}

void parquet_widen_bounds(Bounds *bounds, const Leaf *leaf, const Vector *values, size_t count) {
    if (count == 0) return;
    if (leaf_is_exact(leaf, TYPE_DECIMAL))
        widen_exact_decimals(bounds, values->str, count);
    else if (leaf_holds_bytes(leaf))
        widen_bytes(bounds, leaf, values->str, count);
    else if (type_is_real(leaf->type))
        widen_reals(bounds, values->f64, count);
    else
        widen_integers(bounds, leaf, values->i64, count);
}

/* Drops the last byte, or the last character of text. */
static void drop_last(Bound *bound, bool is_text) {
    do bound->size--;
    while (is_text && bound->size > 0 && utf8_is_trail(bound->bytes[bound->size]));
}

/* Makes it greater than all that starts with it. Text stays valid UTF-8. */
static bool round_up_bound(Bound *bound, bool is_text) {
    for (; bound->size > 0; drop_last(bound, is_text)) {
        uint8_t *last = (uint8_t *)&bound->bytes[bound->size - 1];
        if (is_text ? *last == 0x7F || *last == 0xBF : *last == 0xFF) continue;
        ++*last;
        return true;
    }
    return false;
}

static Bound spell(const Value *value, const Leaf *leaf) {
    Bound bound = {.size = MAX(leaf->width, 1), .is_exact = true};
    if (leaf_is_exact(leaf, TYPE_DECIMAL)) {
        bound.size = decimal_print(load_decimal(&value->str), bound.bytes);
    } else if (leaf_holds_bytes(leaf)) {
        bound.size = str_length(&value->str);
        memcpy(bound.bytes, str_bytes(&value->str), bound.size);
        bound.is_exact = bound.size <= BOUND_BYTES;
        if (!bound.is_exact) drop_last(&bound, leaf->type == TYPE_STRING);
    } else if (leaf->type == TYPE_FLOAT) {
        memcpy(bound.bytes, &(float){(float)value->f64}, sizeof(float));
    } else {
        store_u64(bound.bytes, value->u64);
    }
    return bound;
}

bool parquet_spell_bounds(const Bounds *bounds, const Leaf *leaf, Bound out[2]) {
    if (!bounds->is_set) return false;
    for (size_t end = LEAST; end <= GREATEST; end++) out[end] = spell(&bounds->ends[end], leaf);
    return out[GREATEST].is_exact || round_up_bound(&out[GREATEST], leaf->type == TYPE_STRING);
}
