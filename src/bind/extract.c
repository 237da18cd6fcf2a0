/* EXTRACT: its schema, the files that its paths stand for, and where its bad rows go. */
#include <utf8proc.h>

#include "bind/user_operator.h"

Status bind_path(Binder *binder, const Node *node, const char **path) {
    TRY(bind_constant_text(binder, node, path));
    return *path ? STATUS_OK : compile_error(node->pos, "a path cannot be null");
}

Status bind_column_type(Binder *binder, Name written, Type *type) {
    TRY(bind_type(binder, written, type));
    return type_is_column(type->id)
               ? STATUS_OK
               : compile_error(written.pos, "a column cannot have the type %s", written.text);
}

static Status bind_definition(Binder *binder, const ColumnDefinition *definition, FormatKind format,
                              Column *column) {
    column->name = definition->name.text;
    if (definition->property.text) {
        column->type = file_property_type(definition->property.text);
        return STATUS_OK;
    }
    if (definition->given_type)
        column->type = *definition->given_type;
    else
        TRY(bind_column_type(binder, definition->type, &column->type));
    return format == FORMAT_USER ? STATUS_OK
                                 : check_file_column(format, column, FOR_EXTRACTOR, definition->type.pos);
}

static Status bind_schema(Binder *binder, const Extract *extract, Rel *rel) {
    rel->column_count = extract->column_count;
    rel->columns = ARENA_NEW(binder->arena, Column, rel->column_count);
    Lookup by_name = {0};
    for (size_t i = 0; i < rel->column_count; i++) {
        TRY(bind_definition(binder, &extract->columns[i], rel->extract.format.kind, &rel->columns[i]));
        TRY(check_new_column(binder, &by_name, rel->columns, i + 1, extract->columns[i].name.pos));
    }
    return STATUS_OK;
}

static bool is_property(const Extract *extract, size_t column) {
    return column < extract->column_count && extract->columns[column].property.text;
}

static Status mark_path_column(const Extract *extract, const Rel *rel, const char *name, bool *from_path) {
    for (size_t i = 0; i < rel->column_count; i++) {
        if (strcmp(rel->columns[i].name, name) != 0) continue;
        from_path[i] = true;
        return is_property(extract, i)
                   ? compile_error(0, "the path has {%s}, but that column comes from FILE.%s", name,
                                   extract->columns[i].property.text)
                   : STATUS_OK;
    }
    return suggest_column(rel->columns, rel->column_count, name,
                          compile_error(0, "the path has {%s}, but the EXTRACT has no such column", name));
}

/* Errors have no place. Under EXTRACT *, the first path's patterns are the only columns so far. */
static Status add_files(Binder *binder, const Extract *written, const char *path, Rel *rel) {
    PathColumn *names;
    size_t name_count, count = 0;
    TRY(file_set_names(&binder->options->data_root, path, binder->arena, &names, &name_count));
    ExtractRel *extract = &rel->extract;
    for (size_t i = 0; written->column_count == 0 && !extract->path_values && i < name_count; i++)
        ARENA_PUSH(binder->arena, rel->columns, rel->column_count, (Column){names[i].name, names[i].type});
    bool *from_path = ARENA_NEW(binder->arena, bool, rel->column_count);
    for (size_t i = 0; i < name_count; i++) TRY(mark_path_column(written, rel, names[i].name, from_path));

    PathColumn *columns = ARENA_NEW(binder->arena, PathColumn, name_count);
    int32_t *path_values = ARENA_NEW(binder->arena, int32_t, rel->column_count);
    for (size_t i = 0; i < rel->column_count; i++) {
        path_values[i] = from_path[i] ? (int32_t)count : -1;
        if (from_path[i]) columns[count++] = (PathColumn){rel->columns[i].name, rel->columns[i].type};
    }
    if (extract->path_values &&
        memcmp(extract->path_values, path_values, rel->column_count * sizeof(int32_t)) != 0)
        return compile_error(0, "every path of an EXTRACT must have patterns for the same columns");
    extract->path_values = path_values;
    bool needs_files = !binder->options->observer || written->column_count == 0;
    return file_set_find(&binder->options->data_root, path, columns, count, binder->arena,
                         needs_files ? &extract->files : NULL, &extract->file_count);
}

/* A property is one more of each file's values, after those of its path. */
static void add_properties(Binder *binder, const Extract *written, Rel *rel) {
    ExtractRel *extract = &rel->extract;
    size_t from_path = 0;
    for (size_t c = 0; c < rel->column_count; c++) from_path += extract->path_values[c] >= 0;
    size_t count = from_path;
    for (size_t c = 0; c < rel->column_count; c++)
        if (is_property(written, c)) extract->path_values[c] = (int32_t)count++;
    for (size_t f = 0; f < extract->file_count && count > from_path; f++) {
        InputFile *file = &extract->files[f];
        Value *values = ARENA_NEW(binder->arena, Value, count);
        for (size_t i = 0; i < from_path; i++) values[i] = file->values[i];
        for (size_t c = 0; c < rel->column_count; c++)
            if (is_property(written, c))
                values[extract->path_values[c]] =
                    file_property(binder, written->columns[c].property.text, file);
        file->values = values;
    }
}

/* A file's name may be any bytes, but a string may not. */
static Status check_file_names(const Rel *rel) {
    const ExtractRel *extract = &rel->extract;
    bool is_text = extract->rejects;
    for (size_t c = 0; c < rel->column_count; c++)
        is_text |= extract->path_values[c] >= 0 && rel->columns[c].type.id == TYPE_STRING;
    for (size_t f = 0; is_text && f < extract->file_count; f++) {
        const char *name = extract->files[f].path.shown;
        if (utf8proc_decompose((const uint8_t *)name, 0, NULL, 0, UTF8PROC_NULLTERM) < 0)
            return status_hint(compile_error(rel->pos, "the file name %s is not valid UTF-8",
                                             quote_value(name, strlen(name)).text),
                               "rename the file, so that a string can hold its name");
    }
    return STATUS_OK;
}

static Status check_fields(const Extract *written, const Rel *rel) {
    const ExtractRel *extract = &rel->extract;
    size_t count = 0;
    for (size_t c = 0; c < rel->column_count; c++) count += extract->path_values[c] < 0;
    if (count == 0)
        return compile_error(written->paths.items[0]->pos,
                             "every column comes from the path, but at least one must come from the files");
    if (extract->projection_count == 0 || extract->projection_count == count ||
        extract->format.text.has_header)
        return STATUS_OK;
    return compile_error(written->extractor->pos,
                         "'columnProjection' picks %zu field%s, but the schema takes %zu from each row",
                         extract->projection_count, extract->projection_count == 1 ? "" : "s", count);
}

static Status add_rejects(Binder *binder, const FormatCall *call, Rel *extract) {
    static const struct {
        const char *name;
        TypeId type;
    } columns[REJECT_COLUMNS] = {
        {"file", TYPE_STRING}, {"line", TYPE_LONG}, {"error", TYPE_STRING}, {"text", TYPE_STRING}};
    Rel *rejects = add_rel(binder, REL_REJECTS, extract->pos, NULL, 0);
    rejects->column_count = REJECT_COLUMNS;
    rejects->columns = ARENA_NEW(binder->arena, Column, REJECT_COLUMNS);
    for (size_t c = 0; c < REJECT_COLUMNS; c++)
        rejects->columns[c] = (Column){columns[c].name, type_of(columns[c].type)};
    extract->extract.rejects = rejects;
    if (!call->rejects_path) return STATUS_OK;
    FileFormat csv;
    memset(&csv, 0, sizeof csv);
    csv.text.delimiter = ',';
    csv.text.quote = '"';
    csv.text.quoting = csv.text.header = true;
    return add_file_output(binder, call->rejects_pos, rejects, call->rejects_path, &csv);
}

Status bind_extract(Binder *binder, const Query *query, Rel **out) {
    const Extract *extract = &query->extract;
    FormatCall call;
    CSharpCode instance;
    TRY(bind_any_format(binder, extract->extractor, FOR_EXTRACTOR, &call, &instance));
    if (call.format.kind == FORMAT_USER && extract->column_count == 0)
        return compile_error(query->pos, "a user-defined extractor needs a list of columns, not *");
    if (call.default_type != TYPE_NONE && extract->column_count > 0 && !call.format.text.is_ms_csv)
        return compile_error(extract->extractor->pos,
                             "'defaultFieldType' is for EXTRACT *, and these columns have types");
    Rel *rel = *out = add_rel(binder, REL_EXTRACT, query->pos, NULL, 0);
    rel->extract = (ExtractRel){
        .projection_count = call.projection_count, call.projection, .max_failures = call.max_failures};
    memcpy(&rel->extract.format, &call.format, sizeof call.format);
    if (extract->column_count > 0) TRY(bind_schema(binder, extract, rel));
    size_t i = 0;
    do {
        const char *path;
        TRY(bind_path(binder, extract->paths.items[i], &path));
        Status status = add_files(binder, extract, path, rel);
        if (status.error) return status_at(status, extract->paths.items[i]->pos);
    } while (++i < extract->paths.count);
    add_properties(binder, extract, rel);
    if (extract->column_count == 0) TRY(status_at(infer_columns(binder, rel, call.default_type), query->pos));
    TRY(check_fields(extract, rel));
    TRY(finish_extractor(binder, extract, &instance, rel));
    if (call.rejects_path || call.max_failures != NO_FAILURE_LIMIT) TRY(add_rejects(binder, &call, rel));
    return check_file_names(rel);
}
