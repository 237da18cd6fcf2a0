/* Chains of set operators. A run of unions is one REL_UNION, however long it is. */
#include "bind/sql_lowering.h"

/* The rows so far: a union that is not made yet. */
typedef struct Pending {
    SourcePos pos;
    size_t count, column_count;
    Rel **inputs;
    Column *columns;       /* named by the first input, with types that hold those of all */
    size_t distinct_count; /* how many inputs the last UNION DISTINCT covers: it does the work of all before
                              it */
    Column *distinct_columns;
} Pending;

static Pending pending_of(Binder *binder, SourcePos pos, Rel *rel) {
    Pending pending = {pos, .column_count = rel->column_count,
                       .columns = binder->is_sql ? sql_typed_columns(binder, rel) : rel->columns};
    ARENA_PUSH(binder->arena, pending.inputs, pending.count, rel);
    return pending;
}

/* The input's columns, as the first of `columns`. */
static Status convert_columns(Binder *binder, const Column *columns, const Rel *input, Items *items) {
    *items = items_of(binder, input, input->column_count);
    if (binder->is_sql) return sql_convert_columns(binder, columns, input, items);
    for (size_t i = 0; i < items->count; i++) {
        if (type_equal(type_nullable(items->columns[i].type), type_nullable(columns[i].type))) continue;
        items->columns[i].type = columns[i].type;
        TRY(typing_convert(&binder->typing, input->pos, items->values[i], columns[i].type,
                           &items->values[i]));
    }
    return STATUS_OK;
}

static Status add_union(Binder *binder, SourcePos pos, Rel **inputs, size_t count, Column *columns,
                        Rel **out) {
    for (size_t i = 0; i < count; i++) {
        Items items;
        TRY(convert_columns(binder, columns, inputs[i], &items));
        inputs[i] = add_projection(binder, pos, inputs[i], &items);
    }
    Rel *rel = add_rel(binder, REL_UNION, pos, inputs, count);
    rel->column_count = inputs[0]->column_count;
    rel->columns = columns;
    *out = binder->is_sql ? sql_settle_columns(binder, rel) : rel;
    return STATUS_OK;
}

static Status finish_pending(Binder *binder, const Pending *pending, Rel **rel) {
    Rel **inputs = pending->inputs;
    size_t count = pending->count, covered = pending->distinct_count;
    if (covered) {
        TRY(add_union(binder, pending->pos, inputs, covered, pending->distinct_columns, rel));
        inputs += covered - 1;
        count -= covered - 1;
        inputs[0] = add_distinct(binder, pending->pos, *rel);
    }
    *rel = inputs[0];
    return count > 1 ? add_union(binder, pending->pos, inputs, count, pending->columns, rel) : STATUS_OK;
}

/* The columns of one side of an operator that matches by name. */
typedef struct Side {
    size_t count;
    const Column *columns;
    Lookup by_name;
} Side;

/* The index of the column, or the side's count. */
static size_t find_in(Binder *binder, Side *side, const char *name) {
    return find_name(binder, &side->by_name, side->columns, side->count, name);
}

static bool has_name(Binder *binder, Side *side, const char *name) {
    return find_in(binder, side, name) < side->count;
}

/* Holds the names in ON against those that both sides have. */
static Status check_listed_names(Binder *binder, const ChainLink *link, Side *left, Side *right) {
    const SetOperator *set = &link->set;
    bool *is_listed = ARENA_NEW(binder->arena, bool, left->count);
    for (size_t i = 0; i < set->name_count; i++) {
        Name name = set->names[i];
        size_t index = find_in(binder, left, name.text);
        if (index == left->count || !has_name(binder, right, name.text))
            return compile_error(name.pos, "the column '%s' is not on both sides of the %s", name.text,
                                 set->word);
        if (is_listed[index]) return compile_error(name.pos, "the column '%s' is listed twice", name.text);
        is_listed[index] = true;
    }
    for (size_t i = 0; i < left->count && !set->has_star; i++)
        if (!is_listed[i] && has_name(binder, right, left->columns[i].name))
            return compile_error(link->pos,
                                 "both sides have the column '%s', so ON must list it, or end with *",
                                 left->columns[i].name);
    return STATUS_OK;
}

static Status refuse_lone_column(const ChainLink *link, const char *name) {
    return status_hint(
        compile_error(link->pos, "the column '%s' is on only one side of the %s", name, link->set.word),
        "BY NAME ON (*) keeps the shared columns, and OUTER UNION BY NAME ON (*) keeps all");
}

/* The columns that matching by name gives. */
static Status match_names(Binder *binder, const ChainLink *link, Side *left, Side *right, Column **columns,
                          size_t *count) {
    const SetOperator *set = &link->set;
    bool has_on = set->has_star || set->name_count;
    if (has_on) TRY(check_listed_names(binder, link, left, right));
    for (size_t i = 0; i < left->count; i++) {
        bool is_shared = has_name(binder, right, left->columns[i].name);
        if (!is_shared && !has_on) return refuse_lone_column(link, left->columns[i].name);
        if (is_shared || set->is_outer) ARENA_PUSH(binder->arena, *columns, *count, left->columns[i]);
    }
    for (size_t i = 0; i < right->count; i++) {
        if (has_name(binder, left, right->columns[i].name)) continue;
        if (!has_on) return refuse_lone_column(link, right->columns[i].name);
        if (set->is_outer) ARENA_PUSH(binder->arena, *columns, *count, right->columns[i]);
    }
    return *count ? STATUS_OK : compile_error(link->pos, "the sides of the %s share no column", set->word);
}

/* The input's columns of these names, with default values for those that it lacks. */
static Rel *arrange(Binder *binder, SourcePos pos, Rel *input, const Column *columns, size_t count) {
    Items items = {0};
    Side side = {input->column_count, input->columns};
    for (size_t i = 0; i < count; i++) {
        size_t index = find_in(binder, &side, columns[i].name);
        items_add(binder, &items, columns[i].name,
                  index < input->column_count
                      ? expr_column(binder->arena, pos, input->columns[index].type, index)
                      : typing_default(&binder->typing, pos, columns[i].type));
    }
    return add_projection(binder, pos, input, &items);
}

/* Arranges both sides so that they match by position. */
static Status align_names(Binder *binder, const ChainLink *link, Pending *left, Rel **right) {
    Column *columns = NULL;
    size_t count = 0;
    Side sides[] = {{left->column_count, left->columns}, {(*right)->column_count, (*right)->columns}};
    TRY(match_names(binder, link, &sides[0], &sides[1], &columns, &count));
    *right = arrange(binder, link->pos, *right, columns, count);
    if (count == left->column_count) return STATUS_OK;
    Rel *rel;
    TRY(finish_pending(binder, left, &rel));
    *left = pending_of(binder, link->pos, arrange(binder, link->pos, rel, columns, count));
    return STATUS_OK;
}

/* The left side's names, with types that hold the values of both sides. */
static Status merge_columns(Binder *binder, const ChainLink *link, const Pending *left, const Rel *right,
                            Column **merged) {
    const char *word = link->set.word;
    SourcePos pos = link->operand->pos;
    size_t count = left->column_count;
    if (right->column_count != count)
        return compile_error(pos, "the number of columns is %zu on this side of the %s, but %zu on the first",
                             right->column_count, word, count);
    Column *columns = *merged = arena_copy(binder->arena, left->columns, count * sizeof(Column));
    const Column *others = binder->is_sql ? sql_typed_columns(binder, right) : right->columns;
    TypeName (*name_of_type)(Type) = binder->is_sql ? sql_type_name : type_name;
    for (size_t i = 0; i < count; i++) {
        Type type = columns[i].type, other = others[i].type;
        if ((binder->is_sql ? sql_wider_type : typing_common_type)(type, other, &columns[i].type)) continue;
        return compile_error(pos, "column %zu of the %s, '%s', is %s before, but %s here", i + 1, word,
                             columns[i].name, name_of_type(type).text, name_of_type(other).text);
    }
    if (link->kind == LINK_UNION && !link->set.distinct) return STATUS_OK;
    if (binder->is_sql) return sql_check_comparable_columns(columns, count, word, link->pos);
    return status_hint(check_comparable_columns(columns, count, word, link->pos),
                       "only UNION ALL takes arrays and maps");
}

/* Both sides' rows, with a last column that is null for those of the right. */
static Status add_tagged_union(Formula *f, Rel *sides[2], const Column *columns, Rel **rel) {
    Items items;
    for (int side = 1; side >= 0; side--) {
        TRY(convert_columns(f->binder, columns, sides[side], &items));
        items_add(f->binder, &items, UNNAMED,
                  side ? formula_null(f, type_of(TYPE_BOOL)) : formula_nullable(f, formula_bool(f, true)));
        sides[side] = add_projection(f->binder, f->pos, sides[side], &items);
    }
    Column *tagged = arena_copy(f->binder->arena, items.columns, items.count * sizeof(Column));
    memcpy(tagged, columns, (items.count - 1) * sizeof(Column));
    return add_union(f->binder, f->pos, sides, 2, tagged, rel);
}

/* Keeps each row as often as the operator says, given how often it is on the left and on the right. */
static Rel *keep_counted(Formula *f, const ChainLink *link, Rel *rel, Expr *left, Expr *right) {
    Binder *binder = f->binder;
    Expr *none = formula_long(f, 0), *times;
    if (link->kind == LINK_INTERSECT)
        times = formula_choose(f, formula_binary(f, left, BINARY_LESS, right), left, right);
    else if (link->set.distinct)
        return add_filter(binder, rel, formula_binary(f, right, BINARY_EQUAL, none));
    else
        times = formula_binary(f, left, BINARY_SUBTRACT, right);
    rel = add_filter(binder, rel, formula_binary(f, times, BINARY_GREATER, none));
    if (link->set.distinct) return rel;
    Items operands = items_of(binder, rel, rel->column_count);
    uint32_t column = items_hold(binder, &operands, times);
    rel = add_rel_over(binder, REL_REPEAT, f->pos, add_projection(binder, f->pos, rel, &operands));
    rel->repeat_column = column;
    return rel;
}

/* INTERSECT and EXCEPT count each row on both sides at once. */
static Rel *add_comparison(Formula *f, const ChainLink *link, Rel *tagged) {
    Binder *binder = f->binder;
    size_t count = tagged->column_count - 1;
    Items items = items_of(binder, tagged, count);
    Expr *tag = formula_column(f, tagged, count);
    Groups groups = {0};
    for (size_t i = 0; i < count; i++) groups_key(binder, &groups, key_form_of(binder, items.values[i]));
    Expr *is_left = formula_binary(f, tag, BINARY_COALESCE, formula_bool(f, false));
    for (size_t i = 0; i < count; i++) {
        if (key_form_is_shown(binder, items.values[i])) continue;
        Expr *shown = groups_aggregate(binder, &groups, AGGREGATE_MAX,
                                       formula_when(f, is_left, items.values[i]), f->pos);
        items.values[i] = formula_retype(f, shown, items.columns[i].type);
    }
    Expr *left = groups_aggregate(binder, &groups, AGGREGATE_COUNT, tag, f->pos);
    Expr *both = groups_aggregate(binder, &groups, AGGREGATE_COUNT_ROWS, NULL, f->pos);
    Rel *rel = keep_counted(f, link, add_groups(binder, f->pos, tagged, &groups), left,
                            formula_binary(f, both, BINARY_SUBTRACT, left));
    return add_projection(binder, f->pos, rel, &items);
}

/* Spark SQL widens pair by pair, and the steps show in a string: 1 as a decimal is "1.0". */
static Status settle_before_widening(Binder *binder, const Column *columns, Pending *pending) {
    bool widens = false;
    for (size_t c = 0; c < pending->column_count; c++)
        widens |= !type_equal(columns[c].type, pending->columns[c].type);
    if (!binder->is_sql || !widens || pending->count == 1) return STATUS_OK;
    Rel *rel;
    TRY(finish_pending(binder, pending, &rel));
    *pending = pending_of(binder, pending->pos, rel);
    return STATUS_OK;
}

static Status bind_set_operator(Binder *binder, const ChainLink *link, Pending *pending) {
    Rel *sides[2], *tagged;
    Column *columns = pending->columns;
    TRY(bind_query(binder, link->operand, &sides[1]));
    if (link->set.by_name) TRY(align_names(binder, link, pending, &sides[1]));
    TRY(merge_columns(binder, link, pending, sides[1], &columns));
    if (link->kind == LINK_UNION) {
        TRY(settle_before_widening(binder, columns, pending));
        ARENA_PUSH(binder->arena, pending->inputs, pending->count, sides[1]);
        pending->columns = columns;
        if (!link->set.distinct) return STATUS_OK;
        pending->distinct_count = pending->count;
        pending->distinct_columns = columns;
        return STATUS_OK;
    }
    Formula f = {binder, link->pos};
    TRY(finish_pending(binder, pending, &sides[0]));
    TRY(add_tagged_union(&f, sides, columns, &tagged));
    *pending = pending_of(binder, link->pos, add_comparison(&f, link, tagged));
    return f.status;
}

static Status bind_sample_link(Binder *binder, const ChainLink *link, Pending *pending) {
    Rel *rel;
    TRY(finish_pending(binder, pending, &rel));
    Scope scope = scope_of(binder, rel, "");
    TRY(bind_sample(binder, &scope, &link->sample, &rel));
    *pending = pending_of(binder, link->pos, rel);
    return STATUS_OK;
}

Status bind_query_chain(Binder *binder, const Query *query, Rel **rel) {
    const Chain *chain = &query->chain;
    TRY(bind_query(binder, chain->first, rel));
    Pending pending = pending_of(binder, query->pos, *rel);
    for (const ChainLink *link = chain->links; link < chain->links + chain->count; link++)
        TRY((link->kind == LINK_SAMPLE ? bind_sample_link : bind_set_operator)(binder, link, &pending));
    return finish_pending(binder, &pending, rel);
}
