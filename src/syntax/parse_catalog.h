/* The parser's rules for the statements and names of the catalog. */
#pragma once

#include "syntax/parser.h"

#define azure_only(pos, what)                                                    \
    status_hint(compile_error(pos, "%s is not supported: it needs Azure", what), \
                "export the outside data to a file, and read that with EXTRACT")

/* parse_object.c */
MUST_USE Status parse_object_name(Parser *parser, const char *what, ObjectName *name);
/* Goes on with a name whose first part has been read. It stops before `.*`. */
MUST_USE Status parse_rest_of_name(Parser *parser, Name first, ObjectName *name);
MUST_USE Status parse_scoped_name(Parser *parser, ObjectName *name);
/* Whether the name of a table or a view, or the call of a function, is next. */
bool at_object(const Parser *parser);
MUST_USE Status parse_object_use(Parser *parser, const char *what, ObjectUse **use);
MUST_USE Status parse_guard(Parser *parser, bool creates, bool *is_guarded);
MUST_USE Status parse_column_list(Parser *parser, bool has_types, ColumnList *columns);
MUST_USE Status parse_partition_exists(Parser *parser, Node **node);

/* parse_table.c. Both start at the statement's first word. */
bool at_table_statement(const Parser *parser);
MUST_USE Status parse_table_statement(Parser *parser, Statement *statement);
MUST_USE Status parse_insert(Parser *parser, Statement *statement);

/* parse_definition.c: every statement that is told by this function. */
bool at_catalog_statement(const Parser *parser);
MUST_USE Status parse_catalog_statement(Parser *parser, Statement *statement);

/* parse_body.c. It starts after the definition's name. */
MUST_USE Status parse_code(Parser *parser, Definition *definition);

/* parse_statement.c and parse_source.c */
MUST_USE Status parse_own_variable(Parser *parser, Name *variable);
/* It starts after the word DECLARE or EXPORT. */
MUST_USE Status parse_declare(Parser *parser, Statement *statement);
/* Notes its errors in the parser, and stops before any of `ends`. */
void parse_block(Parser *parser, const char *ends, Block *block);
/* It starts after the word VALUES. */
MUST_USE Status parse_values(Parser *parser, ValuesSource *values);
