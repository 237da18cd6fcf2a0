/* An entry of a leaf has two levels. The repetition level r says that it adds an item to the list at depth r,
 * or starts a row if r is 0. The definition level says how much of the way to the leaf is there. The lists
 * are built from the innermost out. */
#include "formats/parquet_nested.h"

#include "base/memory.h"
#include "column/map.h"

#define ITEMS_PURPOSE "the items of a Parquet column"
enum { ENTRIES_AHEAD = 8 * BATCH_ROWS };

typedef struct Entry {
    uint8_t repetition, definition;
} Entry;

/* One leaf's part of some rows. */
typedef struct Entries {
    Buffer levels, values; /* the values have no nulls between them */
    const LeafReader *leaf;
} Entries;

static size_t entry_count(const Entries *entries) { return entries->levels.size / sizeof(Entry); }
static const Entry *entry_list(const Entries *entries) { return (const Entry *)entries->levels.bytes; }

static size_t held_count(const LeafReader *leaf) {
    return leaf->levels.size / sizeof(Entry) - leaf->levels_used;
}
static const Entry *held_entries(const LeafReader *leaf) {
    return (Entry *)leaf->levels.bytes + leaf->levels_used;
}

/* Decodes more levels, all of one page, if none is left. */
static Status hold_entries(LeafReader *leaf, Arena *scratch) {
    if (held_count(leaf) > 0) return STATUS_OK;
    TRY(parquet_leaf_fill(leaf, scratch));
    const SchemaLeaf *schema = leaf->conversion.leaf;
    size_t count = MIN(leaf->page_left, ENTRIES_AHEAD);
    leaf->levels.size = leaf->levels_used = 0;
    Entry *entries = (Entry *)buffer_reserve(&leaf->levels, count * sizeof(Entry));
    for (size_t at = 0; at < count; at += BATCH_ROWS) {
        uint32_t repetitions[BATCH_ROWS], definitions[BATCH_ROWS];
        size_t step = MIN(BATCH_ROWS, count - at);
        TRY(parquet_read_levels(&leaf->repetitions, schema->repetition, step, repetitions));
        TRY(parquet_read_levels(&leaf->definitions, schema->definition, step, definitions));
        for (size_t i = 0; i < step; i++) entries[at + i] = (Entry){repetitions[i], definitions[i]};
    }
    leaf->levels.size = count * sizeof(Entry);
    leaf->page_left -= count;
    return STATUS_OK;
}

static bool has_more(const LeafReader *leaf) {
    return held_count(leaf) || leaf->page_left || leaf->chunk_left;
}

static Status bad_levels(void) { return parquet_damaged("its levels do not make whole rows"); }

Status parquet_nested_limit(ColumnReader *reader, Arena *scratch, size_t *rows) {
    for (LeafReader *leaf = reader->leaves; leaf < reader->leaves + reader->leaf_count; leaf++) {
        TRY(hold_entries(leaf, scratch));
        const Entry *entries = held_entries(leaf);
        if (entries->repetition != 0) return bad_levels();
        size_t starts = 0;
        for (size_t i = 0, count = held_count(leaf); i < count; i++) starts += entries[i].repetition == 0;
        *rows = MIN(*rows, starts);
    }
    return STATUS_OK;
}

Status parquet_nested_end(const ColumnReader *reader) {
    for (size_t i = 0; i < reader->leaf_count; i++)
        if (has_more(&reader->leaves[i])) return bad_levels();
    return STATUS_OK;
}

/* The row of the entry that is number `index` among those that repeat at `depth` or less and are defined to
 * `definition` or more. */
static size_t row_of(const Entries *entries, unsigned depth, unsigned definition, size_t index) {
    size_t starts = 0;
    for (const Entry *entry = entry_list(entries);; entry++) {
        starts += entry->repetition == 0;
        if (entry->repetition <= depth && entry->definition >= definition && index-- == 0) return starts - 1;
    }
}

/* Moves `count` held entries, with their values. */
static Status take_entries(LeafReader *leaf, size_t count, Arena *scratch, Entries *out) {
    const SchemaLeaf *schema = leaf->conversion.leaf;
    const Entry *entries = held_entries(leaf);
    size_t values = 0, size = value_size(leaf->conversion.type.id);
    for (size_t i = 0; i < count; i++) values += entries[i].definition == schema->definition;
    TRY(memory_ask(out->levels.size + out->values.size, ITEMS_PURPOSE));
    buffer_append(&out->levels, entries, count * sizeof(Entry));
    leaf->levels_used += count;
    Str *taken = (Str *)buffer_reserve(&out->values, values * size);
    Status status = parquet_leaf_values(leaf, values, scratch, taken);
    if (fault_has_index(status))
        return fault_at(status, row_of(out, UINT8_MAX, schema->definition,
                                       out->values.size / size + status.error->input_offset));
    out->values.size += values * size;
    bool outlive_page = held_count(leaf) == 0 && size == sizeof(Str) && !leaf->is_indexed;
    if (status.error || !outlive_page) return status;
    TRY(memory_ask(str_long_bytes(taken, values), ITEMS_PURPOSE));
    for (size_t i = 0; i < values; i++) taken[i] = str_keep(taken[i], scratch);
    return STATUS_OK;
}

/* Only the start of the next row shows that one has ended, and that may be on the next page. */
static Status take_rows(LeafReader *leaf, size_t rows, Arena *scratch, Entries *out) {
    out->leaf = leaf;
    while (has_more(leaf)) {
        TRY(hold_entries(leaf, scratch));
        const Entry *entries = held_entries(leaf);
        size_t count = 0, held = held_count(leaf);
        for (; count < held && (rows > 0 || entries[count].repetition > 0); count++)
            rows -= entries[count].repetition == 0;
        TRY(take_entries(leaf, count, scratch, out));
        if (count < held) break;
    }
    return STATUS_OK;
}

static unsigned outer_definition(const Nest *nest) { return nest->outer ? nest->outer->definition : 0; }

/* The leaf's values and nulls, which are the items of `nest`. */
static Status leaf_items(const Entries *entries, const Nest *nest, Arena *scratch, Vector *items) {
    const Conversion *conversion = &entries->leaf->conversion;
    size_t total = entry_count(entries), count = 0;
    TRY(memory_ask(total * sizeof(Value), ITEMS_PURPOSE));
    uint8_t *nulls = arena_alloc(scratch, total);
    for (const Entry *entry = entry_list(entries), *end = entry + total; entry < end; entry++) {
        nulls[count] = entry->definition < conversion->leaf->definition;
        count += entry->definition >= nest->definition;
    }
    const uint8_t *null = memchr(nulls, 1, count);
    *items = (Vector){conversion->type.id, .data = entries->values.bytes};
    if (!null) return STATUS_OK;
    bool is_key = conversion->leaf == nest->key;
    if (is_key || !conversion->type.nullable)
        return fault_at(is_key ? run_error("the key of a map cannot be null")
                               : parquet_null_error(conversion->type),
                        row_of(entries, UINT8_MAX, nest->definition, null - nulls));
    *items = vector_new(items->type, count, scratch);
    items->nulls = nulls;
    parquet_spread(entries->values.bytes, count, items);
    return STATUS_OK;
}

/* The lists of one depth. List i has the items from starts[i] up to starts[i + 1]. */
typedef struct Lists {
    size_t count;
    size_t *starts;
    uint8_t *nulls;
} Lists;

static Status find_lists(const Entries *entries, const Nest *nest, unsigned depth, Arena *scratch,
                         Lists *lists) {
    size_t total = entry_count(entries), count = 0, items = 0;
    TRY(memory_ask(total * (sizeof(size_t) + sizeof(Value)), ITEMS_PURPOSE));
    size_t *starts = ARENA_ARRAY(scratch, size_t, total + 1);
    uint8_t *nulls = arena_alloc(scratch, total);
    unsigned outer = outer_definition(nest), own = nest->definition;
    bool was_inside = false, is_bad = false;
    for (const Entry *entry = entry_list(entries), *end = entry + total; entry < end; entry++) {
        bool is_inside = entry->definition >= own;
        is_bad |= (entry->repetition >= depth) & !(is_inside & was_inside);
        starts[count] = items, nulls[count] = entry->definition + 1U < own;
        count += (entry->repetition < depth) & (entry->definition >= outer);
        items += (entry->repetition <= depth) & is_inside;
        was_inside = is_inside;
    }
    starts[count] = items;
    *lists = (Lists){count, starts, nulls};
    return is_bad ? bad_levels() : STATUS_OK;
}

/* Replaces the items by the arrays that hold them, or by maps if there are keys. */
static Status pack_lists(const Lists *lists, const Vector *keys, Arena *scratch, Vector *items) {
    Vector out = vector_new(keys ? TYPE_MAP : TYPE_ARRAY, lists->count, scratch);
    out.nulls = lists->nulls;
    for (size_t i = 0; i < lists->count; i++) {
        size_t first = lists->starts[i], count = lists->starts[i + 1] - first;
        if (keys && !lists->nulls[i])
            TRY(map_pack(keys, items, first, count, scratch, scratch, &out.str[i]));
        else
            TRY(array_pack(items, first, count, scratch, &out.str[i]));
    }
    *items = vector_without_needless_nulls(out, lists->count);
    return STATUS_OK;
}

static Status find_keys(const Entries *entries, const Nest *nest, unsigned depth, const Lists *maps,
                        Arena *scratch, Vector *keys) {
    Lists own;
    TRY(find_lists(entries, nest, depth, scratch, &own));
    if (own.count != maps->count ||
        memcmp(own.starts, maps->starts, (own.count + 1) * sizeof *own.starts) != 0)
        return parquet_damaged("a map has not as many keys as values");
    return leaf_items(entries, nest, scratch, keys);
}

static Status assemble(ColumnReader *reader, size_t rows, Entries *entries, Arena *scratch, Vector *out) {
    for (size_t i = 0; i < reader->leaf_count; i++)
        TRY(take_rows(&reader->leaves[i], rows, scratch, &entries[i]));
    TRY(leaf_items(entries, reader->column->nest, scratch, out));
    const Entries *key_entries = entries;
    unsigned depth = reader->column->leaf->repetition;
    for (const Nest *nest = reader->column->nest; nest; nest = nest->outer, depth--) {
        Lists lists;
        Vector keys;
        TRY(find_lists(entries, nest, depth, scratch, &lists));
        if (nest->key) TRY(find_keys(++key_entries, nest, depth, &lists, scratch, &keys));
        TRY(pack_lists(&lists, nest->key ? &keys : NULL, scratch, out));
    }
    return STATUS_OK;
}

Status parquet_nested_rows(ColumnReader *reader, size_t rows, Arena *scratch, Vector *out) {
    Entries *entries = ARENA_NEW(scratch, Entries, reader->leaf_count);
    Status status = assemble(reader, rows, entries, scratch, out);
    for (size_t i = 0; i < reader->leaf_count; i++) {
        buffer_free(&entries[i].levels);
        buffer_free(&entries[i].values);
    }
    return status;
}
