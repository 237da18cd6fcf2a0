/* What the parts of the recursive-descent parser share. Each parse_* function reads one rule of the grammar,
 * which stands above it, and leaves the parser at the first token after it. */
#pragma once

#include "syntax/parse_expression.h"
#include "syntax/tree.h"

#define TYPE_KEYWORDS \
    " bool byte char decimal double float int long object sbyte short string uint ulong ushort "

/* The built-in functions whose names are reserved words. */
#define FUNCTION_KEYWORDS " COUNT SUM AVG MIN MAX VAR VARP STDEV STDEVP RANK NTILE LAG LEAD FILE "

typedef struct Parser {
    Lexer lexer;
    Arena *arena;
    Token token;        /* the next one, not yet taken */
    uint32_t taken_end; /* of the token before it */
    uint32_t depth;
    uint32_t tallest;  /* the greatest height of a node so far */
    size_t aggregates; /* how many have been read */
    bool in_csharp;    /* inside CSHARP(...), where capitals are plain names */
    bool in_package;
    Tree *tree;
    Status errors;
    bool has_given_up; /* what is left of the script is not read */
} Parser;

/* parser.c: tokens. A `word` is a keyword or a symbol, and `words` a list as for word_is_among. */
void advance(Parser *parser);
Token token_after(const Parser *parser, const Token *token);
bool token_is(const Token *token, const char *word);
bool token_is_among(const Token *token, const char *words);
static inline SourcePos here(const Parser *parser) {
    return parser->lexer.script->base + parser->token.start + 1;
}
static inline bool at(const Parser *parser, const char *word) { return token_is(&parser->token, word); }
static inline bool in_sql(const Parser *parser) { return parser->lexer.is_sql; }
/* Whether the token after the next one is `word`. */
bool then_comes(const Parser *parser, const char *word);
Name take_text(Parser *parser);
bool take(Parser *parser, const char *word);
bool take_any(Parser *parser, const char *words);
MUST_USE Status expect(Parser *parser, const char *word);
/* The script from `start` to the end of the last token that was taken. */
const char *text_since(const Parser *parser, uint32_t start);
/* Whether a name, plain or quoted, is next. */
bool at_name(const Parser *parser);
MUST_USE Status parse_name(Parser *parser, const char *what, Name *name);
MUST_USE Status parse_variable(Parser *parser, Name *name);

/* Goes one level deeper. The caller takes it off `depth` again, unless it fails. */
MUST_USE Status descend(Parser *parser);
MUST_USE Status check_nesting(uint32_t levels, SourcePos pos);
/* `text` is kept, and the children are copied. */
MUST_USE Status make_node(Parser *parser, NodeKind kind, Name text, NodeList children, Node **node);
#define NODES(...) ((NodeList){COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__}})
Node *make_literal(Parser *parser, SourcePos pos, Literal literal);
#define NULL_LITERAL ((Literal){TYPE_NONE, {.is_null = true}})

/* mistakes.c: the error for a token that is not `what` the grammar wants. */
__attribute__((returns_nonnull)) Error *mistake(const Parser *parser, const char *what);
#define expected(parser, what) ((Status){mistake(parser, what)})
/* The same where a name would do, and so a reserved word may be meant as one. */
__attribute__((returns_nonnull)) Error *name_mistake(const Parser *parser, const char *what);
#define expected_name(parser, what) ((Status){name_mistake(parser, what)})
#define not_supported(pos, what) compile_error(pos, "%s is not supported yet", what)
/* The next token in capitals, if it is a word that was not written so, or else "". */
const char *in_capitals(const Parser *parser);
/* Whether the next token is a keyword of U-SQL but for its case. */
bool at_lower_case_keyword(const Parser *parser);
/* Whether the next token is one, such as TOP, whose error says what to write instead. */
bool has_explanation(const Parser *parser);

/* recovery.c. At an invalid token. Says whether the line ends a statement. */
bool skip_rest_of_line(Parser *parser);
/* Passes over a statement from its start, and notes its variables in the block. */
void skip_statement(Parser *parser, Block *block);

/* parse_function.c */
MUST_USE Status check_argument_count(Name function, size_t count, size_t least, size_t most);
MUST_USE Status parse_frame_bound(Parser *parser, int64_t *bound);
MUST_USE Status check_frame(const CallClauses *clauses, SourcePos pos);
bool at_function(const Parser *parser);
MUST_USE Status parse_function(Parser *parser, Node **node);

/* parse_query.c */
MUST_USE Status parse_query(Parser *parser, Query **query);
/* Goes on with a query whose first operand, `*query`, has been read. */
MUST_USE Status parse_rest_of_query(Parser *parser, Query **query);
MUST_USE Status parse_query_operand(Parser *parser, Query **query);
Query *make_query(Parser *parser, QueryKind kind, SourcePos pos);
Query *make_nested_query(Parser *parser, SourcePos pos, Query *inner);
/* Reads nothing unless the clause is next. */
MUST_USE Status parse_order_by(Parser *parser, OrderBy *order);
/* Only the words ORDER BY and the keys. */
MUST_USE Status parse_sort_keys(Parser *parser, OrderBy *order);

/* parse_chain.c. `*query` is the first operand, and stays as it is if no link follows. */
MUST_USE Status parse_chain(Parser *parser, bool only_intersect, Query **query);
MUST_USE Status parse_sampler(Parser *parser, Sample *sample);
MUST_USE Status skip_hints(Parser *parser);

/* parse_source.c */
Source *make_source(Parser *parser, SourceKind kind, SourcePos pos);
/* `*source` becomes the left side of a new one. */
MUST_USE Status extend_source(Parser *parser, SourceKind kind, Source **source);
MUST_USE Status parse_source(Parser *parser, Source **source);
/* A variable, an object of the catalog, or a query in parentheses, with no alias. */
MUST_USE Status parse_output_source(Parser *parser, Source **source);
