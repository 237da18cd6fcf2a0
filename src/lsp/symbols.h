/* The names that may stand at the cursor. Completion lists them; hover and definition pick one. */
#pragma once

#include "bind/binder.h"
#include "column/name_index.h"
#include "lsp/repair.h"

struct Analysis;

/* With the numbers of the protocol's CompletionItemKind. */
typedef enum SymbolKind {
    SYMBOL_METHOD = 2,
    SYMBOL_FUNCTION = 3,
    SYMBOL_COLUMN = 5,
    SYMBOL_VARIABLE = 6,
    SYMBOL_CLASS = 7,
    SYMBOL_CONTAINER = 9, /* a database, a schema, a package or a sink */
    SYMBOL_PROPERTY = 10,
    SYMBOL_KEYWORD = 14,
    SYMBOL_ALIAS = 18,
    SYMBOL_CONSTANT = 21,
    SYMBOL_ROWSET = 22,
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    const char *name;
    const char *detail;    /* its type or signature, or what it is; may be NULL */
    const char *note;      /* a phrase more about it; may be NULL */
    SourcePos pos;         /* of its definition, in the analysis */
    const char *qualifier; /* that an ambiguous column needs */
    const Rel *rel;        /* of a column, with its `index` there */
    size_t index;
    Type type;           /* of a column or a field */
    size_t column_count; /* of what has a schema */
    const Column *columns;
} Symbol;

typedef struct Symbols {
    Arena *arena;
    size_t count;
    Symbol *items;
} Symbols;

static inline bool same_name(bool is_sql, const char *a, const char *b) {
    return is_sql ? names_match(a, b) : strcmp(a, b) == 0;
}

static inline void add_symbol(Symbols *symbols, Symbol symbol) {
    ARENA_PUSH(symbols->arena, symbols->items, symbols->count, symbol);
}

/* symbols.c. `probe` is a NODE_NAME, or a NODE_MEMBER. */
void find_symbols(struct Analysis *analysis, Binder *binder, const Scope *scope, const Node *probe);
Symbol symbol_of_variable(Arena *arena, const Variable *variable, bool is_sql);
Symbol symbol_of_column(Arena *arena, Column column, bool is_sql);

/* catalog_symbols.c. What the catalog has under the dotted name that the cursor's word ends. */
void add_catalog_objects(struct Analysis *analysis, Binder *binder);

/* vocabulary.c: what is the same in every script. */
void add_members(Symbols *symbols, Binder *binder, Expr *receiver);
void add_static_members(Symbols *symbols, const char *owner);
void add_fields(Symbols *symbols, Type type);
/* Nothing unless it is a namespace of native classes. */
void add_inside_namespace(Symbols *symbols, Binder *binder, const char *path);
void add_after_keyword(Symbols *symbols, const char *keyword);
void add_functions_and_classes(Symbols *symbols, bool is_sql);
void add_keywords(Symbols *symbols, bool is_sql);
void add_formats(Symbols *symbols, Direction direction);
void add_parameters(Symbols *symbols, Direction direction, const char *format);
