/* An operator is one rank's state for one step of a stage. Batches are pushed into it, and it emits batches
 * to the steps that it feeds.
 *
 * The order of calls is: open; for each of the rank's pieces begin_piece, any number of push, end_piece;
 * finish; close. Each is made on all of the stage's operators in turn, so an operator may emit from any of
 * them but open, begin_piece and close. */
#pragma once

#include "base/exchange.h"
#include "column/store.h"
#include "plan/notes.h"
#include "plan/stage.h"

typedef struct Operator Operator;

/* All but push may be NULL. */
typedef struct OperatorType {
    size_t state_size; /* the state starts zeroed */
    Status (*open)(Operator *op);
    Status (*begin_piece)(Operator *op, const Piece *piece);
    Status (*push)(Operator *op, const Batch *batch); /* the batch has rows, and is lent for this call only */
    Status (*end_piece)(Operator *op, const Piece *piece);
    Status (*finish)(Operator *op);
    /* A message from the same step on another rank. It comes during any operator's emit, and until all ranks
     * have finished, so it must leave `scratch` alone. */
    Status (*receive)(Operator *op, const char *message, size_t size);
    void (*close)(Operator *op); /* always runs, even after a failed open */
} OperatorType;

/* What one rank did in one stage. */
typedef struct RankStats {
    double seconds, seconds_waiting; /* for other ranks */
    uint64_t pieces, bytes_read, bytes_written;
    uint64_t bytes_sent, compressed_bytes_sent;
    uint64_t bytes_spilled, compressed_bytes_spilled;
    uint64_t peak_memory;
} RankStats;

/* What the operators of one run of a stage share. */
typedef struct StageRun {
    const Stage *stage;
    Exchange *exchange;
    Store **stores;        /* by id */
    uint64_t *counts;      /* see stage_counts_offset */
    size_t broadcast_room; /* bytes that tables of broadcast joins may yet take beyond their shares */
    RankStats stats;
    Buffer notes;
    Operator *operators;
    Arena arena;
} StageRun;

struct Operator {
    const OperatorType *type;
    StageRun *run;
    const Step *step;
    const Type *columns; /* the step's */
    size_t column_count;
    void *state;
    size_t share;     /* of the budget: the bytes that it may hold, stores aside */
    Arena scratch;    /* reset before each push */
    uint64_t rows;    /* emitted, or taken in by a sink */
    uint64_t *counts; /* of the store that it fills */
};

#define STEP_ITEMS(op, Item, member) STAGE_ITEMS((op)->run->stage, Item, (op)->step->member)

static inline uint32_t operator_index(const Operator *op) { return op - op->run->operators; }
static inline Store *operator_store(const Operator *op) { return op->run->stores[op->step->store]; }

static inline size_t piece_index(const Operator *op, const Piece *piece) {
    return piece - STAGE_ITEMS(op->run->stage, Piece, op->run->stage->pieces);
}

/* The columns of a batch that are the step's keys. */
static inline Batch operator_keys(Operator *op, const Batch *batch) {
    return batch_pick(batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &op->scratch);
}

/* Their types, given those of all columns. They last as long as the stage. */
Type *operator_key_types(const Operator *op, const Type *columns);

/* Tells rank 0 something, when the stage ends. `piece` may be NO_PIECE. */
static inline void operator_note(const Operator *op, uint32_t piece, const void *bytes, size_t size) {
    notes_add(&op->run->notes, operator_index(op), piece, bytes, size);
}

/* For a sink: measures a block that it has made, wherever that is stored. */
static inline void operator_count_block(Operator *op, size_t partition, const char *block) {
    op->counts[0] += block_header(block).size;
    op->counts[1 + partition] += block_header(block).rows;
}

/* Reads one partition of the step's store. */
static inline StoreCursor operator_read_store(const Operator *op, size_t partition, const Type *types,
                                              size_t count) {
    return (StoreCursor){operator_store(op), partition, types, count, op->step->consumes};
}

/* Pushes the batch to every consumer, and lets the exchange make progress. */
MUST_USE Status operator_emit(Operator *op, const Batch *batch);
/* The same for rows that were held or repeated, and so may have any amount of text: they go in smaller
 * batches. */
MUST_USE Status operator_emit_in_parts(Operator *op, const Batch *batch, Arena *scratch);
/* Emits the selected rows of a batch of any length, with only the step's columns. `scratch` is reset. */
MUST_USE Status operator_emit_rows(Operator *op, const Batch *rows, Selection selection, Arena *scratch);

extern const OperatorType filter_operator, project_operator, union_operator, sample_operator;
extern const OperatorType partial_aggregate_operator, final_aggregate_operator, whole_aggregate_operator;
extern const OperatorType join_operator, sieve_operator, explode_operator, window_operator,
    window_summary_operator;
extern const OperatorType top_operator, sort_operator, keep_operator, output_operator;
extern const OperatorType extract_operator, rejects_operator, user_operator;
