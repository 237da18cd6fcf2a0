#include "operators/rejects.h"

#include <inttypes.h>

#define MOST_HELD_BYTES (256 * KIB)

static Operator *keeper_of(const Operator *extract) {
    return &extract->run->operators[extract->step->extract.rejects_step];
}

Status rejects_flush(Rejects *rejects, Operator *extract) {
    if (rejects->held.all.rows == 0) return STATUS_OK;
    Operator *keep = keeper_of(extract);
    arena_reset(&keep->scratch);
    keep->rows += rejects->held.all.rows;
    TRY(keep->type->push(keep, &rejects->held.all));
    rows_clear(&rejects->held);
    return extract->run->exchange->poll(extract->run->exchange);
}

static Vector one_text(Str *text) { return (Vector){TYPE_STRING, .str = text}; }

/* A rank that has too many by itself keeps no more: one of those that it has is sure to fail the job. */
Status rejects_add(Rejects *rejects, Operator *extract, const char *file, uint64_t lines_before,
                   const BadRow *row) {
    if (rejects->count++ > extract->step->extract.max_failures) return STATUS_OK;
    Operator *keep = keeper_of(extract);
    if (!rejects->held.all.columns)
        rows_init(&rejects->held, keep->columns, REJECT_COLUMNS, "the rejected rows");
    arena_reset(&extract->scratch); /* copies have the slack that batches need */
    Str *texts = ARENA_ARRAY(&extract->scratch, Str, 3);
    texts[0] = str_keep(str_view(file, strlen(file)), &extract->scratch);
    texts[1] = str_keep(str_view(row->cause, strlen(row->cause)), &extract->scratch);
    texts[2] = str_keep(str_view(row->text, row->length), &extract->scratch);
    Vector columns[] = {[REJECT_FILE] = one_text(&texts[0]),
                        [REJECT_LINE] = {TYPE_LONG, .u64 = &lines_before},
                        [REJECT_ERROR] = one_text(&texts[1]),
                        [REJECT_TEXT] = one_text(&texts[2])};
    TRY(rows_append(&rejects->held, &(Batch){1, REJECT_COLUMNS, columns}, (Selection){NULL, 1}));
    bool is_full = rejects->held.all.rows == BATCH_ROWS || rows_bytes(&rejects->held) > MOST_HELD_BYTES;
    return is_full ? rejects_flush(rejects, extract) : STATUS_OK;
}

void rejects_free(Rejects *rejects) { rows_free(&rejects->held); }

typedef struct Numbering {
    uint64_t lines_before, rows_before;
} Numbering;

static Status rejects_begin_piece(Operator *op, const Piece *piece) {
    *(Numbering *)op->state =
        (Numbering){STEP_ITEMS(op, uint64_t, rejects.lines_before)[piece->partition], piece->first_row};
    return STATUS_OK;
}

static Status too_many(Operator *op, const Batch *batch, size_t row) {
    const Str *file = &batch->columns[REJECT_FILE].str[row], *cause = &batch->columns[REJECT_ERROR].str[row];
    uint64_t most = op->step->rejects.max_failures;
    Status status = run_error("%.*s; this is bad row %" PRIu64 ", and maxFailures is %" PRIu64,
                              (int)str_length(cause), str_bytes(cause), most + 1, most);
    error_set_place(status.error, arena_text(&op->scratch, str_bytes(file), str_length(file)),
                    batch->columns[REJECT_LINE].u64[row]);
    return status_hint(status, "mend the rows, or raise maxFailures");
}

static Status rejects_push(Operator *op, const Batch *batch) {
    Numbering *numbering = op->state;
    Batch out = batch_slice(batch, 0, batch->rows, &op->scratch);
    Vector lines = out.columns[REJECT_LINE] = vector_new(TYPE_LONG, batch->rows, &op->scratch);
    for (size_t i = 0; i < batch->rows; i++)
        lines.u64[i] = numbering->lines_before + batch->columns[REJECT_LINE].u64[i] + 1;
    uint64_t most = op->step->rejects.max_failures, allowed = most - MIN(most, numbering->rows_before);
    if (allowed < batch->rows) return too_many(op, &out, allowed);
    numbering->rows_before += batch->rows;
    return operator_emit(op, &out);
}

const OperatorType rejects_operator = {sizeof(Numbering), .begin_piece = rejects_begin_piece,
                                       .push = rejects_push};
