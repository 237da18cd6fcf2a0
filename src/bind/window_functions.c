/* The language's window functions, as formulas over those that the engine has. */
#include "bind/sql_lowering.h"
#include "bind/user_operator.h"

typedef struct Frame {
    int64_t first, last;
} Frame;

static const Frame whole_partition = {-FRAME_UNBOUNDED, FRAME_UNBOUNDED};

/* One call. */
typedef struct Over {
    Aggregator aggregator; /* first, so that a pointer to it is one to the whole */
    Formula *f;
    Binder *binder;
    Windows *windows;
    const Node *call;
    WindowKeys keys;
    Window *window;
    Frame frame;
    FrameRange range;
} Over;

static Expr *add_function(Over *over, WindowKind kind, AggregateKind aggregate, Expr *argument, Frame frame) {
    WindowFunction function = {kind,
                               {aggregate, .pos = over->call->pos, .wraps = over->binder->is_sql},
                               frame.first,
                               frame.last,
                               over->range};
    return window_add(over->binder, over->window, function, argument);
}

static Expr *partition_size(Over *over) {
    return add_function(over, WINDOW_AGGREGATE, AGGREGATE_COUNT_ROWS, NULL, whole_partition);
}

/* With no order, all rows tie. */
static Expr *position(Over *over, WindowKind kind) {
    if (kind != WINDOW_ROW_NUMBER && !window_is_sorted(over->window)) return formula_long(over->f, 1);
    return add_function(over, kind, AGGREGATE_COUNT_ROWS, NULL, whole_partition);
}

static Expr *add_over_frame(Aggregator *aggregator, AggregateKind kind, Expr *argument) {
    Over *over = (Over *)aggregator;
    return add_function(over, WINDOW_AGGREGATE, kind, argument, over->frame);
}

static Expr *plus(Over *over, Expr *value, int64_t amount) {
    return formula_binary(over->f, value, BINARY_ADD, formula_long(over->f, amount));
}

static Expr *ratio(Over *over, Expr *part, Expr *whole) {
    return formula_binary(over->f, formula_as_double(over->f, part), BINARY_DIVIDE, whole);
}

static Expr *cumulative_share(Over *over) {
    if (!window_is_sorted(over->window)) return formula_double(over->f, 1);
    Expr *last_peer = position(over, WINDOW_LAST_PEER);
    return ratio(over, last_peer, partition_size(over));
}

static Expr *percent_rank(Over *over) {
    Formula *f = over->f;
    if (!window_is_sorted(over->window)) return formula_double(f, 0);
    Expr *before = plus(over, position(over, WINDOW_RANK), -1),
         *others = plus(over, partition_size(over), -1);
    return formula_choose(f, formula_binary(f, others, BINARY_GREATER, formula_long(f, 0)),
                          ratio(over, before, others), formula_double(f, 0));
}

/* The first `extra` tiles have one row more than `size`. If that is 0, they hold all the rows. */
static Status bind_tile(Over *over, Expr **out) {
    Formula *f = over->f;
    uint64_t count;
    TRY(bind_count(over->binder, over->call->children[0], "the argument of NTILE", 1, &count));
    Expr *row = plus(over, position(over, WINDOW_ROW_NUMBER), -1), *rows = partition_size(over);
    Expr *size = formula_binary(f, rows, BINARY_DIVIDE, formula_long(f, (int64_t)count));
    Expr *extra = formula_binary(f, rows, BINARY_REMAINDER, formula_long(f, (int64_t)count));
    Expr *if_large = formula_binary(f, row, BINARY_DIVIDE, plus(over, size, 1));
    Expr *if_small = formula_binary(f, formula_binary(f, row, BINARY_SUBTRACT, extra), BINARY_DIVIDE, size);
    *out =
        plus(over, formula_choose(f, formula_binary(f, if_large, BINARY_LESS, extra), if_large, if_small), 1);
    return STATUS_OK;
}

static Status bind_frame_value(Over *over, WindowKind kind, Expr **argument, Expr **out) {
    TRY(bind_column_value(over->binder, windows_rows(over->windows), over->call->children[0], argument));
    *out = add_function(over, kind, AGGREGATE_COUNT_ROWS, *argument, over->frame);
    return STATUS_OK;
}

static Status bind_distance(Over *over, const Node *node, int64_t *distance) {
    const char *what = "the offset of LAG or LEAD";
    if (over->binder->is_sql) return sql_bind_integer(over->binder, node, what, -INT64_MAX, distance);
    return bind_count(over->binder, node, what, 1, (uint64_t *)distance);
}

static Status bind_default(Over *over, const Node *node, Type type, Expr **out) {
    Binder *binder = over->binder;
    if (binder->is_sql) {
        TRY(bind_expression(binder, windows_rows(over->windows), node, out));
        return sql_cast(&binder->typing, node->pos, *out, type, out);
    }
    Value value;
    TRY(bind_constant(binder, node, type, &value));
    *out = expr_constant(binder->arena, over->f->pos, type, value);
    return STATUS_OK;
}

/* LAG and LEAD. The default stands in for a missing row, and not for a null. */
static Status bind_neighbour(Over *over, Expr **out) {
    Formula *f = over->f;
    const Node *call = over->call;
    int64_t distance = 1;
    if (call->clauses->argument_count > 1) TRY(bind_distance(over, call->children[1], &distance));
    int64_t offset = MAX(1 - FRAME_UNBOUNDED, MIN(distance, FRAME_UNBOUNDED - 1)) *
                     (call->clauses->function == CALL_LAG ? -1 : 1);
    over->frame = (Frame){offset, offset};
    Expr *argument;
    TRY(bind_frame_value(over, WINDOW_FIRST_VALUE, &argument, out));
    if (call->clauses->argument_count < 3) return STATUS_OK;
    Expr *otherwise;
    TRY(bind_default(over, call->children[2], (*out)->type, &otherwise));
    if (otherwise->kind == EXPR_CONSTANT && otherwise->value.is_null) return STATUS_OK;
    Expr *is_missing = argument->type.nullable
                           ? formula_binary(f, add_over_frame(&over->aggregator, AGGREGATE_COUNT_ROWS, NULL),
                                            BINARY_EQUAL, formula_long(f, 0))
                           : formula_is_null(f, *out);
    *out = formula_choose(f, is_missing, otherwise, *out);
    return STATUS_OK;
}

/* The value in the one row of each partition for which the condition holds. */
static Expr *value_where(Over *over, Expr *condition, Expr *value) {
    return add_function(over, WINDOW_AGGREGATE, AGGREGATE_MAX, formula_when(over->f, condition, value),
                        whole_partition);
}

/* `row` counts from 1, and the `count` values that are not null come first. */
static Expr *discrete_percentile(Over *over, Expr *share, Expr *value, Expr *row, Expr *count) {
    Formula *f = over->f;
    Expr *reaches = formula_binary(f, ratio(over, row, count), BINARY_GREATER_EQUAL, share);
    Expr *is_first =
        formula_binary(f, formula_binary(f, row, BINARY_EQUAL, formula_long(f, 1)), BINARY_OR,
                       formula_binary(f, ratio(over, plus(over, row, -1), count), BINARY_LESS, share));
    return formula_retype(f, value_where(over, formula_binary(f, reaches, BINARY_AND, is_first), value),
                          value->type);
}

static Expr *continuous_percentile(Over *over, Expr *share, Expr *value, Expr *row, Expr *count) {
    Formula *f = over->f;
    value = formula_as_double(f, value);
    Expr *place = formula_binary(f, share, BINARY_MULTIPLY, plus(over, count, -1));
    Expr *passed = formula_cast(f, place, type_of(TYPE_LONG));
    Expr *fraction = formula_binary(f, place, BINARY_SUBTRACT, passed);
    Expr *low = value_where(over, formula_binary(f, row, BINARY_EQUAL, plus(over, passed, 1)), value);
    Expr *high = value_where(over, formula_binary(f, row, BINARY_EQUAL, plus(over, passed, 2)), value);
    /* There may be no row after the low one, and two infinities have no difference. */
    Expr *is_exact = formula_binary(f, formula_binary(f, fraction, BINARY_EQUAL, formula_double(f, 0)),
                                    BINARY_OR, formula_binary(f, low, BINARY_EQUAL, high));
    Expr *rise = formula_binary(f, formula_binary(f, high, BINARY_SUBTRACT, low), BINARY_MULTIPLY, fraction);
    return formula_choose(f, is_exact, low, formula_binary(f, low, BINARY_ADD, rise));
}

static Status bind_percentile(Over *over, Expr **out) {
    const Node *call = over->call;
    bool is_continuous = call->clauses->function == CALL_PERCENTILE_CONT;
    Expr *value = over->keys.sort_keys[0];
    double share;
    TRY(bind_share(over->binder, call->children[0], "a percentile", &share));
    if (is_continuous) TRY(check_number(call, value));
    Expr *row = position(over, WINDOW_ROW_NUMBER);
    Expr *count = value->type.nullable
                      ? add_function(over, WINDOW_AGGREGATE, AGGREGATE_COUNT, value, whole_partition)
                      : partition_size(over);
    WindowKeys unsorted = {.key_count = over->keys.key_count, .keys = over->keys.keys, .is_late = true};
    TRY(windows_find(over->binder, over->windows, &unsorted, call->pos, &over->window));
    *out = (is_continuous ? continuous_percentile : discrete_percentile)(over, formula_double(over->f, share),
                                                                         value, row, count);
    return STATUS_OK;
}

static Status bind_windowed_aggregate(Over *over, Expr **out) {
    Expr *arguments[2];
    TRY(bind_aggregate_arguments(over->binder, windows_rows(over->windows), over->call, arguments));
    *out = lower_aggregate(&over->aggregator, over->call->clauses->function, arguments);
    return STATUS_OK;
}

static Status bind_user_window(Over *over, Expr **out) {
    UserAggregate *user;
    TRY(bind_user_aggregate(over->binder, windows_rows(over->windows), over->call, &user));
    *out = windows_add_user(over->binder, over->windows,
                            (UserWindow){user, over->keys, over->frame.first, over->frame.last});
    return STATUS_OK;
}

static Status bind_function(Over *over, Expr **out) {
    Expr *argument;
    switch (over->call->clauses->function) {
    case CALL_ROW_NUMBER: *out = position(over, WINDOW_ROW_NUMBER); return STATUS_OK;
    case CALL_RANK: *out = position(over, WINDOW_RANK); return STATUS_OK;
    case CALL_DENSE_RANK: *out = position(over, WINDOW_DENSE_RANK); return STATUS_OK;
    case CALL_CUME_DIST: *out = cumulative_share(over); return STATUS_OK;
    case CALL_PERCENT_RANK: *out = percent_rank(over); return STATUS_OK;
    case CALL_AGG: return bind_user_window(over, out);
    case CALL_NTILE: return bind_tile(over, out);
    case CALL_LAG:
    case CALL_LEAD: return bind_neighbour(over, out);
    case CALL_FIRST_VALUE: return bind_frame_value(over, WINDOW_FIRST_VALUE, &argument, out);
    case CALL_LAST_VALUE: return bind_frame_value(over, WINDOW_LAST_VALUE, &argument, out);
    case CALL_PERCENTILE_CONT:
    case CALL_PERCENTILE_DISC: return bind_percentile(over, out);
    default: return bind_windowed_aggregate(over, out);
    }
}

static int64_t clamp_bound(int64_t bound) {
    if (bound == NO_BOUND || bound == -NO_BOUND) return bound < 0 ? -FRAME_UNBOUNDED : FRAME_UNBOUNDED;
    return MAX(1 - FRAME_UNBOUNDED, MIN(bound, FRAME_UNBOUNDED - 1));
}

static Frame frame_of(const CallClauses *clauses) {
    if (clauses->has_frame) return (Frame){clamp_bound(clauses->first), clamp_bound(clauses->last)};
    bool runs = clauses->order.key_count && clauses->function < CALL_ROW_NUMBER;
    return runs || clauses->function == CALL_FIRST_VALUE ? (Frame){-FRAME_UNBOUNDED, 0} : whole_partition;
}

static Status find_value_range(Over *over) {
    const CallClauses *clauses = over->call->clauses;
    Expr *columns[RANGE_COLUMNS];
    TRY(sql_bind_range(over->binder, windows_rows(over->windows), over->call, columns));
    over->keys.needs_key = over->range.is_set = true;
    TRY(windows_find(over->binder, over->windows, &over->keys, over->call->pos, &over->window));
    for (size_t c = 0; c < RANGE_COLUMNS; c++)
        over->range.columns[c] = window_hold(over->binder, over->window, columns[c], clauses->order.keys);
    return STATUS_OK;
}

/* In Spark SQL a frame that is not written is a RANGE, and one of ROWS needs no order. */
static Status find_sql_frame(Over *over) {
    const CallClauses *clauses = over->call->clauses;
    WindowKeys *keys = &over->keys;
    if (clauses->distances[0] || clauses->distances[1]) return find_value_range(over);
    if (!clauses->has_frame) over->frame = (Frame){-FRAME_UNBOUNDED, 0};
    bool is_range = clauses->is_range || !clauses->has_frame;
    if (is_range && over->frame.first == 0 && over->frame.last == 0) /* the rows that tie are a partition */
        *keys = (WindowKeys){keys->key_count + keys->sort_key_count, .keys = keys->keys};
    if (is_range && keys->sort_key_count == 0) over->frame = whole_partition;
    bool is_whole = over->frame.first == -FRAME_UNBOUNDED && over->frame.last == FRAME_UNBOUNDED;
    over->range.has_peers = is_range && !is_whole;
    static const OrderKey upwards;
    WindowKeys ordered = *keys;
    Expr *any_order = formula_bool(over->f, true);
    if (!is_whole && keys->sort_key_count == 0)
        ordered = (WindowKeys){keys->key_count, 1, keys->keys, &any_order, &upwards, .needs_sort_key = true};
    return windows_find(over->binder, over->windows, &ordered, over->call->pos, &over->window);
}

static bool uses_frame(CallKind function) {
    return function < CALL_ROW_NUMBER || function == CALL_FIRST_VALUE || function == CALL_LAST_VALUE ||
           function == CALL_COUNT_IF || function == CALL_COLLECT_SET;
}

static Status find_window(Over *over) {
    const CallClauses *clauses = over->call->clauses;
    size_t count = clauses->key_count + clauses->order.key_count;
    Expr **keys = ARENA_NEW(over->binder->arena, Expr *, count);
    for (size_t i = 0; i < count; i++)
        TRY(bind_key(over->binder, windows_rows(over->windows),
                     over->call->children[clauses->argument_count + i],
                     i < clauses->key_count ? "PARTITION BY" : "ORDER BY", &keys[i]));
    over->keys = (WindowKeys){clauses->key_count, clauses->order.key_count, keys, keys + clauses->key_count,
                              clauses->order.keys};
    over->keys.needs_sort_key =
        uses_frame(clauses->function) || clauses->function == CALL_LAG || clauses->function == CALL_LEAD;
    if (over->binder->is_sql && uses_frame(clauses->function)) return find_sql_frame(over);
    return windows_find(over->binder, over->windows, &over->keys, over->call->pos, &over->window);
}

static Status refuse_window(const Scope *scope, const Node *call) {
    return status_hint(
        compile_error(call->pos, "the window function %s is not allowed %s", call->text,
                      scope->grouping ? "in a SELECT that groups or aggregates its rows" : "here"),
        "windows stand only in a select list, and not inside each other; give this one a SELECT of its own");
}

Status bind_window(Binder *binder, const Scope *scope, const Node *call, Expr **out) {
    if (!scope->windows) return refuse_window(scope, call);
    Over over = {{{binder, call->pos}, add_over_frame},
                 .binder = binder,
                 .windows = scope->windows,
                 .call = call,
                 .frame = frame_of(call->clauses)};
    over.f = &over.aggregator.formula;
    TRY(find_window(&over));
    Status status = bind_function(&over, out);
    if (!status.error && call->clauses->function != CALL_PERCENTILE_DISC)
        *out = formula_nullable(over.f, *out);
    return status_first(status, over.f->status);
}
