/* Rules out the files of a table that none of the filters over it has a use for: by their slice, where a
 * filter leaves the distribution key only a few values, and by the partition values that rewrite_files.c
 * cannot take for the rows' own. */
#include "bind/table_data.h"
#include "column/order.h"
#include "column/slices.h"
#include "expr/value_range.h"
#include "expr/value_set.h"
#include "plan/rewrite_internal.h"

enum { MOST_KEYS = 1 << 16, KIND_COUNT = KIND_LOCAL + 1, MOST_KIND_CHOICES = 27 };

typedef struct ValueList {
    Value *items;
    size_t count;
} ValueList;

static bool is_column(const Expr *operand, uint32_t column) {
    const Expr *same = key_source(operand);
    return same && same->column == column;
}

static bool list_compared_values(Arena *arena, const Expr *test, uint32_t column, ValueList *list) {
    if (is_operator(test, "is null") && is_column(test->args[0], column)) {
        ARENA_PUSH(arena, list->items, list->count, (Value){.is_null = true});
        return true;
    }
    bool is_set = is_operator(test, "in");
    if (!is_set && !is_operator(test, "==")) return false;
    bool is_swapped = !is_set && test->args[0]->kind == EXPR_CONSTANT;
    const Expr *operand = test->args[is_swapped], *constant = test->args[!is_swapped];
    if (constant->kind != EXPR_CONSTANT || !is_column(operand, column)) return false;
    Value member = constant->value;
    if (!is_set) ARENA_PUSH(arena, list->items, list->count, member);
    for (size_t at = 0; is_set && value_set_next(operand->type.id, &constant->value.str, &at, &member);)
        ARENA_PUSH(arena, list->items, list->count, member);
    return true;
}

/* Whether the test holds only where the column equals one of some values. If so it adds those to the list. */
static bool list_values(Arena *arena, const Expr *test, uint32_t column, ValueList *list) {
    for (; test->kind == EXPR_AND || test->kind == EXPR_OR; test = test->args[0])
        for (size_t a = 1; a < test->arg_count; a++) {
            bool is_limited = list_values(arena, test->args[a], column, list);
            if (is_limited == (test->kind == EXPR_AND)) return is_limited;
        }
    return list_compared_values(arena, test, column, list);
}

/* For each slice, whether a row of it can pass. NULL if that is not known. */
static bool *find_slices(Arena *arena, const Rel *rel, const Expr *test) {
    const TableScan *scan = rel->extract.table;
    ValueList *lists = ARENA_NEW(arena, ValueList, scan->hashed_key_count);
    size_t rows = 1;
    for (size_t k = 0; k < scan->hashed_key_count; k++)
        if (!list_values(arena, test, scan->hashed_keys[k], &lists[k]) ||
            (rows *= lists[k].count) > MOST_KEYS)
            return NULL;
    Batch keys = batch_new(rows, scan->hashed_key_count, arena);
    for (size_t k = 0, stride = 1; k < keys.column_count; stride *= lists[k++].count) {
        keys.columns[k] = vector_new(rel->columns[scan->hashed_keys[k]].type.id, rows, arena);
        keys.columns[k].nulls = arena_zeroed(arena, rows);
        for (size_t row = 0; row < rows; row++)
            vector_set(&keys.columns[k], row, lists[k].items[row / stride % lists[k].count]);
    }
    const uint64_t *hashes = slice_hashes(&keys, arena);
    bool *is_needed = ARENA_NEW(arena, bool, 2 << MOST_SLICE_BITS);
    for (size_t row = 0; row < rows; row++)
        for (uint64_t slice = slice_of(hashes[row], MOST_SLICE_BITS); slice > 0; slice /= 2)
            is_needed[slice] = true;
    return is_needed;
}

/* The partition's values as a row may have them: `choice` has a digit for the Kind of each DateTime. */
static Batch partition_row(const Rel *rel, const Value *values, size_t choice, Arena *scratch) {
    const TableScan *scan = rel->extract.table;
    Batch known = batch_new(1, rel->column_count, scratch);
    for (size_t k = 0; k < scan->partition_key_count; k++) {
        TypeId type = rel->columns[scan->partition_keys[k]].type.id;
        Value value = values[k];
        if (type == TYPE_DATETIME && !value.is_null) {
            value.u64 = datetime_make(datetime_ticks(value.u64), choice % KIND_COUNT);
            choice /= KIND_COUNT;
        }
        if (type == TYPE_DATETIME || value.is_null || type_is_own_key(type))
            known.columns[scan->partition_keys[k]] = vector_repeat(type, value, 1, scratch);
    }
    return known;
}

static bool partition_may_pass(const Rel *rel, const Value *values, const Expr *test, Arena *scratch) {
    const TableScan *scan = rel->extract.table;
    ValueRange *ranges = ARENA_NEW(scratch, ValueRange, rel->column_count);
    size_t choices = 1;
    for (size_t k = 0; k < scan->partition_key_count && choices <= MOST_KIND_CHOICES; k++) {
        TypeId type = rel->columns[scan->partition_keys[k]].type.id;
        bool is_null = values[k].is_null, is_nan = type_is_real(type) && real_bits_are_nan(values[k].u64);
        ranges[scan->partition_keys[k]] =
            (ValueRange){!is_null, is_null, !is_null && !is_nan, values[k], values[k]};
        if (type == TYPE_DATETIME) choices *= KIND_COUNT;
    }
    if (!expr_may_hold(test, ranges)) return false;
    for (size_t choice = 0; choice < choices; choice++) {
        Batch known = partition_row(rel, values, choice, scratch);
        if (choices > MOST_KIND_CHOICES || !is_never_true(test, &known, scratch)) return true;
    }
    return false;
}

static void mark_files(const Rel *rel, const Expr *test, bool *is_needed) {
    const ExtractRel *extract = &rel->extract;
    const TableScan *scan = extract->table;
    Arena arena = {0}, scratch = {0};
    const bool *slices = scan->hashed_key_count > 0 ? find_slices(&arena, rel, test) : NULL;
    for (size_t f = 0; f < extract->file_count; f++, arena_reset(&scratch)) {
        const InputFile *file = &extract->files[f];
        if (is_needed[f] || (slices && !slices[table_file_slice(scan, file)])) continue;
        is_needed[f] =
            scan->partition_key_count == 0 || partition_may_pass(rel, file->values, test, &scratch);
    }
    arena_free(&scratch);
    arena_free(&arena);
}

static void keep_marked_files(Arena *arena, ExtractRel *extract, const bool *is_needed) {
    InputFile *kept = NULL;
    size_t count = 0;
    for (size_t f = 0; f < extract->file_count; f++)
        if (is_needed[f]) ARENA_PUSH(arena, kept, count, extract->files[f]);
    extract->files = kept;
    extract->file_count = count;
}

void rule_out_table_files(Rewriter *rewriter) {
    const LogicalPlan *plan = rewriter->plan;
    bool **is_needed = ARENA_NEW(&rewriter->scratch, bool *, plan->rel_count);
    size_t *filters = ARENA_NEW(&rewriter->scratch, size_t, plan->rel_count);
    for (size_t i = 0; i < plan->rel_count; i++) {
        if (plan->rels[i]->kind != REL_FILTER) continue;
        Rel *scan = plan->rels[i]->inputs[0];
        if (scan->kind != REL_EXTRACT || !scan->extract.table) continue;
        if (filters[scan->id] == 0)
            is_needed[scan->id] = ARENA_NEW(&rewriter->scratch, bool, scan->extract.file_count);
        mark_files(scan, plan->rels[i]->predicate, is_needed[scan->id]);
        if (++filters[scan->id] == rewriter->consumers[scan->id])
            keep_marked_files(rewriter->arena, &scan->extract, is_needed[scan->id]);
    }
}
