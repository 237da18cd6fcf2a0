/* Calls in Spark SQL: scalar functions, aggregates and window functions. */
#include "syntax/sql_parser.h"

typedef enum Use {
    USE_AGGREGATE, /* with or without OVER */
    USE_FRAME,     /* only with OVER */
    USE_ORDER,     /* only with an OVER that has ORDER BY */
} Use;

static const struct SqlSignature {
    const char *name;
    CallKind function;
    size_t least, most; /* arguments */
    Use use;
} signatures[] = {
    {"count", CALL_COUNT, 1, SIZE_MAX},
    {"count_if", CALL_COUNT_IF, 1, 1},
    {"sum", CALL_SUM, 1, 1},
    {"avg", CALL_AVG, 1, 1},
    {"min", CALL_MIN, 1, 1},
    {"max", CALL_MAX, 1, 1},
    {"stddev", CALL_STDEV, 1, 1},
    {"variance", CALL_VAR, 1, 1},
    {"first", CALL_ANY_VALUE, 1, 1},
    {"last", CALL_ANY_VALUE, 1, 1},
    {"collect_list", CALL_ARRAY_AGG, 1, 1},
    {"collect_set", CALL_COLLECT_SET, 1, 1},
    {"first_value", CALL_FIRST_VALUE, 1, 1, USE_FRAME},
    {"last_value", CALL_LAST_VALUE, 1, 1, USE_FRAME},
    {"row_number", CALL_ROW_NUMBER, 0, 0, USE_ORDER},
    {"rank", CALL_RANK, 0, 0, USE_ORDER},
    {"dense_rank", CALL_DENSE_RANK, 0, 0, USE_ORDER},
    {"ntile", CALL_NTILE, 1, 1, USE_ORDER},
    {"lag", CALL_LAG, 1, 3, USE_ORDER},
    {"lead", CALL_LEAD, 1, 3, USE_ORDER},
};

/* A call while it is read. */
typedef struct SqlCall {
    Name name;
    const struct SqlSignature *signature; /* NULL for a scalar function */
    CallClauses *clauses;
    NodeList children;
} SqlCall;

static bool is_named(const SqlCall *call, const char *name) { return strcmp(call->name.text, name) == 0; }

/* argument := value-or-star [AS name] */
static Status parse_argument(Parser *parser, SqlCall *call) {
    Node *value;
    TRY(parse_value_or_star(parser, &value));
    if (value->kind == NODE_STAR && call->signature)
        return compile_error(value->pos, "%s cannot take '*' here", call->name.text);
    if (value->kind != NODE_STAR && is_named(call, "struct") && take(parser, "AS")) {
        Name field;
        TRY(parse_name(parser, "a name for the field", &field));
        TRY(make_node(parser, NODE_NAMED, field, NODES(value), &value));
    }
    APPEND_NODE(parser, call->children, value);
    return STATUS_OK;
}

/* arguments := '(' ['*' | [DISTINCT | ALL] argument {',' argument}] ')' */
static Status parse_sql_arguments(Parser *parser, SqlCall *call) {
    TRY(expect(parser, "("));
    if (is_named(call, "count") && take(parser, "*")) return expect(parser, ")");
    call->clauses->distinct = at_keyword(parser, "DISTINCT");
    if (call->clauses->distinct && call->signature && call->signature->use != USE_AGGREGATE)
        return compile_error(here(parser), "%s is no aggregate, and takes no DISTINCT", call->name.text);
    if (call->clauses->distinct || (call->signature && at_keyword(parser, "ALL"))) advance(parser);
    for (bool more = !at(parser, ")"); more; more = take(parser, ",")) TRY(parse_argument(parser, call));
    TRY(expect(parser, ")"));
    size_t count = call->clauses->argument_count = call->children.count;
    if (is_named(call, "window") && count > 2) return no_support(call->name.pos, "a sliding window");
    if (!call->signature) return STATUS_OK;
    return check_argument_count(call->name, count, call->signature->least, call->signature->most);
}

/* range-bound := bound | (number | interval) (PRECEDING | FOLLOWING) */
static Status parse_sql_bound(Parser *parser, bool is_range, int64_t *bound, Node **distance) {
    bool is_number = parser->token.kind == TOKEN_LITERAL && !at_string(parser);
    bool is_zero =
        is_number && type_is_integer(parser->token.literal.type) && !parser->token.literal.value.i64;
    if (!is_range || is_zero || (!is_number && !at_interval(parser))) return parse_frame_bound(parser, bound);
    TRY(parse_sql_operand(parser, distance));
    *bound = at(parser, "PRECEDING") ? -1 : 1;
    return take_any(parser, " PRECEDING FOLLOWING ") ? STATUS_OK : expected(parser, "PRECEDING or FOLLOWING");
}

/* frame := (ROWS | RANGE) (range-bound | BETWEEN range-bound AND range-bound) */
static Status parse_sql_frame(Parser *parser, const SqlCall *call) {
    CallClauses *frame = call->clauses;
    SourcePos pos = here(parser);
    frame->is_range = at(parser, "RANGE");
    if (!take_any(parser, " ROWS RANGE ")) return STATUS_OK;
    bool has_end = take(parser, "BETWEEN");
    TRY(parse_sql_bound(parser, frame->is_range, &frame->first, &frame->distances[0]));
    if (has_end) {
        TRY(expect(parser, "AND"));
        TRY(parse_sql_bound(parser, frame->is_range, &frame->last, &frame->distances[1]));
    }
    frame->has_frame = call->signature->use != USE_ORDER;
    if (!frame->has_frame && (frame->is_range || frame->first != -NO_BOUND || frame->last != 0))
        return compile_error(pos, "%s takes no frame", call->name.text);
    if (frame->is_range && !frame->order.key_count && (frame->first != -NO_BOUND || frame->last != NO_BOUND))
        return compile_error(pos, "RANGE needs an ORDER BY before it");
    if ((frame->distances[0] || frame->distances[1]) && frame->order.key_count > 1)
        return compile_error(pos, "a RANGE with a distance needs exactly one key in its ORDER BY");
    return check_frame(frame, pos);
}

/* over := '(' [PARTITION BY expressions] [sort-keys] [frame] ')' */
static Status parse_sql_over(Parser *parser, SqlCall *call) {
    OrderBy *order = &call->clauses->order;
    if (call->clauses->distinct) return no_support(call->name.pos, "DISTINCT with OVER");
    if (at_name(parser)) return no_support(here(parser), "a named window");
    TRY(expect(parser, "("));
    if (at(parser, "PARTITION")) {
        advance(parser);
        TRY(expect(parser, "BY"));
        TRY(parse_expressions(parser, &call->children));
        call->clauses->key_count = call->children.count - call->clauses->argument_count;
    }
    if (at(parser, "ORDER")) TRY(parse_sort_keys(parser, order));
    for (size_t i = 0; i < order->key_count; i++) APPEND_NODE(parser, call->children, order->keys[i].value);
    TRY(parse_sql_frame(parser, call));
    if (call->clauses->function == CALL_ANY_VALUE)
        call->clauses->function = is_named(call, "first") ? CALL_FIRST_VALUE : CALL_LAST_VALUE;
    TRY(expect(parser, ")"));
    if (call->signature->use != USE_ORDER || order->key_count) return STATUS_OK;
    return compile_error(call->name.pos, "%s needs an ORDER BY in its OVER", call->name.text);
}

/* The binder refuses DISTINCT and OVER here, once it knows that the name is not just misspelled. */
static Status finish_scalar_call(Parser *parser, SqlCall *call, bool is_window, Node **node) {
    if (is_window) {
        static const struct SqlSignature unknown = {.use = USE_FRAME};
        call->signature = &unknown;
        advance(parser);
        TRY(parse_sql_over(parser, call));
    }
    TRY(make_node(parser, NODE_FUNCTION, call->name, call->children, node));
    if (is_window || call->clauses->distinct) (*node)->clauses = call->clauses;
    return STATUS_OK;
}

static Status finish_sql_call(Parser *parser, SqlCall *call, Node **node) {
    bool is_window = at(parser, "OVER") && !at_last_word_of_item(parser);
    if (at(parser, "FILTER") && then_comes(parser, "("))
        return status_hint(no_support(here(parser), "FILTER"), "put a CASE in the aggregate's argument");
    TRY(check_not_refused(parser));
    if (!call->signature) return finish_scalar_call(parser, call, is_window, node);
    call->clauses->function = call->signature->function;
    if (is_window) {
        advance(parser);
        TRY(parse_sql_over(parser, call));
    } else if (call->signature->use != USE_AGGREGATE) {
        return compile_error(call->name.pos, "%s needs OVER (...) after it", call->name.text);
    }
    parser->aggregates += !is_window;
    TRY(make_node(parser, is_window ? NODE_WINDOW : NODE_AGGREGATE, call->name, call->children, node));
    (*node)->clauses = call->clauses;
    return STATUS_OK;
}

/* call := name arguments [OVER over] */
Status parse_sql_call(Parser *parser, Node **node) {
    SqlCall call = {.clauses = ARENA_NEW(parser->arena, CallClauses, 1)};
    TRY(parse_name(parser, "a function", &call.name));
    const char *spelling = call.name.text;
    call.name.text = in_lower_case(parser, spelling);
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (is_named(&call, signatures[i].name)) call.signature = &signatures[i];
    TRY(descend(parser));
    TRY(parse_sql_arguments(parser, &call));
    parser->depth--;
    TRY(finish_sql_call(parser, &call, node));
    (*node)->spelling = spelling;
    return STATUS_OK;
}
