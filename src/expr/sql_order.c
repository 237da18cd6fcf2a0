/* The functions that the dialect's queries are lowered to: keys, orders, positions and spans of time. */
#include "base/memory.h"
#include "column/calendar.h"
#include "column/collection.h"
#include "column/decimal.h"
#include "column/order.h"
#include "column/shape.h"
#include "expr/sql_kernel.h"

enum { MARK_END, MARK_NULL, MARK_VALUE };

static Type item_type(Type type, size_t index) { return type_part(type, type.id == TYPE_STRUCT ? index : 0); }

static void append_byte(Buffer *out, uint8_t byte) { buffer_append(out, &byte, 1); }

static void append_word(Buffer *out, uint64_t word) {
    word = __builtin_bswap64(word);
    buffer_append(out, &word, sizeof word);
}

/* UTF-8 has no byte 0xFF, so adding one to each leaves 0 to end the text. */
static void append_text(Buffer *out, const Str *text) {
    size_t at = out->size;
    buffer_append(out, str_bytes(text), str_length(text));
    for (; at < out->size; at++) ((uint8_t *)out->bytes)[at]++;
    append_byte(out, MARK_END);
}

/* All values of one type have one scale. */
static void append_decimal(Buffer *out, Decimal value) {
    __uint128_t number = value.negative ? -value.magnitude : value.magnitude;
    append_word(out, (uint64_t)(number >> 64) ^ SIGN_BIT);
    append_word(out, (uint64_t)number);
}

/* Bytes that compare as the value does: null first, NaN last, and nested values item by item. Those of one
 * value never start those of another. */
static void append_order(Buffer *out, Type type, Value value) {
    Storage storage = type_storage(type.id);
    append_byte(out, value.is_null ? MARK_NULL : MARK_VALUE);
    if (value.is_null) return;
    if (sql_is_nested(type)) {
        ArrayView items = array_open(&value.str);
        for (size_t i = 0; i < items.count; i++)
            append_order(out, item_type(type, i), array_item(&items, i, item_type(type, i).id));
        append_byte(out, MARK_END);
    } else if (type.id == TYPE_DECIMAL) {
        append_decimal(out, decimal_unpack(&value.str));
    } else if (storage == STORAGE_STRING) {
        append_text(out, &value.str);
    } else { /* NaN's order form is 0, so one less is the greatest */
        append_word(out, order_form(storage, key_form(storage, value.u64)) - (storage == STORAGE_REAL));
    }
}

/* With `datum`, the value and its length follow. */
ROW_KERNEL(order_bytes) {
    Buffer *bytes = call->buffer;
    bytes->size = 0;
    const Str *value = arg_str(call, 0, i);
    uint64_t length = str_length(value);
    append_order(bytes, arg_type(call), arg_value(call, 0, i));
    if (call->builtin->datum) {
        buffer_append(bytes, str_bytes(value), length);
        buffer_append(bytes, &length, sizeof length);
    }
    TRY(memory_ask(bytes->size, "comparing nested values"));
    out->str[i] = str_keep(str_view(bytes->bytes, bytes->size), call->text);
    return STATUS_OK;
}

ROW_KERNEL(without_order) {
    const Str *both = arg_str(call, 0, i);
    const char *end = str_bytes(both) + str_length(both) - sizeof(uint64_t);
    out->str[i] = str_view(end - load_u64(end), load_u64(end));
    return STATUS_OK;
}

/* Packs a nested value anew, since equal ones may be laid out differently. */
static Status make_key(Type type, Value *value, Arena *scratch, Arena *arena) {
    if (value->is_null) return STATUS_OK;
    if (type_is_real(type.id)) value->u64 = key_form(STORAGE_REAL, value->u64);
    if (!sql_is_nested(type)) return STATUS_OK;
    ArrayView view = array_open(&value->str);
    TRY(memory_ask(view.count * (sizeof(Vector) + sizeof(Value)), "comparing nested values"));
    Vector *items = ARENA_NEW(scratch, Vector, view.count);
    Value *values = ARENA_NEW(scratch, Value, view.count);
    uint8_t *nulls = ARENA_NEW(scratch, uint8_t, view.count);
    for (size_t i = 0; i < view.count; i++) {
        Type part = item_type(type, i);
        Value item = array_item(&view, i, part.id);
        nulls[i] = item.is_null;
        if (!item.is_null) TRY(make_key(part, &item, scratch, scratch));
        if (!item.is_null) values[i] = item;
        items[i] = (Vector){part.id, .nulls = &nulls[i], .str = &values[i].str};
    }
    return array_pack_row(items, view.count, 0, arena, &value->str);
}

static Status nested_keys(const Call *call, Vector *out) {
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < call->rows && !status.error; i++, arena_reset(&scratch)) {
        Value value = arg_value(call, 0, i);
        status = make_key(arg_type(call), &value, &scratch, call->text);
        out->str[i] = value.str;
    }
    arena_free(&scratch);
    return status;
}

ROW_KERNEL(positions) {
    size_t count = array_count(arg_str(call, 0, i));
    call->buffer->size = 0;
    for (uint64_t p = 0; p < count; p++) buffer_append(call->buffer, &p, sizeof p);
    return array_pack(&(Vector){TYPE_INT, .data = call->buffer->bytes}, 0, count, call->text, &out->str[i]);
}

/* The start of the span of y ticks that holds x, where one starts with 1970. */
static inline int64_t span_start(int64_t ticks, int64_t length) {
    int64_t past = (ticks - UNIX_EPOCH_TICKS) % length;
    return MAX(ticks - past - (past < 0 ? length : 0), 0);
}

MAP2(window_start, i64, i64, span_start(x, y))
MAP2(window_end, i64, i64, MIN(x + y, DATETIME_MAX_TICKS))

#define ROW(name, function, ...) \
    { name, OPERATOR, TYPE_NONE, {PARAM_ANY}, function, NULL_GIVES_NULL, .repeats = true, __VA_ARGS__ }

const Builtin sql_order_builtins[] = {
    ROW("sql.nested key", nested_keys),
    ROW("sql.order form", order_bytes),
    ROW("sql.with order", order_bytes, .datum = true),
    ROW("sql.without order", without_order),
    ROW("sql.positions", positions),
    ROW("sql.row position", kernel_cast, .never_fails = true),
    ROW("sql.window start", window_start, .never_fails = true),
    ROW("sql.window end", window_end, .never_fails = true),
    {0},
};
