/* What to say about a token that the grammar does not expect. */
#include <ctype.h>

#include "syntax/sql_parser.h"

/* The words that this grammar uses. Other reserved words are more likely meant as names. */
static const char keywords[] =
    " ALL AND ANTISEMIJOIN ANY APPLY AS ASC BETWEEN BY CASE CONST CROSS CURRENT DECLARE DESC DISTINCT ELSE"
    " ELSEIF END ESCAPE EXCEPT EXPLODE EXTERNAL EXTRACT FETCH FIRST FOLLOWING FOR FROM FULL GROUP HAVING IF"
    " IN INNER INTERSECT IS JOIN LEFT LIKE NEXT NOT NULL OFFSET ON ONLY OR ORDER OUTER OUTPUT OVER PARTITION"
    " PIVOT PRECEDING RAISE RIGHT ROW ROWS SAMPLE SELECT SEMIJOIN SET THEN TO UNBOUNDED UNION UNPIVOT USING"
    " VALUES WHEN WHERE WITHIN ";

/* The same, but in another case they are common as names. */
static const char catalog_keywords[] =
    " ALTER ASSEMBLY BEGIN CLUSTERED CREATE DATABASE DEPLOY DISTRIBUTED DROP FUNCTION IMPORT INSERT INTO"
    " PACKAGE PROCEDURE REFERENCE RETURNS SCHEMA TABLE TRUNCATE USE VIEW ";

/* Reserved words of U-SQL's other constructs. */
static const char unsupported_words[] = " LOOKUP ";

static const struct {
    const char *words, *message;
    bool in_any_case;
} explanations[] = {
    {" = ", "unexpected '='; to compare, write '=='"},
    {" <> ", "U-SQL has no '<>'; write '!='"},
    {" -- ", "'--' does not start a comment; write '//'"},
    {" TOP LIMIT ", "U-SQL has no TOP or LIMIT; write ORDER BY ... FETCH n ROWS", .in_any_case = true},
    {" WITH ", "U-SQL has no WITH queries; assign each to a variable: @name = SELECT ...;",
     .in_any_case = true},
    {" EXISTS ", "U-SQL has no EXISTS; write SEMIJOIN ... ON, or ANTISEMIJOIN for NOT EXISTS",
     .in_any_case = true},
    {" CAST CONVERT ", "U-SQL has no CAST or CONVERT; write a cast, (int) x, or a call, int.Parse(s)",
     .in_any_case = true},
    {" COALESCE ISNULL IFNULL ", "U-SQL has no COALESCE or ISNULL; write a ?? b", .in_any_case = true},
    {" ROLLUP CUBE ", "U-SQL has no ROLLUP or CUBE; write a UNION ALL of one query for each grouping",
     .in_any_case = true},
    {" NULLS ", "U-SQL has no NULLS FIRST or LAST; nulls always come last", .in_any_case = true},
    {" RANGE ", "U-SQL has no RANGE frames; write ROWS"},
    {" TRUE FALSE ", "true and false are written in lower case"},
    {" OVER ", "OVER can follow only an aggregate or a window function"},
    {" EXPLODE ", "EXPLODE stands only in FROM: write CROSS APPLY EXPLODE(...) AS alias(column)"},
    {" RETURN ", "RETURN can only be the last statement of a function, outside any IF"},
    {" as ", "an alias needs AS, in upper case"},
    {" is ", "a test for null needs IS NULL, in upper case"},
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

static const char *find_explanation(const Parser *parser) {
    const char *capitals = in_capitals(parser);
    for (size_t i = 0; i < COUNT_OF(explanations); i++)
        if (token_is_among(&parser->token, explanations[i].words) ||
            (explanations[i].in_any_case && word_is_among(capitals, explanations[i].words)))
            return explanations[i].message;
    return NULL;
}

bool has_explanation(const Parser *parser) { return find_explanation(parser) != NULL; }

/* NULL unless there is something better to say than what was expected. */
static Error *explain(const Parser *parser) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_INVALID) return error_new(ERROR_COMPILE, here(parser), "%s", token->text);
    if (token_is_among(token, unsupported_words)) return not_supported(here(parser), token->text).error;
    const char *message = find_explanation(parser);
    return message ? error_new(ERROR_COMPILE, here(parser), "%s", message) : NULL;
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
    if (in_sql(parser)) return sql_mistake(parser, what);
    Error *error = explain(parser);
    if (error) return error;
    if (!at_lower_case_keyword(parser) && !word_is_among(in_capitals(parser), catalog_keywords))
        return plain_mistake(parser, what);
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
