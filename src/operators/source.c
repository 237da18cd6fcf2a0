#include "operators/source.h"

static void set_up_extract(SourceReader *reader, const Operator *op) {
    if (reader->extract) text_reader_free(&reader->text);
    const ExtractStep *extract = &op->step->extract;
    TextColumn *columns = ARENA_NEW(&op->run->arena, TextColumn, extract->fields.count);
    for (size_t f = 0; f < extract->fields.count; f++) {
        const StageField *field = &STEP_ITEMS(op, StageField, extract.fields)[f];
        columns[f] = (TextColumn){STAGE_ITEMS(op->run->stage, char, field->name), field->type,
                                  op->columns[field->column].id != TYPE_NONE};
    }
    text_reader_init(&reader->text, &extract->options, columns, extract->fields.count, SCAN_FASTEST);
    reader->extract = op;
}

/* A batch with the columns that come from the file's path, and room for the others. */
static Batch path_columns(const Operator *op, const StageFile *file, Arena *arena) {
    const StageField *fields = STEP_ITEMS(op, StageField, extract.fields);
    uint32_t *columns = ARENA_NEW(arena, uint32_t, op->column_count);
    Type *types = ARENA_NEW(arena, Type, op->column_count);
    size_t count = 0;
    for (size_t c = 0; c < op->column_count; c++) {
        size_t field = c - count;
        if (field < op->step->extract.fields.count && fields[field].column == c) continue;
        types[count] = op->columns[c];
        columns[count++] = c;
    }
    Batch values = block_decode(STAGE_ITEMS(op->run->stage, char, file->values), types, count, arena);
    Batch batch = batch_new(0, op->column_count, arena);
    for (size_t i = 0; i < count; i++)
        if (types[i].id != TYPE_NONE)
            batch.columns[columns[i]] =
                vector_repeat(types[i].id, vector_get(&values.columns[i], 0), BATCH_ROWS, arena);
    return batch;
}

static Status read_extent(SourceReader *reader, Operator *op, Extent extent) {
    if (reader->extract != op) set_up_extract(reader, op);
    arena_reset(&reader->file_arena);
    Batch batch =
        path_columns(op, &STEP_ITEMS(op, StageFile, extract.files)[extent.file], &reader->file_arena);
    TextFile file = stage_text_file(op->run->stage, op->step, extent.file);
    op->run->stats.bytes_read += MIN(extent.end, file.size) - extent.begin;
    TRY(text_reader_start(&reader->text, &file, extent));
    for (;;) {
        arena_reset(&reader->scratch);
        Batch fields;
        TRY(text_reader_next(&reader->text, &reader->scratch, &fields));
        if (fields.rows == 0) return STATUS_OK;
        batch.rows = fields.rows;
        for (size_t f = 0; f < fields.column_count; f++)
            batch.columns[STEP_ITEMS(op, StageField, extract.fields)[f].column] = fields.columns[f];
        TRY(operator_emit(op, &batch));
    }
}

static Status read_values(SourceReader *reader, Operator *op) {
    const char *block = STEP_ITEMS(op, char, blocks), *end = block + op->step->blocks.count;
    for (; block < end; block += block_header(block).size) {
        arena_reset(&reader->scratch);
        Batch batch = block_decode(block, op->columns, op->column_count, &reader->scratch);
        TRY(operator_emit(op, &batch));
    }
    return STATUS_OK;
}

static Status read_partition(SourceReader *reader, Operator *op, size_t partition) {
    StoreCursor cursor = operator_read_store(op, partition, op->columns, op->column_count);
    for (Batch batch; store_next(&cursor, &reader->scratch, &batch);) TRY(operator_emit(op, &batch));
    return STATUS_OK;
}

Status source_read_piece(SourceReader *reader, StageRun *run, const Piece *piece) {
    Operator *op = &run->operators[piece->source];
    if (op->step->kind == STEP_VALUES) return read_values(reader, op);
    if (op->step->kind == STEP_READ) return read_partition(reader, op, piece->partition);
    Status status = read_extent(reader, op, piece->extent);
    if (status.error) {
        status.error->input_source = piece->source;
        status.error->input_file = piece->extent.file;
    }
    return status;
}

void source_reader_free(SourceReader *reader) {
    if (reader->extract) text_reader_free(&reader->text);
    arena_free(&reader->scratch);
    arena_free(&reader->file_arena);
}
