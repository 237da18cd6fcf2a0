/* A partition's values, as they are stored and as they are shown. */
#include <stdlib.h>

#include "base/buffer.h"
#include "catalog/items.h"
#include "column/decimal.h"
#include "column/order.h"
#include "column/print.h"

enum { GUID_BYTES = 16 };

static TypeId key_type(const CatalogTable *table, size_t key) {
    return table->columns[catalog_column_by_id(table, table->partitioning.keys[key].column_id)].type.id;
}

static void append_hex(Buffer *text, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) buffer_printf(text, "%02x", ((const unsigned char *)bytes)[i]);
}

/* Each value is "-" for null or else its bytes in hexadecimal, and then a comma. */
static const char *write_values(Catalog *catalog, const CatalogTable *table, const Value *values,
                                bool as_key) {
    Buffer text = {0};
    for (size_t i = 0; i < table->partitioning.count; i++) {
        TypeId type = key_type(table, i);
        Value value = values[i];
        if (type == TYPE_DECIMAL)
            value.str = as_key ? decimal_key(&value.str) : decimal_pack(decimal_unpack(&value.str));
        if (as_key) value.u64 = key_form(type_storage(type), value.u64);
        if (value.is_null)
            buffer_printf(&text, "-");
        else if (type_storage(type) == STORAGE_STRING)
            append_hex(&text, str_bytes(&value.str), str_length(&value.str));
        else
            append_hex(&text, &(uint64_t){__builtin_bswap64(value.u64)}, sizeof(uint64_t));
        buffer_printf(&text, ",");
    }
    return buffer_take_text(&text, catalog->arena);
}

const char *catalog_partition_name(Catalog *catalog, const CatalogTable *table, const Value *values) {
    return write_values(catalog, table, values, true);
}

const char *write_partition_values(Catalog *catalog, const CatalogTable *table, const Value *values) {
    return write_values(catalog, table, values, false);
}

static bool read_value(Arena *arena, TypeId type, const char *text, size_t length, Value *value) {
    *value = (Value){.is_null = length == 1 && *text == '-'};
    if (value->is_null) return true;
    if (length % 2 || strspn(text, "0123456789abcdef") != length) return false;
    size_t size = length / 2;
    char *bytes = arena_bytes(arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    if (type_storage(type) != STORAGE_STRING) {
        if (size == sizeof(uint64_t)) value->u64 = __builtin_bswap64(load_u64(bytes));
        return size == sizeof(uint64_t);
    }
    value->str = str_view(bytes, size);
    if (type == TYPE_DECIMAL)
        return size == DECIMAL_BYTES && decimal_unpack(&value->str).scale <= DECIMAL_MAX_SCALE;
    return type != TYPE_GUID || size == GUID_BYTES;
}

bool read_partition_values(Catalog *catalog, const CatalogTable *table, const char *text, const Value **out) {
    Value *values = ARENA_NEW(catalog->arena, Value, table->partitioning.count);
    for (size_t i = 0; i < table->partitioning.count; i++) {
        const char *comma = strchr(text, ',');
        if (!comma || !read_value(catalog->arena, key_type(table, i), text, comma - text, &values[i]))
            return false;
        text = comma + 1;
    }
    if (!*text) *out = values;
    return !*text;
}

const char *catalog_value_text(TypeId type, Value value, Arena *arena) {
    if (value.is_null) return NULL;
    if (type == TYPE_STRING) return arena_text(arena, str_bytes(&value.str), str_length(&value.str));
    if (type == TYPE_BYTES) {
        Buffer text = {0};
        append_hex(&text, str_bytes(&value.str), str_length(&value.str));
        return buffer_take_text(&text, arena);
    }
    Vector one = vector_repeat(type, value, 1, arena);
    Cell *cell = ARENA_NEW(arena, Cell, 1);
    print_column(&one, 1, cell, 1);
    return arena_text(arena, cell->text, cell->length);
}

const char *catalog_label_text(Catalog *catalog, const CatalogEntry *table, const Value *values) {
    Buffer text = {0};
    for (size_t i = 0; i < table->table->partitioning.count; i++) {
        TypeId type = key_type(table->table, i);
        const char *value = catalog_value_text(type, values[i], catalog->arena);
        buffer_printf(&text, "%s%s", i ? ", " : "(",
                      !value                ? "null"
                      : type == TYPE_STRING ? quote_value(value, strlen(value)).text
                                            : value);
    }
    buffer_printf(&text, ") of %s", catalog_full_name(catalog, table));
    return buffer_take_text(&text, catalog->arena);
}
