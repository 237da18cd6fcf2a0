/* The operators that hold no rows. */
#include "column/hash.h"
#include "operators/operator.h"

typedef struct Expressions {
    Expr **exprs; /* NULL for a column that is not needed */
} Expressions;

static Status unpack_expressions(Operator *op) {
    Expressions *state = op->state;
    const Span *packed = STEP_ITEMS(op, Span, expressions);
    state->exprs = ARENA_NEW(&op->run->arena, Expr *, op->step->expressions.count);
    for (size_t i = 0; i < op->step->expressions.count; i++)
        if (packed[i].count > 0)
            state->exprs[i] = expr_unpack(STAGE_ITEMS(op->run->stage, char, packed[i]), &op->run->arena);
    return STATUS_OK;
}

static Status emit_selected(Operator *op, const Batch *batch, Selection kept) {
    if (kept.count == batch->rows) return operator_emit(op, batch);
    Batch wanted = batch_keep(batch, op->columns, &op->scratch);
    Batch out = batch_gather(&wanted, kept, &op->scratch);
    return operator_emit(op, &out);
}

static Status filter_push(Operator *op, const Batch *batch) {
    const Expressions *state = op->state;
    Selection kept;
    TRY(expr_select(state->exprs[0], batch, &op->scratch, &kept));
    return emit_selected(op, batch, kept);
}

static Status project_push(Operator *op, const Batch *batch) {
    const Expressions *state = op->state;
    Batch out = batch_new(batch->rows, op->column_count, &op->scratch);
    for (size_t c = 0; c < out.column_count; c++)
        if (state->exprs[c]) TRY(expr_evaluate(state->exprs[c], batch, &op->scratch, &out.columns[c]));
    bool may_be_wide = arena_used(&op->scratch) > MIB;
    return may_be_wide ? operator_emit_in_parts(op, &out, &op->scratch) : operator_emit(op, &out);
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
    return emit_selected(op, batch, (Selection){rows, count});
}

const OperatorType filter_operator = {sizeof(Expressions), unpack_expressions, .push = filter_push};
const OperatorType project_operator = {sizeof(Expressions), unpack_expressions, .push = project_push};
const OperatorType union_operator = {.push = operator_emit};
const OperatorType sample_operator = {sizeof(Sample), .push = sample_push};
