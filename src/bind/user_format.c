/* User-defined extractors and outputters. */
#include "bind/output_set.h"
#include "bind/suggestion.h"
#include "bind/user_layout.h"
#include "bind/user_operator.h"

/* A misspelt built-in is taken for one, so that its error needs no .NET. */
static bool is_built_in(Binder *binder, const Node *call) {
    if (call->kind == NODE_NEW) {
        const char *name = strchr(call->text, '.');
        return name && is_built_in_format(name + 1) &&
               word_is_among(arena_text(binder->arena, call->text, name - call->text),
                             " Extractors Outputters ");
    }
    if (call->kind != NODE_METHOD && call->kind != NODE_MEMBER)
        return call->kind == NODE_NAME || call->kind == NODE_LITERAL || call->kind == NODE_VARIABLE;
    const char *owner = dotted_name(binder, call->children[0]);
    if (!owner) return false;
    if (word_is_among(owner, " Extractors Outputters ")) return true;
    Suggestion suggestion = {.wanted = owner};
    suggestion_consider(&suggestion, "Extractors");
    suggestion_consider(&suggestion, "Outputters");
    return suggestion.best && is_built_in_format(call->text);
}

Status bind_any_format(Binder *binder, const Node *call, Direction direction, FormatCall *bound,
                       CSharpCode *instance) {
    if (is_built_in(binder, call)) return bind_format(binder, call, direction, bound);
    start_format(FORMAT_USER, bound);
    return bind_instance(binder, call, direction == FOR_EXTRACTOR ? OPERATOR_EXTRACTOR : OPERATOR_OUTPUTTER,
                         instance, &bound->format.is_atomic);
}

Status finish_extractor(Binder *binder, const Extract *extract, const CSharpCode *instance, Rel *rel) {
    const ColumnUses *sorted_by = &extract->clauses->sorted_by, *required = &extract->clauses->required;
    Lookup by_name = {0};
    size_t column;
    for (size_t i = 0; i < required->count; i++)
        TRY(find_output(binder, &by_name, rel->columns, rel->column_count, required->items[i].name, &column));
    if (rel->extract.format.kind != FORMAT_USER)
        return sorted_by->pos ? compile_error(sorted_by->pos, "SORTED BY is only for user-defined extractors")
                              : STATUS_OK;
    UserLayout layout = {0};
    uint32_t *fields = ARENA_NEW(binder->arena, uint32_t, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++)
        if (rel->extract.path_values[c] < 0)
            fields[c] =
                layout_add_field(binder, &layout.output, &rel->columns[c], layout.output.count, false);
    for (const ColumnUse *use = sorted_by->items; use && use < sorted_by->items + sorted_by->count; use++) {
        TRY(find_output(binder, &by_name, rel->columns, rel->column_count, use->name, &column));
        TRY(check_comparable_columns(&rel->columns[column], 1, "SORTED BY", use->name.pos));
        if (rel->extract.path_values[column] < 0)
            layout_add_order(binder, &layout, fields[column], use->descending);
    }
    /* The order is checked within an extent, and must not depend on where those end. */
    rel->extract.format.is_atomic |= layout.sorted_by.count > 0;
    rel->user_code = layout_finish(binder, &layout, instance);
    return STATUS_OK;
}

void finish_outputter(Binder *binder, const CSharpCode *instance, Rel *rel) {
    if (rel->output.format.kind != FORMAT_USER) return;
    UserLayout layout = {.side_count = 1};
    for (size_t c = 0; c < output_file_column_count(rel); c++)
        layout_add_field(binder, &layout.inputs[0], &rel->columns[c], c, false);
    rel->user_code = layout_finish(binder, &layout, instance);
}
