/* Computes equal rowsets once.
 *
 * Rels fall into classes of those that give the same rows. The consumers of one Rel share one pass, and all
 * of them that cannot run in it have their rows stored. So two of a class become one only if their rows are
 * in memory anyway, or if both stream to the same kind of end. */
#include "plan/rewrite_terms.h"

/* Where a rowset's rows stream to: one of these, or FIRST_UNION + the id of a union. */
enum { NOWHERE, ANY_PASS, LATER_PASS, FIRST_UNION };

typedef struct Member {
    Rel *rel;
    size_t class_id;
    bool is_held; /* it comes from rows that are all in memory, and has no more of them */
    size_t end;
    struct Member *next; /* of its class, by id */
} Member;

static void describe_columns(Terms *terms, const uint32_t *columns, size_t count) {
    describe_bytes(terms, columns, count * sizeof *columns);
}

static void describe_text(Terms *terms, const char *text) { describe_bytes(terms, text, strlen(text)); }

static void describe_sort_keys(Terms *terms, const SortKey *keys, size_t count) {
    describe(terms, count);
    for (size_t k = 0; k < count; k++)
        describe(terms, (uint64_t)keys[k].column << 3 | keys[k].nan_is_greatest << 2 |
                            keys[k].nulls_first << 1 | keys[k].descending);
}

static void describe_aggregate(Terms *terms, const Aggregate *aggregate) {
    describe(terms, aggregate->kind);
    describe(terms, aggregate->column);
    describe(terms, aggregate->wraps);
}

static void describe_extract(Terms *terms, const Rel *rel) {
    const ExtractRel *extract = &rel->extract;
    describe_bytes(terms, &extract->format, sizeof extract->format);
    describe_columns(terms, extract->projection, extract->projection_count);
    describe(terms, extract->file_count);
    for (size_t f = 0; f < extract->file_count; f++) describe_text(terms, extract->files[f].path.host);
    for (size_t c = 0; c < rel->column_count; c++) {
        int32_t index = extract->path_values ? extract->path_values[c] : -1;
        describe_text(terms, rel->columns[c].name); /* which errors give */
        describe(terms, index >= 0);
        describe(terms, extract->guesses ? extract->guesses[c] : GUESS_NONE);
        for (size_t f = 0; index >= 0 && f < extract->file_count; f++)
            describe_value(terms, rel->columns[c].type.id, &extract->files[f].values[index]);
    }
}

static void describe_window(Terms *terms, const WindowRel *window) {
    describe_columns(terms, window->keys, window->key_count);
    describe_sort_keys(terms, window->sort_keys, window->sort_key_count);
    describe(terms, window->rank_limit);
    for (size_t f = 0; f < window->function_count; f++) {
        describe(terms, window->functions[f].kind);
        describe_aggregate(terms, &window->functions[f].aggregate);
        describe(terms, window->functions[f].first);
        describe(terms, window->functions[f].last);
        const FrameRange *range = &window->functions[f].range;
        describe_sort_keys(terms, range->columns, range->is_set ? RANGE_COLUMNS : 0);
        describe(terms, range->has_peers);
    }
}

static void describe_operation(Terms *terms, Terms *exprs, const Rel *rel) {
    switch (rel->kind) {
    case REL_EXTRACT: describe_extract(terms, rel); break;
    case REL_VALUES:
        for (size_t i = 0; i < rel->values.rows * rel->column_count; i++)
            describe_value(terms, rel->columns[i % rel->column_count].type.id, &rel->values.cells[i]);
        break;
    case REL_FILTER: describe(terms, term_of_expr(exprs, rel->predicate)->index); break;
    case REL_PROJECT:
        for (size_t c = 0; c < rel->column_count; c++)
            describe(terms, term_of_expr(exprs, rel->projections[c])->index);
        break;
    case REL_AGGREGATE:
        describe_columns(terms, rel->aggregate.keys, rel->aggregate.key_count);
        for (size_t a = 0; a < rel->aggregate.aggregate_count; a++)
            describe_aggregate(terms, &rel->aggregate.aggregates[a]);
        break;
    case REL_JOIN:
        for (size_t side = 0; side < 2; side++) {
            describe(terms, rel->join.keeps_unmatched[side]);
            describe_columns(terms, rel->join.keys[side], rel->join.key_count);
        }
        break;
    case REL_SORT:
        describe_sort_keys(terms, rel->sort.keys, rel->sort.key_count);
        describe(terms, rel->sort.offset);
        describe(terms, rel->sort.fetch);
        describe(terms, rel->sort.is_serial);
        break;
    case REL_WINDOW: describe_window(terms, &rel->window); break;
    case REL_EXPLODE:
        describe_columns(terms, rel->explode.arrays, rel->explode.array_count);
        describe(terms, rel->explode.keeps_empty);
        break;
    case REL_REPEAT: describe(terms, rel->repeat_column); break;
    case REL_USER: /* its code says which columns it reads and hands on */
        describe(terms, rel->user.input);
        describe_columns(terms, rel->user.keys, rel->user.key_count);
        describe_sort_keys(terms, rel->user.sort_keys, rel->user.sort_key_count);
        break;
    case REL_REJECTS:
    case REL_UNION:
    case REL_OUTPUT: break;
    }
}

static size_t class_of(Terms *terms, Terms *exprs, const Member *members, const Rel *rel) {
    describe(terms, rel->kind);
    describe_uniqueness(terms, rel_is_root(rel));
    describe(terms, rel->input_count);
    for (size_t i = 0; i < rel->input_count; i++) describe(terms, members[rel->inputs[i]->id].class_id);
    describe(terms, rel->column_count);
    for (size_t c = 0; c < rel->column_count; c++) describe_type(terms, rel->columns[c].type);
    if (rel->user_code.size > 0) describe_bytes(terms, rel->user_code.bytes, rel->user_code.size);
    describe_operation(terms, exprs, rel);
    return finish_term(terms)->index;
}

/* This takes in every Rel that is free to choose its rows, so all readers of one see the same choice. */
static bool is_held(const Member *members, const Rel *rel) {
    if (rel->kind == REL_FILTER || rel->kind == REL_PROJECT) return members[rel->inputs[0]->id].is_held;
    return rel->kind == REL_VALUES || rel->kind == REL_AGGREGATE || rel->kind == REL_SORT ||
           rel->kind == REL_WINDOW;
}

static size_t end_of_inputs(const Member *member) {
    switch (member->rel->kind) {
    case REL_AGGREGATE:
    case REL_SORT:
    case REL_WINDOW:
    case REL_OUTPUT: return ANY_PASS;
    case REL_USER: return member->rel->user.input == USER_ROWS ? member->end : ANY_PASS;
    case REL_JOIN: return LATER_PASS;
    case REL_UNION: return FIRST_UNION + member->rel->id;
    default: return member->end;
    }
}

static void add_end(Member *member, size_t end) {
    member->end = member->end == NOWHERE || member->end == end ? end : LATER_PASS;
}

/* `kept` has, for each end, the last Member that was kept for it. */
static void merge_class(Rewriter *rewriter, Member *first, Member **kept) {
    for (Member *member = first; member; member = member->next) {
        if (member->end == NOWHERE || (member->end == LATER_PASS && !member->is_held)) continue;
        Member **earlier = &kept[member->is_held ? NOWHERE : member->end];
        if (!*earlier || (*earlier)->class_id != member->class_id) {
            *earlier = member;
            continue;
        }
        add_end(*earlier, member->end);
        member->end = NOWHERE;
        Rel *rel = member->rel;
        *rel = (Rel){REL_FILTER, rel->id, .input_count = 1, .predicate = NULL};
        rel->inputs = arena_copy(rewriter->arena, &(*earlier)->rel, sizeof(Rel *));
    }
}

void share_rowsets(Rewriter *rewriter) {
    const LogicalPlan *plan = rewriter->plan;
    Arena *arena = &rewriter->scratch;
    Terms classes = {arena}, exprs = {arena};
    Member *members = ARENA_NEW(arena, Member, plan->rel_count);
    for (size_t i = 0; i < plan->rel_count; i++) {
        Rel *rel = plan->rels[i];
        members[i] = (Member){rel, class_of(&classes, &exprs, members, rel), is_held(members, rel),
                              rel->kind == REL_OUTPUT ? ANY_PASS : NOWHERE};
    }
    buffer_free(&classes.description);
    buffer_free(&exprs.description);

    Member **firsts = ARENA_NEW(arena, Member *, classes.count);
    for (size_t i = plan->rel_count; i-- > 0;) {
        members[i].next = firsts[members[i].class_id];
        firsts[members[i].class_id] = &members[i];
    }
    /* A class comes after those of its inputs, so the ends of its members are known in time. */
    Member **kept = ARENA_NEW(arena, Member *, FIRST_UNION + plan->rel_count);
    for (size_t c = classes.count; c-- > 0;) {
        merge_class(rewriter, firsts[c], kept);
        for (const Member *member = firsts[c]; member; member = member->next)
            for (size_t i = 0; member->end != NOWHERE && i < member->rel->input_count; i++)
                add_end(&members[member->rel->inputs[i]->id], end_of_inputs(member));
    }
}
