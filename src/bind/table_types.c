/* Table types: of parameters and results, and in an EXTRACT. */
#include "bind/context.h"
#include "bind/table_ddl.h"

enum { COLUMN_LIMIT = 1000000 };

Status bind_table_type(Binder *binder, const TableTypeUse *written, const CatalogTable **type) {
    if (written->name.count) {
        const Code *code;
        TRY(find_code(binder, &written->name, NOUN_TYPE, &code));
        *type = code->table;
        return STATUS_OK;
    }
    Column *columns = ARENA_NEW(binder->arena, Column, written->columns.count);
    Lookup by_name = {0};
    for (size_t i = 0; i < written->columns.count; i++) {
        const ColumnDefinition *column = &written->columns.items[i];
        columns[i].name = column->name.text;
        TRY(bind_column_type(binder, column->type, &columns[i].type));
        TRY(check_new_column(binder, &by_name, columns, i + 1, column->name.pos));
    }
    *type = table_of_columns(binder, columns, written->columns.count);
    return STATUS_OK;
}

Status check_table_type(const Rel *rel, const CatalogTable *type, SourcePos pos, const char *what) {
    for (size_t i = 0; i < MIN(rel->column_count, type->column_count); i++) {
        const Column *given = &rel->columns[i];
        const CatalogColumn *wanted = &type->columns[i];
        if (strcmp(given->name, wanted->name) == 0 && type_equal(given->type, wanted->type)) continue;
        return status_hint(compile_error(pos, "column %zu of %s must be '%s' (%s), but is '%s' (%s)", i + 1,
                                         what, wanted->name, type_name(wanted->type).text, given->name,
                                         type_name(given->type).text),
                           "select the declared columns in their order, with casts where the types differ");
    }
    if (rel->column_count == type->column_count) return STATUS_OK;
    return compile_error(pos, "%s must have %zu column%s, but has %zu", what, type->column_count,
                         type->column_count == 1 ? "" : "s", rel->column_count);
}

Status bind_extract_with_types(Binder *binder, const Query *query, Rel **rel) {
    Query whole = *query;
    Extract *extract = &whole.extract;
    extract->columns = NULL;
    extract->column_count = 0;
    for (size_t i = 0; i < query->extract.column_count; i++) {
        const ColumnDefinition *column = &query->extract.columns[i];
        if (!column->table_type) {
            ARENA_PUSH(binder->arena, extract->columns, extract->column_count, *column);
            continue;
        }
        SourcePos pos = column->table_type->pos;
        const Code *type;
        TRY(find_code(binder, column->table_type, NOUN_TYPE, &type));
        if (extract->column_count + type->table->column_count > COLUMN_LIMIT)
            return compile_error(pos, "this EXTRACT has more than the limit of 1,000,000 columns");
        for (size_t c = 0; c < type->table->column_count; c++) {
            const CatalogColumn *given = &type->table->columns[c];
            ARENA_PUSH(binder->arena, extract->columns, extract->column_count,
                       (ColumnDefinition){{given->name, pos}, {"", pos}, .given_type = &given->type});
        }
    }
    return bind_extract(binder, &whole, rel);
}
