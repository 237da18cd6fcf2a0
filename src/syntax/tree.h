/* The syntax tree: a script as it is written, with no name resolved. */
#pragma once

#include "syntax/node.h"

typedef struct Query Query;

typedef struct OrderKey {
    Node *value;
    bool descending;
} OrderKey;

typedef struct OrderBy {
    SourcePos pos;
    size_t key_count; /* 0 if there is no such clause */
    OrderKey *keys;
    Node *offset, *fetch; /* each may be NULL */
} OrderBy;

typedef struct ValuesSource {
    NodeList cells; /* row after row */
    size_t width;
    Name *names;
} ValuesSource;

typedef struct JoinSource {
    struct Source *sides[2];
    bool keeps_unmatched[2];
    Node *condition; /* NULL for a cross join */
} JoinSource;

typedef enum SourceKind { SOURCE_VARIABLE, SOURCE_QUERY, SOURCE_VALUES, SOURCE_JOIN } SourceKind;

/* What FROM or OUTPUT reads. */
typedef struct Source {
    SourceKind kind;
    SourcePos pos;
    uint32_t height; /* levels of joins below it */
    Name alias;
    union {
        Name variable;
        Query *query;
        ValuesSource values;
        JoinSource join;
    };
} Source;

typedef struct SelectItem {
    SourcePos pos;
    Node *value; /* NULL for a star */
    Name name;   /* the alias, or a star's qualifier */
} SelectItem;

typedef struct Select {
    bool distinct;
    bool has_aggregate; /* among its items */
    size_t item_count;
    SelectItem *items;
    Source *from;
    Node *where, *having; /* each may be NULL */
    NodeList group_by;
} Select;

typedef struct ColumnDefinition {
    Name name, type;
} ColumnDefinition;

typedef struct Extract {
    size_t column_count;
    ColumnDefinition *columns;
    NodeList paths;
    Node *extractor;
} Extract;

typedef struct UnionPart {
    Query *query;
    bool distinct; /* the UNION before it has no ALL */
} UnionPart;

typedef struct Union {
    size_t count;
    UnionPart *parts;
} Union;

typedef enum QueryKind { QUERY_SELECT, QUERY_EXTRACT, QUERY_UNION, QUERY_NESTED } QueryKind;

struct Query {
    QueryKind kind;
    SourcePos pos;
    OrderBy order;
    union {
        Select select;
        Extract extract;
        Union chain;
        Query *nested; /* in parentheses */
    };
};

typedef struct Declare {
    bool external;
    Name type;
    Node *value;
} Declare;

typedef struct Output {
    Source *source;
    Node *path, *outputter;
    Node *expiration; /* may be NULL */
    OrderBy order;
} Output;

typedef enum StatementKind {
    STATEMENT_DECLARE,
    STATEMENT_SET,
    STATEMENT_ASSIGN,
    STATEMENT_OUTPUT
} StatementKind;

typedef struct Statement {
    StatementKind kind;
    SourcePos pos;
    Name variable; /* the one that it declares, sets or assigns */
    union {
        Declare declare;
        Node *setting;
        Query *query;
        Output output;
    };
} Statement;

typedef struct Tree {
    size_t count;
    Statement *statements;
} Tree;

/* The tree lives in `arena`. Stops at the first error. */
MUST_USE Status parse_script(const Script *script, Arena *arena, Tree *tree);
