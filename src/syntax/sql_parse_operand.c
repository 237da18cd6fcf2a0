/* The operands of Spark SQL's operators. */
#include "syntax/sql_parser.h"

Status parse_sql_string(Parser *parser, const char *what, Node **node) {
    if (!at_string(parser)) return expected(parser, what);
    SourcePos pos = here(parser);
    Buffer joined = {0};
    buffer_reserve(&joined, 1);
    for (; at_string(parser); advance(parser)) {
        const Str *part = &parser->token.literal.value.str;
        buffer_append(&joined, str_bytes(part), str_length(part));
    }
    Str text = str_view(arena_text(parser->arena, joined.bytes, joined.size), joined.size);
    buffer_free(&joined);
    *node = make_literal(parser, pos, (Literal){TYPE_STRING, {.str = text}});
    return STATUS_OK;
}

/* What is in parentheses, up to the closing one: a query, or else expressions. */
typedef struct Enclosed {
    Query *query;
    NodeList *values;
    uint32_t height; /* of the query's tallest expression */
} Enclosed;

static Status parse_query_or_values(Parser *parser, Enclosed *inside) {
    if (at_sql_query(parser)) return parse_sql_query(parser, &inside->query);
    size_t before = inside->values->count;
    do {
        Node *value;
        TRY(parse_expression(parser, &value));
        if (inside->values->count == before && value->kind == NODE_SUBQUERY && at_rest_of_sql_query(parser)) {
            inside->query = make_nested_query(parser, value->pos, (Query *)value->query);
            return parse_rest_of_sql_query(parser, &inside->query);
        }
        APPEND_NODE(parser, *inside->values, value);
    } while (take(parser, ","));
    return STATUS_OK;
}

/* A subquery's aggregates are its own. */
static Status parse_enclosed(Parser *parser, Enclosed *inside) {
    uint32_t tallest = parser->tallest;
    size_t aggregates = parser->aggregates;
    parser->tallest = 0;
    TRY(expect(parser, "("));
    TRY(descend(parser));
    TRY(parse_query_or_values(parser, inside));
    parser->depth--;
    if (inside->query) parser->aggregates = aggregates;
    inside->height = parser->tallest;
    parser->tallest = MAX(tallest, parser->tallest);
    return expect(parser, ")");
}

static Status make_subquery(Parser *parser, NodeKind kind, SourcePos pos, const Enclosed *inside,
                            Node **node) {
    Name text = {arena_printf(parser->arena, "subquery %u", pos), pos};
    TRY(make_node(parser, kind, text, *inside->values, node));
    (*node)->query = inside->query;
    (*node)->height = MAX((*node)->height, inside->height + 1);
    parser->tallest = MAX(parser->tallest, (*node)->height);
    return check_nesting((*node)->height, pos);
}

/* in := '(' (query | expressions) ')' */
Status parse_sql_in(Parser *parser, SourcePos pos, Node **node) {
    Enclosed inside = {.values = &(NodeList){0}};
    APPEND_NODE(parser, *inside.values, *node);
    TRY(parse_enclosed(parser, &inside));
    return inside.query ? make_subquery(parser, NODE_IN_QUERY, pos, &inside, node)
                        : make_node(parser, NODE_IN, (Name){"", pos}, *inside.values, node);
}

/* parentheses := '(' expressions ')' | [EXISTS] '(' query ')' */
static Status parse_parentheses(Parser *parser, Node **node) {
    SourcePos pos = here(parser);
    bool exists = take(parser, "EXISTS");
    Enclosed inside = {.values = &(NodeList){0}};
    TRY(parse_enclosed(parser, &inside));
    if (inside.query) return make_subquery(parser, exists ? NODE_EXISTS : NODE_SUBQUERY, pos, &inside, node);
    if (inside.values->count > 1 && !exists)
        return make_node(parser, NODE_FUNCTION, (Name){"struct", pos}, *inside.values, node);
    *node = inside.values->items[0];
    if (!exists) return STATUS_OK;
    if ((*node)->kind != NODE_SUBQUERY) return compile_error(pos, "EXISTS needs a query");
    (*node)->kind = NODE_EXISTS;
    return STATUS_OK;
}

/* typed-literal := (DATE | TIMESTAMP) string */
static Status parse_typed_literal(Parser *parser, Node **node) {
    Name type = take_text(parser);
    type.text = in_lower_case(parser, type.text);
    TRY(parse_sql_string(parser, "a string", node));
    return make_node(parser, NODE_TYPED_LITERAL, type, NODES(*node), node);
}

static Status take_literal(Parser *parser, SourcePos pos, Literal literal, Node **node) {
    *node = make_literal(parser, pos, literal);
    advance(parser);
    return STATUS_OK;
}

/* An operand that starts with a word. */
static Status parse_word(Parser *parser, Node **node) {
    TRY(check_not_refused(parser));
    if (at_keyword(parser, "CASE")) return parse_case(parser, node);
    if (at_interval(parser)) return parse_interval(parser, node);
    if (at_from_clause(parser)) return expected(parser, "an expression");
    Token next = token_after(parser, &parser->token);
    if (token_is(&next, "(")) {
        if (at(parser, "EXISTS")) return parse_parentheses(parser, node);
        return at(parser, "CAST") ? parse_sql_cast(parser, node) : parse_sql_call(parser, node);
    }
    if (token_is_among(&parser->token, " DATE TIMESTAMP ") && next.literal.type == TYPE_STRING)
        return parse_typed_literal(parser, node);
    bool is_clock = token_is_among(&parser->token, " CURRENT_TIMESTAMP CURRENT_DATE ");
    Name name;
    TRY(parse_name(parser, "an expression", &name));
    if (is_clock) name.text = in_lower_case(parser, name.text);
    return make_node(parser, is_clock ? NODE_FUNCTION : NODE_NAME, name, (NodeList){0}, node);
}

static Status parse_primary(Parser *parser, Node **node) {
    SourcePos pos = here(parser);
    if (at_string(parser)) return parse_sql_string(parser, "a string", node);
    if (parser->token.kind == TOKEN_LITERAL) return take_literal(parser, pos, parser->token.literal, node);
    if (at(parser, "NULL")) return take_literal(parser, pos, NULL_LITERAL, node);
    if (token_is_among(&parser->token, " TRUE FALSE "))
        return take_literal(parser, pos, (Literal){TYPE_BOOL, {.i64 = at(parser, "TRUE")}}, node);
    if (at(parser, "(")) return parse_parentheses(parser, node);
    return at_name(parser) ? parse_word(parser, node) : expected(parser, "an expression");
}

/* postfix := '.' name | '[' expression ']' */
static Status parse_postfixes(Parser *parser, Node **node) {
    for (;;) {
        Name name = {"[]", here(parser)};
        if (take(parser, "[")) {
            Node *index;
            TRY(parse_inner_expression(parser, &index));
            TRY(expect(parser, "]"));
            TRY(make_node(parser, NODE_INDEX, name, NODES(*node, index), node));
        } else if (at(parser, ".") && !then_comes(parser, "*")) {
            advance(parser);
            TRY(parse_name(parser, "a name after '.'", &name));
            TRY(make_node(parser, NODE_MEMBER, name, NODES(*node), node));
        } else {
            return STATUS_OK;
        }
    }
}

/* operand := '-' number | ('-' | '+' | '~') operand | primary {postfix} */
Status parse_sql_operand(Parser *parser, Node **node) {
    if (!token_is_among(&parser->token, " - + ~ ")) {
        TRY(parse_primary(parser, node));
        return parse_postfixes(parser, node);
    }
    Name symbol = take_text(parser);
    char first = parser->lexer.script->text[parser->token.start];
    if (*symbol.text == '-' && parser->token.kind != TOKEN_END && first >= '0' && first <= '9') {
        Token number = lex_sql_number(&parser->lexer, parser->token.start, true);
        if (number.kind == TOKEN_LITERAL) {
            parser->token = number;
            return take_literal(parser, symbol.pos, number.literal, node);
        }
    }
    TRY(descend(parser));
    TRY(parse_sql_operand(parser, node));
    parser->depth--;
    return make_node(parser, NODE_UNARY, symbol, NODES(*node), node);
}

/* value-or-star := '*' | path '.' '*' | expression */
Status parse_value_or_star(Parser *parser, Node **node) {
    Name star = {"*", here(parser)};
    if (take(parser, "*")) return make_node(parser, NODE_STAR, star, (NodeList){0}, node);
    TRY(parse_expression(parser, node));
    if (!take(parser, ".")) return STATUS_OK;
    const Node *first = *node;
    while (first->kind == NODE_MEMBER) first = first->children[0];
    if (first->kind != NODE_NAME) return compile_error(here(parser), "only a table or a path can have '.*'");
    TRY(expect(parser, "*"));
    return make_node(parser, NODE_STAR, star, NODES(*node), node);
}
