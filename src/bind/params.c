/* --param. */
#include <utf8proc.h>

#include "bind/binder.h"
#include "bind/suggestion.h"
#include "column/parse.h"

/* The variable that NAME=VALUE is for, with its @. */
static const char *param_variable(const Binder *binder, const char *param) {
    param += *param == '@';
    return arena_printf(binder->arena, "@%.*s", (int)strcspn(param, "="), param);
}

/* Looks in every branch of an IF. */
static bool is_declared(const Block *block, const char *name, Suggestion *suggestion) {
    for (size_t i = 0; i < block->count; i++) {
        const Statement *statement = &block->statements[i];
        for (size_t b = 0; statement->kind == STATEMENT_IF && b < statement->conditional.count; b++)
            if (is_declared(&statement->conditional.branches[b].body, name, suggestion)) return true;
        if (statement->kind != STATEMENT_DECLARE) continue;
        if (strcmp(statement->variable.text, name) == 0) return true;
        if (statement->declare.external) suggestion_consider(suggestion, statement->variable.text + 1);
    }
    return false;
}

static Status check_param(const Binder *binder, const Block *script, const char *param) {
    if (!strchr(param, '='))
        return compile_error(0, "--param takes NAME=VALUE, not %s", quote_value(param, strlen(param)).text);
    const char *name = param_variable(binder, param);
    Suggestion suggestion = {.wanted = name + 1};
    if (is_declared(script, name, &suggestion)) return STATUS_OK;
    return suggestion_offer(
        &suggestion, compile_error(0, "--param %s: the script has no DECLARE EXTERNAL %s", name + 1, name));
}

Status check_params(const Binder *binder, const Block *script) {
    for (size_t i = 0; i < binder->options->param_count; i++)
        TRY(check_param(binder, script, binder->options->params[i]));
    return STATUS_OK;
}

const char *find_param(const Binder *binder, const char *name) {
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
    if (type.id != TYPE_CHAR)
        return parse_value(type.id, text, length, binder_today(binder), binder->arena, value);
    if (characters != 1 || first > 0xFFFF) return false;
    value->i64 = first;
    return true;
}

/* The default is checked but not computed, as it may be one that fails. */
static Status bind_param_type(Binder *binder, const Declare *declare, Type *type) {
    Expr *value;
    if (declare->type.text) TRY(bind_type(binder, declare->type, type));
    TRY(bind_expression(binder, &(Scope){0}, declare->value, &value));
    if (!declare->type.text) *type = value->type;
    return typing_convert(&binder->typing, declare->value->pos, value, *type, &value);
}

Status apply_param(Binder *binder, const Declare *declare, const char *text, Variable *variable) {
    Name name = variable->name;
    if (!declare->external)
        return compile_error(name.pos, "--param cannot set %s, as it is not DECLARE EXTERNAL here",
                             name.text);
    TRY(bind_param_type(binder, declare, &variable->type));
    if (!type_is_comparable(variable->type.id))
        return compile_error(name.pos, "--param cannot set %s, as it is of type %s", name.text,
                             type_name(variable->type).text);
    if (read_param(binder, text, variable->type, &variable->value)) return STATUS_OK;
    return compile_error(name.pos, "--param %s (%s): cannot read %s", name.text + 1,
                         type_name(variable->type).text, quote_value(text, strlen(text)).text);
}
