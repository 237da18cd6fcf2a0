/* The joins of Spark SQL's FROM: their scopes, USING, and the order of inner joins. */
#include "bind/sql_lowering.h"
#include "expr/inspect.h"

/* The terms read the columns of all inputs, side by side. */
typedef struct InnerJoins {
    SourcePos pos;
    size_t count;
    Rel **inputs;
    Terms terms;
} InnerJoins;

#define NOT_JOINED UINT32_MAX

/* The inner joins, while they are made. */
typedef struct Joining {
    Formula f;
    InnerJoins *joins;
    Rel *rel;
    uint32_t *firsts;          /* of each input's columns */
    uint32_t *owners, *places; /* for each column: its input, and its index in `rel` or NOT_JOINED */
} Joining;

typedef struct Reading {
    const Joining *joining;
    bool *reads_joined;
    uint32_t *missing; /* the one input that it lacks, or NOT_JOINED */
} Reading;

static bool lacks_second_input(const Expr *node, const void *context) {
    const Reading *reading = context;
    if (node->kind != EXPR_COLUMN) return false;
    if (reading->joining->places[node->column] != NOT_JOINED) {
        *reading->reads_joined = true;
        return false;
    }
    uint32_t owner = reading->joining->owners[node->column];
    if (*reading->missing == NOT_JOINED) *reading->missing = owner;
    return *reading->missing != owner;
}

static bool is_not_joined(const Expr *node, const void *joining) {
    return node->kind == EXPR_COLUMN && ((const Joining *)joining)->places[node->column] == NOT_JOINED;
}

/* The first input that an equality ties to those so far, so that no cross product is made needlessly. */
static size_t choose_input(const Joining *j) {
    uint32_t next = NOT_JOINED;
    for (size_t t = 0; t < j->joins->terms.count; t++) {
        Expr *term = j->joins->terms.items[t], *left, *right;
        bool reads_joined = false, nulls_match;
        uint32_t missing = NOT_JOINED;
        if (sql_is_equality(term, &left, &right, &nulls_match) &&
            !any_node(term, lacks_second_input, &(Reading){j, &reads_joined, &missing}) && reads_joined)
            next = MIN(next, missing);
    }
    if (next != NOT_JOINED) return next;
    for (next = 0; j->places[j->firsts[next]] != NOT_JOINED;) next++;
    return next;
}

static void join_input(Joining *j, size_t input) {
    Arena *arena = j->f.binder->arena;
    Rel *rel = j->joins->inputs[input];
    for (size_t c = 0; c < rel->column_count; c++)
        j->places[j->firsts[input] + c] = (j->rel ? j->rel->column_count : 0) + c;
    Terms ready = {0}, *terms = &j->joins->terms;
    size_t kept = 0;
    for (size_t t = 0; t < terms->count; t++) {
        if (any_node(terms->items[t], is_not_joined, j))
            terms->items[kept++] = terms->items[t];
        else
            ARENA_PUSH(arena, ready.items, ready.count, sql_move_columns(arena, terms->items[t], j->places));
    }
    terms->count = kept;
    j->rel = j->rel ? sql_add_join(&j->f, (Rel *[]){j->rel, rel}, ready, &(JoinSource){JOIN_PAIRS})
                    : sql_add_filter(&j->f, rel, ready);
}

static void add_all_terms(Binder *binder, InnerJoins *joins, Terms terms) {
    for (size_t t = 0; t < terms.count; t++) sql_add_terms(binder, &joins->terms, terms.items[t]);
}

Status sql_settle_joins(Binder *binder, Scope *scope, Terms terms) {
    InnerJoins *joins = scope->joins;
    Joining j = {{binder, joins ? joins->pos : scope->rel->pos}, joins};
    if (!joins) {
        scope->rel = sql_add_filter(&j.f, scope->rel, terms);
        return j.f.status;
    }
    add_all_terms(binder, joins, terms);
    size_t width = scope->rel->column_count;
    j.firsts = ARENA_NEW(binder->arena, uint32_t, joins->count);
    j.owners = ARENA_NEW(binder->arena, uint32_t, width);
    j.places = memset(ARENA_NEW(binder->arena, uint32_t, width), 0xFF, width * sizeof(uint32_t));
    for (size_t i = 0, column = 0; i < joins->count; i++) {
        j.firsts[i] = column;
        for (size_t c = 0; c < joins->inputs[i]->column_count; c++) j.owners[column++] = i;
    }
    for (size_t i = 0; i < joins->count; i++) join_input(&j, choose_input(&j));
    Items columns = {0};
    for (size_t c = 0; c < width; c++)
        items_add(binder, &columns, scope->rel->columns[c].name, formula_column(&j.f, j.rel, j.places[c]));
    scope->rel = add_projection(binder, j.f.pos, j.rel, &columns);
    scope->joins = NULL;
    return j.f.status;
}

typedef struct Joined {
    Scope sides[2], both;
    size_t (*shared)[2]; /* for each name of USING, its place in each side's scope */
    Terms terms;
} Joined;

static Status find_shared_column(const Scope *side, const Node *name, size_t *place) {
    const ScopeColumn *column;
    TRY(scope_find(side, name, &column));
    if (!column) return unknown_column(side, NULL, name_of(name));
    *place = column - side->columns;
    return STATUS_OK;
}

static Expr *shared_value(Binder *binder, const Joined *join, size_t name, int side, SourcePos pos) {
    size_t place = join->shared[name][side] + (side ? join->sides[0].count : 0);
    return sql_column_value(binder, &join->both, &join->both.columns[place], pos);
}

static Status bind_using_terms(Binder *binder, Joined *join, NodeList names) {
    join->shared = arena_alloc(binder->arena, names.count * sizeof *join->shared);
    for (size_t n = 0; n < names.count; n++) {
        SourcePos pos = names.items[n]->pos;
        for (int side = 0; side < 2; side++)
            TRY(find_shared_column(&join->sides[side], names.items[n], &join->shared[n][side]));
        Expr *test;
        TRY(sql_binary(&binder->typing, pos, "=", shared_value(binder, join, n, 0, pos),
                       shared_value(binder, join, n, 1, pos), &test));
        TRY(sql_condition(&binder->typing, test, "USING", &test));
        sql_add_terms(binder, &join->terms, test);
    }
    return STATUS_OK;
}

/* A new last column of a full join, from whichever side has the row. */
static Status add_merged_column(Binder *binder, const Joined *join, size_t name, SourcePos pos, Scope *scope,
                                ScopeColumn *merged) {
    Expr *values[] = {shared_value(binder, join, name, 0, pos), shared_value(binder, join, name, 1, pos)},
         *value;
    TRY(sql_call(&binder->typing, pos, "coalesce", values, 2, &value));
    Items columns = items_of(binder, scope->rel, scope->rel->column_count);
    items_add(binder, &columns, scope->columns[join->shared[name][0]].column.name,
              sql_storable(binder, value));
    scope->rel = add_projection(binder, pos, scope->rel, &columns);
    *merged = (ScopeColumn){"", columns.columns[columns.count - 1], columns.count - 1};
    return STATUS_OK;
}

/* Puts the columns of USING first, and hides all but one of each name. */
static Status arrange_using(Binder *binder, const Joined *join, const JoinSource *how, Scope *scope) {
    bool is_full = how->kind == JOIN_PAIRS && how->keeps[0] && how->keeps[1];
    bool *is_moved = ARENA_NEW(binder->arena, bool, scope->count);
    Scope arranged = {.description = scope->description};
    for (size_t n = 0; n < how->using.count; n++) {
        ScopeColumn column;
        if (is_full) {
            TRY(add_merged_column(binder, join, n, how->using.items[n]->pos, scope, &column));
            ARENA_PUSH(binder->arena, arranged.columns, arranged.count, column);
        }
        for (int side = 0; side < (how->kind == JOIN_PAIRS ? 2 : 1); side++) {
            size_t place = join->shared[n][side] + (side ? join->sides[0].count : 0);
            if (is_moved[place])
                return compile_error(how->using.items[n]->pos, "USING has the column '%s' twice",
                                     how->using.items[n]->text);
            is_moved[place] = true;
            column = scope->columns[place];
            column.is_hidden = is_full || side != how->keeps[1];
            ARENA_PUSH(binder->arena, arranged.columns, arranged.count, column);
        }
    }
    for (size_t i = 0; i < scope->count; i++)
        if (!is_moved[i]) ARENA_PUSH(binder->arena, arranged.columns, arranged.count, scope->columns[i]);
    scope_index_names(binder, &arranged);
    arranged.rel = scope->rel;
    arranged.joins = scope->joins;
    *scope = arranged;
    return STATUS_OK;
}

/* `both` gets a Rel with every pair, which serves only for its columns. */
static Status bind_sides(Binder *binder, const Source *source, bool can_wait, Joined *join) {
    const JoinSource *how = &source->join;
    Scope *sides = join->sides, *both = &join->both;
    TRY(bind_source(binder, how->right, &sides[1]));
    TRY(sql_settle_joins(binder, &sides[1], (Terms){0}));
    Lifted *lifted = NULL;
    bool has_subquery = sql_has_node(binder, &sides[0], how->condition, sql_is_subquery);
    if (!can_wait || has_subquery) TRY(sql_settle_joins(binder, &sides[0], (Terms){0}));
    if (has_subquery) TRY(sql_lift_join_subqueries(binder, sides, how->condition, &lifted));
    TRY(scope_merge(binder, source->pos, &sides[0], &sides[1], both));
    for (size_t i = sides[0].count; i < both->count; i++)
        both->columns[i].index += sides[0].rel->column_count;
    both->rel = add_join(binder, source->pos, sides[0].rel, sides[1].rel, (JoinRel){0});
    both->lifted = lifted;
    if (!how->condition) return bind_using_terms(binder, join, how->using);
    Expr *condition;
    TRY(bind_condition(binder, both, how->condition, "ON", &condition));
    sql_add_terms(binder, &join->terms, condition);
    return STATUS_OK;
}

static InnerJoins *add_inner_join(Binder *binder, SourcePos pos, const Joined *join) {
    InnerJoins *joins = join->sides[0].joins;
    if (!joins) {
        joins = arena_copy(binder->arena, &(InnerJoins){pos}, sizeof *joins);
        ARENA_PUSH(binder->arena, joins->inputs, joins->count, join->sides[0].rel);
    }
    ARENA_PUSH(binder->arena, joins->inputs, joins->count, join->sides[1].rel);
    add_all_terms(binder, joins, join->terms);
    return joins;
}

Status sql_bind_join(Binder *binder, const Source *source, Scope *scope) {
    const JoinSource *how = &source->join;
    Formula f = {binder, source->pos};
    Joined *join = ARENA_NEW(binder->arena, Joined, 1);
    bool is_inner = how->kind == JOIN_PAIRS && !how->keeps[0] && !how->keeps[1];
    join->sides[0] = *scope;
    TRY(bind_sides(binder, source, is_inner, join));
    *scope = how->kind == JOIN_PAIRS ? join->both : join->sides[0];
    if (is_inner)
        scope->joins = add_inner_join(binder, f.pos, join);
    else
        scope->rel = sql_add_join(&f, (Rel *[]){join->sides[0].rel, join->sides[1].rel}, join->terms, how);
    TRY(f.status);
    return how->using.count ? arrange_using(binder, join, how, scope) : STATUS_OK;
}
