/* The parser's rules for C# expressions and types. parser.h includes this. */
#pragma once

#include "syntax/node.h"

typedef struct Parser Parser;

/* parse_expression.c */
MUST_USE Status parse_expression(Parser *parser, Node **node);
/* These three go one level deeper. */
MUST_USE Status parse_inner_expression(Parser *parser, Node **node);
MUST_USE Status append_expression(Parser *parser, NodeList *list);
/* Appends one or more, with commas between them. */
MUST_USE Status parse_expressions(Parser *parser, NodeList *list);

/* parse_operand.c */
MUST_USE Status parse_unary(Parser *parser, Node **node);

/* parse_type.c */
MUST_USE Status parse_type(Parser *parser, Name *type);
/* Whether the `(` that is next opens a cast. */
bool at_cast(const Parser *parser);
/* Fails if a generic's <arguments> are next, and not a comparison. */
MUST_USE Status refuse_type_arguments(const Parser *parser, Name generic);
