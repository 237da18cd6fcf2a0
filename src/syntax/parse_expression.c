/* The operators that stand between operands, by precedence climbing: those of U-SQL, and of Spark SQL. */
#include "syntax/sql_parser.h"

typedef enum Level {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_SQL_PREDICATE,
    LEVEL_SQL_COMPARISON,
    LEVEL_CONDITIONAL,
    LEVEL_COALESCE,
    LEVEL_OR_ELSE,
    LEVEL_AND_ALSO,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_EQUALITY,
    LEVEL_RELATION,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
} Level;

typedef struct Operator {
    const char *words;
    Level level;
    /* Reads the operator and what follows. `*node` is the left operand, and becomes the result. */
    Status (*parse)(Parser *parser, Level level, Node **node);
} Operator;

static Status parse_level(Parser *parser, Level loosest, bool is_right, Node **node);

static Status parse_inner_level(Parser *parser, Level loosest, Node **node) {
    TRY(descend(parser));
    TRY(parse_level(parser, loosest, false, node));
    parser->depth--;
    return STATUS_OK;
}

/* The tree has one spelling of each operator. */
static const char *symbol_in_tree(const Parser *parser, Level level) {
    if (in_sql(parser)) return at(parser, "==") ? "=" : at(parser, "!=") ? "<>" : parser->token.text;
    return level == LEVEL_OR ? "||" : level == LEVEL_AND ? "&&" : parser->token.text;
}

static Status negate(Parser *parser, SourcePos pos, Node **node) {
    return make_node(parser, NODE_UNARY, (Name){in_sql(parser) ? "NOT" : "!", pos}, NODES(*node), node);
}

static Status parse_binary(Parser *parser, Level level, Node **node) {
    Name symbol = {symbol_in_tree(parser, level), here(parser)};
    Node *operands[2] = {*node};
    advance(parser);
    if (level == LEVEL_COALESCE) /* it groups from the right */
        TRY(parse_inner_level(parser, level, &operands[1]));
    else
        TRY(parse_level(parser, level + 1, true, &operands[1]));
    return make_node(parser, NODE_BINARY, symbol, (NodeList){2, operands}, node);
}

static Status append_level(Parser *parser, Level loosest, NodeList *list) {
    Node *node;
    TRY(parse_inner_level(parser, loosest, &node));
    ARENA_PUSH(parser->arena, list->items, list->count, node);
    return STATUS_OK;
}

/* conditional := operand {'?' expression ':' operand} */
static Status parse_conditional(Parser *parser, Level level, Node **node) {
    Name symbol = {"?", here(parser)};
    NodeList parts = {0};
    ARENA_PUSH(parser->arena, parts.items, parts.count, *node);
    while (take(parser, "?")) {
        TRY(append_level(parser, LEVEL_OR, &parts));
        TRY(expect(parser, ":"));
        TRY(append_level(parser, level + 1, &parts));
    }
    return make_node(parser, NODE_CHOOSE, symbol, parts, node);
}

/* null-test := operand IS [NOT] NULL */
static Status parse_null_test(Parser *parser, Level level __attribute__((unused)), Node **node) {
    SourcePos pos = here(parser);
    advance(parser);
    Name symbol = {take(parser, "NOT") ? "!=" : "==", pos};
    if (!take(parser, "null")) TRY(expect(parser, "NULL"));
    return make_node(parser, NODE_BINARY, symbol, NODES(*node, make_literal(parser, pos, NULL_LITERAL)),
                     node);
}

/* predicate := IN '(' expressions ')' | BETWEEN operand AND operand | LIKE operand [ESCAPE operand] */
static Status parse_predicate_parts(Parser *parser, Level level, NodeKind *kind, NodeList *parts) {
    if (take(parser, "IN")) {
        *kind = NODE_IN;
        TRY(expect(parser, "("));
        TRY(parse_expressions(parser, parts));
        return expect(parser, ")");
    }
    *kind = at(parser, "BETWEEN") ? NODE_BETWEEN : NODE_LIKE;
    if (!take_any(parser, " BETWEEN LIKE ")) return expected(parser, "IN, BETWEEN or LIKE after NOT");
    TRY(append_level(parser, level + 1, parts));
    if (*kind == NODE_BETWEEN)
        TRY(expect(parser, "AND"));
    else if (!take(parser, "ESCAPE"))
        return STATUS_OK;
    return append_level(parser, level + 1, parts);
}

static Status parse_after_not(Parser *parser, Level level, SourcePos pos, Node **node) {
    if (in_sql(parser) && take(parser, "IN")) return parse_sql_in(parser, pos, node);
    NodeKind kind;
    NodeList parts = {0};
    ARENA_PUSH(parser->arena, parts.items, parts.count, *node);
    if (in_sql(parser) && take_any(parser, " RLIKE REGEXP ")) {
        TRY(append_level(parser, level + 1, &parts));
        return make_node(parser, NODE_FUNCTION, (Name){"rlike", pos}, parts, node);
    }
    TRY(parse_predicate_parts(parser, level, &kind, &parts));
    return make_node(parser, kind, (Name){"", pos}, parts, node);
}

/* operand [NOT] predicate */
static Status parse_predicate(Parser *parser, Level level, Node **node) {
    SourcePos pos = here(parser);
    bool negated = take(parser, "NOT");
    TRY(parse_after_not(parser, level, pos, node));
    return negated ? negate(parser, pos, node) : STATUS_OK;
}

/* sql-test := operand IS [NOT] (NULL | UNKNOWN | TRUE | FALSE | DISTINCT FROM operand) */
static Status parse_sql_test(Parser *parser, Level level, Node **node) {
    SourcePos pos = take_text(parser).pos;
    bool negated = take(parser, "NOT");
    if (take_any(parser, " NULL UNKNOWN ")) {
        TRY(make_node(parser, NODE_IS_NULL, (Name){"", pos}, NODES(*node), node));
        return negated ? negate(parser, pos, node) : STATUS_OK;
    }
    Node *other = make_literal(parser, pos, (Literal){TYPE_BOOL, {.i64 = at(parser, "TRUE")}});
    if (!take_any(parser, " TRUE FALSE ")) {
        if (!take(parser, "DISTINCT")) return expected(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
        TRY(expect(parser, "FROM"));
        TRY(parse_inner_level(parser, level + 1, &other));
        negated = !negated;
    }
    TRY(make_node(parser, NODE_BINARY, (Name){"<=>", pos}, NODES(*node, other), node));
    return negated ? negate(parser, pos, node) : STATUS_OK;
}

static Status parse_is_or_as(Parser *parser, Level level __attribute__((unused)), Node **node) {
    return parse_type_test(parser, node);
}

static const Operator operators[] = {
    {" OR ", LEVEL_OR, parse_binary},
    {" AND ", LEVEL_AND, parse_binary},
    {" ? ", LEVEL_CONDITIONAL, parse_conditional},
    {" ?? ", LEVEL_COALESCE, parse_binary},
    {" || ", LEVEL_OR_ELSE, parse_binary},
    {" && ", LEVEL_AND_ALSO, parse_binary},
    {" | ", LEVEL_BIT_OR, parse_binary},
    {" ^ ", LEVEL_BIT_XOR, parse_binary},
    {" & ", LEVEL_BIT_AND, parse_binary},
    {" == != ", LEVEL_EQUALITY, parse_binary},
    {" < <= > >= ", LEVEL_RELATION, parse_binary},
    {" is as ", LEVEL_RELATION, parse_is_or_as},
    {" IS ", LEVEL_RELATION, parse_null_test},
    {" NOT IN BETWEEN LIKE ", LEVEL_RELATION, parse_predicate},
    {" << >> ", LEVEL_SHIFT, parse_binary},
    {" + - ", LEVEL_SUM, parse_binary},
    {" * / % ", LEVEL_PRODUCT, parse_binary},
};

static const Operator sql_operators[] = {
    {" OR ", LEVEL_OR, parse_binary},
    {" AND ", LEVEL_AND, parse_binary},
    {" IS ", LEVEL_SQL_PREDICATE, parse_sql_test},
    {" NOT IN BETWEEN LIKE RLIKE REGEXP ", LEVEL_SQL_PREDICATE, parse_predicate},
    {" = == <> != < <= > >= <=> ", LEVEL_SQL_COMPARISON, parse_binary},
    {" | ", LEVEL_BIT_OR, parse_binary},
    {" ^ ", LEVEL_BIT_XOR, parse_binary},
    {" & ", LEVEL_BIT_AND, parse_binary},
    {" + - || ", LEVEL_SUM, parse_binary},
    {" * / % DIV ", LEVEL_PRODUCT, parse_binary},
};

static const Operator *find_operator(const Parser *parser, const Operator *table, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (token_is_among(&parser->token, table[i].words)) return &table[i];
    return NULL;
}

static const Operator *next_operator(const Parser *parser, const Node *left) {
    if (in_sql(parser))
        return at_last_word_of_item(parser) ? NULL
                                            : find_operator(parser, sql_operators, COUNT_OF(sql_operators));
    if (token_is_among(&parser->token, " is as ") && !at_type_test(parser, left)) return NULL;
    return find_operator(parser, operators, COUNT_OF(operators));
}

/* negation := NOT negation | conditional */
static Status parse_not(Parser *parser, Node **node) {
    SourcePos pos = take_text(parser).pos;
    TRY(parse_inner_level(parser, LEVEL_NOT, node));
    return negate(parser, pos, node);
}

static Status parse_first_operand(Parser *parser, Level loosest, Node **node) {
    bool is_not = in_sql(parser) ? at(parser, "!") || at_keyword(parser, "NOT") : at(parser, "NOT");
    if (is_not && (loosest <= LEVEL_NOT || in_sql(parser))) return parse_not(parser, node);
    return in_sql(parser) ? parse_sql_operand(parser, node) : parse_unary(parser, node);
}

/* An expression with no operator looser than `loosest` outside parentheses. In a right operand, an
 * operator is one more level of nesting. */
static Status parse_level(Parser *parser, Level loosest, bool is_right, Node **node) {
    TRY(parse_first_operand(parser, loosest, node));
    for (const Operator *next; (next = next_operator(parser, *node)) && next->level >= loosest;) {
        if (is_right) TRY(descend(parser));
        TRY(next->parse(parser, next->level, node));
        parser->depth -= is_right;
    }
    return STATUS_OK;
}

Status parse_expression(Parser *parser, Node **node) { return parse_level(parser, LEVEL_OR, false, node); }

Status parse_inner_expression(Parser *parser, Node **node) {
    return parse_inner_level(parser, LEVEL_OR, node);
}

Status append_expression(Parser *parser, NodeList *list) { return append_level(parser, LEVEL_OR, list); }

Status parse_expressions(Parser *parser, NodeList *list) {
    do TRY(append_expression(parser, list));
    while (take(parser, ","));
    return STATUS_OK;
}
