/* Stores a rowset on the ranks that computed it, for the stages that read it later. */
#include "operators/operator.h"

typedef struct Keep {
    size_t partition;
    Buffer block;
} Keep;

static Status keep_begin_piece(Operator *op, const Piece *piece) {
    ((Keep *)op->state)->partition = piece_index(op, piece);
    return STATUS_OK;
}

static Status keep_push(Operator *op, const Batch *batch) {
    Keep *keep = op->state;
    Batch wanted = batch_keep(batch, op->columns, &op->scratch);
    keep->block.size = 0;
    TRY(block_encode(&wanted, 0, wanted.rows, &keep->block));
    operator_count_block(op, keep->partition, keep->block.bytes);
    return store_add(operator_store(op), keep->partition, keep->block.bytes);
}

static void keep_close(Operator *op) { buffer_free(&((Keep *)op->state)->block); }

const OperatorType keep_operator = {sizeof(Keep), .begin_piece = keep_begin_piece, .push = keep_push,
                                    .close = keep_close};
