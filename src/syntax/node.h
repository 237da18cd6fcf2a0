/* The syntax tree of an expression, as it is written, with no name resolved.
 *
 * Recursion over a tree is bounded by NESTING_LIMIT, with one exception: the left operands of a chain of
 * binary operators may go to any depth, and must be walked by a loop. */
#pragma once

#include "syntax/lexer.h"

enum { NESTING_LIMIT = 1000 };

/* `text` is NULL where a name is optional and left out. A type is a name too: "System.Int32?",
 * "SQL.MAP<int,string[]>". */
typedef struct Name {
    const char *text;
    SourcePos pos;
} Name;

/* With what `text` holds, and then the children. */
typedef enum NodeKind {
    NODE_LITERAL,
    NODE_NAME,             /* the name of a column, an alias, a type or a namespace */
    NODE_GLOBAL,           /* a name that no column can hide: a type's keyword, or what follows global:: */
    NODE_VARIABLE,         /* its name, with the @ */
    NODE_UNARY,            /* C#'s operator; the operand */
    NODE_BINARY,           /* C#'s operator; left, right */
    NODE_CAST,             /* the type; the operand */
    NODE_MEMBER,           /* the property or field; the receiver */
    NODE_METHOD,           /* the method; the receiver, the arguments */
    NODE_INDEX,            /* "[]"; the receiver, the arguments */
    NODE_NEW,              /* the type; the arguments */
    NODE_NAMED,            /* the name of an argument; its value */
    NODE_AGGREGATE,        /* the function; its argument, but for COUNT(*) */
    NODE_WINDOW,           /* the function; its arguments, then the keys of its OVER */
    NODE_CHOOSE,           /* ?: and CASE WHEN; {condition, value} [else] */
    NODE_SWITCH,           /* CASE with an operand; the operand, {match, value} [else] */
    NODE_IN,               /* the value, the list */
    NODE_BETWEEN,          /* the value, low, high */
    NODE_LIKE,             /* the text, the pattern [, the escape] */
    NODE_FILE,             /* EXISTS, LENGTH, CREATED or MODIFIED; the path */
    NODE_PARTITION_EXISTS, /* the table, as one text; the values */
    NODE_ITEMS,       /* an initializer's braces, as the last child of NODE_NEW or inside others; the items */
    NODE_DEFAULT,     /* the type */
    NODE_CHECKED,     /* checked or unchecked; the operand */
    NODE_UNLESS_NULL, /* `?.`; the receiver, and the rest of the chain, in which the name "?." stands for it
                       */
    NODE_CALL,        /* a Func, the arguments */
    NODE_OUT,         /* a NODE_NAME or a NODE_DECLARE */
    NODE_LAMBDA,      /* a NODE_DECLARE for each parameter, the body */
    NODE_TYPE,        /* a type, "var", or "" if none is written */
    NODE_DECLARE,     /* the name of a local; a NODE_TYPE [, its value] */
    NODE_BLOCK,       /* the statements: any of these last kinds, or an expression */
    NODE_ASSIGN,      /* a NODE_NAME, its value */
    NODE_IF,          /* the condition, a statement [, else] */
    NODE_RETURN,      /* the value */
    NODE_QUERY,       /* from ... select; the clauses */
    NODE_CLAUSE,      /* from or let; a NODE_DECLARE. Or the method that it stands for; the expression */
    /* C# that only .NET runs. `text` names it for a message, and the children are its pieces. */
    NODE_FOREIGN,  /* an expression */
    NODE_FRAGMENT, /* a part of one */
    NODE_RAW,      /* a block or an anonymous method, as tokens. Any name in it may be one of its variables */
    NODE_TEXT,     /* a piece that is C# as it stands */
    /* Only in Spark SQL: see below. */
    NODE_FUNCTION,      /* a scalar function, explode or window, in lower case; the arguments */
    NODE_IS_NULL,       /* the operand */
    NODE_TYPED_LITERAL, /* "date" or "timestamp"; a string literal, not yet checked */
    NODE_INTERVAL,      /* its finest unit: month, day, or second for any below; months and microseconds */
    NODE_SUBQUERY,      /* a text that no other has. Its `query` gives one value */
    NODE_EXISTS,        /* the same */
    NODE_IN_QUERY,      /* the same; the value */
    NODE_STAR,          /* `*` or `path.*` among the arguments of struct or array; [the path] */
} NodeKind;

/* Spark SQL has these of the other kinds. Names are spelled as they are written, with no backquotes.
 *
 *   NODE_LITERAL  NULL (TYPE_NONE), bool, sbyte (1Y), short (1S), int, long, float (1F), double, string, or
 *                 decimal with the scale that is written. A minus before a number is part of it.
 *   NODE_NAME     the first part of a path; each further part is a NODE_MEMBER, placed at its name
 *   NODE_INDEX    the receiver, one subscript
 *   NODE_UNARY    + - ~ NOT. It also stands around NOT IN, NOT BETWEEN, NOT LIKE and IS NOT NULL
 *   NODE_BINARY   OR AND = <> < <= > >= <=> + - * / % DIV || & | ^. `==` is given as `=`, `!=` as `<>`,
 *                 and IS TRUE, IS FALSE and IS NOT DISTINCT FROM as `<=>`
 *   NODE_CAST     `text` is the type in lower case with no blanks, and `type` has its parts
 *   NODE_NAMED    `value AS name` among the arguments of struct
 *   NODE_CHOOSE, NODE_SWITCH, NODE_IN, NODE_BETWEEN, NODE_LIKE
 *   NODE_AGGREGATE, NODE_WINDOW  `text` is in lower case, and the count of arguments has been checked
 *
 * `a RLIKE b` is the function rlike, and current_timestamp and current_date are functions with or without
 * their parentheses. */

/* A type in a CAST of Spark SQL. The parser knows the names, and gives `long` as bigint, and so on. */
typedef struct WrittenType {
    TypeId id; /* TYPE_DATETIME for date and timestamp; TYPE_STRUCT for a struct */
    bool is_date;
    int precision, scale; /* of a decimal: 0 <= scale <= precision, 1 <= precision <= 28 */
    const char *field;    /* its name, if it is a part of a struct */
    size_t part_count;    /* an array's element, a map's key and value, or a struct's fields */
    struct WrittenType *parts;
} WrittenType;

/* An expression. */
typedef struct Node {
    NodeKind kind;
    SourcePos pos;
    uint32_t height; /* levels of nesting below it */
    uint32_t child_count;
    struct Node **children;
    const char *text;                  /* never NULL */
    Literal literal;                   /* NODE_LITERAL */
    const struct CallClauses *clauses; /* NODE_AGGREGATE and NODE_WINDOW: see tree.h */
    union {
        const struct ObjectName *table; /* NODE_PARTITION_EXISTS */
        const struct Query *query;      /* NODE_SUBQUERY, NODE_EXISTS and NODE_IN_QUERY */
        const char *spelling;           /* NODE_FUNCTION: its name as it is written, or NULL */
        const WrittenType *type;        /* NODE_CAST in Spark SQL */
    };
} Node;

typedef struct NodeList {
    size_t count;
    Node **items;
} NodeList;
