/* The {name} patterns of an OUTPUT's path: rows are sorted by the text that they spell, and then by ORDER BY.
 */
#include "bind/output_set.h"

#include "bind/binder.h"

static Expr *text_constant(Binder *binder, SourcePos pos, const char *text) {
    return expr_constant(binder->arena, pos, type_of(TYPE_STRING), text_value(binder, text));
}

static Status call_method(Binder *binder, const char *name, Expr *argument, Expr **value) {
    MemberUse use = {(*value)->pos,    *value, .name = name, .is_call = true, .arg_count = argument != NULL,
                     .args = &argument};
    return typing_member(&binder->typing, &use, value);
}

/* A value is spelled as an outputter writes it, so that the same pattern reads it back. */
static Status spell(Binder *binder, const PatternPart *part, Expr **value) {
    static const char *const date_formats[][2] = {{"yyyy", "yyyy"}, {"%M", "MM"}, {"%d", "dd"},
                                                  {"%H", "HH"},     {"%m", "mm"}, {"%s", "ss"}};
    Type type = (*value)->type;
    SourcePos pos = (*value)->pos;
    if (part->kind == PATTERN_DATE_PART && type.id != TYPE_DATETIME)
        return compile_error(0, "'%s' has date parts in the path, so it must be a DateTime", part->name);
    if (type.id == TYPE_STRING) return STATUS_OK;
    if (type_is_reference(type.id))
        return compile_error(0, "'%s' is a %s, which cannot name a file", part->name, type_name(type).text);
    if (type.nullable) TRY(call_method(binder, "GetValueOrDefault", NULL, value));
    if (type.id == TYPE_CHAR) TRY(typing_cast(&binder->typing, pos, *value, type_of(TYPE_INT), value));
    if (type.id != TYPE_DATETIME) return call_method(binder, "ToString", NULL, value);
    const char *format =
        part->kind == PATTERN_DATE_PART ? date_formats[part->date_part][part->least > 1] : "O";
    return call_method(binder, "ToString", text_constant(binder, pos, format), value);
}

static Status find_column(const Items *columns, const char *name, size_t *column) {
    for (*column = 0; *column < columns->count; ++*column)
        if (strcmp(columns->columns[*column].name, name) == 0) return STATUS_OK;
    return suggest_column(columns->columns, columns->count, name,
                          compile_error(0, "the path has {%s}, but the rowset has no such column", name));
}

/* What the parts from `first` up to `end` spell. Marks the columns that they name. */
static Status bind_spelling(Binder *binder, SourcePos pos, const Pattern *pattern, size_t first, size_t end,
                            const Items *columns, bool *is_in_path, Expr **all) {
    for (size_t i = first; i < end; i++) {
        const PatternPart *part = &pattern->parts[i];
        Expr *text;
        if (part->name) {
            size_t column;
            TRY(find_column(columns, part->name, &column));
            is_in_path[column] = true;
            text = expr_column(binder->arena, pos, columns->columns[column].type, column);
            TRY(spell(binder, part, &text));
        } else {
            text = text_constant(binder, pos, pattern_text(pattern, i, i + 1, binder->arena));
        }
        if (i > first) TRY(typing_binary(&binder->typing, pos, BINARY_ADD, *all, text, &text));
        *all = text;
    }
    return STATUS_OK;
}

/* `*key` is an expression over the rows, and becomes a column of the result, which starts with theirs. */
static Rel *sort_by_file(Binder *binder, SourcePos pos, Rel *rows, bool is_ordered, Expr **key) {
    SortRel order = {0};
    if (is_ordered) {
        if (rows->kind != REL_SORT) rows = rows->inputs[0];
        order = rows->sort;
        if (order.offset == 0 && order.fetch == FETCH_ALL) rows = rows->inputs[0];
    }
    Items operands = items_of(binder, rows, rows->column_count);
    SortRel sort = {1 + order.key_count, ARENA_NEW(binder->arena, SortKey, 1 + order.key_count), 0,
                    FETCH_ALL};
    sort.keys[0].column = items_hold(binder, &operands, *key);
    for (size_t k = 0; k < order.key_count; k++) sort.keys[1 + k] = order.keys[k];
    Rel *sorted = add_rel_over(binder, REL_SORT, pos, add_projection(binder, pos, rows, &operands));
    sorted->sort = sort;
    *key = expr_column(binder->arena, pos, (*key)->type, sort.keys[0].column);
    return sorted;
}

Status bind_output_set(Binder *binder, SourcePos pos, const Pattern *pattern, bool is_ordered, Rel **rows,
                       OutputRel *output) {
    Arena *arena = binder->arena;
    size_t folder_end = 0, first = 0, end = pattern->count;
    for (; !pattern->parts[first].name; first++)
        if (pattern->parts[first].kind == PATTERN_SLASH) folder_end = first + 1;
    while (!pattern->parts[end - 1].name) end--;

    Items columns = items_of(binder, *rows, (*rows)->column_count), results = {0};
    bool *is_in_path = ARENA_NEW(arena, bool, columns.count);
    Expr *key = text_constant(binder, pos, "");
    TRY(bind_spelling(binder, pos, pattern, first, end, &columns, is_in_path, &key));
    for (size_t c = 0; c < columns.count; c++)
        if (!is_in_path[c]) items_add(binder, &results, columns.columns[c].name, columns.values[c]);
    if (results.count == 0)
        return status_hint(compile_error(0, "every column is in the path, so the files would hold none"),
                           "to have a column in both, select it twice under different names");
    output->file_set = ARENA_NEW(arena, OutputFileSet, 1);
    *output->file_set = (OutputFileSet){
        results.count, path_with(output->path, pattern_text(pattern, 0, folder_end, arena), arena),
        pattern_text(pattern, folder_end, first, arena),
        pattern_text(pattern, end, pattern->count - 1, arena)};
    for (size_t c = 0; c < columns.count; c++)
        if (is_in_path[c] && columns.columns[c].type.nullable)
            items_add(binder, &results, UNNAMED, columns.values[c]);
    Rel *sorted = sort_by_file(binder, pos, *rows, is_ordered, &key);
    items_add(binder, &results, UNNAMED, key);
    *rows = add_projection(binder, pos, sorted, &results);
    return STATUS_OK;
}
