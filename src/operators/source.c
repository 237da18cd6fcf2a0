#include "operators/source.h"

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
    FOR_EACH_STORED(batch, &cursor, &reader->scratch) TRY(operator_emit(op, &batch));
    return STATUS_OK;
}

Status source_read_piece(SourceReader *reader, StageRun *run, const Piece *piece) {
    Operator *op = &run->operators[piece->source];
    if (op->step->kind == STEP_VALUES) return read_values(reader, op);
    if (op->step->kind == STEP_READ) return read_partition(reader, op, piece->partition);
    return extract_read_piece(&reader->extract, op, piece);
}

void source_reader_free(SourceReader *reader) {
    extract_reader_free(&reader->extract);
    arena_free(&reader->scratch);
}
