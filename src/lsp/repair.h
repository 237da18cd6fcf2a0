/* A script with a cursor in it -> one that parses, and ends with a probe that asks what may stand there.
 *
 * The statements before the cursor stay. Of the one under it, only what gives the cursor its names is kept:
 *
 *     @r = SELECT a.Id +, Math.Abs(b.Name.| FROM @x AS a JOIN @y AS b ON a.Id ==
 *
 * becomes
 *
 *     @PROBE = SELECT b.Name.PROBE FROM @x AS a JOIN @y AS b ON true; */
#pragma once

#include "lsp/document.h"
#include "lsp/draft.h"

#define PROBE "name_at_the_cursor"

typedef enum Place {
    PLACE_VALUE,     /* the start of an expression, or a keyword */
    PLACE_MEMBER,    /* after an expression and a dot */
    PLACE_SOURCE,    /* a rowset, or an object of the catalog */
    PLACE_SINK,      /* after the TO of Data Accelerator's OUTPUT */
    PLACE_NEW_NAME,  /* after AS */
    PLACE_RESERVED,  /* after `SQL.`, `FILE.` or `PARTITION.` */
    PLACE_FORMAT,    /* after `Extractors.` or `Outputters.` */
    PLACE_PARAMETER, /* the start of an argument of one of those */
} Place;

/* A query in the draft that only holds the place of one whose columns are known. */
typedef struct Stub {
    SourcePos pos;
    const Rel *rowset;
} Stub;

typedef struct Repair {
    Draft draft;
    Place place;
    size_t first;    /* of the dotted name that the cursor's word ends; at a PLACE_PARAMETER, of the call */
    bool lacks_from; /* the cursor is in a SELECT that has no source yet */
    SourcePos statement; /* the probe's, in the draft */
    SourcePos select;
    size_t stub_count;
    Stub *stubs; /* in order */
} Repair;

/* Each does what those before it do. */
typedef enum Effort {
    EFFORT_PROBE,
    EFFORT_STATEMENTS, /* mends or leaves out earlier statements that do not parse, which is slow */
    EFFORT_NO_LAMBDAS, /* drops those around the cursor */
} Effort;

/* The words have a cursor. The caller frees the draft's text. */
Repair repair_script(Words *words, const Checked *checked, Effort effort);

/* repair_query.c. Adds the probe for the statement under the cursor, with no ';'. */
void add_probe(Repair *repair, Span statement, bool keeps_lambdas);
/* Of a SELECT or an EXTRACT that does not parse, adds the columns and sources that do. */
void add_remains(Draft *draft, Span statement);
