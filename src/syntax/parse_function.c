/* Calls with no receiver: aggregates and window functions. */
#include "syntax/parser.h"

#define AGGREGATES " COUNT SUM AVG MIN MAX "
#define OTHER_AGGREGATES " VAR VARP STDEV STDEVP ANY_VALUE ARRAY_AGG MAP_AGG AGG "
#define WINDOW_FUNCTIONS                                                                        \
    " ROW_NUMBER RANK DENSE_RANK NTILE CUME_DIST PERCENT_RANK LAG LEAD FIRST_VALUE LAST_VALUE " \
    "PERCENTILE_CONT PERCENTILE_DISC "

/* aggregate := COUNT '(' ['*'] ')' | function '(' expression ')' */
static Status parse_aggregate(Parser *parser, Node **node) {
    Name function = take_text(parser);
    NodeList argument = {0};
    TRY(expect(parser, "("));
    if (at(parser, "DISTINCT"))
        return compile_error(here(parser), "%s(DISTINCT ...) is not supported yet", function.text);
    bool counts_rows = strcmp(function.text, "COUNT") == 0 && (take(parser, "*") || at(parser, ")"));
    if (!counts_rows) TRY(append_expression(parser, &argument));
    TRY(expect(parser, ")"));
    if (at(parser, "OVER")) return expected(parser, "an operator");
    parser->aggregates++;
    return make_node(parser, NODE_AGGREGATE, function, argument, node);
}

/* Only aggregates are called with no receiver, so this is the error for any other function. */
static Status refuse_function(const Parser *parser) {
    const char *name = parser->token.text;
    SourcePos pos = here(parser);
    if (word_is_among(name, OTHER_AGGREGATES))
        return compile_error(pos, "the aggregate %s is not supported yet", name);
    if (word_is_among(name, WINDOW_FUNCTIONS))
        return compile_error(pos, "the window function %s is not supported yet", name);
    if (word_is_among(name, " checked unchecked typeof default sizeof nameof "))
        return compile_error(pos, "%s(...) is not supported yet", name);
    if (parser->token.kind == TOKEN_VARIABLE)
        return compile_error(pos, "calling a variable, as in %s(...), is not supported yet", name);
    const char *capitals = in_capitals(parser);
    if (word_is_among(capitals, AGGREGATES OTHER_AGGREGATES WINDOW_FUNCTIONS))
        return compile_error(pos, "built-in functions are upper case; write %s, not '%s'", capitals, name);
    if (at_lower_case_keyword(parser) ||
        word_is_among(name, " CAST CONVERT COALESCE ISNULL IFNULL EXISTS EXPLODE "))
        return expected(parser, "an expression");
    return status_hint(compile_error(pos, "there is no function '%s'", name),
                       "U-SQL uses the methods of C#, as in s.ToUpper() and Math.Round(x)");
}

bool at_function(const Parser *parser) {
    const Token *token = &parser->token;
    if (token->kind != TOKEN_NAME && token->kind != TOKEN_VARIABLE && token->kind != TOKEN_KEYWORD)
        return false;
    if (token_is_among(token, " FROM WHERE AND OR NOT IN ON THEN ELSE WHEN TOP ")) return false;
    return then_comes(parser, "(") ||
           (word_is_among(token->text, OTHER_AGGREGATES) && then_comes(parser, "<"));
}

Status parse_function(Parser *parser, Node **node) {
    return token_is_among(&parser->token, AGGREGATES) ? parse_aggregate(parser, node)
                                                      : refuse_function(parser);
}
