#include "plan/rewrite_terms.h"

void describe_bytes(Terms *terms, const void *bytes, size_t size) {
    describe(terms, size);
    buffer_append(&terms->description, bytes, size);
}

void describe_type(Terms *terms, Type type) {
    describe(terms, (uint64_t)type.shape << 32 | (uint64_t)type.id << 1 | type.nullable);
}

void describe_value(Terms *terms, TypeId type, const Value *value) {
    describe(terms, value->is_null);
    if (value->is_null) return;
    if (type_storage(type) == STORAGE_STRING)
        describe_bytes(terms, str_bytes(&value->str), str_length(&value->str));
    else
        describe(terms, value->u64);
}

Term *finish_term(Terms *terms) {
    const char *bytes = terms->description.bytes;
    size_t size = terms->description.size;
    terms->description.size = 0;
    uint64_t hash = lookup_hash(bytes, size);
    FOR_EACH_CANDIDATE(i, &terms->by_description, hash) {
        Term *term = terms->all[i];
        if (term->size == size && memcmp(term->description, bytes, size) == 0) return term;
    }
    Term *term = ARENA_NEW(terms->arena, Term, 1);
    *term = (Term){terms->count, .size = size, .description = arena_copy(terms->arena, bytes, size)};
    ARENA_PUSH(terms->arena, terms->all, terms->count, term);
    lookup_add(terms->arena, &terms->by_description, hash);
    return term;
}

static Term *term_of_node(Terms *terms, const Expr *node, Term *first) {
    Term **args = ARENA_ARRAY(terms->arena, Term *, node->arg_count);
    for (size_t a = 0; a < node->arg_count; a++)
        args[a] = a == 0 ? first : term_of_expr(terms, node->args[a]);
    describe(terms, node->kind);
    describe_type(terms, node->type);
    describe_uniqueness(terms, is_volatile_call(node));
    if (node->kind == EXPR_CONSTANT) describe_value(terms, node->type.id, &node->value);
    if (node->kind == EXPR_COLUMN) describe(terms, node->column);
    if (node->kind == EXPR_CALL) describe(terms, node->function);
    if (is_opaque(node)) describe(terms, (uint64_t)node->stage << 32 | node->local);
    for (size_t a = 0; a < node->arg_count; a++) describe(terms, args[a]->index);
    Term *term = finish_term(terms);
    term->args = args;
    return term;
}

Term *term_of_expr(Terms *terms, const Expr *expr) {
    const Expr **chain = NULL;
    size_t length = 0;
    for (; expr->arg_count > 0; expr = expr->args[0]) ARENA_PUSH(terms->arena, chain, length, expr);
    Term *term = term_of_node(terms, expr, NULL);
    while (length-- > 0) term = term_of_node(terms, chain[length], term);
    return term;
}
