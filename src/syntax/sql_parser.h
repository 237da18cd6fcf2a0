/* The parser's rules for the Data Accelerator dialect. It shares U-SQL's rules for operators, CASE, sort keys
 * and set operators.
 *
 * No word is reserved, so the tokens after a word decide whether it is a keyword. */
#pragma once

#include "syntax/parser.h"

/* sql_words.c. Where an operand may start: whether `word` is next, and is no column's name. */
bool at_keyword(const Parser *parser, const char *word);
/* Whether a bare word is next, with ',' or FROM after it. After a value, that can only be an alias. */
bool at_last_word_of_item(const Parser *parser);
/* Whether the FROM clause is next, where an operand is wanted. */
bool at_from_clause(const Parser *parser);
bool at_sql_query(const Parser *parser);
bool at_string(const Parser *parser);
/* alias := [[AS] name] */
MUST_USE Status parse_sql_alias(Parser *parser, Name *alias);
/* name {',' name}, as NODE_NAMEs. */
MUST_USE Status parse_sql_names(Parser *parser, const char *what, NodeList *names);
const char *in_lower_case(const Parser *parser, const char *text);

/* sql_mistakes.c. Fails if a construct is next that is refused by its name. */
MUST_USE Status check_not_refused(const Parser *parser);
__attribute__((returns_nonnull)) Error *sql_mistake(const Parser *parser, const char *what);
#define no_support(pos, what) compile_error(pos, "%s is not supported", what)

/* sql_parse_operand.c */
MUST_USE Status parse_sql_operand(Parser *parser, Node **node);
/* What follows IN. `*node` is the value, and becomes the result. */
MUST_USE Status parse_sql_in(Parser *parser, SourcePos pos, Node **node);
/* One string literal or more, joined. */
MUST_USE Status parse_sql_string(Parser *parser, const char *what, Node **node);
/* An expression, or a NODE_STAR. */
MUST_USE Status parse_value_or_star(Parser *parser, Node **node);

/* sql_parse_call.c and sql_parse_type.c */
MUST_USE Status parse_sql_call(Parser *parser, Node **node);
MUST_USE Status parse_sql_cast(Parser *parser, Node **node);

/* sql_parse_interval.c */
bool at_interval(const Parser *parser);
MUST_USE Status parse_interval(Parser *parser, Node **node);
/* Reads nothing unless TIMEWINDOW is next. */
MUST_USE Status parse_time_window(Parser *parser, TableSource *table);

/* sql_parse_query.c */
MUST_USE Status parse_sql_query(Parser *parser, Query **query);
MUST_USE Status parse_sql_term(Parser *parser, Query **query);
/* Whether what is next goes on with a query, and with nothing else in parentheses. */
bool at_rest_of_sql_query(const Parser *parser);
/* Goes on with a query whose first term, `*query`, has been read. */
MUST_USE Status parse_rest_of_sql_query(Parser *parser, Query **query);

/* sql_parse_source.c */
MUST_USE Status parse_sql_from(Parser *parser, Source **source);
MUST_USE Status parse_sql_table(Parser *parser, Source **source);
