/* The syntax tree of the statements that name objects of the catalog. tree.h includes this. */
#pragma once

#include "syntax/node.h"

typedef struct Query Query;

enum { NAME_PART_LIMIT = 4 };

/* `d..n` has three parts, of which the second is "". A script-scoped object has one, which starts with @. */
typedef struct ObjectName {
    SourcePos pos;
    bool is_scoped;
    size_t count; /* 0 where a name is optional and left out */
    const char *parts[NAME_PART_LIMIT];
} ObjectName;

/* The error for a name whose first part is an account. */
MUST_USE Status other_account(SourcePos pos);

typedef struct ColumnDefinition {
    Name name, type;
    Name property;                /* in an EXTRACT, in place of a type: URI for `name = FILE.URI()` */
    const ObjectName *table_type; /* in an EXTRACT, `type.*` in place of all the rest */
    const Type *given_type;       /* in place of `type`, where the binder has put in the columns of that */
} ColumnDefinition;

typedef struct ColumnList {
    size_t count;
    ColumnDefinition *items; /* with no types where only names are written */
} ColumnList;

typedef struct KeyName {
    Name name;
    bool descending;
} KeyName;

typedef struct KeyNames {
    size_t count;
    KeyName *items;
} KeyNames;

typedef enum SchemeWord {
    WRITTEN_HASH,
    WRITTEN_RANGE,
    WRITTEN_DIRECT_HASH,
    WRITTEN_ROUND_ROBIN,
} SchemeWord;

/* An index with its layout. The parser has checked that neither comes without the other, that DIRECT HASH has
 * one column, and that AS has no PARTITIONED BY. */
typedef struct IndexClause {
    Name name; /* its text is NULL if there is no index */
    KeyNames keys;
    KeyNames partition_keys; /* none if the table is not partitioned */
    SchemeWord scheme;
    SourcePos scheme_pos;
    KeyNames scheme_keys;
    Node *bucket_count; /* after INTO; may be NULL */
} IndexClause;

/* PARTITION (value, ...) */
typedef struct Label {
    SourcePos pos;
    NodeList values;
} Label;

/* With the fields that each has besides `table`. */
typedef enum TableAction {
    TABLE_CREATE,            /* is_guarded, index, and either columns or query */
    TABLE_DROP,              /* is_guarded */
    TABLE_CREATE_INDEX,      /* index */
    TABLE_DROP_INDEX,        /* is_guarded, index.name */
    TABLE_ADD_COLUMNS,       /* columns */
    TABLE_DROP_COLUMNS,      /* columns, with no types */
    TABLE_ADD_PARTITIONS,    /* is_guarded, labels */
    TABLE_DROP_PARTITIONS,   /* is_guarded, labels */
    TABLE_TRUNCATE,          /* labels, if any */
    TABLE_REBUILD,           /* none */
    TABLE_CREATE_STATISTICS, /* is_guarded, statistics, columns (one, with no type) */
    TABLE_UPDATE_STATISTICS, /* is_guarded, statistics, is_incremental */
    TABLE_DROP_STATISTICS,   /* is_guarded, statistics */
} TableAction;

typedef struct TableStatement {
    TableAction action;
    SourcePos pos;
    ObjectName table;
    bool is_guarded; /* by IF EXISTS or IF NOT EXISTS */
    ColumnList columns;
    IndexClause index;
    Query *query;
    size_t first_read, end_read; /* its part of Tree.reads */
    size_t label_count;
    Label *labels;
    Name statistics;
    bool is_incremental;
} TableStatement;

typedef enum InsertTarget {
    INSERT_PLAIN,
    INSERT_AT_LABEL,
    INSERT_OR_IGNORE, /* ON INTEGRITY VIOLATION IGNORE */
    INSERT_OR_MOVE,   /* ON INTEGRITY VIOLATION MOVE TO label */
} InsertTarget;

typedef struct Insert {
    SourcePos pos;
    ObjectName table;
    ColumnList columns; /* with no types; none if there is no list */
    InsertTarget target;
    Label label;                 /* where the target has one; its `pos` is set for all but INSERT_PLAIN */
    Query *query;                /* or else: */
    struct ValuesSource *values; /* with no columns */
} Insert;

/* A view or a table, or the call of a function, a procedure or a package. */
typedef struct ObjectUse {
    ObjectName name;
    bool is_call;
    uint32_t depth;     /* of the nesting around it, its callers included */
    NodeList arguments; /* NULL stands for DEFAULT */
} ObjectUse;

/* A table type, as a parameter or a result has it. */
typedef struct TableTypeUse {
    ColumnList columns; /* of TABLE (...), or else: */
    ObjectName name;
} TableTypeUse;

/* A parameter or a result. Only binding tells whether a plain name is a scalar's type or a table type, so it
 * is given in both forms. */
typedef struct Formal {
    Name variable;
    Name scalar_type;
    TableTypeUse table_type;
    Node *fallback; /* the default value, or NULL */
} Formal;

typedef struct FormalList {
    size_t count;
    Formal *items;
} FormalList;

typedef struct Block {
    size_t count;
    struct Statement *statements;
} Block;

typedef enum Noun {
    NOUN_DATABASE,
    NOUN_SCHEMA,
    NOUN_VIEW,
    NOUN_FUNCTION,
    NOUN_PROCEDURE,
    NOUN_TYPE,
    NOUN_PACKAGE,
    NOUN_ASSEMBLY,
    NOUN_SYSTEM_ASSEMBLY,
} Noun;

/* "database" and so on, up to NOUN_ASSEMBLY. */
extern const char *const noun_names[];

/* An assembly, one of its additional files, or a resource. */
typedef struct FileSource {
    SourcePos pos;
    Node *path; /* or else: */
    const char *bytes;
    size_t size;
    Node *name; /* after AS, or NULL */
} FileSource;

/* What CREATE, DECLARE, DROP, USE and REFERENCE say of anything but a table, and DEPLOY RESOURCE. */
typedef struct Definition {
    Noun noun;
    ObjectName name;
    bool is_guarded;
    SourcePos pos, end; /* of the whole statement, less its ';' */
    FormalList parameters, results;
    Block body;
    Name external;      /* its first DECLARE EXTERNAL, if any */
    Query *query;       /* of a view */
    ColumnList columns; /* of a type */
    size_t file_count;
    FileSource *files; /* an assembly comes first */
} Definition;

typedef struct CallStatement {
    ObjectUse *use;
    size_t target_count;
    Name *targets; /* in (@a, @b) = f(...) */
    Name alias;    /* of a package */
} CallStatement;
