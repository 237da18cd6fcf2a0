/* Drops the rows that cannot be among the first few of their group, before they are shuffled.
 *
 * Where a group keeps only a few rows, it notes the best leads that it has met: the first eight bytes of sort
 * keys. That alone rules most rows out, unless leads tie.
 *
 * The other rows are collected, and now and then sorted and cut down. A group that has enough rows gets a
 * bound, by which most later rows are dropped at sight. With too many groups for that to pay, or more first
 * rows than it can hold, rows are just passed on.
 */
#include "base/memory.h"
#include "operators/aggregate_states.h"
#include "operators/sorted_rows.h"

#define PURPOSE "the first rows of a sort"
#define MOST_GROUPED_BYTES (32 * MIB)
enum { MOST_LEADS = 32 };

typedef struct Top {
    SortedRows held;
    Rows bounds;  /* for each group, the sort key of its last row that counts, or null. The text is the last
                     sort's */
    Buffer leads; /* for each group, its best in order; UINT64_MAX where it has too few */
    size_t lead_count; /* for each group: the rows that it keeps, or 0 if they are too many */
    size_t rows_after_cut;
    bool has_bounds, passes_all;
    Arena emitted;
} Top;

static Status top_open(Operator *op) {
    Top *top = op->state;
    sorted_rows_init(&top->held, op, PURPOSE);
    aggregate_states_init(&top->bounds, &(Type){TYPE_BYTES, true}, 1, PURPOSE);
    top->lead_count =
        op->step->kept.end <= MOST_LEADS && op->step->sort_keys.count > 0 ? op->step->kept.end : 0;
    return STATUS_OK;
}

static size_t group_count(const Top *top) { return MAX(key_index_count(&top->held.groups), 1); }

static Status cover_new_groups(Top *top) {
    size_t more = group_count(top) * top->lead_count * sizeof(uint64_t) - top->leads.size;
    if (top->leads.size + more >= top->leads.capacity)
        TRY(memory_ask(top->leads.capacity / 2 + more, PURPOSE));
    memset(buffer_reserve(&top->leads, more), 0xFF, more);
    top->leads.size += more;
    return top->has_bounds ? rows_append_blank(&top->bounds, group_count(top) - top->bounds.all.rows)
                           : STATUS_OK;
}

/* A dense rank counts equal leads once, since their keys may be equal. */
static void note_lead(uint64_t *best, size_t count, uint64_t lead, bool is_dense) {
    for (size_t i = 0; is_dense && i < count; i++)
        if (best[i] == lead) return;
    for (size_t i = 0; i < count; i++) {
        uint64_t old = best[i];
        best[i] = MIN(old, lead);
        lead = MAX(old, lead);
    }
}

/* The rows whose leads are not past their groups' best. The leads of new rows are noted. */
static Status select_by_leads(Operator *op, const Batch *numbered, bool are_new, Selection *kept) {
    Top *top = op->state;
    *kept = batch_all_rows(numbered);
    if (top->lead_count == 0) return STATUS_OK;
    SortOrder order = step_sort_order(op);
    order.count = 1;
    Str *keys;
    TRY(sort_keys_encode(&order, numbered, &op->scratch, &keys));
    const size_t width = top->lead_count;
    uint64_t *leads = (uint64_t *)top->leads.bytes;
    uint32_t *rows = ARENA_ARRAY(&op->scratch, uint32_t, numbered->rows);
    size_t count = 0;
    uint64_t *worst = ARENA_ARRAY(&op->scratch, uint64_t, numbered->rows);
    for (size_t i = 0; i < numbered->rows; i++) /* a short loop of its own, so that cache misses overlap */
        worst[i] = leads[(sorted_rows_group(&top->held, numbered, i) + 1) * width - 1];
    for (size_t i = 0; i < numbered->rows; i++) {
        rows[count] = i;
        count += sort_key_word(&keys[i], 0) <= worst[i];
    }
    for (size_t i = 0; are_new && i < count; i++)
        note_lead(leads + sorted_rows_group(&top->held, numbered, rows[i]) * width, width,
                  sort_key_word(&keys[rows[i]], 0), op->step->kept.counting == WINDOW_DENSE_RANK);
    *kept = (Selection){rows, count};
    return STATUS_OK;
}

/* Leaves the rows to keep at the front of the order, and returns how many they are. */
static size_t select_best(Top *top, const Step *step, Sorting sorting) {
    const Batch *rows = &top->held.rows.all;
    size_t kept = 0, group = SIZE_MAX, previous = 0;
    uint64_t position = 0, rank = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        size_t row = sorting.rows[i], row_group = sorted_rows_group(&top->held, rows, row);
        if (row_group != group) position = rank = 0;
        bool ties = position++ > 0 && step->kept.counting != WINDOW_ROW_NUMBER &&
                    str_equal(&sorting.keys[row], &sorting.keys[previous]);
        if (!ties) rank = step->kept.counting == WINDOW_DENSE_RANK ? rank + 1 : position;
        group = row_group;
        previous = row;
        if (rank > step->kept.end) continue;
        sorting.rows[kept++] = row;
        if ((step->kept.counting == WINDOW_DENSE_RANK ? rank : position) == step->kept.end)
            vector_set(top->bounds.all.columns, group, (Value){.str = sorting.keys[row]});
    }
    return kept;
}

static Status keep_only(Top *top, Selection kept) {
    Rows all = top->held.rows;
    rows_init(&top->held.rows, top->held.order.types, all.all.column_count, PURPOSE);
    Status status = rows_append(&top->held.rows, &all.all, kept);
    rows_free(&all);
    top->rows_after_cut = kept.count;
    return status;
}

static Status cut_down(Operator *op) {
    Top *top = op->state;
    Selection kept;
    TRY(select_by_leads(op, &top->held.rows.all, false, &kept));
    if (kept.count <= 2 * top->lead_count * group_count(top) && top->held.has_groups)
        return keep_only(top, kept);
    top->has_bounds = true;
    TRY(cover_new_groups(top));
    Sorting sorting;
    TRY(sorted_rows_sort(&top->held, op, &sorting));
    return keep_only(top, (Selection){sorting.rows, select_best(top, op->step, sorting)});
}

static Status emit_held(Operator *op) {
    Top *top = op->state;
    Batch rows = {top->held.rows.all.rows, op->column_count, top->held.rows.all.columns};
    TRY(operator_emit_rows(op, &rows, batch_all_rows(&rows), &top->emitted));
    sorted_rows_clear(&top->held);
    return STATUS_OK;
}

static Status hold_candidates(Operator *op, const Batch *batch) {
    Top *top = op->state;
    Batch numbered;
    Str *keys;
    TRY(sorted_rows_number(&top->held, op, batch, &numbered));
    TRY(cover_new_groups(top));
    Selection kept;
    TRY(select_by_leads(op, &numbered, true, &kept));
    if (!top->has_bounds) return rows_append(&top->held.rows, &numbered, kept);
    numbered = batch_gather(&numbered, kept, &op->scratch);
    TRY(sort_keys_encode(&top->held.order, &numbered, &op->scratch, &keys));
    const Vector *bounds = top->bounds.all.columns;
    const int worst = op->step->kept.counting == WINDOW_ROW_NUMBER ? -1 : 0;
    uint32_t *rows = ARENA_ARRAY(&op->scratch, uint32_t, numbered.rows);
    size_t count = 0;
    for (size_t i = 0; i < numbered.rows; i++) {
        size_t group = sorted_rows_group(&top->held, &numbered, i);
        if (bounds->nulls[group] || str_compare(&keys[i], &bounds->str[group]) <= worst) rows[count++] = i;
    }
    return rows_append(&top->held.rows, &numbered, (Selection){rows, count});
}

static size_t held_bytes(const Top *top) { return sorted_rows_bytes(&top->held) + top->leads.capacity; }

static Status top_push(Operator *op, const Batch *batch) {
    Top *top = op->state;
    if (op->step->kept.end == 0) return STATUS_OK;
    if (top->passes_all) return operator_emit(op, batch);
    TRY(hold_candidates(op, batch));
    if (top->held.rows.all.rows < 2 * top->rows_after_cut + BATCH_ROWS && held_bytes(top) < op->share)
        return STATUS_OK;
    TRY(cut_down(op));
    top->passes_all = held_bytes(top) > op->share / 2 ||
                      (top->held.has_groups && rows_bytes(&top->held.rows) > MOST_GROUPED_BYTES);
    return top->passes_all ? emit_held(op) : STATUS_OK;
}

static Status top_finish(Operator *op) {
    if (((Top *)op->state)->held.rows.all.rows == 0) return STATUS_OK;
    TRY(cut_down(op));
    return emit_held(op);
}

static void top_close(Operator *op) {
    Top *top = op->state;
    sorted_rows_free(&top->held);
    rows_free(&top->bounds);
    buffer_free(&top->leads);
    arena_free(&top->emitted);
}

const OperatorType top_operator = {sizeof(Top), top_open, .push = top_push, .finish = top_finish,
                                   .close = top_close};
