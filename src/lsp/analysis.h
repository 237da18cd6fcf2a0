/* One binding of a document, or of its repair, with the server as the observer. */
#pragma once

#include "bind/flow.h"
#include "bind/observer.h"
#include "lsp/answers.h"
#include "lsp/symbols.h"

/* Where a column got its name. */
typedef struct Naming {
    Column column;
    SourcePos pos;
} Naming;

typedef struct Analysis {
    Observer observer;
    const Request *request;
    Script script;
    LogicalPlan plan;
    const Flow *flow; /* NULL for U-SQL */
    bool lacks_flow;  /* the flow is an empty stand-in */
    bool may_have_user_code;
    bool has_given_way; /* see Request.gives_way_to */
    size_t error_count, naming_count, salvage_count, statement_count;
    Error **errors; /* in the arena */
    Naming *namings;
    size_t variable_count, object_count;
    Variable **variables;
    const ObjectName **objects; /* that the script creates */
    /* With a repair: */
    const Repair *repair;
    struct Salvage *probe; /* while its SELECT is bound */
    bool has_reached_probe;
    bool has_lost_statement, has_lost_source; /* to a syntax error; and of the probe, to any error */
    Symbols symbols;
} Analysis;

/* All of it lives in the request's arena. With no repair, it checks the document as it stands. */
Analysis *analyse(const Request *request, const Repair *repair);

/* The place in the document that a place of the analysis stands for, or 0. */
SourcePos analysis_origin(const Analysis *analysis, SourcePos pos);
/* Where a column of a Rel is defined, through all the queries that only pass it on; or 0. */
SourcePos analysis_column_origin(const Analysis *analysis, const Rel *rel, size_t column);

/* certainty.c. See Observer.rules_out. */
bool is_certain_mistake(const Analysis *analysis, Binder *binder, const Node *node, const Error *native);
/* Whether the error comes only from what the server does not know, or from an earlier error. */
bool is_artefact(const Error *error);
