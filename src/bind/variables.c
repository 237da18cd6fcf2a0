/* Scalar, rowset and system variables, and --param. */
#include <search.h>
#include <strings.h>
#include <utf8proc.h>

#include "bind/binder.h"
#include "bind/suggestion.h"
#include "column/parse.h"

static int compare_variables(const void *a, const void *b) {
    return strcmp(((const Variable *)a)->name.text, ((const Variable *)b)->name.text);
}

Variable *find_variable(const Binder *binder, const char *name) {
    Variable **found =
        (Variable **)tfind(&(Variable){.name.text = name}, &binder->variable_tree, compare_variables);
    return found ? *found : NULL;
}

/* It takes the place of any other of its name. */
static Status add_variable(Binder *binder, Variable variable) {
    Variable *added = arena_copy(binder->arena, &variable, sizeof variable);
    Variable **slot = (Variable **)tsearch(added, &binder->variable_tree, compare_variables);
    if (!slot) return compile_error(variable.name.pos, "out of memory");
    *slot = added;
    ARENA_PUSH(binder->arena, binder->variables, binder->variable_count, added);
    return STATUS_OK;
}

Status unknown_variable(const Binder *binder, Name name) {
    if (name.text[1] == '@')
        return compile_error(name.pos, "reading the system variable %s is not supported yet", name.text);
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

/* If every rowset is read by some later statement, then each leads to an OUTPUT. */
Status check_dead_code(const Binder *binder) {
    for (size_t i = 0; i < binder->variable_count; i++) {
        const Variable *variable = binder->variables[i];
        if (!variable->rowset || variable->is_read) continue;
        bool is_replaced = find_variable(binder, variable->name.text) != variable;
        return status_hint(
            compile_error(variable->name.pos, "dead code: %s %s", variable->name.text,
                          is_replaced ? "is assigned again before it is used" : "reaches no OUTPUT"),
            "use it in an OUTPUT, or remove this statement");
    }
    return STATUS_OK;
}

/* The variable that NAME=VALUE is for, with its @. */
static const char *param_variable(const Binder *binder, const char *param) {
    param += *param == '@';
    return arena_printf(binder->arena, "@%.*s", (int)strcspn(param, "="), param);
}

static Status check_param(const Binder *binder, const Tree *tree, const char *param) {
    if (!strchr(param, '='))
        return compile_error(0, "--param takes NAME=VALUE, not %s", quote_value(param, strlen(param)).text);
    const char *name = param_variable(binder, param);
    Suggestion suggestion = {.wanted = name + 1};
    for (size_t i = 0; i < tree->count; i++) {
        const Statement *statement = &tree->statements[i];
        if (statement->kind != STATEMENT_DECLARE) continue;
        if (strcmp(statement->variable.text, name) == 0) {
            if (statement->declare.external) return STATUS_OK;
            return compile_error(statement->variable.pos,
                                 "--param cannot set %s, as it is not DECLARE EXTERNAL here", name);
        }
        if (statement->declare.external) suggestion_consider(&suggestion, statement->variable.text + 1);
    }
    return suggestion_offer(
        &suggestion, compile_error(0, "--param %s: the script has no DECLARE EXTERNAL %s", name + 1, name));
}

Status check_params(const Binder *binder, const Tree *tree) {
    for (size_t i = 0; i < binder->options->param_count; i++)
        TRY(check_param(binder, tree, binder->options->params[i]));
    return STATUS_OK;
}

/* The last value that is given for the variable, or NULL. */
static const char *find_param(const Binder *binder, const char *name) {
    for (size_t i = binder->options->param_count; i-- > 0;) {
        const char *param = binder->options->params[i];
        if (strcmp(param_variable(binder, param), name) == 0) return strchr(param, '=') + 1;
    }
    return NULL;
}

/* As a field of a file is read, but that a char is the character itself. */
static bool read_param(const Binder *binder, const char *text, Type type, Value *value) {
    size_t length = strlen(text);
    int32_t first;
    ssize_t characters = utf8proc_decompose((const uint8_t *)text, (ssize_t)length, &first, 1, 0);
    *value = (Value){0};
    if (type.id == TYPE_STRING) {
        value->str = str_keep(str_view(text, length), binder->arena);
        return characters >= 0;
    }
    value->is_null = type.nullable && (length == 0 || strcmp(text, "null") == 0);
    if (value->is_null) return true;
    if (type.id != TYPE_CHAR) return parse_field(type.id, text, length, binder_today(binder), &value->u64);
    if (characters != 1 || first > 0xFFFF) return false;
    value->i64 = first;
    return true;
}

static Status apply_param(const Binder *binder, const char *text, Variable *variable) {
    Name name = variable->name;
    if (!type_is_column(variable->type.id))
        return compile_error(name.pos, "--param for %s, of type %s, is not supported yet", name.text,
                             type_name(variable->type).text);
    if (read_param(binder, text, variable->type, &variable->value)) return STATUS_OK;
    return compile_error(name.pos, "--param %s (%s): cannot read %s", name.text + 1,
                         type_name(variable->type).text, quote_value(text, strlen(text)).text);
}

Status bind_declare(Binder *binder, const Statement *statement) {
    const Declare *declare = &statement->declare;
    Variable variable = {.name = statement->variable};
    const Variable *earlier = find_variable(binder, variable.name.text);
    if (earlier && declare->external && !earlier->rowset) return STATUS_OK;
    if (earlier)
        return compile_error(variable.name.pos, "%s is already %s", variable.name.text,
                             earlier->rowset ? "a rowset" : "declared");

    Expr *value;
    if (declare->type.text) TRY(bind_type(binder, declare->type, &variable.type));
    TRY(bind_expression(binder, &(Scope){0}, declare->value, &value));
    if (!declare->type.text) variable.type = value->type;
    if (variable.type.id == TYPE_NONE)
        return compile_error(value->pos, "null alone has no type; write DECLARE %s string = null",
                             variable.name.text);
    TRY(typing_convert(&binder->typing, declare->value->pos, value, variable.type, &value));
    const char *param = declare->external ? find_param(binder, variable.name.text) : NULL;
    TRY(param ? apply_param(binder, param, &variable)
              : typing_constant(&binder->typing, value, &variable.value));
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

Status bind_setting(Binder *binder, const Statement *statement) {
    Name name = statement->variable;
    if (strcmp(name.text, "@@Diagnostics") == 0) /* it concerns only user code */
        return bind_constant(binder, statement->setting, type_of(TYPE_BOOL), &(Value){0});
    if (!word_is_among(name.text, " @@FeaturePreviews @@InternalDebug "))
        return status_hint(compile_error(name.pos, "%s is not a system variable that can be set", name.text),
                           "those are @@FeaturePreviews, @@InternalDebug and @@Diagnostics");
    const char *text;
    TRY(status_hint(bind_constant_text(binder, statement->setting, &text),
                    "SET takes a string that uses no variable"));
    return text ? read_switches(binder, statement->setting->pos, text) : STATUS_OK;
}
