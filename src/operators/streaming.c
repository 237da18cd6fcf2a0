/* The operators that hold no rows. */
#include "base/memory.h"
#include "column/hash.h"
#include "operators/operator.h"

typedef struct Expressions {
    Expr **exprs;     /* NULL for a column that is not needed */
    size_t most_rows; /* to evaluate at once */
} Expressions;

static Status unpack_expressions(Operator *op) {
    Expressions *state = op->state;
    state->most_rows = BATCH_ROWS;
    const Span *packed = STEP_ITEMS(op, Span, expressions);
    state->exprs = ARENA_NEW(&op->run->arena, Expr *, op->step->expressions.count);
    for (size_t i = 0; i < op->step->expressions.count; i++)
        if (packed[i].count > 0)
            state->exprs[i] = expr_unpack(STAGE_ITEMS(op->run->stage, char, packed[i]), &op->run->arena);
    return STATUS_OK;
}

static Batch selected_rows(Operator *op, const Batch *batch, Selection kept) {
    if (kept.count == batch->rows) return *batch;
    Batch wanted = batch_keep(batch, op->columns, &op->scratch);
    return batch_gather(&wanted, kept, &op->scratch);
}

static Status filter(Operator *op, const Batch *batch, Batch *out) {
    const Expressions *state = op->state;
    Selection kept;
    TRY(expr_select(state->exprs[0], batch, &op->scratch, &kept));
    *out = selected_rows(op, batch, kept);
    return STATUS_OK;
}

static Status project(Operator *op, const Batch *batch, Batch *out) {
    const Expressions *state = op->state;
    *out = batch_new(batch->rows, op->column_count, &op->scratch);
    for (size_t c = 0; c < out->column_count; c++)
        if (state->exprs[c]) TRY(expr_evaluate(state->exprs[c], batch, &op->scratch, &out->columns[c]));
    return STATUS_OK;
}

/* Expressions can make values of any size. Where they take much of the budget, fewer rows are done at once.
 */
static Status evaluate_push(Operator *op, const Batch *batch) {
    Expressions *state = op->state;
    const size_t room = MAX(memory_limit() / 32, MIB);
    for (size_t first = 0; first < batch->rows;) {
        Batch rows = batch_slice(batch, first, state->most_rows, &op->scratch), out;
        Status status = (op->step->kind == STEP_FILTER ? filter : project)(op, &rows, &out);
        size_t used = arena_used(&op->scratch);
        bool is_too_large = used > room || status.error;
        if (rows.rows > 1 && memory_was_refused(status)) {
            status_free(status);
        } else {
            TRY(status);
            TRY(is_too_large ? operator_emit_in_parts(op, &out, &op->scratch) : operator_emit(op, &out));
            first += rows.rows;
        }
        if (is_too_large)
            state->most_rows = MAX(MIN(rows.rows / 2, rows.rows * room / MAX(used, 1)), 1);
        else if (used < room / 4 && rows.rows == state->most_rows)
            state->most_rows = MIN(2 * rows.rows, BATCH_ROWS);
        (is_too_large ? arena_free : arena_reset)(&op->scratch);
    }
    return STATUS_OK;
}

typedef struct Sample {
    uint64_t rows_to_pass, taken;
} Sample;

/* The gaps vary, lest they fall in step with a pattern in the data. */
static uint64_t next_gap(const Operator *op, Sample *sample) {
    uint64_t seed = sample->taken++ * op->run->exchange->rank_count + op->run->exchange->rank, hash;
    hash_rows(&(Batch){1, 1, &(Vector){TYPE_LONG, .u64 = &seed}}, &hash);
    return op->step->stride / 2 + hash % op->step->stride;
}

static Status sample_push(Operator *op, const Batch *batch) {
    Sample *sample = op->state;
    uint32_t *rows = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
    size_t count = 0;
    for (; sample->rows_to_pass < batch->rows; sample->rows_to_pass += 1 + next_gap(op, sample))
        rows[count++] = sample->rows_to_pass;
    sample->rows_to_pass -= batch->rows;
    Batch out = selected_rows(op, batch, (Selection){rows, count});
    return operator_emit(op, &out);
}

const OperatorType filter_operator = {sizeof(Expressions), unpack_expressions, .push = evaluate_push};
const OperatorType project_operator = {sizeof(Expressions), unpack_expressions, .push = evaluate_push};
const OperatorType union_operator = {.push = operator_emit};
const OperatorType sample_operator = {sizeof(Sample), .push = sample_push};
