/* Calls with no receiver: aggregates, window functions, FILE and @@JobInfo. */
#include "syntax/parse_catalog.h"

enum {
    GROUPS = 1,      /* it may stand without OVER */
    WINDOWS = 2,     /* it may stand with OVER */
    TAKES_ROWS = 4,  /* a frame */
    NEEDS_ORDER = 8, /* in its OVER */
    NEEDS_WITHIN = 16,
    TAKES_TYPES = 32, /* in angle brackets, one for each argument */
    ANYWHERE = GROUPS | WINDOWS | TAKES_ROWS,
};

typedef struct Signature {
    const char *name;
    size_t least, most; /* arguments */
    int traits;
} Signature;

static const Signature signatures[] = {
    [CALL_COUNT] = {"COUNT", 0, 1, ANYWHERE},
    [CALL_SUM] = {"SUM", 1, 1, ANYWHERE},
    [CALL_AVG] = {"AVG", 1, 1, ANYWHERE},
    [CALL_MIN] = {"MIN", 1, 1, ANYWHERE},
    [CALL_MAX] = {"MAX", 1, 1, ANYWHERE},
    [CALL_VAR] = {"VAR", 1, 1, ANYWHERE},
    [CALL_VARP] = {"VARP", 1, 1, ANYWHERE},
    [CALL_STDEV] = {"STDEV", 1, 1, ANYWHERE},
    [CALL_STDEVP] = {"STDEVP", 1, 1, ANYWHERE},
    [CALL_ANY_VALUE] = {"ANY_VALUE", 1, 1, GROUPS},
    [CALL_ARRAY_AGG] = {"ARRAY_AGG", 1, 1, GROUPS | TAKES_TYPES},
    [CALL_MAP_AGG] = {"MAP_AGG", 2, 2, GROUPS | TAKES_TYPES},
    [CALL_AGG] = {"AGG", 1, 2, ANYWHERE},
    [CALL_ROW_NUMBER] = {"ROW_NUMBER", 0, 0, WINDOWS},
    [CALL_RANK] = {"RANK", 0, 0, WINDOWS},
    [CALL_DENSE_RANK] = {"DENSE_RANK", 0, 0, WINDOWS},
    [CALL_NTILE] = {"NTILE", 1, 1, WINDOWS},
    [CALL_CUME_DIST] = {"CUME_DIST", 0, 0, WINDOWS},
    [CALL_PERCENT_RANK] = {"PERCENT_RANK", 0, 0, WINDOWS},
    [CALL_LAG] = {"LAG", 1, 3, WINDOWS | NEEDS_ORDER},
    [CALL_LEAD] = {"LEAD", 1, 3, WINDOWS | NEEDS_ORDER},
    [CALL_FIRST_VALUE] = {"FIRST_VALUE", 1, 1, WINDOWS | NEEDS_ORDER | TAKES_ROWS},
    [CALL_LAST_VALUE] = {"LAST_VALUE", 1, 1, WINDOWS | NEEDS_ORDER | TAKES_ROWS},
    [CALL_PERCENTILE_CONT] = {"PERCENTILE_CONT", 1, 1, WINDOWS | NEEDS_WITHIN},
    [CALL_PERCENTILE_DISC] = {"PERCENTILE_DISC", 1, 1, WINDOWS | NEEDS_WITHIN},
};

/* A call while it is read. */
typedef struct Reading {
    const Signature *signature;
    Name name;
    CallClauses *clauses;
    NodeList children;
} Reading;

static const Signature *find_signature(const char *name) {
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (strcmp(signatures[i].name, name) == 0) return &signatures[i];
    return NULL;
}

/* types := '<' type {',' type} '>' */
static Status parse_call_types(Parser *parser, Reading *call) {
    if (call->clauses->function == CALL_AGG) {
        if (!take(parser, "<")) return expected(parser, "the aggregator's class, as in AGG<Namespace.Class>");
        TRY(parse_type(parser, &call->clauses->types[0]));
        return expect(parser, ">");
    }
    if (!(call->signature->traits & TAKES_TYPES) || !take(parser, "<")) return STATUS_OK;
    for (size_t i = 0; i < call->signature->most; i++) {
        if (i > 0) TRY(expect(parser, ","));
        TRY(parse_type(parser, &call->clauses->types[i]));
    }
    return expect(parser, ">");
}

Status check_argument_count(Name function, size_t count, size_t least, size_t most) {
    if (count >= least && count <= most) return STATUS_OK;
    size_t bound = count < least ? least : most;
    return compile_error(function.pos, "%s takes %s%zu argument%s, not %zu", function.text,
                         least == most   ? ""
                         : count < least ? "at least "
                                         : "at most ",
                         bound, bound == 1 ? "" : "s", count);
}

/* arguments := '(' ['*' | [DISTINCT] expressions] ')' */
static Status parse_call_arguments(Parser *parser, Reading *call) {
    CallClauses *clauses = call->clauses;
    TRY(expect(parser, "("));
    if (at_lower_case_keyword(parser) && token_after(parser, &parser->token).kind == TOKEN_NAME &&
        strcmp(in_capitals(parser), "DISTINCT") == 0)
        return expected(parser, "an expression");
    clauses->distinct = take(parser, "DISTINCT");
    bool has_none = at(parser, ")") || (clauses->function == CALL_COUNT && at(parser, "*"));
    if (has_none && !clauses->distinct)
        take(parser, "*");
    else
        TRY(parse_expressions(parser, &call->children));
    TRY(expect(parser, ")"));
    clauses->argument_count = call->children.count;
    if (clauses->distinct && clauses->function == CALL_ANY_VALUE)
        return compile_error(call->name.pos, "ANY_VALUE takes no DISTINCT");
    return check_argument_count(call->name, call->children.count, call->signature->least,
                                call->signature->most);
}

/* within := WITHIN GROUP '(' ORDER BY sort-key ')' */
static Status parse_within(Parser *parser, Reading *call) {
    OrderBy *order = &call->clauses->order;
    if (!take(parser, "WITHIN")) return expected(parser, "WITHIN GROUP (ORDER BY value)");
    TRY(expect(parser, "GROUP"));
    TRY(expect(parser, "("));
    TRY(parse_sort_keys(parser, order));
    if (order->key_count > 1) return compile_error(order->pos, "%s sorts by one key only", call->name.text);
    return expect(parser, ")");
}

/* bound := CURRENT ROW | (UNBOUNDED | integer) (PRECEDING | FOLLOWING) */
Status parse_frame_bound(Parser *parser, int64_t *bound) {
    *bound = 0;
    if (take(parser, "CURRENT")) return expect(parser, "ROW");
    const Token *token = &parser->token;
    if (token->kind == TOKEN_LITERAL && type_is_integer(token->literal.type))
        *bound = (int64_t)MIN(token->literal.value.u64, (uint64_t)NO_BOUND - 1);
    else if (at(parser, "UNBOUNDED"))
        *bound = NO_BOUND;
    else
        return expected(parser, "UNBOUNDED, CURRENT ROW or a number of rows");
    advance(parser);
    if (at(parser, "PRECEDING")) *bound = -*bound;
    return take_any(parser, " PRECEDING FOLLOWING ") ? STATUS_OK : expected(parser, "PRECEDING or FOLLOWING");
}

Status check_frame(const CallClauses *clauses, SourcePos pos) {
    if (clauses->first <= clauses->last && clauses->first != NO_BOUND && clauses->last != -NO_BOUND)
        return STATUS_OK;
    return compile_error(pos, "this frame ends before it starts");
}

/* frame := ROWS (bound | BETWEEN bound AND bound) */
static Status parse_frame(Parser *parser, Reading *call) {
    CallClauses *clauses = call->clauses;
    SourcePos pos = here(parser);
    if (!take(parser, "ROWS")) return STATUS_OK;
    if (!(call->signature->traits & TAKES_ROWS))
        return compile_error(pos, "%s takes no ROWS frame", call->name.text);
    if (!clauses->order.key_count) return compile_error(pos, "ROWS needs an ORDER BY before it");
    clauses->has_frame = true;
    bool has_end = take(parser, "BETWEEN");
    TRY(parse_frame_bound(parser, &clauses->first));
    if (has_end) {
        TRY(expect(parser, "AND"));
        TRY(parse_frame_bound(parser, &clauses->last));
    }
    return check_frame(clauses, pos);
}

/* over := OVER '(' [PARTITION BY expressions] [ORDER BY sort-keys] [frame] ')' */
static Status parse_over(Parser *parser, Reading *call) {
    CallClauses *clauses = call->clauses;
    const char *name = call->name.text;
    int traits = call->signature->traits;
    if (!(traits & WINDOWS)) return compile_error(here(parser), "%s cannot be used with OVER", name);
    if (clauses->distinct)
        return compile_error(here(parser), "%s(DISTINCT ...) cannot be used with OVER", name);
    advance(parser);
    TRY(expect(parser, "("));
    if (take(parser, "PARTITION")) {
        TRY(expect(parser, "BY"));
        TRY(parse_expressions(parser, &call->children));
    }
    clauses->key_count = call->children.count - clauses->argument_count;
    if (at(parser, "ORDER") && (traits & NEEDS_WITHIN))
        return compile_error(here(parser), "the OVER of %s takes only PARTITION BY", name);
    if (at(parser, "ORDER")) TRY(parse_sort_keys(parser, &clauses->order));
    TRY(parse_frame(parser, call));
    TRY(expect(parser, ")"));
    if ((traits & NEEDS_ORDER) && !clauses->order.key_count)
        return compile_error(call->name.pos, "%s needs an ORDER BY in its OVER", name);
    for (size_t i = 0; i < clauses->order.key_count; i++)
        ARENA_PUSH(parser->arena, call->children.items, call->children.count, clauses->order.keys[i].value);
    return STATUS_OK;
}

/* call := function [types] arguments [within] [over] */
static Status parse_call(Parser *parser, const Signature *signature, Node **node) {
    Reading call = {signature, take_text(parser), ARENA_NEW(parser->arena, CallClauses, 1)};
    call.clauses->function = (CallKind)(signature - signatures);
    TRY(parse_call_types(parser, &call));
    TRY(parse_call_arguments(parser, &call));
    if (signature->traits & NEEDS_WITHIN) TRY(parse_within(parser, &call));
    bool is_window = at(parser, "OVER");
    if (is_window) TRY(parse_over(parser, &call));
    if (!is_window && !(signature->traits & GROUPS))
        return expected(parser, arena_printf(parser->arena, "OVER (...) after %s", signature->name));
    parser->aggregates += !is_window;
    TRY(make_node(parser, is_window ? NODE_WINDOW : NODE_AGGREGATE, call.name, call.children, node));
    (*node)->clauses = call.clauses;
    return STATUS_OK;
}

/* file := FILE '.' (EXISTS | LENGTH | CREATED | MODIFIED) '(' expression ')' */
static Status parse_file_property(Parser *parser, Node **node) {
    SourcePos pos = take_text(parser).pos;
    advance(parser);
    if (!token_is_among(&parser->token, " EXISTS LENGTH CREATED MODIFIED "))
        return compile_error(here(parser), "in an expression, FILE has EXISTS, LENGTH, CREATED and MODIFIED");
    Name property = {take_text(parser).text, pos};
    NodeList path = {0};
    TRY(expect(parser, "("));
    if (at(parser, ")")) return expected(parser, "the path of a file");
    TRY(append_expression(parser, &path));
    TRY(expect(parser, ")"));
    return make_node(parser, NODE_FILE, property, path, node);
}

static bool at_job_info(const Parser *parser) {
    return parser->token.kind == TOKEN_VARIABLE && word_is_among(parser->token.text, " @@JobInfo @@JOBINFO ");
}

/* job-info := '@@JobInfo' ['.' (Account | Submit)] '.' name. The whole of it names a variable. */
static Status parse_job_info(Parser *parser, Node **node) {
    Name whole = {"@@JobInfo", take_text(parser).pos}, member;
    do {
        if (!take(parser, ".")) return expected(parser, "'.' and a member of @@JobInfo");
        TRY(parse_name(parser, "a member of @@JobInfo", &member));
        whole.text = arena_printf(parser->arena, "%s.%s", whole.text, member.text);
    } while (word_is_among(whole.text, " @@JobInfo.Account @@JobInfo.Submit "));
    parser->tree->reads_job_info = true;
    return make_node(parser, NODE_VARIABLE, whole, (NodeList){0}, node);
}

static Status refuse_function(const Parser *parser) {
    const char *name = parser->token.text, *capitals = in_capitals(parser);
    SourcePos pos = here(parser);
    if (token_is_among(&parser->token, " SELECT EXTRACT "))
        return status_hint(
            compile_error(pos, "a query gives a rowset, and cannot be used as a value"),
            "assign it to a rowset variable and join to that: SEMIJOIN for IN, ANTISEMIJOIN for "
            "NOT IN, CROSS JOIN for one value, GROUP BY and JOIN for a correlated subquery");
    if (find_signature(capitals))
        return compile_error(pos, "built-in functions are upper case; write %s, not '%s'", capitals, name);
    if (at_lower_case_keyword(parser) || has_explanation(parser)) return expected(parser, "an expression");
    return status_hint(compile_error(pos, "there is no function '%s'", name),
                       "U-SQL uses the methods of C#, as in s.ToUpper() and Math.Round(x)");
}

bool at_function(const Parser *parser) {
    const Token *token = &parser->token;
    if (at_job_info(parser) || token_is_among(token, " SELECT EXTRACT ")) return true;
    if (token->kind != TOKEN_NAME && token->kind != TOKEN_KEYWORD) return false;
    if (token_is_among(token, " FILE PARTITION ")) return then_comes(parser, ".");
    if (word_is_among(token->text, " ARRAY_AGG MAP_AGG AGG ") && then_comes(parser, "<")) return true;
    return then_comes(parser, "(") &&
           !word_is_among(token->text, " FROM WHERE AND OR NOT IN ON THEN ELSE WHEN "
                                       "checked unchecked typeof default sizeof nameof ");
}

Status parse_function(Parser *parser, Node **node) {
    if (at_job_info(parser)) return parse_job_info(parser, node);
    if (at(parser, "FILE")) return parse_file_property(parser, node);
    if (at(parser, "PARTITION")) return parse_partition_exists(parser, node);
    const Signature *signature = find_signature(parser->token.text);
    return signature ? parse_call(parser, signature, node) : refuse_function(parser);
}
