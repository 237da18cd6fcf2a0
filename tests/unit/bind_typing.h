/* Runs expressions, written as in a script, over a few rows. */
#pragma once

#include "bind/bind.h"
#include "column/calendar.h"
#include "expr/object.h"
#include "unit.h"

typedef struct Sample {
    Arena arena;
    Script script;
    Batch batch;
    Expr *expr;
} Sample;

static inline Batch batch_of_values(const Rel *rel, Arena *arena) {
    Batch batch = batch_new(rel->values.rows, rel->column_count, arena);
    for (size_t c = 0; c < batch.column_count; c++) {
        Vector *column = &batch.columns[c];
        *column = vector_new(rel->columns[c].type.id, batch.rows, arena);
        if (rel->columns[c].type.nullable) column->nulls = arena_alloc(arena, batch.rows);
        for (size_t r = 0; r < batch.rows; r++)
            vector_set(column, r, rel->values.cells[r * batch.column_count + c]);
    }
    return batch;
}

/* `rows` is `(VALUES ...) AS T(...)`. The clock reads noon on 2 January 1970. */
static inline Status sample_bind(Sample *sample, const char *rows, const char *expression) {
    const char *text = arena_printf(
        &sample->arena, "@r = SELECT %s AS result FROM %s; OUTPUT @r TO \"/r.csv\" USING Outputters.Csv();",
        expression, rows);
    sample->script = (Script){"test.usql", text, strlen(text)};
    BindOptions options = {.data_root = {"/tmp"}, .now = UNIX_EPOCH_TICKS + 36 * TICKS_PER_HOUR};
    LogicalPlan plan;
    TRY(bind_script(&sample->script, &options, &sample->arena, &plan));
    for (size_t r = 0; r < plan.rel_count; r++) {
        const Rel *rel = plan.rels[r];
        if (rel->kind == REL_VALUES) sample->batch = batch_of_values(rel, &sample->arena);
        if (rel->kind == REL_PROJECT) sample->expr = rel->projections[0];
    }
    return STATUS_OK;
}

static inline void append_value(const Vector *vector, size_t row, Buffer *out) {
    Value value = vector_get(vector, row);
    if (value.is_null) {
        const Str zero = {0};
        assert_memory_equal(vector_from(vector, row).data, &zero, value_size(vector->type));
        buffer_printf(out, "null");
    } else {
        const char *format = vector->type == TYPE_DATETIME ? "o" : "";
        assert_ok(value_print(vector->type, value, format, strlen(format), out));
    }
}

/* Appends one row's value when it is evaluated alone, or "fails". Returns whether it has one. */
static inline bool append_row(Sample *sample, size_t row, Buffer *out) {
    Batch one = batch_gather(&sample->batch, (Selection){&(uint32_t){row}, 1}, &sample->arena);
    Vector result;
    Status status = expr_evaluate(sample->expr, &one, &sample->arena, &result);
    bool succeeded = !status.error;
    status_free(status);
    if (succeeded)
        append_value(&result, 0, out);
    else
        buffer_printf(out, "fails");
    return succeeded;
}

/* The rows that succeed alone must give the same values together, also after a trip to another rank. */
static inline void check_together(Sample *sample, Selection good, const Buffer *expected) {
    Buffer packed = {0}, actual = {0};
    expr_pack(sample->expr, &packed);
    const Expr *copy = expr_unpack(packed.bytes, &sample->arena);
    Buffer again = {0};
    expr_pack(copy, &again);
    assert_int_equal(again.size, packed.size);
    assert_memory_equal(again.bytes, packed.bytes, packed.size);
    buffer_free(&again);
    buffer_free(&packed);
    Batch batch = batch_gather(&sample->batch, good, &sample->arena);
    Vector result;
    assert_ok(expr_evaluate(copy, &batch, &sample->arena, &result));
    assert_int_equal(result.type, copy->type.id);
    for (size_t r = 0; r < batch.rows; r++) append_value(&result, r, &actual);
    assert_int_equal(actual.size, expected->size);
    if (actual.size) assert_memory_equal(actual.bytes, expected->bytes, actual.size);
    buffer_free(&actual);
}

/* Appends "type: value|value|...", or "does not compile". */
static inline void describe(const char *rows, const char *expression, Buffer *out) {
    Sample sample = {0};
    Status status = sample_bind(&sample, rows, expression);
    buffer_printf(out, "%s", status.error ? "does not compile" : type_name(sample.expr->type).text);
    uint32_t *good = ARENA_ARRAY(&sample.arena, uint32_t, sample.batch.rows);
    size_t good_count = 0;
    Buffer values = {0};
    for (size_t r = 0; r < sample.batch.rows; r++) {
        buffer_printf(out, "%s", r ? "|" : ": ");
        size_t start = out->size;
        if (!append_row(&sample, r, out)) continue;
        good[good_count++] = r;
        buffer_append(&values, out->bytes + start, out->size - start);
    }
    if (!status.error) check_together(&sample, (Selection){good, good_count}, &values);
    *buffer_reserve(out, 1) = '\0';
    buffer_free(&values);
    status_free(status);
    arena_free(&sample.arena);
}

typedef struct Expectation {
    const char *expression, *expected;
} Expectation;

static inline void expect_all(const char *rows, const Expectation *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Buffer actual = {0};
        describe(rows, list[i].expression, &actual);
        if (strcmp(actual.bytes, list[i].expected) != 0)
            fail_msg("%s gives\n  %s\nand not\n  %s", list[i].expression, actual.bytes, list[i].expected);
        buffer_free(&actual);
    }
}
