#include "formats/parquet_write_values.h"

#include "column/bytes.h"
#include "column/calendar.h"
#include "column/collection.h"
#include "formats/parquet_write_decimals.h"

static LeafRows flat_rows(const Leaf *leaf, const Vector *column, size_t rows, Arena *scratch) {
    LeafRows out = {.slot_count = rows, .count = rows, .values = {.type = leaf->type, .data = column->data}};
    if (!leaf->is_optional) return out;
    uint8_t *restrict definitions = arena_alloc(scratch, rows);
    out.definitions = memset(definitions, 1, rows);
    const uint8_t *restrict nulls = vector_without_needless_nulls(*column, rows).nulls;
    if (!nulls) return out;
    for (size_t i = 0; i < rows; i++) definitions[i] = !nulls[i];
    out.values = vector_new(leaf->type, rows, scratch);
    size_t count = 0;
    if (holds_text(leaf->type))
        for (size_t i = 0; i < rows; count += !nulls[i++]) out.values.str[count] = column->str[i];
    else
        for (size_t i = 0; i < rows; count += !nulls[i++]) out.values.u64[count] = column->u64[i];
    out.count = count;
    return out;
}

typedef struct Shredder {
    const Leaf *leaf;
    uint8_t *repetitions, *definitions;
    LeafRows rows;
} Shredder;

static void add_slot(Shredder *self, uint8_t repetition, uint8_t definition) {
    self->repetitions[self->rows.slot_count] = repetition;
    self->definitions[self->rows.slot_count++] = definition;
}

static ArrayView open_items(const Str *collection, StepKind kind) {
    ArrayView view = array_open(collection);
    if (kind == STEP_ITEMS || view.count == 0) return view;
    Str items = array_str(&view, kind == STEP_VALUES);
    return array_open(&items);
}

/* `value` is reached by `depth` steps, and all that is around it gives the level `definition`. */
static void shred(Shredder *self, Value value, size_t depth, uint8_t repetition, uint8_t definition) {
    if (value.is_null) {
        add_slot(self, repetition, definition);
    } else if (depth == self->leaf->depth) {
        add_slot(self, repetition, self->leaf->max_definition);
        vector_set(&self->rows.values, self->rows.count++, value);
    } else {
        const LeafStep *step = &self->leaf->steps[depth];
        ArrayView items = open_items(&value.str, step->kind);
        definition += step->is_optional;
        if (items.count == 0) add_slot(self, repetition, definition);
        for (size_t i = 0; i < items.count; i++)
            shred(self, array_item(&items, i, step->part), depth + 1, i ? depth + 1 : repetition,
                  definition + 1);
    }
}

static LeafRows nested_rows(const Leaf *leaf, const Vector *column, size_t rows, Arena *scratch) {
    size_t most = rows + str_long_bytes(column->str, rows) / sizeof(uint64_t); /* each item takes a word */
    Shredder self = {leaf, arena_alloc(scratch, most), arena_alloc(scratch, most)};
    self.rows = (LeafRows){0, self.repetitions, self.definitions, 0, vector_new(leaf->type, most, scratch)};
    for (size_t i = 0; i < rows; i++) shred(&self, vector_get(column, i), 0, 0, 0);
    return self.rows;
}

/* What is finer than the unit is cut, before 1970 too. */
ALWAYS_INLINE void count_units(const uint64_t *values, size_t count, uint64_t ticks_per_unit, uint64_t *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = (uint64_t)datetime_ticks(values[i]) / ticks_per_unit - UNIX_EPOCH_TICKS / ticks_per_unit;
}

static void store_datetimes(const Leaf *leaf, const uint64_t *values, size_t count, uint64_t *out) {
    if (leaf->exact)
        for (size_t i = 0; i < count; i++) out[i] = exact_datetime_store(values[i]);
    else if (leaf->column->parquet.time_unit == PARQUET_DAYS)
        count_units(values, count, TICKS_PER_DAY, out);
    else if (leaf->column->parquet.time_unit == PARQUET_MILLIS)
        count_units(values, count, TICKS_PER_MILLISECOND, out);
    else
        count_units(values, count, TICKS_PER_MICROSECOND, out);
}

static Status store_decimals(const Leaf *leaf, const Str *values, size_t count, Arena *scratch, Vector out) {
    if (!leaf_holds_bytes(leaf)) return parquet_decimal_words(leaf->column, values, count, out.i64);
    if (!leaf->exact)
        return parquet_decimal_bytes(leaf->column, values, count, leaf->width, scratch, out.str);
    for (size_t i = 0; i < count; i++) out.str[i] = exact_decimal_store(&values[i]);
    return STATUS_OK;
}

Status parquet_stored_rows(const Leaf *leaf, const Vector *column, size_t rows, Arena *scratch,
                           LeafRows *out) {
    *out = (leaf->depth ? nested_rows : flat_rows)(leaf, column, rows, scratch);
    const Vector values = out->values;
    out->values.type = leaf_holds_bytes(leaf) ? TYPE_BYTES : TYPE_ULONG;
    if (leaf->type != TYPE_DATETIME && leaf->type != TYPE_DECIMAL && leaf->type != TYPE_GUID)
        return STATUS_OK;
    out->values = vector_new(out->values.type, out->count, scratch);
    if (leaf->type == TYPE_DECIMAL) return store_decimals(leaf, values.str, out->count, scratch, out->values);
    if (leaf->type == TYPE_DATETIME)
        store_datetimes(leaf, values.u64, out->count, out->values.u64);
    else
        for (size_t i = 0; i < out->count; i++) out->values.str[i] = guid_key(&values.str[i]);
    return STATUS_OK;
}
