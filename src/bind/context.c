#include "bind/context.h"

#include "bind/csharp.h"

/* A body that uses another twice doubles the work at each level, so the total has limits too. */
enum { CALL_DEPTH_LIMIT = 50, USE_LIMIT = 100000 };
#define INLINED_LIMIT (16 * MIB)

void switch_context(Binder *binder, Context *context) {
    CSharpState *state = csharp_state(binder);
    Context *old = binder->context;
    old->variable_tree = binder->variable_tree;
    old->variable_count = binder->variable_count;
    old->variables = binder->variables;
    old->using_count = state->using_count;
    old->usings = state->usings;
    binder->context = context;
    binder->variable_tree = context->variable_tree;
    binder->variable_count = context->variable_count;
    binder->variables = context->variables;
    state->using_count = context->using_count;
    state->usings = context->usings;
}

static Status check_limits(Binder *binder, const Code *code, size_t length, SourcePos pos) {
    size_t nested = 1;
    for (const Context *outer = binder->context; outer->code; outer = outer->caller)
        nested += outer->code->noun == code->noun;
    if (nested > CALL_DEPTH_LIMIT)
        return status_hint(compile_error(pos, "with %s, %ss are nested deeper than the limit of %d",
                                         code->name, noun_names[code->noun], CALL_DEPTH_LIMIT),
                           "%s",
                           code->noun == NOUN_VIEW ? "a view cannot read itself" : "end a recursion with IF");
    binder->inlined_size += length;
    if (++binder->inlined_count <= USE_LIMIT && binder->inlined_size <= INLINED_LIMIT) return STATUS_OK;
    binder->node_budget = 0; /* which ends the walk */
    return status_hint(compile_error(pos,
                                     "with %s, the script uses code beyond the limit of 100,000 times or "
                                     "16 MB in all",
                                     code->name),
                       "a body is copied at each use; assign a result to a variable, and use that again");
}

Status open_context(Binder *binder, const Code *code, const ObjectUse *use, Context **out,
                    const Definition **definition) {
    Arena *arena = binder->arena;
    SourcePos pos = use->name.pos;
    Script text = {arena_printf(arena, "the %s %s", noun_names[code->noun], code->name), code->text,
                   strlen(code->text)};
    TRY(check_limits(binder, code, text.length, pos));
    binder->node_budget += text.length;
    Tree *tree = ARENA_NEW(arena, Tree, 1);
    TRY(parse_definition(script_inline(binder->script, (Inlined){text, pos, code->origin}, arena), use->depth,
                         arena, tree, definition));
    if ((*definition)->noun != code->noun)
        return status_hint(compile_error(pos, "the catalog's text of %s is damaged", text.name),
                           "drop it and create it again");
    *out = ARENA_NEW(arena, Context, 1);
    **out = (Context){code, binder->context, tree, code->database, code->schema};
    return STATUS_OK;
}

void close_context(Binder *binder, Context *context) {
    switch_context(binder, context);
    forget_variables(binder);
    switch_context(binder, context->caller);
}

const Code *find_scoped(const Binder *binder, const char *name) {
    const Variable *variable = find_variable(binder, name);
    if (variable) return variable->code;
    for (const Code *inner = binder->context->code; inner && inner->home; inner = inner->home->code) {
        variable = find_variable_in(inner->home->variable_tree, name);
        if (variable && variable->code && variable->code->origin <= inner->origin) return variable->code;
    }
    return NULL;
}

CatalogKind kind_of_noun(Noun noun) {
    static const CatalogKind kinds[] = {
        [NOUN_DATABASE] = CATALOG_DATABASE, [NOUN_SCHEMA] = CATALOG_SCHEMA,       [NOUN_VIEW] = CATALOG_VIEW,
        [NOUN_FUNCTION] = CATALOG_FUNCTION, [NOUN_PROCEDURE] = CATALOG_PROCEDURE, [NOUN_TYPE] = CATALOG_TYPE,
        [NOUN_PACKAGE] = CATALOG_PACKAGE,   [NOUN_ASSEMBLY] = CATALOG_ASSEMBLY};
    return kinds[noun];
}

static Status find_scoped_code(const Binder *binder, Name name, Noun noun, const Code **code) {
    *code = find_scoped(binder, name.text);
    if (*code && (*code)->noun == noun) return STATUS_OK;
    if (!*code && !find_variable(binder, name.text)) return unknown_variable(binder, name);
    return compile_error(name.pos, "%s is a %s, not a %s", name.text,
                         *code ? noun_names[(*code)->noun] : "variable", noun_names[noun]);
}

Status find_code(Binder *binder, const ObjectName *written, Noun noun, const Code **code) {
    if (written->is_scoped)
        return find_scoped_code(binder, (Name){written->parts[0], written->pos}, noun, code);
    FullName name;
    CatalogEntry *entry;
    TRY(resolve_object_name(binder, written, &name));
    TRY(get_object(binder, &name, kind_of_noun(noun), &entry));
    Code stored = {noun,          name.shown,  entry->text ? entry->text : "",
                   name.database, name.schema, .table = entry->table};
    *code = arena_copy(binder->arena, &stored, sizeof stored);
    return STATUS_OK;
}
