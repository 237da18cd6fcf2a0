/* Drops most of a join's probe rows that have no partner, before they are shuffled. Its store has the keys
 * of the whole build side. */
#include "base/memory.h"
#include "operators/key_sieve.h"
#include "operators/operator.h"

enum { RESTING_BATCHES = 15 };

typedef struct Sieve {
    KeySieve keys;
    size_t resting; /* batches to pass on untested, since testing the last one was not worth it */
} Sieve;

static Status sieve_begin_piece(Operator *op, const Piece *piece __attribute__((unused))) {
    Sieve *sieve = op->state;
    if (sieve->keys.words) return STATUS_OK;
    StoreCursor build =
        operator_read_store(op, 0, STEP_ITEMS(op, Type, held_columns), op->step->held_columns.count);
    uint64_t room = MIN(cursor_partition(&build)->rows, op->share / SIEVE_BYTES_PER_KEY);
    TRY(memory_ask(room * SIEVE_BYTES_PER_KEY, "the keys of a join"));
    key_sieve_start(&sieve->keys, room);
    FOR_EACH_STORED(batch, &build, &op->scratch) {
        Batch keys =
            batch_pick(&batch, STEP_ITEMS(op, uint32_t, join.build_keys), op->step->keys.count, &op->scratch);
        key_sieve_add(&sieve->keys, &keys, &op->scratch);
        TRY(op->run->exchange->poll(op->run->exchange));
    }
    return STATUS_OK;
}

static Status sieve_push(Operator *op, const Batch *batch) {
    Sieve *sieve = op->state;
    if (sieve->resting > 0) {
        sieve->resting--;
        return operator_emit(op, batch);
    }
    Batch keys = operator_keys(op, batch);
    Selection passed = key_sieve_pass(&sieve->keys, &keys, &op->scratch);
    if (passed.count > batch->rows - batch->rows / 4) sieve->resting = RESTING_BATCHES;
    Batch wanted = batch_keep(batch, op->columns, &op->scratch);
    Batch kept = batch_gather(&wanted, passed, &op->scratch);
    return operator_emit(op, &kept);
}

static void sieve_close(Operator *op) { key_sieve_free(&((Sieve *)op->state)->keys); }

const OperatorType sieve_operator = {sizeof(Sieve), .begin_piece = sieve_begin_piece, .push = sieve_push,
                                     .close = sieve_close};
