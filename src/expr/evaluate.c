/* The evaluator. A step sees only the rows on which it is to run, packed together, so kernels are plain
 * loops: a column gathers those rows, and a step that narrows them scatters its arguments' values back.
 *
 * Every step starts from the value of its first argument. A chain is therefore a loop from its innermost step
 * outwards. Until the very end, a constant vector holds one row only. */
#include "expr/evaluate.h"

#include "expr/kernel.h"

/* Some of a frame's rows, by their places in it, in order. */
typedef struct Places {
    uint32_t *at;
    size_t count;
} Places;

static Vector read_constant(const Expr *expr) {
    static uint8_t null = 1;
    return (Vector){.type = expr->type.id,
                    .constant = true,
                    .nulls = expr->value.is_null ? &null : NULL,
                    .data = (void *)&expr->value.str};
}

/* Where the frame's rows lie in the vector of a binding or, for NULL, in the batch. NULL if they are its
 * first. */
static const uint32_t *rows_in(const Frame *frame, const Binding *binding) {
    const uint32_t *rows = frame->selection.rows;
    uint32_t *own = NULL;
    for (const Binding *inner = frame->bindings; inner != binding; inner = inner->outer) {
        if (!inner->rows) continue;
        if (rows && !own) own = pool_take(frame->pool, sizeof *own);
        for (size_t i = 0; rows && i < frame->selection.count; i++) own[i] = inner->rows[rows[i]];
        rows = rows ? own : inner->rows;
    }
    return rows;
}

static Vector copy_rows(const Vector *from, const uint32_t *rows, const Frame *frame) {
    Vector out = {.type = from->type,
                  .nulls = from->nulls ? pool_take(frame->pool, 1) : NULL,
                  .data = pool_take(frame->pool, value_size(from->type))};
    vector_copy(from, (Selection){rows, frame->selection.count}, &out);
    return out;
}

static const Binding *find_binding(const Expr *expr, const Frame *frame) {
    const Binding *binding = frame->bindings;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): typing gives every local a binding
    while (binding->local != expr->local) binding = binding->outer;
    return binding;
}

/* A column or a local. */
static Vector read_named(const Expr *expr, const Frame *frame) {
    const Binding *binding = expr->kind == EXPR_LOCAL ? find_binding(expr, frame) : NULL;
    Vector named = binding ? binding->value : frame->batch->columns[expr->column];
    named.type = expr->type.id;
    if (named.constant) return named;
    const uint32_t *rows = rows_in(frame, binding);
    bool may_change = binding && binding->text;
    return rows || may_change ? copy_rows(&named, rows, frame) : named;
}

static Places all_places(const Frame *frame) {
    Places all = {pool_take(frame->pool, sizeof(uint32_t)), frame->selection.count};
    for (uint32_t i = 0; i < all.count; i++) all.at[i] = i;
    return all;
}

/* Evaluates on some of the frame's rows. */
static Status evaluate_at(const Expr *expr, const Frame *frame, Places places, Vector *out) {
    if (places.count == frame->selection.count) return evaluate(expr, frame, out);
    Frame narrow = *frame;
    narrow.selection = (Selection){places.at, places.count};
    if (frame->selection.rows) {
        uint32_t *restrict rows = pool_take(frame->pool, sizeof *rows);
        for (size_t i = 0; i < places.count; i++) rows[i] = frame->selection.rows[places.at[i]];
        narrow.selection.rows = rows;
    }
    return evaluate(expr, &narrow, out);
}

/* Lists in `to` the places whose condition is `wanted`. It may be the array that `from` has. */
static Places keep_where(Places from, const Vector *condition, bool wanted, uint32_t *to) {
    const uint64_t *values = condition->u64;
    size_t step = !condition->constant, count = 0;
    for (size_t i = 0; i < from.count; i++) {
        to[count] = from.at[i];
        count += values[i * step] == wanted;
    }
    return (Places){to, count};
}

static void keep_nulls(Places *places, const Vector *value) {
    size_t step = !value->constant, count = 0;
    for (size_t i = 0; value->nulls && i < places->count; i++) {
        places->at[count] = places->at[i];
        count += value->nulls[i * step];
    }
    places->count = count;
}

static void scatter(const Vector *value, Places places, Vector *out) {
    const uint32_t *restrict at = places.at;
    size_t step = !value->constant;
    if (holds_text(out->type)) {
        const Str *from = value->str;
        Str *restrict to = out->str;
        for (size_t i = 0; i < places.count; i++) to[at[i]] = from[i * step];
    } else {
        const uint64_t *from = value->u64;
        uint64_t *restrict to = out->u64;
        for (size_t i = 0; i < places.count; i++) to[at[i]] = from[i * step];
    }
    const uint8_t *nulls = value->nulls;
    uint8_t *restrict to_nulls = out->nulls;
    for (size_t i = 0; to_nulls && i < places.count; i++) to_nulls[at[i]] = nulls && nulls[i * step];
}

Vector new_result(const Expr *expr, const Frame *frame) {
    return (Vector){.type = expr->type.id,
                    .nulls = expr->type.nullable ? pool_take(frame->pool, 1) : NULL,
                    .data = pool_take(frame->pool, value_size(expr->type.id))};
}

/* Each of these is given its first argument's value in `value`, and leaves its own there. */

static Status step_logic(const Expr *expr, const Frame *frame, Vector *value) {
    bool decisive = expr->kind == EXPR_OR;
    Places open = all_places(frame);
    const PoolBlock *mark = frame->pool->taken;
    for (size_t a = 1; a < expr->arg_count; a++) {
        open = keep_where(open, value, !decisive, open.at);
        if (open.count == 0) break;
        pool_release(frame->pool, mark, NULL);
        TRY(evaluate_at(expr->args[a], frame, open, value));
    }
    if (open.count == frame->selection.count) return STATUS_OK;
    Vector result = {.type = TYPE_BOOL, .data = pool_take(frame->pool, sizeof(uint64_t))};
    for (size_t i = 0, rows = frame->selection.count; i < rows; i++) result.u64[i] = decisive;
    scatter(value, open, &result);
    *value = result;
    return STATUS_OK;
}

static Status step_choose(const Expr *expr, const Frame *frame, Vector *value) {
    Vector result = new_result(expr, frame);
    Places open = all_places(frame);
    const PoolBlock *mark = frame->pool->taken;
    for (size_t a = 0; open.count > 0; a += 2) {
        if (a > 0) TRY(evaluate_at(expr->args[a], frame, open, value));
        if (a + 1 == expr->arg_count) { /* the else */
            scatter(value, open, &result);
            break;
        }
        Places taken = keep_where(open, value, true, pool_take(frame->pool, sizeof(uint32_t)));
        if (taken.count > 0) {
            open = keep_where(open, value, false, open.at);
            TRY(evaluate_at(expr->args[a + 1], frame, taken, value));
            scatter(value, taken, &result);
        }
        pool_release(frame->pool, mark, NULL);
    }
    *value = result;
    return STATUS_OK;
}

static Status step_coalesce(const Expr *expr, const Frame *frame, Vector *value) {
    if (!value->nulls) return STATUS_OK;
    Vector result = new_result(expr, frame);
    Places open = all_places(frame);
    const PoolBlock *mark = frame->pool->taken;
    for (size_t a = 0; a < expr->arg_count && open.count > 0; a++) {
        if (a > 0) TRY(evaluate_at(expr->args[a], frame, open, value));
        scatter(value, open, &result);
        keep_nulls(&open, value);
        pool_release(frame->pool, mark, NULL);
    }
    *value = result;
    return STATUS_OK;
}

static Status step_let(const Expr *expr, const Frame *frame, Vector *value) {
    Binding binding = {frame->bindings, expr->local, *value, frame->selection.rows};
    if (expr->kind == EXPR_VARIABLE) {
        binding.value = new_result(expr->args[0], frame);
        binding.text = frame->text;
        scatter(value, all_places(frame), &binding.value);
    }
    Frame inner = *frame;
    inner.bindings = &binding;
    inner.selection.rows = NULL;
    return evaluate(expr->args[1], &inner, value);
}

static void step_assign(const Expr *expr, const Frame *frame, Vector *value) {
    static uint64_t truth = true;
    const Binding *binding = find_binding(expr, frame);
    const uint32_t *rows = rows_in(frame, binding);
    Vector variable = binding->value;
    for (size_t i = 0; i < frame->selection.count; i++) {
        Value given = vector_get(value, value->constant ? 0 : i);
        if (holds_text(variable.type)) given.str = str_keep(given.str, binding->text);
        vector_set(&variable, rows ? rows[i] : i, given);
    }
    *value = (Vector){.type = TYPE_BOOL, .constant = true, .u64 = &truth};
}

static Status step_call(const Expr *expr, const Frame *frame, Vector *value) {
    Vector *args = ARENA_ARRAY(frame->pool->arena, Vector, expr->arg_count + 1);
    args[0] = *value;
    for (size_t a = 1; a < expr->arg_count; a++) TRY(evaluate(expr->args[a], frame, &args[a]));
    Call call = {.builtin = builtin_at(expr->function),
                 .rows = frame->selection.count,
                 .arg_count = expr->arg_count,
                 .args = args,
                 .pool = frame->pool,
                 .text = frame->text,
                 .buffer = frame->buffer};
    *value = (Vector){.type = expr->type.id};
    return status_at(call_run(&call, value), expr->pos);
}

static Status step(const Expr *expr, const Frame *frame, Vector *value) {
    switch (expr->kind) {
    case EXPR_CONSTANT: *value = read_constant(expr); return STATUS_OK;
    case EXPR_COLUMN:
    case EXPR_LOCAL: *value = read_named(expr, frame); return STATUS_OK;
    case EXPR_LET:
    case EXPR_VARIABLE: return step_let(expr, frame, value);
    case EXPR_ASSIGN: step_assign(expr, frame, value); return STATUS_OK;
    case EXPR_PIPELINE: return status_at(evaluate_pipeline(expr, frame, value), expr->pos);
    case EXPR_CALL: return step_call(expr, frame, value);
    case EXPR_CHOOSE: return step_choose(expr, frame, value);
    case EXPR_COALESCE: return step_coalesce(expr, frame, value);
    default: return step_logic(expr, frame, value);
    }
}

Status evaluate(const Expr *expr, const Frame *frame, Vector *out) {
    *out = (Vector){0};
    if (expr->arg_count == 0) return step(expr, frame, out);
    size_t length = 1;
    for (const Expr *link = expr; link->arg_count > 0; link = link->args[0]) length++;
    const Expr **chain = ARENA_ARRAY(frame->pool->arena, const Expr *, length);
    chain[length - 1] = expr;
    for (size_t k = length - 1; k > 0; k--) chain[k - 1] = chain[k]->args[0];

    /* Text that is made on the way to a value of another type is dropped as soon as that value exists. */
    Arena passing_text = {0};
    Frame inner = *frame;
    if (!holds_text(expr->type.id)) inner.text = &passing_text;
    const PoolBlock *mark = frame->pool->taken;
    Status status = STATUS_OK;
    for (size_t k = 0; k < length && !status.error; k++) {
        status = step(chain[k], &inner, out);
        pool_release(frame->pool, mark, out);
        if (!holds_text(out->type) && k + 1 < length) arena_reset(&passing_text);
    }
    arena_free(&passing_text);
    return status;
}

static Status evaluate_batch(const Expr *expr, const Batch *batch, Arena *scratch, Vector *out) {
    Pool pool = {.arena = scratch, .rows = batch->rows};
    Buffer buffer = {0};
    Status status = evaluate(expr, &(Frame){batch, {NULL, batch->rows}, &pool, scratch, &buffer}, out);
    buffer_free(&buffer);
    return status;
}

Status expr_evaluate(const Expr *expr, const Batch *batch, Arena *scratch, Vector *out) {
    if (batch->rows == 0) {
        *out = vector_new(expr->type.id, 0, scratch);
        return STATUS_OK;
    }
    TRY(evaluate_batch(expr, batch, scratch, out));
    if (out->constant && expr->kind != EXPR_COLUMN)
        *out = vector_repeat(expr->type.id, vector_get(out, 0), batch->rows, scratch);
    return STATUS_OK;
}

Status expr_select(const Expr *predicate, const Batch *batch, Arena *scratch, Selection *kept) {
    *kept = (Selection){NULL, 0};
    if (batch->rows == 0) return STATUS_OK;
    Vector condition;
    TRY(evaluate_batch(predicate, batch, scratch, &condition));
    if (condition.constant) {
        kept->count = condition.u64[0] ? batch->rows : 0;
        return STATUS_OK;
    }
    uint32_t *restrict rows = ARENA_ARRAY(scratch, uint32_t, batch->rows);
    size_t count = 0;
    for (size_t i = 0, all = batch->rows; i < all; i++) {
        rows[count] = i;
        count += condition.u64[i];
    }
    *kept = (Selection){count < batch->rows ? rows : NULL, count};
    return STATUS_OK;
}
