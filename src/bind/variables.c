/* Scalar, rowset and system variables. */
#include <search.h>
#include <strings.h>

#include "bind/context.h"
#include "bind/suggestion.h"
#include "expr/inspect.h"

static int compare_variables(const void *a, const void *b) {
    return strcmp(((const Variable *)a)->name.text, ((const Variable *)b)->name.text);
}

Variable *find_variable_in(void *tree, const char *name) {
    Variable **found = (Variable **)tfind(&(Variable){.name.text = name}, &tree, compare_variables);
    return found ? *found : NULL;
}

static Variable *find_definition(const Binder *binder, const char *name) {
    return find_variable_in(binder->variable_tree, name);
}

void leave_to_arena(void *item __attribute__((unused))) {}

void forget_variables(Binder *binder) {
    tdestroy(binder->variable_tree, leave_to_arena);
    binder->variable_tree = NULL;
}

Variable *find_variable(const Binder *binder, const char *name) {
    Variable *variable = find_definition(binder, name);
    return variable && !variable->has_failed ? variable : NULL;
}

Status add_variable(Binder *binder, Variable variable) {
    Variable *added = arena_copy(binder->arena, &variable, sizeof variable);
    Variable **slot = (Variable **)tsearch(added, &binder->variable_tree, compare_variables);
    if (!slot) return compile_error(variable.name.pos, "out of memory");
    *slot = added;
    ARENA_PUSH(binder->arena, binder->variables, binder->variable_count, added);
    return STATUS_OK;
}

Status unknown_variable(const Binder *binder, Name name) {
    if (find_definition(binder, name.text))
        return status_as(compile_error(name.pos, "%s has an error", name.text), ERROR_CANCELLED);
    if (name.text[1] == '@')
        return status_hint(
            compile_error(name.pos, "%s is not a system variable that can be read", name.text),
            "@@JobInfo has Id, Name, Priority, Allocation, Account.Name, Submit.Alias and Submit.Date");
    Suggestion suggestion = {.wanted = name.text};
    for (size_t i = 0; i < binder->variable_count; i++)
        suggestion_consider(&suggestion, binder->variables[i]->name.text);
    Status failure = suggestion_offer(
        &suggestion, compile_error(name.pos, "no variable %s is defined before this", name.text));
    if (*name.text != '@') return status_hint(failure, "an importer sees only what the package EXPORTs");
    if (in_main_script(binder)) return failure;
    return status_hint(failure, "%s",
                       binder->context->code->noun == NOUN_VIEW
                           ? "a view sees no variables; a function can take parameters"
                           : "a body does not see the variables of its caller; pass a parameter");
}

Status check_undeclared(const Binder *binder, Name name) {
    const Variable *earlier = find_variable(binder, name.text);
    if (!earlier) return STATUS_OK;
    return compile_error(name.pos, "%s is already %s", name.text, earlier->rowset ? "a rowset" : "declared");
}

static const char *kind_of_variable(const Variable *variable) {
    return variable->code ? noun_names[variable->code->noun] : "scalar variable";
}

static void mark_read(Variable *variable) {
    (variable->first_result ? variable->first_result : variable)->is_read = true;
}

Status read_rowset(Binder *binder, Name name, Rel **rel) {
    Variable *variable = find_variable(binder, name.text);
    if (!variable) return unknown_variable(binder, name);
    if (!variable->rowset)
        return compile_error(name.pos, "%s is a %s, but a rowset is needed here", name.text,
                             variable->code ? kind_of_variable(variable) : "scalar");
    mark_read(variable);
    *rel = variable->rowset;
    return STATUS_OK;
}

void excuse_reads(Binder *binder, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        Variable *variable = find_variable(binder, binder->context->tree->reads[i]);
        if (variable) mark_read(variable);
    }
}

Status assign_rowset(Binder *binder, Name name, Rel *rowset) {
    const Variable *earlier = find_variable(binder, name.text);
    if (earlier && !earlier->rowset)
        return compile_error(name.pos, "%s is a %s, so a rowset cannot have its name", name.text,
                             kind_of_variable(earlier));
    return add_variable(binder, (Variable){.name = name, .rowset = rowset});
}

static Status fail_block(Binder *binder, const Block *block) {
    for (size_t i = 0; i < block->count; i++) TRY(fail_variables(binder, &block->statements[i]));
    return STATUS_OK;
}

Status fail_variables(Binder *binder, const Statement *statement) {
    for (size_t i = 0; statement->kind == STATEMENT_IF && i < statement->conditional.count; i++)
        TRY(fail_block(binder, &statement->conditional.branches[i].body));
    if (!statement->variable.text || statement->kind == STATEMENT_SET) return STATUS_OK;
    const Variable *earlier = find_variable(binder, statement->variable.text);
    bool assigns =
        statement->kind == STATEMENT_ASSIGN || (statement->kind == STATEMENT_LOST && statement->was_assigned);
    if (earlier && !(assigns && earlier->rowset)) return STATUS_OK; /* it stays as it was */
    return add_variable(binder, (Variable){.name = statement->variable, .has_failed = true});
}

/* If every rowset is read by some later statement, then each leads to an OUTPUT. */
Status check_dead_code(const Binder *binder, size_t limit) {
    Status errors = STATUS_OK;
    for (size_t i = 0, count = 0; i < binder->variable_count && count < limit; i++) {
        const Variable *variable = binder->variables[i];
        if (!variable->rowset || variable->is_read || variable->first_result) continue;
        bool is_replaced = find_variable(binder, variable->name.text) != variable;
        Status failure =
            compile_error(variable->name.pos, "dead code: %s %s", variable->name.text,
                          is_replaced ? "is assigned again before it is used" : "reaches no OUTPUT");
        count = errors_add(&errors, status_hint(failure, "use it in an OUTPUT, or remove this statement"));
    }
    return errors;
}

static Status check_constant(Binder *binder, const Node *node) {
    Expr *value;
    TRY(bind_expression(binder, &(Scope){0}, node, &value));
    if (!expr_is_volatile(value)) return STATUS_OK;
    return status_hint(compile_error(node->pos, "DECLARE CONST needs a constant, but this value is random"),
                       "leave out CONST");
}

Status bind_declare(Binder *binder, const Statement *statement) {
    const Declare *declare = &statement->declare;
    Variable variable = {.name = statement->variable, .is_exported = declare->exported};
    const Variable *earlier = find_definition(binder, variable.name.text);
    if (earlier && declare->external && !earlier->rowset && !earlier->code) return STATUS_OK;
    TRY(check_undeclared(binder, variable.name));
    const char *param = in_main_script(binder) ? find_param(binder, variable.name.text) : NULL;
    TRY(param ? apply_param(binder, declare, param, &variable)
              : bind_declared_value(binder, declare->type, declare->value, &variable));
    if (declare->constant && variable.needs_dotnet)
        return status_hint(
            compile_error(declare->value->pos, "DECLARE CONST needs a constant, but this value needs .NET"),
            "leave out CONST");
    if (declare->constant && !variable.function) TRY(check_constant(binder, declare->value));
    return add_variable(binder, variable);
}

/* "Name:on, Other:off". Any name is accepted, as only one changes a result. */
static Status read_switches(Binder *binder, SourcePos pos, const char *text) {
    char *rest = arena_string(binder->arena, text);
    for (char *entry; (entry = strsep(&rest, ",;"));) {
        char *state;
        const char *name = strtok_r(entry, ": \t\r\n", &state), *value = strtok_r(NULL, ": \t\r\n", &state);
        if (!name || strcasecmp(name, "EmptyStringAsNullWhenQuoting") != 0) continue;
        if (!value || (strcasecmp(value, "on") != 0 && strcasecmp(value, "off") != 0))
            return compile_error(pos, "write %s:on or %s:off", name, name);
        binder->empty_string_is_null = strcasecmp(value, "on") == 0;
    }
    return STATUS_OK;
}

static Status read_setting(Binder *binder, const Statement *statement) {
    Name name = statement->variable;
    if (strcmp(name.text, "@@Diagnostics") == 0) {
        Value wanted;
        TRY(bind_constant(binder, statement->value, type_of(TYPE_BOOL), &wanted));
        binder->wants_diagnostics = wanted.i64;
        return STATUS_OK;
    }
    if (!word_is_among(name.text, " @@FeaturePreviews @@InternalDebug "))
        return status_hint(compile_error(name.pos, "%s is not a system variable that can be set", name.text),
                           "those are @@FeaturePreviews, @@InternalDebug and @@Diagnostics");
    const char *text;
    TRY(status_hint(bind_constant_text(binder, statement->value, &text),
                    "SET takes a string that uses no variable"));
    return text ? read_switches(binder, statement->value->pos, text) : STATUS_OK;
}

/* A setting holds before its statement too, so it sees no variable. */
Status bind_setting(Binder *binder, const Statement *statement) {
    void *tree = binder->variable_tree;
    size_t count = binder->variable_count;
    binder->variable_tree = NULL;
    binder->variable_count = 0;
    Status status = read_setting(binder, statement);
    binder->variable_tree = tree;
    binder->variable_count = count;
    return status;
}
