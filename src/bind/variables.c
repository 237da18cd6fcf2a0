/* Scalar, rowset and system variables. */
#include <search.h>
#include <strings.h>

#include "bind/binder.h"
#include "bind/suggestion.h"
#include "expr/inspect.h"

static int compare_variables(const void *a, const void *b) {
    return strcmp(((const Variable *)a)->name.text, ((const Variable *)b)->name.text);
}

static Variable *find_definition(const Binder *binder, const char *name) {
    Variable **found =
        (Variable **)tfind(&(Variable){.name.text = name}, &binder->variable_tree, compare_variables);
    return found ? *found : NULL;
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
    return suggestion_offer(&suggestion,
                            compile_error(name.pos, "no variable %s is defined before this", name.text));
}

Status assign_rowset(Binder *binder, Name name, Rel *rowset) {
    const Variable *earlier = find_variable(binder, name.text);
    if (earlier && !earlier->rowset)
        return compile_error(name.pos, "%s is a scalar variable, so a rowset cannot have its name",
                             name.text);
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
Status check_dead_code(const Binder *binder) {
    Status errors = STATUS_OK;
    for (size_t i = 0, count = 0; i < binder->variable_count && count < ERROR_LIMIT; i++) {
        const Variable *variable = binder->variables[i];
        if (!variable->rowset || variable->is_read) continue;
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
    Variable variable = {.name = statement->variable};
    const Variable *earlier = find_definition(binder, variable.name.text);
    if (earlier && declare->external && !earlier->rowset) return STATUS_OK;
    if (earlier && !earlier->has_failed)
        return compile_error(variable.name.pos, "%s is already %s", variable.name.text,
                             earlier->rowset ? "a rowset" : "declared");
    const char *param = find_param(binder, variable.name.text);
    TRY(param ? apply_param(binder, declare, param, &variable)
              : bind_declared_value(binder, declare->type, declare->value, &variable));
    if (declare->constant && !variable.function) TRY(check_constant(binder, declare->value));
    return add_variable(binder, variable);
}

/* "Name:on, Other:off". Any name is accepted, as only one changes a result. */
static Status read_switches(Binder *binder, SourcePos pos, const char *text) {
    char *rest = arena_text(binder->arena, text, strlen(text));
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
    if (strcmp(name.text, "@@Diagnostics") == 0) /* it concerns only user code */
        return bind_constant(binder, statement->value, type_of(TYPE_BOOL), &(Value){0});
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
