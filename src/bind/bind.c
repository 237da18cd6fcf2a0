/* Statements. */
#include <search.h>

#include "bind/binder.h"

/* BETWEEN and CASE use their operand more than once, so nesting them multiplies an expression's size. */
enum { BASE_NODE_BUDGET = 1 << 20, NODE_BUDGET_PER_BYTE = 8 };

static int compare_outputs(const void *a, const void *b) {
    return strcmp(((const Rel *)a)->output.path.host, ((const Rel *)b)->output.path.host);
}

/* Nothing is ever deleted, so only its type matters. */
static Status check_expiration(Binder *binder, const Node *node) {
    Expr *expiration;
    TRY(bind_expression(binder, &(Scope){0}, node, &expiration));
    if (expiration->type.id == TYPE_TIMESPAN || expiration->type.id == TYPE_DATETIME) return STATUS_OK;
    return compile_error(node->pos, "EXPIRATION takes a TimeSpan or a DateTime, not %s",
                         type_name(expiration->type).text);
}

static Status bind_output(Binder *binder, SourcePos pos, const Output *output) {
    Scope scope;
    Rel *rows;
    const char *path;
    OutputRel file;
    TRY(bind_source(binder, output->source, &scope));
    TRY(bind_path(binder, output->path, &path));
    TRY(status_at(path_resolve_output(binder->options->data_root, path, binder->arena, &file.path),
                  output->path->pos));
    if (output->expiration) TRY(check_expiration(binder, output->expiration));
    TRY(bind_order_by(binder, &scope, &output->order, NULL, &rows));
    TRY(bind_text_options(binder, output->outputter, FOR_OUTPUTTER, &file.options));

    Rel *rel = add_rel_over(binder, REL_OUTPUT, pos, rows);
    rel->output = file;
    Rel **first = (Rel **)tsearch(rel, &binder->output_tree, compare_outputs);
    if (!first) return compile_error(pos, "out of memory");
    if (*first == rel) return STATUS_OK;
    return status_hint(
        compile_error(output->path->pos, "an earlier OUTPUT already writes '%s'", file.path.shown),
        "to write both rowsets to one file, combine them with UNION ALL");
}

static Status bind_assignment(Binder *binder, const Statement *statement) {
    Rel *rel;
    TRY(bind_query(binder, statement->query, &rel));
    return assign_rowset(binder, statement->variable, rel);
}

static Status bind_statements(Binder *binder, const Tree *tree) {
    TRY(check_params(binder, tree));
    /* A setting holds for the whole script, wherever it stands. */
    for (size_t i = 0; i < tree->count; i++)
        if (tree->statements[i].kind == STATEMENT_SET) TRY(bind_setting(binder, &tree->statements[i]));
    for (size_t i = 0; i < tree->count; i++) {
        const Statement *statement = &tree->statements[i];
        switch (statement->kind) {
        case STATEMENT_DECLARE: TRY(bind_declare(binder, statement)); break;
        case STATEMENT_ASSIGN: TRY(bind_assignment(binder, statement)); break;
        case STATEMENT_OUTPUT: TRY(bind_output(binder, statement->pos, &statement->output)); break;
        case STATEMENT_SET: break;
        }
    }
    return check_dead_code(binder);
}

static void leave_to_arena(void *item __attribute__((unused))) {}

Status bind_script(const Script *script, const BindOptions *options, Arena *arena, LogicalPlan *plan) {
    *plan = (LogicalPlan){0};
    Tree tree;
    TRY(parse_script(script, arena, &tree));
    Binder binder = {
        .arena = arena, .typing = {.arena = arena, .now = options->now}, .options = options, .plan = plan};
    binder.node_budget = BASE_NODE_BUDGET + NODE_BUDGET_PER_BYTE * script->length;
    Status status = bind_statements(&binder, &tree);
    tdestroy(binder.variable_tree, leave_to_arena);
    tdestroy(binder.output_tree, leave_to_arena);
    return status_as(status, ERROR_COMPILE);
}
