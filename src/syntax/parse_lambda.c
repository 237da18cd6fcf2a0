/* Lambdas, the statements in their blocks, and LINQ's query syntax. */
#include "syntax/parser.h"

static Status make_local(Parser *parser, Name type, Name name, Node *value, Node **node) {
    TRY(make_node(parser, NODE_TYPE, type, (NodeList){0}, node));
    return make_node(parser, NODE_DECLARE, name, (NodeList){value ? 2 : 1, (Node *[]){*node, value}}, node);
}

/* local := [type] name [word expression]. With no `word`, it takes no value. */
static Status parse_local_with(Parser *parser, const char *word, Node **node) {
    Name type = {"", here(parser)}, name;
    Node *value = NULL;
    if (at_typed_name(parser)) TRY(parse_type(parser, &type));
    TRY(parse_name(parser, "a name", &name));
    if (word) TRY(expect(parser, word));
    if (word) TRY(parse_inner_expression(parser, &value));
    return make_local(parser, type, name, value, node);
}

Status parse_local(Parser *parser, Node **node) { return parse_local_with(parser, NULL, node); }

static Status append_statement(Parser *parser, NodeList *list);

/* block := '{' {statement} '}' */
static Status parse_block(Parser *parser, Node **node) {
    Name open = take_text(parser);
    NodeList statements = {0};
    while (!take(parser, "}")) TRY(append_statement(parser, &statements));
    return make_node(parser, NODE_BLOCK, open, statements, node);
}

/* declaration := type name ['=' expression] {',' name ['=' expression]} ';' */
static Status append_declaration(Parser *parser, NodeList *list) {
    Name type, name;
    TRY(parse_type(parser, &type));
    do {
        Node *value = NULL, *node;
        TRY(parse_name(parser, "a name", &name));
        if (take(parser, "=")) TRY(parse_inner_expression(parser, &value));
        TRY(make_local(parser, type, name, value, &node));
        APPEND_NODE(parser, *list, node);
    } while (take(parser, ","));
    return expect(parser, ";");
}

static Status append_branch(Parser *parser, NodeList *list) {
    if (at_typed_name(parser))
        return compile_error(here(parser), "a declaration after if or else needs braces");
    size_t count = list->count;
    SourcePos pos = here(parser);
    TRY(append_statement(parser, list));
    return list->count > count ? STATUS_OK : compile_error(pos, "this ';' ends an empty statement");
}

/* if := 'if' '(' expression ')' statement ['else' statement] */
static Status parse_if(Parser *parser, Node **node) {
    Name word = take_text(parser);
    NodeList parts = {0};
    TRY(expect(parser, "("));
    TRY(append_expression(parser, &parts));
    TRY(expect(parser, ")"));
    TRY(append_branch(parser, &parts));
    if (take(parser, "else")) TRY(append_branch(parser, &parts));
    return make_node(parser, NODE_IF, word, parts, node);
}

/* The lexer has no compound assignments, so these are two tokens that touch. */
static bool at_assignment(const Parser *parser) {
    Token sign = token_after(parser, &parser->token);
    const char *after = parser->lexer.script->text + sign.end;
    if (parser->token.kind != TOKEN_NAME) return false;
    return token_is_among(&sign, " = -- ") || (token_is(&sign, "+") && *after == '+') ||
           (token_is_among(&sign, " + - * / % & | ^ << >> ?? ") && *after == '=');
}

/* assignment := name [operator] '=' expression | name ('++' | '--') */
static Status parse_assignment(Parser *parser, Node **node) {
    Node *target, *value;
    TRY(make_node(parser, NODE_NAME, take_text(parser), (NodeList){0}, &target));
    Name sign = take_text(parser);
    bool is_plain = strcmp(sign.text, "=") == 0, steps_down = strcmp(sign.text, "--") == 0;
    if (steps_down || (!is_plain && take(parser, "+"))) {
        sign.text = steps_down ? "-" : "+";
        value = make_literal(parser, sign.pos, (Literal){TYPE_INT, {.i64 = 1}});
    } else {
        if (!is_plain) TRY(expect(parser, "="));
        TRY(parse_inner_expression(parser, &value));
    }
    if (!is_plain) TRY(make_node(parser, NODE_BINARY, sign, NODES(target, value), &value));
    return make_node(parser, NODE_ASSIGN, sign, NODES(target, value), node);
}

/* simple := ('return' expression | assignment | call) ';' */
static Status parse_simple_statement(Parser *parser, Node **node) {
    if (token_is_among(&parser->token, " for foreach while do switch try throw const using lock "))
        return compile_error(here(parser), "'%s' in a lambda is not built in", parser->token.text);
    if (at(parser, "return")) {
        Name word = take_text(parser);
        TRY(parse_expression(parser, node));
        TRY(make_node(parser, NODE_RETURN, word, NODES(*node), node));
    } else if (at_assignment(parser)) {
        TRY(parse_assignment(parser, node));
    } else {
        SourcePos pos = here(parser);
        TRY(parse_expression(parser, node));
        if ((*node)->kind != NODE_METHOD && (*node)->kind != NODE_CALL)
            return compile_error(pos, "a statement must declare, assign to a variable, call or return");
    }
    return expect(parser, ";");
}

/* statement := block | if | declaration | simple | ';' */
static Status append_statement(Parser *parser, NodeList *list) {
    if (take(parser, ";")) return STATUS_OK;
    if (at_typed_name(parser)) return append_declaration(parser, list);
    Node *node = NULL;
    TRY(descend(parser));
    TRY((at(parser, "{")    ? parse_block
         : at(parser, "if") ? parse_if
                            : parse_simple_statement)(parser, &node));
    parser->depth--;
    APPEND_NODE(parser, *list, node);
    return STATUS_OK;
}

bool at_lambda(const Parser *parser) {
    Token token = parser->token;
    if (token_is(&token, "(")) {
        do token = token_after(parser, &token);
        while (token.kind == TOKEN_NAME ||
               token_is_among(&token, " , . ? < > >> [ ] SQL ARRAY MAP" TYPE_KEYWORDS));
        if (!token_is(&token, ")")) return false;
    } else if (token.kind != TOKEN_NAME) {
        return false;
    }
    token = token_after(parser, &token);
    return token_is(&token, "=>");
}

/* A block that these rules cannot read is left to .NET, with their complaint in case there is none. */
static Status append_body(Parser *parser, NodeList *parts) {
    Parser start = *parser;
    Status status = append_statement(parser, parts);
    if (!status.error || parser->depth > NESTING_LIMIT) return status;
    Node *body;
    Status raw = parse_raw_code(&start, arena_printf(parser->arena, "%s", status.error->message), &body);
    if (raw.error) return status_first(status, raw);
    body->pos = status.error->pos;
    status_free(status);
    *parser = start;
    APPEND_NODE(parser, *parts, body);
    return STATUS_OK;
}

/* lambda := (name | '(' [local {',' local}] ')') '=>' (block | expression) */
Status parse_lambda(Parser *parser, Node **node) {
    Name arrow = {"=>", here(parser)};
    NodeList parts = {0};
    bool has_parentheses = take(parser, "(");
    for (bool more = !at(parser, ")"); more; more = take(parser, ",")) {
        TRY(parse_local(parser, node));
        APPEND_NODE(parser, parts, *node);
    }
    if (has_parentheses) TRY(expect(parser, ")"));
    TRY(expect(parser, "=>"));
    TRY(at(parser, "{") ? append_body(parser, &parts) : append_expression(parser, &parts));
    return make_node(parser, NODE_LAMBDA, arrow, parts, node);
}

/* The words of a query are plain names anywhere else. */
static bool at_word(const Parser *parser, const char *word) {
    return parser->token.kind == TOKEN_NAME && strcmp(parser->token.text, word) == 0;
}

static bool take_word(Parser *parser, const char *word) {
    bool is_next = at_word(parser, word);
    if (is_next) advance(parser);
    return is_next;
}

bool at_linq_query(const Parser *parser) {
    if (!at_word(parser, "from")) return false;
    Parser ahead = *parser;
    advance(&ahead);
    return (ahead.token.kind == TOKEN_NAME && then_comes(&ahead, "in")) || at_typed_name(&ahead);
}

static Status append_clause(Parser *parser, Name word, Node *part, NodeList *clauses) {
    TRY(make_node(parser, NODE_CLAUSE, word, NODES(part), &part));
    APPEND_NODE(parser, *clauses, part);
    return check_nesting(clauses->count, word.pos);
}

/* orderings := expression ['ascending' | 'descending'] {',' ...} */
static Status append_orderings(Parser *parser, NodeList *clauses) {
    const char *method = "OrderBy";
    do {
        Name word = {method, here(parser)};
        Node *key;
        TRY(parse_inner_expression(parser, &key));
        if (!take_word(parser, "ascending") && take_word(parser, "descending"))
            word.text = arena_printf(parser->arena, "%sDescending", method);
        TRY(append_clause(parser, word, key, clauses));
        method = "ThenBy";
    } while (take(parser, ","));
    return STATUS_OK;
}

static Status append_after_word(Parser *parser, const char *word, NodeList *pieces) {
    TRY(append_words(parser, arena_printf(parser->arena, " %s ", word), pieces));
    return take_word(parser, word) || take(parser, word) ? append_expression(parser, pieces)
                                                         : expected(parser, word);
}

/* join := 'join' [type] name 'in' expression 'on' expression 'equals' expression
 * group := 'group' expression 'by' expression
 * into := 'into' name */
static Status parse_foreign_clause(Parser *parser, Node **node) {
    NodeList pieces = {0};
    Name title = {arena_printf(parser->arena, "'%s' in a query", parser->token.text), here(parser)};
    if (at_word(parser, "group")) {
        TRY(append_after_word(parser, "group", &pieces));
        TRY(append_after_word(parser, "by", &pieces));
    } else if (take_word(parser, "join")) {
        TRY(append_words(parser, "join ", &pieces));
        TRY(parse_local_with(parser, "in", node));
        APPEND_NODE(parser, pieces, *node);
        TRY(append_after_word(parser, "on", &pieces));
        TRY(append_after_word(parser, "equals", &pieces));
    } else {
        Name no_type = {"", take_text(parser).pos}, name;
        TRY(append_words(parser, "into ", &pieces));
        TRY(parse_name(parser, "a name", &name));
        TRY(make_local(parser, no_type, name, NULL, node));
        APPEND_NODE(parser, pieces, *node);
    }
    return make_node(parser, NODE_FRAGMENT, title, pieces, node);
}

/* query := from {from | 'let' name '=' expression | 'where' expression | 'orderby' orderings | join | into}
 *          ('select' expression | group), and more of that after an into
 * from := 'from' [type] name 'in' expression */
Status parse_linq_query(Parser *parser, Node **node) {
    Name first = {"from", here(parser)};
    NodeList clauses = {0};
    for (bool ends = false; !ends || at_word(parser, "into");) {
        Name word = {parser->token.text, here(parser)};
        if (take_word(parser, "orderby")) {
            TRY(append_orderings(parser, &clauses));
            continue;
        }
        ends = at_word(parser, "select") || at_word(parser, "group");
        if (take_word(parser, "from") || take_word(parser, "let")) {
            TRY(parse_local_with(parser, word.text[0] == 'f' ? "in" : "=", node));
        } else if (take_word(parser, "where") || take_word(parser, "select")) {
            word.text = ends ? "Select" : "Where";
            TRY(parse_inner_expression(parser, node));
        } else if (at_word(parser, "group") || at_word(parser, "join") || at_word(parser, "into")) {
            TRY(parse_foreign_clause(parser, node));
        } else {
            return expected(parser, "from, let, where, orderby or select");
        }
        TRY(append_clause(parser, word, *node, &clauses));
    }
    return make_node(parser, NODE_QUERY, first, clauses, node);
}
