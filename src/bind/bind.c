/* Statements. */
#include <search.h>

#include "bind/assemblies.h"
#include "bind/dotnet_job.h"
#include "bind/flow_tables.h"
#include "bind/observer.h"
#include "bind/tables.h"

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
         branch++)
        if (branch != taken) excuse_reads(walk->binder, branch->first_read, branch->end_read);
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
    case STATEMENT_TABLE:
        /* With IF NOT EXISTS, its query may be passed over. */
        excuse_reads(binder, statement->table->first_read, statement->table->end_read);
        return bind_table_statement(binder, statement->table);
    case STATEMENT_INSERT: return bind_insert(binder, statement->insert);
    case STATEMENT_CREATE: return bind_create(binder, statement->definition);
    case STATEMENT_DROP: return bind_drop(binder, statement->definition);
    case STATEMENT_USE: return bind_use(binder, statement->definition);
    case STATEMENT_REFERENCE: return bind_reference_statement(binder, statement->definition, false);
    case STATEMENT_EXPORT_ASSEMBLY: return bind_reference_statement(binder, statement->definition, true);
    case STATEMENT_DEPLOY: return bind_deploy(binder, statement->definition);
    case STATEMENT_CALL: return bind_procedure_call(binder, statement->call);
    case STATEMENT_ASSIGN_RESULTS: return bind_results(binder, statement->call);
    case STATEMENT_IMPORT: return bind_import(binder, statement->call);
    case STATEMENT_LOST: return fail_variables(binder, statement);
    default: return bind_raise(binder, statement);
    }
}

static void report(Walk *walk, Status status) {
    if (!status.error) return;
    if (!in_main_script(walk->binder)) {
        walk->errors = status_first(walk->errors, status);
        walk->has_stopped = true;
        return;
    }
    if (status.error->kind == ERROR_CANCELLED && walk->errors.error) {
        status_free(status);
        return;
    }
    /* A fault in the data that EXTRACT * has read is none of the script's. */
    errors_add(&walk->errors, *status.error->place ? status : status_as(status, ERROR_COMPILE));
    if (++walk->error_count == ERROR_LIMIT) walk->has_stopped = true;
}

/* A RAISE ERROR is there to guard what follows, and the others give later names their meaning. */
static bool failure_ends_walk(const Statement *statement) {
    return statement->kind == STATEMENT_RAISE_ERROR ||
           (statement->kind >= STATEMENT_TABLE && statement->kind <= STATEMENT_IMPORT &&
            statement->kind != STATEMENT_INSERT);
}

static void bind_block(Walk *walk, const Block *block) {
    for (size_t i = 0; i < block->count && !walk->has_stopped; i++) {
        const Statement *statement = &block->statements[i];
        Status status = observe_statement(walk->binder, statement, bind_statement(walk, statement));
        if (!status.error) continue;
        report(walk, status);
        report(walk, fail_variables(walk->binder, statement));
        if (walk->binder->node_budget == 0 || failure_ends_walk(statement)) walk->has_stopped = true;
    }
}

Status bind_body(Binder *binder, const Block *body) {
    Walk walk = {binder};
    bind_block(&walk, body);
    return walk.errors;
}

/* The places in a body come after all of the script's own, but its errors belong where it is used. */
static Status in_script_order(const Script *script, Status errors) {
    Status sorted = STATUS_OK;
    for (Error *error = errors.error, *next; error; error = next) {
        Error **link = &sorted.error;
        while (*link && script_own_place(script, (*link)->pos) <= script_own_place(script, error->pos))
            link = &(*link)->next;
        next = error->next;
        error->next = *link;
        *link = error;
    }
    return sorted;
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

static void bind_flow_statements(Walk *walk, const Block *script, bool outputs) {
    Binder *binder = walk->binder;
    for (size_t i = 0; i < script->count && !walk->has_stopped && binder->node_budget > 0; i++) {
        const Statement *statement = &script->statements[i];
        if ((statement->kind == STATEMENT_DELIVER) == outputs)
            report(walk, observe_statement(binder, statement, bind_flow_statement(binder, statement)));
    }
}

/* A fault in the input's data is reported only if the script has none of its own. */
static Status bind_flow_script(Binder *binder, Tree *tree) {
    Walk walk = {binder, parse_flow_script(binder->script, binder->arena, tree)};
    report(&walk, start_flow(binder));
    bind_flow_statements(&walk, &tree->script, false);
    bind_flow_statements(&walk, &tree->script, true);
    if (!walk.errors.error) report(&walk, finish_flow(binder));
    Error *first = walk.errors.error;
    if (!first || first->kind == ERROR_COMPILE || !first->next) return walk.errors;
    Status rest = {first->next};
    first->next = NULL;
    status_free(walk.errors);
    return rest;
}

static Status bind_usql_script(Binder *binder, Tree *tree) {
    Script *script = binder->script;
    Walk walk = {binder, parse_script(script, binder->arena, tree)};
    if (!walk.errors.error) report(&walk, check_params(binder, &tree->script));
    if (tree->reads_job_info) report(&walk, declare_job_info(binder, script));
    bind_block(&walk, &tree->script);
    apply_settings(binder);
    return finish_dotnet(binder, walk.errors.error ? in_script_order(script, walk.errors)
                                                   : check_dead_code(binder, ERROR_LIMIT));
}

Status bind_script(Script *script, const BindOptions *options, Arena *arena, LogicalPlan *plan) {
    *plan = (LogicalPlan){0};
    Binder binder = {
        .arena = arena, .typing = {.arena = arena, .now = options->now}, .options = options, .plan = plan};
    binder.node_budget = BASE_NODE_BUDGET + NODE_BUDGET_PER_BYTE * script->length;
    Tree tree;
    binder.script = script;
    binder.catalog = options->catalog ? options->catalog : catalog_open(NULL, options->now, arena);
    binder.context = &(Context){.tree = &tree, .database = "master", .schema = DEFAULT_SCHEMA};
    binder.deployment = ARENA_NEW(arena, Deployment, 1);
    binder.is_sql = options->dialect == DIALECT_DATAX;
    Status status = binder.is_sql ? bind_flow_script(&binder, &tree) : bind_usql_script(&binder, &tree);
    forget_variables(&binder);
    if (!options->catalog) catalog_close(binder.catalog);
    tdestroy(binder.output_tree, leave_to_arena);
    return status;
}
