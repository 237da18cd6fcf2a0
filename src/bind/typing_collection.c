/* Making arrays, maps and tuples, and taking them apart. */
#include "bind/typing_internal.h"

enum { MOST_TUPLE_MEMBERS = 7 };

static bool is_map(TypeId id) { return id == TYPE_MAP || id == TYPE_DICTIONARY; }

bool typing_is_scalar(Type type) {
    return type.id != TYPE_NONE && (type.id == TYPE_STRING || !type_is_reference(type.id));
}

bool typing_item_type(Type collection, Type *item) {
    switch (collection.id) {
    case TYPE_STRING: *item = type_of(TYPE_CHAR); return true;
    case TYPE_BYTES: *item = type_of(TYPE_BYTE); return true;
    case TYPE_ARRAY:
    case TYPE_CLR_ARRAY:
    case TYPE_SEQUENCE: *item = type_part(collection, 0); return true;
    case TYPE_MAP:
    case TYPE_DICTIONARY:
        *item = type_generic(TYPE_PAIR, (Type[]){type_part(collection, 0), type_part(collection, 1)}, 2);
        return true;
    default: return false;
    }
}

Status typing_generic(SourcePos pos, TypeId id, const Type *parts, size_t count, Type *type) {
    const char *name = type_table[id].name;
    size_t least = is_map(id) || id == TYPE_PAIR ? 2 : 1,
           most = id == TYPE_TUPLE ? MOST_TUPLE_MEMBERS : least;
    if (count < least || count > most)
        return compile_error(pos, "%s takes %s", name,
                             most == 1   ? "one type, in <>"
                             : most == 2 ? "two types, in <>"
                                         : "one to seven members");
    for (size_t p = 0; p < count; p++) {
        if (parts[p].id == TYPE_NONE)
            return compile_error(pos, "null alone has no type; write (string) null");
        if (type_is_column(id) && !type_is_column(parts[p].id))
            return compile_error(pos, "a %s cannot hold the type %s", name, type_name(parts[p]).text);
    }
    if (is_map(id) && !typing_is_scalar(parts[0]))
        return compile_error(pos, "the key of a %s cannot have the type %s", name, type_name(parts[0]).text);
    if (id == TYPE_MAP && !parts[1].nullable)
        return status_hint(compile_error(pos, "the values of a SQL.MAP must allow null"), "write %s?",
                           type_name(parts[1]).text);
    *type = type_generic(id, parts, count);
    return STATUS_OK;
}

Expr *typing_default(Typing *typing, SourcePos pos, Type type) {
    if (type.id != TYPE_PAIR)
        return expr_constant(typing->arena, pos, type, (Value){.is_null = type.nullable});
    Expr *members[2]; /* a KeyValuePair is a struct. One inside another is left null, to keep this small */
    for (size_t m = 0; m < 2; m++)
        members[m] = expr_constant(typing->arena, pos, type_part(type, m),
                                   (Value){.is_null = type_part(type, m).nullable});
    return typing_call(typing, pos, "pack", type, members, 2);
}

Expr *typing_witness(Typing *typing, const Expr *array) {
    return expr_constant(typing->arena, array->pos, type_part(array->type, 0), (Value){0});
}

Expr *typing_count(Typing *typing, SourcePos pos, Expr *array) {
    return typing_call(typing, pos, "count", type_of(TYPE_INT), &array, 1);
}

Expr *typing_tuple(Typing *typing, SourcePos pos, TypeId id, Expr **members, size_t count) {
    Type *parts = ARENA_ARRAY(typing->arena, Type, count);
    for (size_t m = 0; m < count; m++) parts[m] = members[m]->type;
    return typing_call(typing, pos, "pack", type_generic(id, parts, count), members, count);
}

Expr *typing_tuple_member(Typing *typing, SourcePos pos, Expr *tuple, size_t index) {
    Type type = type_part(tuple->type, index);
    if (is_map(tuple->type.id)) type = type_holding(TYPE_ARRAY, type);
    return typing_call(typing, pos, "item", type, EXPRS(tuple, typing_int(typing, pos, (int64_t)index)));
}

static Expr *pairs_of(Typing *typing, SourcePos pos, Expr *value) {
    Expr *map = typing_local(typing, pos, value->type), *members[2];
    Expr *indexes = typing_range(typing, pos, typing_int(typing, pos, 0),
                                 typing_count(typing, pos, typing_tuple_member(typing, pos, map, 0)));
    Expr *index = typing_item_local(typing, pos, indexes);
    for (size_t m = 0; m < 2; m++)
        members[m] = typing_call(typing, pos, "item", type_part(map->type, m),
                                 EXPRS(typing_tuple_member(typing, pos, map, m), index));
    Expr *pair = typing_tuple(typing, pos, TYPE_PAIR, members, 2);
    return typing_let(typing, map, value, typing_pipe(typing, pos, indexes, PIPE_SELECT, index, &pair, 1));
}

Expr *typing_items(Typing *typing, SourcePos pos, Expr *collection) {
    if (is_map(collection->type.id)) return pairs_of(typing, pos, collection);
    if (collection->type.id == TYPE_STRING)
        return typing_call(typing, pos, "chars", type_array_of(type_of(TYPE_CHAR)), &collection, 1);
    if (collection->type.id != TYPE_BYTES) return collection;
    return typing_call(typing, pos, "array of bytes", type_list_of(type_of(TYPE_BYTE)), &collection, 1);
}

Expr *typing_collect(Typing *typing, SourcePos pos, Expr *items, Type type) {
    if (type.id == TYPE_BYTES) return typing_call(typing, pos, "bytes of array", type, &items, 1);
    return typing_call(typing, pos, "value", type, &items, 1);
}

Expr *typing_pack(Typing *typing, SourcePos pos, Type type, Expr *const *items, size_t count) {
    Expr **converted = ARENA_ARRAY(typing->arena, Expr *, count);
    for (size_t i = 0; i < count; i++)
        converted[i] = typing_coerce(typing, pos, items[i], type_part(type, 0));
    return typing_call(typing, pos, "pack", type, converted, count);
}

Expr *typing_concatenate(Typing *typing, SourcePos pos, Expr *first, Expr *second) {
    Type type = type_holding(TYPE_SEQUENCE, type_part(first->type, 0));
    return typing_call(typing, pos, "concatenate", type, EXPRS(first, second, typing_witness(typing, first)));
}

Expr *typing_map(Typing *typing, SourcePos pos, Type type, Expr *keys, Expr *values) {
    return typing_call(typing, pos, "map", type,
                       EXPRS(keys, typing_witness(typing, keys), values, typing_witness(typing, values)));
}

/* One member of each of the tuples. */
static Expr *members_of(Typing *typing, SourcePos pos, Expr *tuples, size_t index) {
    if (is_map(tuples->type.id)) return typing_tuple_member(typing, pos, tuples, index);
    Expr *tuple = typing_item_local(typing, pos, tuples);
    return typing_pipe(typing, pos, tuples, PIPE_SELECT, tuple,
                       EXPRS(typing_tuple_member(typing, pos, tuple, index)));
}

/* Every `step`th item, as a SQL.ARRAY. */
static Status pack_items(Typing *typing, SourcePos pos, Type item, Expr **items, size_t count, size_t step,
                         Expr **out) {
    Expr **converted = ARENA_ARRAY(typing->arena, Expr *, count);
    for (size_t i = 0; items && i < count; i++)
        TRY(typing_convert(typing, items[i * step]->pos ? items[i * step]->pos : pos, items[i * step], item,
                           &converted[i]));
    return typing_finish(pos, typing_pack(typing, pos, type_holding(TYPE_ARRAY, item), converted, count),
                         out);
}

Status typing_new_array(Typing *typing, SourcePos pos, Type item, Expr **items, size_t count, Expr **out) {
    TRY(typing_generic(pos, TYPE_ARRAY, &item, 1, &(Type){0}));
    return pack_items(typing, pos, item, items, count, 1, out);
}

Status typing_new_map(Typing *typing, SourcePos pos, Expr *keys, Expr *values, Expr **out) {
    Type type = {0}, parts[] = {type_part(keys->type, 0), type_nullable(type_part(values->type, 0))};
    TRY(typing_generic(pos, TYPE_MAP, parts, 2, &type));
    return typing_finish(pos, typing_map(typing, pos, type, keys, values), out);
}

/* The collection that a constructor starts from, or NULL if it has no argument. */
static Status read_source(Typing *typing, const MemberUse *use, Type type, Expr **source) {
    Type item, given;
    *source = use->arg_count ? use->args[0] : NULL;
    if (!*source) return STATUS_OK;
    typing_item_type(type, &item);
    if (use->arg_count > 1)
        return compile_error(use->pos, "new %s takes one argument at most", type_name(type).text);
    if (typing_item_type((*source)->type, &given) && type_equal(given, item)) return STATUS_OK;
    return typing_convert(typing, use->pos, *source, type_holding(TYPE_SEQUENCE, item), source);
}

static Status new_map(Typing *typing, const MemberUse *use, Type type, Expr **items, size_t count,
                      Expr **out) {
    SourcePos pos = use->pos;
    Expr *source, *parts[2];
    TRY(read_source(typing, use, type, &source));
    Expr *held = source ? typing_local(typing, pos, source->type) : NULL;
    for (size_t p = 0; p < 2; p++) {
        TRY(pack_items(typing, pos, type_part(type, p), items ? items + p : NULL, count / 2, 2, &parts[p]));
        if (held) parts[p] = typing_concatenate(typing, pos, members_of(typing, pos, held, p), parts[p]);
    }
    Expr *map = typing_map(typing, pos, type, parts[0], parts[1]);
    return typing_finish(pos, held ? typing_let(typing, held, source, map) : map, out);
}

static Status new_clr_array(Typing *typing, const MemberUse *use, Type item, Expr **items, size_t count,
                            Expr **out) {
    Expr *length = NULL;
    if (use->arg_count) TRY(typing_convert(typing, use->pos, use->args[0], type_of(TYPE_INT), &length));
    if (items && length && (length->kind != EXPR_CONSTANT || length->value.u64 != count))
        return compile_error(use->pos, "the length of this array must be the constant %zu, as its items say",
                             count);
    if (items || !length) return pack_items(typing, use->pos, item, items, count, 1, out);
    Expr *indexes = typing_range(typing, use->pos, typing_int(typing, use->pos, 0), length);
    *out = typing_pipe(typing, use->pos, indexes, PIPE_SELECT, typing_item_local(typing, use->pos, indexes),
                       EXPRS(typing_default(typing, use->pos, item)));
    return STATUS_OK;
}

static Status new_tuple(Typing *typing, const MemberUse *use, Type type, Expr **out) {
    size_t count = type_part_count(type);
    if (use->arg_count != count)
        return compile_error(use->pos, "new %s takes %zu arguments", type_name(type).text, count);
    Expr *members[MOST_TUPLE_MEMBERS];
    for (size_t m = 0; m < count; m++)
        TRY(typing_convert(typing, use->pos, use->args[m], type_part(type, m), &members[m]));
    return typing_finish(use->pos, typing_tuple(typing, use->pos, type.id, members, count), out);
}

Status typing_new(Typing *typing, const MemberUse *use, Type type, Expr **items, size_t count, Expr **out) {
    SourcePos pos = use->pos;
    Type item;
    if (is_map(type.id)) return new_map(typing, use, type, items, count, out);
    if (!typing_item_type(type, &item))
        return count ? compile_error(pos, "%s takes no items in braces", type_name(type).text)
                     : new_tuple(typing, use, type, out);
    if (type.id == TYPE_SEQUENCE && !type_is_list(type))
        return compile_error(pos, "%s is an interface, and has no constructor", type_name(type).text);
    Expr *source = NULL, *listed = NULL;
    if (type.id == TYPE_ARRAY || type.id == TYPE_SEQUENCE) {
        TRY(read_source(typing, use, type, &source));
        TRY(pack_items(typing, pos, item, items, count, 1, &listed));
    } else {
        TRY(new_clr_array(typing, use, item, items, count, &listed));
    }
    if (source) source = typing_items(typing, pos, source);
    if (source) listed = count ? typing_concatenate(typing, pos, source, listed) : source;
    return typing_finish(pos, typing_collect(typing, pos, listed, type), out);
}

Status typing_explode(Typing *typing, SourcePos pos, Expr *collection, Expr ***arrays, size_t *count) {
    Type item, type;
    if (collection->type.id == TYPE_STRING || !typing_item_type(collection->type, &item))
        return compile_error(pos, "EXPLODE takes an array, a map or a sequence, not %s",
                             type_name(collection->type).text);
    bool has_members = item.id == TYPE_PAIR || item.id == TYPE_TUPLE;
    *count = has_members ? type_part_count(item) : 1;
    *arrays = ARENA_ARRAY(typing->arena, Expr *, *count);
    for (size_t m = 0; m < *count; m++) {
        Type member = has_members ? type_part(item, m) : item;
        if (!type_is_column(member.id))
            return compile_error(pos, "a column cannot have the type %s", type_name(member).text);
        type = type_holding(TYPE_ARRAY, member);
        if (!has_members)
            return typing_finish(pos, typing_retype(typing, typing_items(typing, pos, collection), type),
                                 *arrays);
        Expr *held = typing_local(typing, pos, collection->type);
        Expr *members = typing_retype(typing, members_of(typing, pos, held, m), type);
        TRY(typing_unless_null(typing, pos, held, collection, members, &(*arrays)[m]));
    }
    return STATUS_OK;
}
