/* What to say about a token that the grammar does not expect. */
#include <ctype.h>

#include "syntax/parser.h"

/* The words that this grammar uses. Other reserved words are more likely meant as names. */
static const char keywords[] =
    " ALL AND AS ASC BETWEEN BY CASE CONST CROSS DECLARE DESC DISTINCT ELSE END ESCAPE EXTERNAL EXTRACT FETCH"
    " FIRST FROM FULL GROUP HAVING IN INNER IS JOIN LEFT LIKE NEXT NOT NULL OFFSET ON ONLY OR ORDER OUTER"
    " OUTPUT RIGHT ROW ROWS SELECT SET THEN TO UNION USING VALUES WHEN WHERE ";

/* Reserved words of U-SQL's other constructs. */
static const char unsupported_words[] = " ANTISEMIJOIN APPLY COMBINE EXCEPT EXPLODE INTERSECT LOOKUP PIVOT "
                                        "PROCESS REDUCE SAMPLE SEMIJOIN UNPIVOT ";

static const struct {
    const char *words, *message;
} explanations[] = {
    {" = ", "unexpected '='; to compare, write '=='"},
    {" <> ", "U-SQL has no '<>'; write '!='"},
    {" -- ", "'--' does not start a comment; write '//'"},
    {" TOP LIMIT ", "U-SQL has no TOP or LIMIT; write ORDER BY ... FETCH n ROWS"},
    {" WITH ", "U-SQL has no WITH queries; assign each to a variable: @name = SELECT ...;"},
    {" EXISTS ", "U-SQL has no EXISTS; join to the other rowset"},
    {" CAST CONVERT ", "U-SQL has no CAST or CONVERT; write a cast, (int) x, or a call, int.Parse(s)"},
    {" COALESCE ISNULL IFNULL ", "U-SQL has no COALESCE or ISNULL; write a ?? b"},
    {" NULLS ", "U-SQL has no NULLS FIRST or LAST; nulls always come last"},
    {" TRUE FALSE ", "true and false are written in lower case"},
    {" as ", "an alias needs AS, in upper case; C#'s operator 'as' is not supported yet"},
    {" is ", "a test for null needs IS, in upper case; C#'s operator 'is' is not supported yet"},
    {" OVER WITHIN ", "window functions (OVER) are not supported yet"},
    {" => delegate ", "lambdas are not supported yet"},
    {" ?. ", "the operator '?.' is not supported yet"},
    {" FILE PARTITION ", "the FILE and PARTITION functions are not supported yet"},
    {" SQL ", "SQL.ARRAY and SQL.MAP are not supported yet"},
};

const char *in_capitals(const Parser *parser) {
    const Token *token = &parser->token;
    bool is_plain_name = token->kind == TOKEN_NAME && parser->lexer.script->text[token->start] != '[';
    if (!is_plain_name && token->kind != TOKEN_KEYWORD) return "";
    char *word = arena_text(parser->arena, token->text, strlen(token->text));
    for (char *at = word; *at; at++) *at = (char)toupper((uint8_t)*at);
    return strcmp(word, token->text) == 0 ? "" : word;
}

bool at_lower_case_keyword(const Parser *parser) { return word_is_among(in_capitals(parser), keywords); }

/* NULL unless there is something better to say than what was expected. */
static Error *explain(const Parser *parser) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_INVALID) return error_new(ERROR_COMPILE, here(parser), "%s", token->text);
    if (token_is_among(token, unsupported_words)) return not_supported(here(parser), token->text).error;
    for (size_t i = 0; i < COUNT_OF(explanations); i++)
        if (token_is_among(token, explanations[i].words))
            return error_new(ERROR_COMPILE, here(parser), "%s", explanations[i].message);
    return NULL;
}

static Error *plain_mistake(const Parser *parser, const char *what) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_END)
        return error_new(ERROR_COMPILE, here(parser), "expected %s, but the script ends here", what);
    if (token->kind == TOKEN_LITERAL)
        return error_new(ERROR_COMPILE, here(parser), "expected %s, but found a literal of type %s", what,
                         type_table[token->literal.type].name);
    return error_new(ERROR_COMPILE, here(parser), "expected %s, but found '%s'", what, token->text);
}

Error *mistake(const Parser *parser, const char *what) {
    Error *error = explain(parser);
    if (error) return error;
    if (!at_lower_case_keyword(parser)) return plain_mistake(parser, what);
    return error_new(ERROR_COMPILE, here(parser), "keywords are upper case; write %s, not '%s'",
                     in_capitals(parser), parser->token.text);
}

Error *name_mistake(const Parser *parser, const char *what) {
    const char *word = parser->token.text;
    if (parser->token.kind != TOKEN_KEYWORD) return mistake(parser, what);
    Error *error = explain(parser);
    if (!error && !word_is_among(word, keywords))
        return error_new(ERROR_COMPILE, here(parser), "'%s' is a reserved word; as a name, write [%s]", word,
                         word);
    if (!error) error = plain_mistake(parser, what);
    return status_hint((Status){error}, "if '%s' is meant as a name, write [%s]", word, word).error;
}
