/* Telling the dialect's keywords from its names. */
#include <ctype.h>

#include "syntax/sql_parser.h"

/* What starts a clause or a join, and so is no alias. */
#define CLAUSE_WORDS                                                                                     \
    " FROM WHERE HAVING LIMIT UNION INTERSECT EXCEPT LATERAL JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI" \
    " NATURAL ON USING WITH "
/* What else can follow an operand. */
#define SEQUEL_WORDS " AS AND OR IS IN BETWEEN LIKE RLIKE DIV THEN ELSE ASC DESC "

static bool is_name(const Token *token) { return token->kind == TOKEN_NAME || token->kind == TOKEN_KEYWORD; }

/* Whether the token is a likelier end of an operand than the start of one. */
static bool follows_operand(const Parser *parser, const Token *token) {
    if (token->kind == TOKEN_SYMBOL) return !token_is_among(token, " ( - + ~ * ! ");
    if (!token_is_among(token, " FROM" SEQUEL_WORDS)) return token->kind == TOKEN_END;
    Token next = token_after(parser, token); /* as in SELECT DISTINCT from, to */
    return next.kind == TOKEN_SYMBOL ? token_is_among(&next, " ( - ") : !token_is_among(&next, " FROM AS ");
}

bool at_keyword(const Parser *parser, const char *word) {
    if (!at(parser, word)) return false;
    Token next = token_after(parser, &parser->token);
    return !follows_operand(parser, &next);
}

bool at_last_word_of_item(const Parser *parser) {
    if (parser->token.kind != TOKEN_KEYWORD) return false;
    Token next = token_after(parser, &parser->token);
    if (!token_is(&next, "FROM")) return token_is(&next, ",");
    Parser ahead = *parser;
    ahead.token = next;
    return at_from_clause(&ahead);
}

bool at_from_clause(const Parser *parser) {
    if (!at(parser, "FROM")) return false;
    Token next = token_after(parser, &parser->token);
    if (!is_name(&next)) return token_is(&next, "(");
    if (token_is_among(&next, CLAUSE_WORDS SEQUEL_WORDS "END NOT WHEN NULLS ROWS RANGE ")) return false;
    Token third = token_after(parser, &next);
    return !token_is_among(&third, " FROM BY ");
}

bool at_sql_query(const Parser *parser) {
    return at(parser, "SELECT") ? !then_comes(parser, ")") : at_keyword(parser, "WITH");
}

bool at_string(const Parser *parser) {
    return parser->token.kind == TOKEN_LITERAL && parser->token.literal.type == TYPE_STRING;
}

/* A word before '=' starts the next statement, whose ';' is missing. */
static bool at_bare_alias(const Parser *parser) {
    if (parser->token.kind != TOKEN_KEYWORD) return parser->token.kind == TOKEN_NAME;
    if (at_last_word_of_item(parser)) return true;
    Token next = token_after(parser, &parser->token);
    if (token_is_among(&parser->token, CLAUSE_WORDS) || token_is_among(&next, " BY = ( ")) return false;
    if (at(parser, "OFFSET")) return next.kind != TOKEN_LITERAL;
    return !token_is_among(&parser->token, " OUTPUT WINDOW ") || !is_name(&next) ||
           token_is_among(&next, CLAUSE_WORDS "GROUP ORDER ");
}

Status parse_sql_alias(Parser *parser, Name *alias) {
    if (!take(parser, "AS") && !at_bare_alias(parser)) return STATUS_OK;
    return parse_name(parser, "an alias", alias);
}

Status parse_sql_names(Parser *parser, const char *what, NodeList *names) {
    do {
        Name name;
        TRY(parse_name(parser, what, &name));
        TRY(append_piece(parser, NODE_NAME, name, names));
    } while (take(parser, ","));
    return STATUS_OK;
}

const char *in_lower_case(const Parser *parser, const char *text) {
    char *word = arena_text(parser->arena, text, strlen(text));
    for (char *at = word; *at; at++) *at = (char)tolower((uint8_t)*at);
    return word;
}
