/* Has the reader of a flow's input give each field that is used as a column of its own, so that no struct is
 * built for it, or carried along.
 *
 * A sweep from the outputs asks each rowset for fields, which become columns after its own. A sweep back
 * widens the rowsets, and keeps every column that there was in its place. */
#include "base/lookup.h"
#include "column/shape.h"
#include "plan/rewrite_internal.h"

/* A field of a column, which may itself be one of these. */
typedef struct Field {
    uint32_t column, index;
    Column own;
    uint32_t input, source; /* the column of an input that gives it */
} Field;

typedef struct Fields {
    size_t first_column, count;
    const Column *columns; /* those before the first */
    Field *items;
    Lookup lookup;
    bool *is_read; /* for each of the columns before: whether it comes from the reader as it is */
} Fields;

typedef struct Lowering {
    Rewriter *rewriter;
    Fields **fields; /* by Rel.id. A Rel that only picks or orders rows shares those of its input */
} Lowering;

static bool only_picks_rows(const Rel *rel) {
    return rel->kind == REL_FILTER || rel->kind == REL_SORT || rel->kind == REL_REPEAT;
}

static bool extends_columns(const Rel *rel) {
    return rel->kind == REL_JOIN || rel->kind == REL_WINDOW || rel->kind == REL_EXPLODE;
}

static Fields *input_fields(const Lowering *self, const Rel *rel, size_t input) {
    return self->fields[rel->inputs[input]->id];
}

static bool is_field(const Expr *expr) {
    return is_operator(expr, "sql.field") || is_operator(expr, "sql.fields");
}

/* Whether it is a column that the reader gives, or a path of fields from one. */
static bool comes_from_reader(const Expr *expr, const Fields *input) {
    while (is_field(expr)) expr = expr->args[0];
    return expr->kind == EXPR_COLUMN && input->is_read[expr->column];
}

static void find_read_columns(const Lowering *self, const Rel *rel, bool *is_read) {
    if (rel->kind == REL_EXTRACT) memset(is_read, rel->extract.format.is_flow, rel->column_count);
    for (size_t c = 0; rel->kind == REL_PROJECT && c < rel->column_count; c++)
        is_read[c] = comes_from_reader(rel->projections[c], input_fields(self, rel, 0));
    for (size_t i = 0; extends_columns(rel) && i < rel->input_count; i++)
        is_read = mempcpy(is_read, input_fields(self, rel, i)->is_read, rel->inputs[i]->column_count);
    for (size_t a = 0; rel->kind == REL_EXPLODE && a < rel->explode.array_count; a++)
        is_read[a] = input_fields(self, rel, 0)->is_read[rel->explode.arrays[a]];
}

static Fields *fields_of(const Lowering *self, const Rel *rel) {
    if (only_picks_rows(rel)) return input_fields(self, rel, 0);
    Arena *scratch = &self->rewriter->scratch;
    Fields *fields = ARENA_NEW(scratch, Fields, 1);
    *fields = (Fields){rel->column_count, .columns = rel->columns,
                       .is_read = ARENA_NEW(scratch, bool, rel->column_count)};
    find_read_columns(self, rel, fields->is_read);
    return fields;
}

static Column field_of(Type whole, uint32_t index) {
    if (whole.id == TYPE_STRUCT) return (Column){type_field_name(whole, index), type_part(whole, index)};
    Column item = field_of(type_part(whole, 0), index);
    return (Column){item.name, type_holding(TYPE_ARRAY, item.type)};
}

/* Gives the field's column. */
static uint32_t ask(const Lowering *self, Fields *fields, uint32_t column, uint32_t index) {
    uint64_t hash = (uint64_t)column << 32 | index;
    FOR_EACH_CANDIDATE(f, &fields->lookup, hash) {
        if (fields->items[f].column == column && fields->items[f].index == index)
            return fields->first_column + f;
    }
    size_t first = fields->first_column;
    Column own = field_of(
        column < first ? fields->columns[column].type : fields->items[column - first].own.type, index);
    lookup_add(&self->rewriter->scratch, &fields->lookup, hash);
    ARENA_PUSH(&self->rewriter->scratch, fields->items, fields->count, (Field){column, index, own});
    return first + fields->count - 1;
}

static uint32_t column_of_path(const Lowering *self, Fields *input, const Expr *path) {
    if (path->kind == EXPR_COLUMN) return path->column;
    return ask(self, input, column_of_path(self, input, path->args[0]), path->args[1]->value.u64);
}

typedef struct PathSearch {
    const Lowering *lowering;
    Fields *input;
} PathSearch;

static Expr *column_for_path(void *context, Expr *expr) {
    const PathSearch *search = context;
    if (expr->arg_count == 0 || !comes_from_reader(expr, search->input)) return NULL;
    return expr_column(search->lowering->rewriter->arena, expr->pos, expr->type,
                       column_of_path(search->lowering, search->input, expr));
}

/* The expression with a column in place of each such path. */
static Expr *lower(const Lowering *self, Fields *input, Expr *expr) {
    return replace_nodes(self->rewriter, expr, column_for_path, &(PathSearch){self, input});
}

static void lower_projection(const Lowering *self, Rel *rel) {
    Fields *own = self->fields[rel->id], *input = input_fields(self, rel, 0);
    Expr **values = ARENA_ARRAY(self->rewriter->arena, Expr *, rel->column_count + own->count);
    for (size_t c = 0; c < rel->column_count; c++) values[c] = lower(self, input, rel->projections[c]);
    for (size_t f = 0; f < own->count; f++) {
        const Field *field = &own->items[f];
        uint32_t source = ask(self, input, values[field->column]->column, field->index);
        values[rel->column_count + f] = expr_column(self->rewriter->arena, rel->pos, field->own.type, source);
    }
    rel->projections = values;
}

enum { EXPLODED = 2 }; /* in place of an input: the source is an array of the first, to be exploded */

/* Where a column of a Rel that extends those of its inputs comes from. */
static Field source_of(const Rel *rel, const Fields *own, uint32_t column) {
    if (column >= own->first_column) return own->items[column - own->first_column];
    uint32_t first_count = rel->inputs[0]->column_count;
    if (column < first_count) return (Field){.source = column};
    if (rel->kind == REL_JOIN) return (Field){.input = 1, column - first_count};
    return (Field){.input = EXPLODED, rel->explode.arrays[column - first_count]};
}

static void ask_inputs(const Lowering *self, const Rel *rel) {
    Fields *own = self->fields[rel->id];
    for (Field *field = own->items; field && field < own->items + own->count; field++) {
        Field whole = source_of(rel, own, field->column);
        field->input = whole.input;
        field->source = ask(self, input_fields(self, rel, whole.input == 1), whole.source, field->index);
    }
}

static void *widened(Arena *arena, const void *items, size_t count, size_t more, size_t item_size) {
    void *copy = arena_alloc(arena, (count + more) * item_size);
    return count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

static void add_columns(Arena *arena, Rel *rel, const Fields *own) {
    rel->columns = widened(arena, rel->columns, rel->column_count, own->count, sizeof(Column));
    for (size_t f = 0; f < own->count; f++) rel->columns[rel->column_count++] = own->items[f].own;
}

static void widen_extract(Arena *arena, ExtractRel *extract, const Fields *own) {
    uint32_t *parents = widened(arena, extract->projection, own->first_column, own->count, sizeof(uint32_t));
    for (size_t f = 0; f < own->count; f++) parents[extract->projection_count++] = own->items[f].column;
    extract->projection = parents;
    extract->path_values = ARENA_ARRAY(arena, int32_t, extract->projection_count);
    memset(extract->path_values, -1, extract->projection_count * sizeof(int32_t));
}

/* Explodes the array of a field beside the others, and gives the column of its items. */
static uint32_t add_exploded(Arena *arena, Rel *rel, const Field *field) {
    ExplodeRel *explode = &rel->explode;
    ARENA_PUSH(arena, explode->arrays, explode->array_count, field->source);
    rel->columns[rel->column_count] = field->own;
    return rel->column_count++;
}

/* Its inputs' new columns come in the midst of its own, so a projection puts them last. */
static void widen_extending(const Lowering *self, Rel *rel) {
    Arena *arena = self->rewriter->arena;
    const Fields *own = self->fields[rel->id];
    size_t count = rel->column_count, old = 0, starts[2];
    for (size_t i = 0; i < rel->input_count; i++) count += input_fields(self, rel, i)->count;
    if (count == rel->column_count) return;
    Rel *inner = arena_copy(arena, rel, sizeof *rel);
    inner->id = UNLISTED;
    inner->column_count = 0;
    inner->columns = ARENA_ARRAY(arena, Column, count + own->count);
    Expr **values = columns_of(arena, rel, rel->column_count, own->count);
    for (size_t i = 0; i < rel->input_count; i++) {
        const Rel *input = rel->inputs[i];
        starts[i] = inner->column_count;
        for (size_t c = 0; c < input->column_count; c++) {
            bool is_old = c < input_fields(self, rel, i)->first_column;
            inner->columns[inner->column_count++] = is_old ? rel->columns[old] : input->columns[c];
            if (is_old) values[old++]->column = starts[i] + c;
        }
    }
    for (; old < rel->column_count; old++) {
        values[old]->column = inner->column_count;
        inner->columns[inner->column_count++] = rel->columns[old];
    }
    if (rel->kind == REL_EXPLODE) {
        inner->explode = (ExplodeRel){.keeps_empty = rel->explode.keeps_empty};
        for (size_t a = 0; a < rel->explode.array_count; a++)
            ARENA_PUSH(arena, inner->explode.arrays, inner->explode.array_count, rel->explode.arrays[a]);
    }
    for (size_t f = 0; f < own->count; f++) {
        const Field *field = &own->items[f];
        uint32_t column = field->input == EXPLODED ? add_exploded(arena, inner, field)
                                                   : starts[field->input] + field->source;
        values[old + f] = expr_column(arena, rel->pos, field->own.type, column);
    }
    *rel = (Rel){REL_PROJECT,          rel->id, rel->pos, 1, rel->column_count, .columns = rel->columns,
                 .projections = values};
    rel->inputs = arena_copy(arena, (void *)&inner, sizeof(Rel *));
    add_columns(arena, rel, own);
}

/* For a Rel that takes all columns. */
static void narrow_inputs(const Lowering *self, Rel *rel) {
    for (size_t i = 0; i < rel->input_count; i++) {
        const Fields *fields = input_fields(self, rel, i);
        if (fields->count == 0) continue;
        Rel *narrow = insert_rel(self->rewriter, REL_PROJECT, rel->pos, &rel->inputs[i]);
        narrow->column_count = fields->first_column;
        narrow->projections = columns_of(self->rewriter->arena, narrow, narrow->column_count, 0);
    }
}

static void widen(const Lowering *self, Rel *rel) {
    const Fields *own = self->fields[rel->id];
    if (extends_columns(rel))
        widen_extending(self, rel);
    else if (own->count > 0)
        add_columns(self->rewriter->arena, rel, own);
    else if (rel->kind != REL_PROJECT && rel->kind != REL_AGGREGATE)
        narrow_inputs(self, rel);
    if (rel->kind == REL_EXTRACT && own->count > 0) widen_extract(self->rewriter->arena, &rel->extract, own);
}

void push_fields(Rewriter *rewriter) {
    const LogicalPlan *plan = rewriter->plan;
    Rel *input = NULL;
    for (size_t i = 0; i < plan->rel_count; i++)
        if (plan->rels[i]->kind == REL_EXTRACT && plan->rels[i]->extract.format.is_flow)
            input = plan->rels[i];
    if (!input) return;
    drop_unused_columns(rewriter, input);
    Lowering self = {rewriter, ARENA_NEW(&rewriter->scratch, Fields *, plan->rel_count)};
    for (size_t i = 0; i < plan->rel_count; i++) self.fields[i] = fields_of(&self, plan->rels[i]);
    for (size_t i = plan->rel_count; i-- > 0;) {
        Rel *rel = plan->rels[i];
        if (rel->kind == REL_FILTER) rel->predicate = lower(&self, self.fields[i], rel->predicate);
        if (rel->kind == REL_PROJECT) lower_projection(&self, rel);
        if (extends_columns(rel)) ask_inputs(&self, rel);
    }
    for (size_t i = 0; i < plan->rel_count; i++) widen(&self, plan->rels[i]);
}
