/* The numbers of the fields are those of the format's parquet.thrift. */
#include "formats/parquet_write_footer.h"

#include "base/memory.h"

#define BOUND_HEAD offsetof(Bound, bytes)

void parquet_index_group(uint64_t rows, Buffer *index) { buffer_append(index, &rows, sizeof rows); }

void parquet_index_chunk(const ChunkSummary *summary, const Bound bounds[2], Buffer *index) {
    buffer_append(index, summary, sizeof *summary);
    for (size_t i = 0; summary->has_bounds && i < 2; i++)
        buffer_append(index, &bounds[i], BOUND_HEAD + bounds[i].size);
}

typedef struct FooterDraft {
    LeafList leaves;
    bool *has_halves; /* for each leaf */
    Buffer groups;
    uint64_t group_count, rows;
    const char *index; /* what is yet to be read of a part's */
    uint64_t offset;   /* of the next chunk */
} FooterDraft;

static void take(FooterDraft *draft, void *to, size_t size) {
    memcpy(to, draft->index, size);
    draft->index += size;
}

static void put_key_value(Buffer *out, const char *key, const char *value, size_t size) {
    Fields pair = {out};
    field_text(&pair, 1, key);
    field_binary(&pair, 2, value, size);
    fields_end(&pair);
}

static void put_statistics(Fields *meta, const Leaf *leaf, const ChunkSummary *chunk, const Bound bounds[2]) {
    Fields statistics = field_struct(meta, 12);
    field_i64(&statistics, 3, chunk->null_count);
    if (chunk->has_bounds && !leaf_is_exact(leaf, TYPE_DECIMAL)) {
        field_binary(&statistics, 5, bounds[1].bytes, bounds[1].size);
        field_binary(&statistics, 6, bounds[0].bytes, bounds[0].size);
        field_bool(&statistics, 7, bounds[1].is_exact);
        field_bool(&statistics, 8, bounds[0].is_exact);
    }
    if (type_is_real(leaf->type)) field_i64(&statistics, 9, chunk->nan_count);
    fields_end(&statistics);
}

static void put_column_meta(Fields *meta, const Leaf *leaf, const ChunkSummary *chunk, const Bound bounds[2],
                            uint64_t offset) {
    field_i32(meta, 1, leaf->physical);
    field_list(meta, 2, THRIFT_I32, __builtin_popcount(chunk->encodings));
    for (uint32_t rest = chunk->encodings; rest; rest &= rest - 1) put_zigzag(meta->out, __builtin_ctz(rest));
    parquet_put_path(meta, 3, leaf);
    field_i32(meta, 4, parquet_codec(leaf->column->parquet.compression));
    field_i64(meta, 5, chunk->slot_count);
    field_i64(meta, 6, chunk->raw_size);
    field_i64(meta, 7, chunk->size);
    if (chunk->has_bounds && leaf_is_exact(leaf, TYPE_DECIMAL)) {
        field_list(meta, 8, THRIFT_STRUCT, 2);
        put_key_value(meta->out, PARQUET_LEAST_KEY, bounds[0].bytes, bounds[0].size);
        put_key_value(meta->out, PARQUET_GREATEST_KEY, bounds[1].bytes, bounds[1].size);
    }
    field_i64(meta, 9, offset + chunk->dictionary_size);
    if (chunk->dictionary_size) field_i64(meta, 11, offset);
    put_statistics(meta, leaf, chunk, bounds);
}

static ChunkSummary put_chunk(FooterDraft *draft, const Leaf *leaf) {
    ChunkSummary chunk;
    Bound bounds[2] = {0};
    take(draft, &chunk, sizeof chunk);
    for (size_t i = 0; chunk.has_bounds && i < 2; i++) {
        take(draft, &bounds[i], BOUND_HEAD);
        take(draft, bounds[i].bytes, bounds[i].size);
    }
    Fields fields = {&draft->groups};
    field_i64(&fields, 2, 0); /* file_offset, which is required and no longer used */
    Fields meta = field_struct(&fields, 3);
    put_column_meta(&meta, leaf, &chunk, bounds, draft->offset);
    fields_end(&meta);
    fields_end(&fields);
    draft->offset += chunk.size;
    return chunk;
}

static void put_group(FooterDraft *draft) {
    uint64_t rows, start = draft->offset, raw_size = 0;
    take(draft, &rows, sizeof rows);
    Fields group = {&draft->groups};
    field_list(&group, 1, THRIFT_STRUCT, draft->leaves.count);
    for (size_t i = 0; i < draft->leaves.count; i++) {
        ChunkSummary chunk = put_chunk(draft, &draft->leaves.items[i]);
        raw_size += chunk.raw_size;
        draft->has_halves[i] |= chunk.has_halves;
    }
    field_i64(&group, 2, raw_size);
    field_i64(&group, 3, rows);
    field_i64(&group, 5, start);
    field_i64(&group, 6, draft->offset - start);
    fields_end(&group);
    draft->group_count++;
    draft->rows += rows;
}

static Status put_groups(FooterDraft *draft, const WrittenPart *parts, size_t count) {
    for (const WrittenPart *part = parts; part < parts + count; part++) {
        draft->offset = part->offset;
        for (draft->index = part->index; part->index_size && draft->index < part->index + part->index_size;) {
            put_group(draft);
            TRY(memory_ask(draft->groups.size, "the footer of a Parquet file")); /* for its copy */
        }
    }
    if (draft->groups.size <= INT32_MAX / 2) return STATUS_OK;
    return status_hint(run_error("the footer of a Parquet file is larger than the limit of 1 GiB"),
                       "write larger row groups, or several files with {*}");
}

static void put_exact_keys(Fields *file, LeafList leaves) {
    Buffer types = {0};
    for (size_t i = 0; i < leaves.count; i++)
        buffer_printf(&types, "%s%s", i ? "," : "", type_table[leaves.items[i].type].name);
    field_list(file, 5, THRIFT_STRUCT, 2);
    put_key_value(file->out, PARQUET_EXACT_KEY, PARQUET_EXACT_VERSION, strlen(PARQUET_EXACT_VERSION));
    put_key_value(file->out, PARQUET_TYPES_KEY, types.bytes, types.size);
    buffer_free(&types);
}

static void put_file(const WriteSpec *spec, const FooterDraft *draft, Buffer *out) {
    size_t start = out->size;
    Fields file = {out};
    field_i32(&file, 1, 1); /* version */
    parquet_put_schema(&file, 2, spec, draft->leaves, draft->has_halves);
    field_i64(&file, 3, draft->rows);
    field_list(&file, 4, THRIFT_STRUCT, draft->group_count);
    buffer_append(out, draft->groups.bytes, draft->groups.size);
    if (spec->format->parquet.exact) put_exact_keys(&file, draft->leaves);
    field_text(&file, 6, "usql-mpi"); /* created_by */
    field_list(&file, 7, THRIFT_STRUCT, draft->leaves.count);
    for (size_t i = 0; i < draft->leaves.count; i++) {
        Fields order = {out};
        field_empty_struct(&order, COLUMN_ORDER_TYPE);
        fields_end(&order);
    }
    fields_end(&file);
    buffer_append(out, &(uint32_t){out->size - start}, sizeof(uint32_t));
    buffer_append(out, PARQUET_MAGIC, PARQUET_MAGIC_SIZE);
}

Status parquet_put_footer(const WriteSpec *spec, LeafList leaves, const WrittenPart *parts, size_t count,
                          Buffer *out) {
    FooterDraft draft = {leaves, memory_zeroed(leaves.count * sizeof(bool))};
    Status status = put_groups(&draft, parts, count);
    if (!status.error) put_file(spec, &draft, out);
    buffer_free(&draft.groups);
    memory_free(draft.has_halves);
    return status;
}
