#include "bind/arguments.h"

#include <inttypes.h>

#include "bind/suggestion.h"

Status argument_value(const Argument *argument, Type type, Value *value) {
    Status status = bind_constant(argument->binder, argument->node, type, value);
    return status_hint(status, "'%s' takes a constant %s%s", argument->name, type_name(type).text,
                       type.id == TYPE_CHAR ? ", in single quotes" : "");
}

Status argument_flag(const Argument *argument, bool *flag) {
    Value value;
    TRY(argument_value(argument, type_of(TYPE_BOOL), &value));
    *flag = value.i64;
    return STATUS_OK;
}

Status argument_number(const Argument *argument, int64_t least, int64_t most, uint64_t *number) {
    Value value;
    TRY(argument_value(argument, type_of(TYPE_LONG), &value));
    bool is_low = value.i64 < least;
    if (is_low || value.i64 > most)
        return compile_error(argument->node->pos, "'%s' must be at %s %" PRId64 ", but is %" PRId64,
                             argument->name, is_low ? "least" : "most", is_low ? least : most, value.i64);
    *number = value.u64;
    return STATUS_OK;
}

Status argument_text(const Argument *argument, const char **text) {
    Value value;
    TRY(argument_value(argument, type_of(TYPE_STRING), &value));
    size_t length = str_length(&value.str);
    *text = value.is_null ? NULL : arena_text(argument->binder->arena, str_bytes(&value.str), length);
    if (*text && strlen(*text) < length)
        return compile_error(argument->node->pos, "'%s' cannot hold the character \\0", argument->name);
    return STATUS_OK;
}

bool parameter_is_offered(ParameterTable table, size_t index) {
    return !table.parameters[index].users || (table.parameters[index].users & table.user);
}

/* Gives the table's count if there is none. */
static size_t find_parameter(ParameterTable table, const char *name) {
    size_t index = 0;
    while (index < table.count &&
           !(parameter_is_offered(table, index) && !strcmp(table.parameters[index].name, name)))
        index++;
    return index;
}

static Status unknown_parameter(Binder *binder, const Node *call, ParameterTable table, Name name) {
    const char *class = dotted_name(binder, call->children[0]);
    if (strcmp(name.text, "delimiter") == 0 && word_is_among(call->text, " Csv Tsv "))
        return compile_error(name.pos, "%s has a fixed delimiter; for another, write %s.Text(delimiter: ...)",
                             call->text, class);
    Suggestion suggestion = {.wanted = name.text};
    const char *names = NULL;
    for (size_t i = 0; i < table.count; i++) {
        const char *offered = table.parameters[i].name;
        if (!parameter_is_offered(table, i)) continue;
        suggestion_consider(&suggestion, offered);
        names = names ? arena_printf(binder->arena, "%s, %s", names, offered) : offered;
    }
    Status failure = compile_error(name.pos, "%s.%s has no argument '%s'", class, call->text, name.text);
    if (suggestion.best) return suggestion_offer(&suggestion, failure);
    return status_hint(failure, "it takes %s", names ? names : "none");
}

/* One that is written out is checked when it is bound. */
static bool is_encoding(const Binder *binder, const Node *node) {
    const Variable *variable = node->kind == NODE_VARIABLE ? find_variable(binder, node->text) : NULL;
    if (variable) return variable->type.id == TYPE_ENCODING;
    return node->kind == NODE_MEMBER || node->kind == NODE_METHOD || node->kind == NODE_VARIABLE;
}

Status bind_arguments(Binder *binder, const Node *call, ParameterTable table, void *target) {
    uint64_t given = 0;
    for (size_t i = 1 + table.passed; i < call->child_count; i++) {
        const Node *node = call->children[i];
        bool is_named = node->kind == NODE_NAMED;
        if (!is_named && (i > 1 || !is_encoding(binder, node)))
            return compile_error(node->pos, "this argument needs its name, as in name: value");
        Name name = {is_named ? node->text : "encoding", node->pos};
        size_t index = find_parameter(table, name.text);
        if (index == table.count) return unknown_parameter(binder, call, table, name);
        if (given >> index & 1) return compile_error(name.pos, "the argument '%s' is given twice", name.text);
        given |= (uint64_t)1 << index;
        Argument argument = {binder, name.text, is_named ? node->children[0] : node, target};
        TRY(table.parameters[index].read(&argument));
    }
    return STATUS_OK;
}
