/* The parser's rules for C# expressions and types. parser.h includes this. */
#pragma once

#include "syntax/node.h"

typedef struct Parser Parser;

#define APPEND_NODE(parser, list, node) ARENA_PUSH((parser)->arena, (list).items, (list).count, node)

/* parse_expression.c. These serve Spark SQL too. */
MUST_USE Status parse_expression(Parser *parser, Node **node);
/* These three go one level deeper. */
MUST_USE Status parse_inner_expression(Parser *parser, Node **node);
MUST_USE Status append_expression(Parser *parser, NodeList *list);
/* Appends one or more, with commas between them. */
MUST_USE Status parse_expressions(Parser *parser, NodeList *list);

/* parse_operand.c */
MUST_USE Status parse_unary(Parser *parser, Node **node);
MUST_USE Status parse_case(Parser *parser, Node **node);
MUST_USE Status parse_arguments(Parser *parser, NodeList *list);

/* parse_type.c */
MUST_USE Status parse_type(Parser *parser, Name *type);
/* Whether a word in brackets is next, as a name in capitals must be: System.[IO].Path. */
bool at_quoted_word(const Parser *parser);
/* Whether the `(` that is next opens a cast. */
bool at_cast(const Parser *parser);
/* Whether a type and then a name are next. */
bool at_typed_name(const Parser *parser);
/* Adds a generic's <arguments> to its name, if they are next and are not a comparison. */
MUST_USE Status parse_type_arguments(Parser *parser, Name *generic);

/* parse_lambda.c */
bool at_lambda(const Parser *parser);
MUST_USE Status parse_lambda(Parser *parser, Node **node);
/* [type] name, as a NODE_DECLARE. */
MUST_USE Status parse_local(Parser *parser, Node **node);
bool at_linq_query(const Parser *parser);
MUST_USE Status parse_linq_query(Parser *parser, Node **node);

/* parse_creation.c */
MUST_USE Status parse_new(Parser *parser, Node **node);
MUST_USE Status parse_interpolation(Parser *parser, Node **node);

/* parse_foreign.c */
/* A node with no children. */
MUST_USE Status append_piece(Parser *parser, NodeKind kind, Name text, NodeList *pieces);
MUST_USE Status append_words(Parser *parser, const char *words, NodeList *pieces);
MUST_USE Status parse_typeof(Parser *parser, Node **node);
/* Whether the `is` or `as` that is next is C#'s, and not U-SQL's in the wrong case. */
bool at_type_test(const Parser *parser, const Node *operand);
/* `*node` is the operand, and becomes the result. */
MUST_USE Status parse_type_test(Parser *parser, Node **node);
/* All up to the end of the next block. */
MUST_USE Status parse_raw_code(Parser *parser, const char *what, Node **node);
