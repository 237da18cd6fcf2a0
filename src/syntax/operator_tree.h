/* The syntax of user-defined operators. */
#pragma once

#include "syntax/parser.h"

/* A column in one of an operator's clauses. */
typedef struct ColumnUse {
    Name qualifier, name;
    Name type;       /* in PRODUCE */
    bool descending; /* in PRESORT and SORTED BY */
    size_t output_count;
    Name *outputs; /* in READONLY and REQUIRED: what stands in parentheses */
} ColumnUse;

typedef struct ColumnUses {
    SourcePos pos; /* 0 if there is no such clause */
    bool has_star;
    size_t count;
    ColumnUse *items;
} ColumnUses;

typedef enum OperatorKind {
    OPERATOR_EXTRACTOR,
    OPERATOR_OUTPUTTER,
    OPERATOR_PROCESSOR,
    OPERATOR_APPLIER,
    OPERATOR_REDUCER,
    OPERATOR_COMBINER,
} OperatorKind;

typedef struct UserOperator {
    OperatorKind kind;
    Source *inputs[2];
    ColumnUses presort[2], keys, produce, sorted_by, read_only, required;
    Node *condition; /* of COMBINE */
    Node *instance;  /* after USING */
    bool is_outer;   /* APPLY */
} UserOperator;

/* parse_operator.c */
bool at_operator_query(const Parser *parser);
MUST_USE Status parse_operator_query(Parser *parser, UserOperator **out);
/* What may stand between the paths of an EXTRACT and its USING. */
MUST_USE Status parse_extract_clauses(Parser *parser, UserOperator **out);
/* What follows APPLY, the alias included. */
MUST_USE Status parse_applier(Parser *parser, bool is_outer, Source *source);
