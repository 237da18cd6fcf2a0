/* Statements. */
#include <search.h>

#include "bind/binder.h"

/* BETWEEN and CASE use their operand more than once, so nesting them multiplies an expression's size. */
enum { BASE_NODE_BUDGET = 1 << 20, NODE_BUDGET_PER_BYTE = 8 };

static Status bind_assignment(Binder *binder, const Statement *statement) {
    Rel *rel;
    TRY(bind_query(binder, statement->query, &rel));
    return assign_rowset(binder, statement->variable, rel);
}

static Status bind_raise(Binder *binder, const Statement *statement) {
    const char *message;
    TRY(bind_constant_text(binder, statement->value, &message));
    if (!message) return compile_error(statement->value->pos, "the message of RAISE cannot be null");
    if (statement->kind == STATEMENT_RAISE_ERROR) return compile_error(statement->pos, "%s", message);
    ARENA_PUSH(binder->arena, binder->plan->warnings, binder->plan->warning_count,
               (Warning){statement->pos, message});
    return STATUS_OK;
}

/* The walk through a script's statements. */
typedef struct Walk {
    Binder *binder;
    const Tree *tree;
    Status errors;
    size_t error_count; /* less those of the parser */
    bool has_stopped;
} Walk;

static void bind_block(Walk *walk, const Block *block);

/* Gives NULL if no branch is taken. */
static Status choose_branch(Binder *binder, const Conditional *conditional, const Branch **taken) {
    for (size_t i = 0; i < conditional->count; i++) {
        *taken = &conditional->branches[i];
        if (!(*taken)->condition) return STATUS_OK;
        Expr *condition;
        Value holds;
        TRY(bind_condition(binder, &(Scope){0}, (*taken)->condition, "IF", &condition));
        TRY(typing_constant(&binder->typing, condition, &holds));
        if (holds.i64) return STATUS_OK;
    }
    *taken = NULL;
    return STATUS_OK;
}

/* A rowset that only another branch reads is not dead code. */
static Status bind_if(Walk *walk, const Conditional *conditional) {
    const Branch *taken = NULL;
    TRY(choose_branch(walk->binder, conditional, &taken));
    for (const Branch *branch = conditional->branches; branch < conditional->branches + conditional->count;
         branch++) {
        for (size_t i = branch->first_read; branch != taken && i < branch->end_read; i++) {
            Variable *variable = find_variable(walk->binder, walk->tree->reads[i]);
            if (variable) variable->is_read = true;
        }
    }
    if (taken) bind_block(walk, &taken->body);
    return STATUS_OK;
}

static Status bind_statement(Walk *walk, const Statement *statement) {
    Binder *binder = walk->binder;
    switch (statement->kind) {
    case STATEMENT_DECLARE: return bind_declare(binder, statement);
    case STATEMENT_SET: return bind_setting(binder, statement);
    case STATEMENT_ASSIGN: return bind_assignment(binder, statement);
    case STATEMENT_OUTPUT: return bind_output(binder, statement->pos, &statement->output);
    case STATEMENT_IF: return bind_if(walk, &statement->conditional);
    case STATEMENT_USING: return bind_using(binder, statement->using.alias, statement->using.target);
    case STATEMENT_LOST: return fail_variables(binder, statement);
    default: return bind_raise(binder, statement);
    }
}

static void report(Walk *walk, Status status) {
    if (!status.error) return;
    if (status.error->kind == ERROR_CANCELLED && walk->errors.error) {
        status_free(status);
        return;
    }
    /* A fault in the data that EXTRACT * has read is none of the script's. */
    errors_add(&walk->errors, *status.error->place ? status : status_as(status, ERROR_COMPILE));
    if (++walk->error_count == ERROR_LIMIT) walk->has_stopped = true;
}

/* Nothing after a RAISE ERROR is looked at: it is there to guard what follows. */
static void bind_block(Walk *walk, const Block *block) {
    for (size_t i = 0; i < block->count && !walk->has_stopped; i++) {
        const Statement *statement = &block->statements[i];
        Status status = bind_statement(walk, statement);
        if (!status.error) continue;
        report(walk, status);
        report(walk, fail_variables(walk->binder, statement));
        if (walk->binder->node_budget == 0 || statement->kind == STATEMENT_RAISE_ERROR)
            walk->has_stopped = true;
    }
}

/* A setting holds for the whole script, wherever it stands. */
static void apply_settings(const Binder *binder) {
    for (size_t i = 0; i < binder->plan->rel_count; i++) {
        if (binder->plan->rels[i]->kind != REL_EXTRACT) continue;
        TextOptions *options = &binder->plan->rels[i]->extract.format.text;
        options->empty_string_is_null =
            binder->empty_string_is_null && options->quoting && !options->has_null_escape;
    }
}

static void leave_to_arena(void *item __attribute__((unused))) {}

Status bind_script(const Script *script, const BindOptions *options, Arena *arena, LogicalPlan *plan) {
    *plan = (LogicalPlan){0};
    Binder binder = {
        .arena = arena, .typing = {.arena = arena, .now = options->now}, .options = options, .plan = plan};
    binder.node_budget = BASE_NODE_BUDGET + NODE_BUDGET_PER_BYTE * script->length;
    Tree tree;
    Walk walk = {&binder, &tree, parse_script(script, arena, &tree)};
    if (!walk.errors.error) report(&walk, check_params(&binder, &tree.script));
    if (tree.reads_job_info) report(&walk, declare_job_info(&binder, script));
    bind_block(&walk, &tree.script);
    apply_settings(&binder);
    Status status = walk.errors.error ? walk.errors : check_dead_code(&binder);
    tdestroy(binder.variable_tree, leave_to_arena);
    tdestroy(binder.output_tree, leave_to_arena);
    return status;
}
