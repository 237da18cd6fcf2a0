/* The names in the catalog, with those that the script has created so far. */
#include "bind/context.h"
#include "bind/tables.h"
#include "lsp/analysis.h"

static SourcePos place_of_creation(const Analysis *analysis, const CatalogEntry *entry) {
    for (size_t i = analysis->object_count; i-- > 0;) {
        const ObjectName *name = analysis->objects[i];
        size_t count = name->count;
        bool is_elsewhere = count > 1 && entry->parent && *name->parts[count - 2] &&
                            strcmp(name->parts[count - 2], entry->parent->name) != 0;
        if (!is_elsewhere && strcmp(name->parts[count - 1], entry->name) == 0) return name->pos;
    }
    return 0;
}

/* A view has to be bound for its columns, so that is done only for the one under the cursor. */
static void find_columns(const Analysis *analysis, Binder *binder, const CatalogEntry *entry,
                         Symbol *symbol) {
    const Words *words = analysis->repair->draft.words;
    if (entry->table) {
        Column *columns = ARENA_NEW(binder->arena, Column, entry->table->column_count);
        for (size_t i = 0; i < entry->table->column_count; i++)
            columns[i] = (Column){entry->table->columns[i].name, entry->table->columns[i].type};
        symbol->columns = columns;
        symbol->column_count = entry->table->column_count;
    } else if (entry->kind == CATALOG_VIEW && strcmp(entry->name, words->items[words->cursor].text) == 0) {
        ObjectUse use = {{analysis->repair->statement,
                          false,
                          3,
                          {entry->parent->parent->name, entry->parent->name, entry->name}}};
        Rel *rel;
        Status status = bind_object(binder, &use, &rel);
        if (!status.error) symbol->columns = rel->columns;
        if (!status.error) symbol->column_count = rel->column_count;
        status_free(status);
    }
}

static void add_children(Analysis *analysis, Binder *binder, CatalogEntry *parent, CatalogKind kind) {
    CatalogList list;
    status_free(catalog_list(binder->catalog, parent, kind, &list));
    for (size_t i = 0; i < list.count; i++) {
        const CatalogEntry *entry = list.entries[i];
        Symbol symbol = {kind == CATALOG_TABLE || kind == CATALOG_VIEW           ? SYMBOL_ROWSET
                         : kind == CATALOG_FUNCTION || kind == CATALOG_PROCEDURE ? SYMBOL_FUNCTION
                                                                                 : SYMBOL_CONTAINER,
                         entry->name, catalog_kind_names[kind], catalog_full_name(binder->catalog, entry),
                         place_of_creation(analysis, entry)};
        find_columns(analysis, binder, entry, &symbol);
        add_symbol(&analysis->symbols, symbol);
    }
}

/* With "" for the schema, those of the database itself. */
static void add_inside(Analysis *analysis, Binder *binder, const char *database, const char *schema) {
    for (size_t i = 0; strcmp(schema, RESERVED_SCHEMA) == 0 && catalog_view_name(i); i++)
        add_symbol(&analysis->symbols, (Symbol){SYMBOL_ROWSET, catalog_view_name(i), "catalog view"});
    CatalogEntry *home;
    status_free(look_for_home(binder, &(FullName){database, schema}, &home));
    for (CatalogKind kind = *schema ? CATALOG_TABLE : CATALOG_SCHEMA;
         home && kind <= (*schema ? CATALOG_PACKAGE : CATALOG_ASSEMBLY); kind++)
        add_children(analysis, binder, home, kind);
}

void add_catalog_objects(Analysis *analysis, Binder *binder) {
    const Words *words = analysis->repair->draft.words;
    const Context *context = binder->context;
    const Word *first = &words->items[analysis->repair->first];
    size_t before = words->cursor - analysis->repair->first; /* names and dots */
    if (binder->is_sql || (before == 0 && word_is(words, words->cursor - 1, " . ?. "))) return;
    if (before == 0) {
        add_inside(analysis, binder, context->database, context->schema);
        add_inside(analysis, binder, context->database, "");
        add_children(analysis, binder, NULL, CATALOG_DATABASE);
    } else if (before == 2) {
        add_inside(analysis, binder, context->database, first->text);
        add_inside(analysis, binder, first->text, "");
    } else if (before <= 4) {
        add_inside(analysis, binder, first->text, before == 3 ? DEFAULT_SCHEMA : first[2].text);
    }
}
