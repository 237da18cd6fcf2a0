/* The members of arrays, maps and tuples, and of the classes that make them. LINQ is in typing_linq.c. */
#include "bind/typing_internal.h"
#include "column/collection.h"

static bool is_property(const MemberUse *use, const char *name) {
    return !use->is_call && strcmp(use->name, name) == 0;
}

static bool is_method(const MemberUse *use, const char *name, size_t arg_count) {
    return use->is_call && use->arg_count == arg_count && strcmp(use->name, name) == 0;
}

static bool is_static(const MemberUse *use, const char *owner, const char *name, size_t arg_count) {
    return strcmp(use->owner, owner) == 0 && is_method(use, name, arg_count);
}

/* The one ASCII char at which a call of Split cuts, with no other argument; or else NULL. */
static Expr *lone_separator(Typing *typing, const MemberUse *use) {
    if (!is_method(use, "Split", 1) || use->args[0]->kind != EXPR_CONSTANT) return NULL;
    Expr *given = use->args[0];
    Type character = type_of(TYPE_CHAR);
    if (type_equal(given->type, type_array_of(character)) && array_count(&given->value.str) == 1)
        given =
            typing_call(typing, use->pos, "item", character, EXPRS(given, typing_int(typing, use->pos, 0)));
    return type_equal(given->type, character) && given->value.u64 < 0x80 ? given : NULL;
}

static Status index_array(Typing *typing, const MemberUse *use, Type item, Expr **out) {
    Expr *array = use->receiver, *index;
    bool takes_long = array->type.id == TYPE_CLR_ARRAY || array->type.id == TYPE_BYTES;
    bool is_int = typing_converts(use->args[0], type_of(TYPE_INT));
    TRY(typing_convert(typing, use->pos, use->args[0], type_of(takes_long && !is_int ? TYPE_LONG : TYPE_INT),
                       &index));
    *out = typing_item_at(typing, use->pos, array, item, index);
    return STATUS_OK;
}

Expr *typing_item_at(Typing *typing, SourcePos pos, Expr *array, Type item, Expr *index) {
    if (array->kind == EXPR_CALL && array->function == builtin_named("split").first)
        return typing_call(typing, pos, "split piece", item, EXPRS(array->args[0], array->args[1], index));
    return typing_call(typing, pos, array->type.id == TYPE_BYTES ? "byte" : "item", item,
                       EXPRS(array, index));
}

Status typing_index_of(Typing *typing, SourcePos pos, Expr *items, Expr *value, Expr **out) {
    Type item = type_part(items->type, 0);
    if (!typing_is_scalar(item))
        return compile_error(pos, "items of type %s cannot be compared", type_name(item).text);
    TRY(typing_convert(typing, pos, value, item, &value));
    *out = typing_call(typing, pos, "index of", type_of(TYPE_INT), EXPRS(items, value));
    return STATUS_OK;
}

static Status member_of_array(Typing *typing, const MemberUse *use, Type item, Expr **out) {
    Type type = use->receiver->type;
    if (type.id == TYPE_SEQUENCE && !type_is_list(type)) return STATUS_OK;
    bool has_length = type.id == TYPE_CLR_ARRAY || type.id == TYPE_BYTES;
    bool has_count = !has_length || item.id == TYPE_MATCH; /* a MatchCollection is held as a Match[] */
    if ((has_length && is_property(use, "Length")) || (has_count && is_property(use, "Count")))
        *out = typing_count(typing, use->pos, use->receiver);
    if (has_count && is_method(use, "IndexOf", 1))
        return typing_index_of(typing, use->pos, use->receiver, use->args[0], out);
    return is_method(use, "[]", 1) ? index_array(typing, use, item, out) : STATUS_OK;
}

/* The index of a key, which has the type of the map's keys, or -1. */
static Expr *find_key(Typing *typing, SourcePos pos, Expr *map, Expr *key) {
    if (map->type.id == TYPE_MAP)
        return typing_call(typing, pos, "find key", type_of(TYPE_INT), EXPRS(map, key));
    return typing_call(typing, pos, "index of", type_of(TYPE_INT),
                       EXPRS(typing_tuple_member(typing, pos, map, 0), key));
}

/* A SQL.MAP gives null for a missing key, and a Dictionary fails. */
static Expr *look_up(Typing *typing, SourcePos pos, Expr *receiver, Expr *key) {
    Expr *map = typing_local(typing, pos, receiver->type);
    Expr *index = map->type.id == TYPE_MAP
                      ? find_key(typing, pos, map, key)
                      : typing_call(typing, pos, "index of key", type_of(TYPE_INT),
                                    EXPRS(typing_tuple_member(typing, pos, map, 0), key));
    Type type = type_part(map->type, 1);
    Expr *args[] = {typing_tuple_member(typing, pos, map, 1), index, typing_default(typing, pos, type)};
    return typing_let(typing, map, receiver, typing_call(typing, pos, "item", type, args, COUNT_OF(args)));
}

static Status member_of_map(Typing *typing, const MemberUse *use, Expr **out) {
    SourcePos pos = use->pos;
    bool is_index = is_method(use, "[]", 1);
    if (is_index || is_method(use, "ContainsKey", 1)) {
        Expr *key;
        TRY(typing_convert(typing, pos, use->args[0], type_part(use->receiver->type, 0), &key));
        *out = (is_index ? look_up : find_key)(typing, pos, use->receiver, key);
        return is_index
                   ? STATUS_OK
                   : typing_binary(typing, pos, BINARY_GREATER_EQUAL, *out, typing_int(typing, pos, 0), out);
    }
    bool is_values = is_property(use, "Values"), is_count = is_property(use, "Count");
    if (!is_values && !is_count && !is_property(use, "Keys")) return STATUS_OK;
    *out = typing_tuple_member(typing, pos, use->receiver, is_values);
    if (is_count)
        *out = typing_count(typing, pos, *out);
    else if (use->receiver->type.id == TYPE_DICTIONARY)
        *out = typing_retype(typing, *out, type_list_of(type_part((*out)->type, 0)));
    return STATUS_OK;
}

static Expr *member_of_tuple(Typing *typing, const MemberUse *use) {
    Type type = use->receiver->type;
    for (size_t m = 0; m < type_part_count(type); m++) {
        char numbered[] = {'I', 't', 'e', 'm', (char)('1' + m), '\0'};
        if (is_property(use, type.id == TYPE_TUPLE ? numbered : m ? "Value" : "Key"))
            return typing_tuple_member(typing, use->pos, use->receiver, m);
    }
    if (!is_method(use, "ToString", 0) || !typing_has_text(type)) return NULL;
    return typing_as_text(typing, use->pos, typing_call(typing, use->pos, "value", type, &use->receiver, 1));
}

static Status items_of_argument(Typing *typing, const MemberUse *use, size_t a, Expr **items) {
    if (!typing_item_type(use->args[a]->type, &(Type){0}))
        return compile_error(use->pos, "%s.%s needs a collection, not %s", use->owner, use->name,
                             type_name(use->args[a]->type).text);
    *items = typing_items(typing, use->pos, use->args[a]);
    return STATUS_OK;
}

/* SqlArray.Create and Append, and SqlMap.Create and Update. */
static Status create(Typing *typing, const MemberUse *use, TypeId id, Expr **out) {
    Expr *items = use->args[0], *more;
    TRY(items_of_argument(typing, use, 0, &items));
    Type item = type_part(items->type, 0), type;
    if (use->arg_count == 2) {
        TRY(typing_convert(typing, use->pos, use->args[1], type_holding(TYPE_SEQUENCE, item), &more));
        items = typing_concatenate(typing, use->pos, items, more);
    }
    if (id == TYPE_MAP && item.id != TYPE_PAIR)
        return compile_error(use->pos, "SqlMap.%s needs KeyValuePairs, not %s", use->name,
                             type_name(item).text);
    if (use->type_arg_count)
        TRY(typing_generic(use->pos, id, use->type_args, use->type_arg_count, &type));
    else if (id == TYPE_MAP)
        TRY(typing_generic(use->pos, id, (Type[]){type_part(item, 0), type_part(item, 1)}, 2, &type));
    else
        TRY(typing_generic(use->pos, id, &item, 1, &type));
    return typing_new(typing, &(MemberUse){use->pos, .arg_count = 1, .args = &items}, type, NULL, 0, out);
}

static Status create_tuple(Typing *typing, const MemberUse *use, TypeId id, Expr **out) {
    Type type, *parts = ARENA_ARRAY(typing->arena, Type, use->arg_count);
    for (size_t a = 0; a < use->arg_count; a++) parts[a] = use->args[a]->type;
    TRY(use->type_arg_count ? typing_generic(use->pos, id, use->type_args, use->type_arg_count, &type)
                            : typing_generic(use->pos, id, parts, use->arg_count, &type));
    return typing_new(typing, use, type, NULL, 0, out);
}

static Status range(Typing *typing, const MemberUse *use, Expr **out) {
    Expr *bounds[2];
    for (size_t a = 0; a < 2; a++)
        TRY(typing_convert(typing, use->pos, use->args[a], type_of(TYPE_INT), &bounds[a]));
    *out = typing_range(typing, use->pos, bounds[0], bounds[1]);
    return STATUS_OK;
}

static Status static_member(Typing *typing, const MemberUse *use, Expr **out) {
    if (is_static(use, "SqlArray", "Create", 1) || is_static(use, "SqlArray", "Append", 2))
        return create(typing, use, TYPE_ARRAY, out);
    if (is_static(use, "SqlMap", "Create", 1) || is_static(use, "SqlMap", "Update", 2))
        return create(typing, use, TYPE_MAP, out);
    if (is_static(use, "Tuple", "Create", use->arg_count)) return create_tuple(typing, use, TYPE_TUPLE, out);
    if (is_static(use, "KeyValuePair", "Create", 2)) return create_tuple(typing, use, TYPE_PAIR, out);
    if (is_static(use, "Enumerable", "Range", 2)) return range(typing, use, out);
    if (is_static(use, "Enumerable", "Empty", 0) && use->type_arg_count == 1)
        *out = typing_pack(typing, use->pos, type_holding(TYPE_SEQUENCE, use->type_args[0]), NULL, 0);
    if (!is_static(use, "Array", "IndexOf", 2)) return STATUS_OK;
    Expr *items = use->args[0];
    TRY(items_of_argument(typing, use, 0, &items));
    return typing_index_of(typing, use->pos, items, use->args[1], out);
}

Status typing_collection_member(Typing *typing, const MemberUse *use, Expr **out) {
    *out = NULL;
    if (!use->receiver) return static_member(typing, use, out);
    Type type = use->receiver->type, item;
    if (type.id == TYPE_MAP || type.id == TYPE_DICTIONARY) return member_of_map(typing, use, out);
    if (type.id == TYPE_TUPLE || type.id == TYPE_PAIR) *out = member_of_tuple(typing, use);
    if (type.id != TYPE_STRING)
        return typing_item_type(type, &item) ? member_of_array(typing, use, item, out) : STATUS_OK;
    Expr *separator = lone_separator(typing, use);
    if (separator)
        *out = typing_call(typing, use->pos, "split", type_array_of(type), EXPRS(use->receiver, separator));
    return STATUS_OK;
}
