/* PROCESS, REDUCE, COMBINE and APPLY with an applier. Each is one REL_USER.
 *
 * A combiner's input is the union of its two sides, each padded with blanks for the other's columns:
 * the left's columns, the right's, the keys, and the side's number. */
#include "bind/user_operator.h"

#include "bind/user_layout.h"

/* What is known of a column of the inputs' scope. */
typedef struct Input {
    bool is_key, is_seen; /* the second by user code */
    size_t partner;       /* of a combiner's key: the other side's */
    uint32_t place, field;
} Input;

#define NOT_COPIED SIZE_MAX

typedef struct Use {
    Binder *binder;
    const UserOperator *op;
    SourcePos pos;
    Scope scope;       /* of all inputs */
    size_t left_count; /* of its columns */
    Input *inputs;
    Rel *rows;
    UserRel user;
    UserLayout layout;
    size_t output_count;
    Column *outputs;
    Lookup outputs_by_name;
    size_t *copied_from; /* for each output */
} Use;

static bool is_named(const ScopeColumn *column, const ColumnUse *written) {
    return strcmp(column->column.name, written->name.text) == 0 &&
           (!written->qualifier.text || strcmp(column->qualifier, written->qualifier.text) == 0);
}

static int side_of(const Use *use, size_t column) { return column >= use->left_count; }

/* `side` is -1 for either. Of two columns with one name and type, which keys often are, it takes the first.
 */
static Status find_input(const Use *use, const ColumnUse *written, int side, size_t *found) {
    const ScopeColumn *columns = use->scope.columns;
    *found = SIZE_MAX;
    FOR_EACH_CANDIDATE(i, &use->scope.by_name, lookup_hash_text(written->name.text)) {
        if (!is_named(&columns[i], written) || (side >= 0 && side_of(use, i) != side)) continue;
        if (*found != SIZE_MAX && !type_equal(columns[i].column.type, columns[*found].column.type))
            return compile_error(written->name.pos, "two inputs have a column '%s'; write an alias before it",
                                 written->name.text);
        *found = MIN(*found, i);
    }
    return *found != SIZE_MAX ? STATUS_OK
                              : unknown_column(&use->scope, written->qualifier.text, written->name);
}

static Status find_own_output(Use *use, Name name, size_t *index) {
    return find_output(use->binder, &use->outputs_by_name, use->outputs, use->output_count, name, index);
}

static void take_scope(Use *use, const Scope *scope, size_t left_count) {
    use->scope = *scope;
    use->left_count = left_count;
    use->rows = scope->rel;
    use->layout.side_count = 1;
    use->inputs = ARENA_NEW(use->binder->arena, Input, scope->count);
    for (size_t i = 0; i < scope->count; i++) use->inputs[i].place = scope->columns[i].index;
}

static Status bind_reducer_keys(Use *use) {
    Binder *binder = use->binder;
    const ColumnUses *written = &use->op->keys;
    Items keys = {0};
    for (size_t k = 0, i; k < written->count; k++) {
        SourcePos pos = written->items[k].name.pos;
        TRY(find_input(use, &written->items[k], 0, &i));
        const Column *column = &use->scope.columns[i].column;
        TRY(check_comparable_columns(column, 1, "REDUCE", pos));
        if (use->inputs[i].is_key) continue;
        use->inputs[i].is_key = use->inputs[i].is_seen = true;
        Expr *key = expr_column(binder->arena, pos, column->type, use->inputs[i].place);
        items_add(binder, &keys, UNNAMED, typing_key_form(&binder->typing, key));
    }
    use->user =
        (UserRel){USER_GROUPS, .key_count = keys.count, place_operands(binder, use->pos, &use->rows, &keys)};
    return STATUS_OK;
}

static Rel *pad_side(Use *use, const Join *join, int own) {
    Binder *binder = use->binder;
    Items items = {0};
    for (size_t i = 0; i < use->scope.count; i++) {
        const ScopeColumn *column = &use->scope.columns[i];
        Type type = column->column.type;
        items_add(binder, &items, UNNAMED,
                  side_of(use, i) == own
                      ? expr_column(binder->arena, use->pos, type, column->index)
                      : expr_constant(binder->arena, use->pos, type, (Value){.is_null = type.nullable}));
    }
    for (size_t k = 0; k < join->keys[own].count; k++)
        items_add(binder, &items, UNNAMED, join->keys[own].values[k]);
    items_add(binder, &items, UNNAMED, formula_bool(&(Formula){binder, use->pos}, own));
    return add_projection(binder, use->pos, join->sides[own].rel, &items);
}

static Status bind_combiner_inputs(Use *use) {
    Binder *binder = use->binder;
    Join join = {0};
    for (int side = 0; side < 2; side++) TRY(bind_source(binder, use->op->inputs[side], &join.sides[side]));
    TRY(scope_merge(binder, use->op->inputs[1]->pos, &join.sides[0], &join.sides[1], &join.both));
    TRY(bind_join_keys(binder, &join, use->op->condition));
    take_scope(use, &join.both, join.sides[0].count);
    use->layout.side_count = 2;
    for (size_t i = 0; i < use->scope.count; i++) use->inputs[i].place = i;
    Rel *sides[2] = {pad_side(use, &join, 0), pad_side(use, &join, 1)};
    Rel *rows = use->rows = add_rel(binder, REL_UNION, use->pos, sides, 2);
    rows->column_count = sides[0]->column_count;
    rows->columns = arena_copy(binder->arena, sides[0]->columns, rows->column_count * sizeof(Column));
    size_t count = join.keys[0].count;
    use->user =
        (UserRel){USER_TWO_SIDES, .key_count = count, numbers_from(use->scope.count, count, binder->arena)};
    for (size_t k = 0; k < count; k++) {
        rows->columns[use->user.keys[k]].type.nullable |= join.keys[1].columns[k].type.nullable;
        for (int side = 0; side < 2; side++) {
            Input *key = &use->inputs[join.pairs[k].columns[side]];
            *key = (Input){true, true, join.pairs[k].columns[!side], key->place};
        }
    }
    ARENA_PUSH(binder->arena, use->user.reads, use->user.read_count, rows->column_count - 1);
    return STATUS_OK;
}

static Status bind_presort(Use *use, int side) {
    const ColumnUses *written = &use->op->presort[side];
    for (size_t k = 0, i; k < written->count; k++) {
        TRY(find_input(use, &written->items[k], side, &i));
        TRY(check_comparable_columns(&use->scope.columns[i].column, 1, "PRESORT",
                                     written->items[k].name.pos));
        use->inputs[i].is_seen = true;
        ARENA_PUSH(use->binder->arena, use->user.sort_keys, use->user.sort_key_count,
                   (SortKey){use->inputs[i].place, written->items[k].descending});
    }
    return STATUS_OK;
}

static Status bind_outputs(Use *use) {
    const ColumnUses *written = &use->op->produce;
    use->outputs = ARENA_NEW(use->binder->arena, Column, written->count);
    use->copied_from = ARENA_NEW(use->binder->arena, size_t, written->count);
    for (size_t c = 0, i; c < written->count; c++) {
        const ColumnUse *column = &written->items[c];
        use->outputs[c].name = column->name.text;
        use->copied_from[c] = NOT_COPIED;
        if (column->type.text) {
            TRY(bind_column_type(use->binder, column->type, &use->outputs[c].type));
        } else {
            TRY(status_hint(find_input(use, column, -1, &i), "a new column needs a type after its name"));
            use->outputs[c].type = use->scope.columns[i].column.type;
        }
        TRY(check_new_column(use->binder, &use->outputs_by_name, use->outputs, ++use->output_count,
                             column->name.pos));
    }
    return STATUS_OK;
}

static Status copy_column(Use *use, size_t input, size_t output, SourcePos pos) {
    const Column *from = &use->scope.columns[input].column, *to = &use->outputs[output];
    if (use->user.input != USER_ROWS && !use->inputs[input].is_key)
        return compile_error(pos, "'%s' cannot be READONLY: in %s, only the columns of ON can", from->name,
                             use->op->kind == OPERATOR_REDUCER ? "REDUCE" : "COMBINE");
    if (!type_equal(from->type, to->type))
        return compile_error(pos, "the READONLY column '%s' is %s in the input, but '%s' is %s in the output",
                             from->name, type_name(from->type).text, to->name, type_name(to->type).text);
    if (use->copied_from[output] != NOT_COPIED)
        return compile_error(pos, "READONLY fills the column '%s' twice", to->name);
    use->copied_from[output] = input;
    use->inputs[input].is_seen = true;
    return STATUS_OK;
}

static Status bind_read_only(Use *use) {
    const ColumnUses *written = &use->op->read_only;
    for (size_t i = 0; i < use->scope.count && written->has_star; i++) {
        size_t c = find_name(use->binder, &use->outputs_by_name, use->outputs, use->output_count,
                             use->scope.columns[i].column.name);
        if (c < use->output_count && use->copied_from[c] == NOT_COPIED)
            TRY(copy_column(use, i, c, written->pos));
    }
    for (size_t k = 0, i, c; k < written->count; k++) {
        const ColumnUse *column = &written->items[k];
        TRY(find_input(use, column, -1, &i));
        Status status = find_own_output(use, column->output_count ? column->outputs[0] : column->name, &c);
        if (status.error && use->op->kind == OPERATOR_APPLIER && column->output_count == 0) {
            status_free(status); /* the left row is kept in any case */
            continue;
        }
        TRY(status);
        TRY(copy_column(use, i, c, column->name.pos));
    }
    return STATUS_OK;
}

static Status bind_required(Use *use) {
    const ColumnUses *written = &use->op->required;
    bool sees_all = !written->pos || written->has_star || use->op->kind == OPERATOR_APPLIER;
    for (size_t i = 0; i < use->scope.count; i++) use->inputs[i].is_seen |= sees_all;
    for (size_t k = 0, index; k < written->count; k++) {
        const ColumnUse *column = &written->items[k];
        bool is_found = false;
        FOR_EACH_CANDIDATE(i, &use->scope.by_name, lookup_hash_text(column->name.text)) {
            if (is_named(&use->scope.columns[i], column)) is_found = use->inputs[i].is_seen = true;
        }
        if (!is_found) return unknown_column(&use->scope, column->qualifier.text, column->name);
        for (size_t o = 0; o < column->output_count; o++)
            TRY(find_own_output(use, column->outputs[o], &index));
    }
    return STATUS_OK;
}

/* A copied column has one value in each call, which is what the order is checked in. */
static Status bind_sorted_by(Use *use) {
    const ColumnUses *written = &use->op->sorted_by;
    for (size_t k = 0, c; k < written->count; k++) {
        TRY(find_own_output(use, written->items[k].name, &c));
        TRY(check_comparable_columns(&use->outputs[c], 1, "SORTED BY", written->items[k].name.pos));
        if (use->copied_from[c] == NOT_COPIED)
            layout_add_order(use->binder, &use->layout, c, written->items[k].descending);
    }
    return STATUS_OK;
}

static Copy copy_of(const Use *use, size_t input, int shown) {
    const Input *source = &use->inputs[input];
    return (Copy){shown, side_of(use, input), source->field, use->inputs[source->partner].field};
}

/* The operator's own columns are the last. */
static void lay_out(Use *use, Rel *rel) {
    Binder *binder = use->binder;
    UserLayout *layout = &use->layout;
    for (size_t i = 0; i < use->scope.count; i++) {
        Input *input = &use->inputs[i];
        if (input->is_seen)
            input->field = show_column(binder, &rel->user, &layout->inputs[side_of(use, i)],
                                       &use->scope.columns[i].column, input->place);
        if (use->op->kind == OPERATOR_APPLIER)
            layout_add_copy(binder, layout, &use->scope.columns[i].column, input->place, copy_of(use, i, -1));
    }
    size_t first = rel->column_count - use->output_count;
    for (size_t c = 0; c < use->output_count; c++) {
        size_t source = use->copied_from[c];
        layout_add_field(binder, &layout->output, &use->outputs[c], first + c, source != NOT_COPIED);
        if (source != NOT_COPIED)
            layout_add_copy(binder, layout, &use->outputs[c], first + c, copy_of(use, source, (int)c));
    }
}

static Status add_operator(Use *use, Rel **out) {
    Binder *binder = use->binder;
    const UserOperator *op = use->op;
    CSharpCode instance;
    for (int side = 0; side < 2; side++) TRY(bind_presort(use, side));
    TRY(bind_outputs(use));
    TRY(bind_read_only(use));
    TRY(bind_required(use));
    TRY(bind_sorted_by(use));
    TRY(bind_instance(binder, op->instance, op->kind, &instance, NULL));
    Rel *rel = *out = add_rel_over(binder, REL_USER, use->pos, use->rows);
    rel->user = use->user;
    if (op->kind != OPERATOR_APPLIER) rel->column_count = 0;
    Column *own = widen_rel(binder, rel, use->output_count);
    for (size_t c = 0; c < use->output_count; c++) {
        own[c] = use->outputs[c];
        own[c].type.nullable |= op->is_outer;
    }
    use->layout.keeps_empty = op->is_outer;
    lay_out(use, rel);
    rel->user_code = layout_finish(binder, &use->layout, &instance);
    return STATUS_OK;
}

Status bind_operator_query(Binder *binder, const Query *query, Rel **rel) {
    Use use = {binder, query->user, query->pos};
    if (use.op->kind == OPERATOR_COMBINER) {
        TRY(bind_combiner_inputs(&use));
    } else {
        Scope scope;
        TRY(bind_source(binder, use.op->inputs[0], &scope));
        take_scope(&use, &scope, scope.count);
    }
    if (use.op->kind == OPERATOR_REDUCER) TRY(bind_reducer_keys(&use));
    return add_operator(&use, rel);
}

/* The Rel's columns that are not in the scope are left unset, and nothing reads them. */
Status bind_applier(Binder *binder, const Source *source, const Scope *left, Rel **rel) {
    Use use = {binder, source->applier, source->pos};
    take_scope(&use, left, left->count);
    return add_operator(&use, rel);
}
