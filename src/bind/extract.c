/* EXTRACT: its schema, and the files that its paths stand for. */
#include "bind/binder.h"
#include "bind/suggestion.h"

Status bind_path(Binder *binder, const Node *node, const char **path) {
    TRY(bind_constant_text(binder, node, path));
    return *path ? STATUS_OK : compile_error(node->pos, "a path cannot be null");
}

static Status bind_schema(Binder *binder, const Extract *extract, Rel *rel) {
    rel->column_count = extract->column_count;
    rel->columns = ARENA_NEW(binder->arena, Column, rel->column_count);
    Lookup by_name = {0};
    for (size_t i = 0; i < rel->column_count; i++) {
        const ColumnDefinition *definition = &extract->columns[i];
        Column *column = &rel->columns[i];
        column->name = definition->name.text;
        TRY(check_new_column(binder, &by_name, rel->columns, i + 1, definition->name.pos));
        TRY(bind_type(binder, definition->type, &column->type));
        if (!type_is_column(column->type.id))
            return compile_error(definition->type.pos, "a column cannot have the type %s",
                                 definition->type.text);
        TRY(check_text_column(column, FOR_EXTRACTOR, definition->type.pos));
    }
    return STATUS_OK;
}

static Status mark_path_column(const Rel *rel, const char *name, bool *from_path) {
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < rel->column_count; i++) {
        if (strcmp(rel->columns[i].name, name) != 0) continue;
        from_path[i] = true;
        return STATUS_OK;
    }
    for (size_t i = 0; i < rel->column_count; i++) suggestion_consider(&suggestion, rel->columns[i].name);
    return suggestion_offer(&suggestion,
                            compile_error(0, "the path has {%s}, but the EXTRACT has no such column", name));
}

/* Errors have no place. */
static Status add_files(Binder *binder, const char *path, Rel *rel) {
    const char **names;
    size_t name_count, count = 0;
    bool *from_path = ARENA_NEW(binder->arena, bool, rel->column_count);
    TRY(file_set_names(path, binder->arena, &names, &name_count));
    for (size_t i = 0; i < name_count; i++) TRY(mark_path_column(rel, names[i], from_path));

    PathColumn *columns = ARENA_NEW(binder->arena, PathColumn, name_count);
    int32_t *path_values = ARENA_NEW(binder->arena, int32_t, rel->column_count);
    for (size_t i = 0; i < rel->column_count; i++) {
        path_values[i] = from_path[i] ? (int32_t)count : -1;
        if (from_path[i]) columns[count++] = (PathColumn){rel->columns[i].name, rel->columns[i].type};
    }
    if (count == rel->column_count)
        return compile_error(0,
                             "every column comes from the path, but at least one must come from the files");
    ExtractRel *extract = &rel->extract;
    if (extract->path_values &&
        memcmp(extract->path_values, path_values, rel->column_count * sizeof(int32_t)) != 0)
        return compile_error(0, "every path of an EXTRACT must have patterns for the same columns");
    extract->path_values = path_values;
    return file_set_find(binder->options->data_root, path, columns, count, binder->arena, &extract->files,
                         &extract->file_count);
}

Status bind_extract(Binder *binder, const Query *query, Rel **rel) {
    const Extract *extract = &query->extract;
    *rel = add_rel(binder, REL_EXTRACT, query->pos, NULL, 0);
    TRY(bind_text_options(binder, extract->extractor, FOR_EXTRACTOR, &(*rel)->extract.options));
    TRY(bind_schema(binder, extract, *rel));
    for (size_t i = 0; i < extract->paths.count; i++) {
        const char *path;
        TRY(bind_path(binder, extract->paths.items[i], &path));
        TRY(status_at(add_files(binder, path, *rel), extract->paths.items[i]->pos));
    }
    return STATUS_OK;
}
