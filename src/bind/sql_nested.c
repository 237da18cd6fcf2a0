/* Making Spark SQL's arrays, maps and structs, and taking them apart. */
#include "bind/sql_typing_internal.h"
#include "bind/suggestion.h"

/* A value that tells a kernel how items of the type are held. */
static Expr *witness(Typing *typing, SourcePos pos, Type type) {
    return expr_constant(typing->arena, pos, type.id == TYPE_NONE ? sql_type(TYPE_LONG) : type, (Value){0});
}

Expr *sql_field_at(Typing *typing, SourcePos pos, Expr *value, size_t index) {
    Expr *place = typing_int(typing, pos, (int64_t)index);
    if (value->type.id == TYPE_STRUCT)
        return sql_row(typing, pos, "sql.field", type_part(value->type, index), EXPRS(value, place));
    Type field = type_part(type_part(value->type, 0), index);
    return sql_row(typing, pos, "sql.fields", type_holding(TYPE_ARRAY, field),
                   EXPRS(value, place, witness(typing, pos, field)));
}

static Status unknown_field(SourcePos pos, Type type, const char *name) {
    Suggestion suggestion = {name, .takes_any = true};
    for (size_t f = 0; f < type_part_count(type); f++)
        suggestion_consider(&suggestion, type_field_name(type, f));
    Status failure = suggestion_offer(&suggestion, compile_error(pos, "unknown field '%s'", name));
    return status_hint(failure, "the value has the type %s", sql_type_name(type).text);
}

static Status look_up(Typing *typing, SourcePos pos, Expr *map, Expr *key, Expr **out) {
    Type type = type_part(map->type, 0), common;
    if (sql_common_type(type, key->type, &common)) { /* so that no key is cut to fit, and then found */
        type = common;
        map =
            sql_convert(typing, pos, map, type_generic(TYPE_MAP, (Type[]){type, type_part(map->type, 1)}, 2));
    } else if (!sql_casts_implicitly(key->type, type)) {
        return compile_error(pos, "the keys of this map have the type %s, not %s", sql_type_name(type).text,
                             sql_type_name(key->type).text);
    }
    Expr *args[] = {map, sql_convert(typing, pos, key, type), sql_type_argument(typing, pos, type)};
    return typing_finish(pos, sql_row(typing, pos, "sql.value of key", type_part(map->type, 1), args, 3),
                         out);
}

Status sql_field(Typing *typing, SourcePos pos, Expr *value, const char *name, Expr **out) {
    if (value->type.id == TYPE_MAP) return look_up(typing, pos, value, typing_text(typing, pos, name), out);
    Type type = value->type.id == TYPE_ARRAY ? type_part(value->type, 0) : value->type;
    if (type.id != TYPE_STRUCT)
        return compile_error(pos, "a value of the type %s has no field '%s'", sql_type_name(value->type).text,
                             name);
    size_t index, count = type_find_field(type, name, &index);
    if (count == 0) return unknown_field(pos, type, name);
    if (count > 1)
        return compile_error(pos, "the field '%s' is ambiguous: %s has it more than once", name,
                             sql_type_name(type).text);
    return typing_finish(pos, sql_field_at(typing, pos, value, index), out);
}

/* NULL unless it is a constant string. */
static const char *known_text(Typing *typing, const Expr *value) {
    if (!sql_is_known(value) || value->type.id != TYPE_STRING) return NULL;
    return arena_text(typing->arena, str_bytes(&value->value.str), str_length(&value->value.str));
}

Status sql_subscript(Typing *typing, SourcePos pos, Expr *value, Expr *index, Expr **out) {
    Type type = value->type;
    if (type.id == TYPE_MAP) return look_up(typing, pos, value, index, out);
    const char *name = known_text(typing, index);
    if (name && sql_is_nested(type)) return sql_field(typing, pos, value, name, out);
    if (type.id != TYPE_ARRAY || (!type_is_integer(index->type.id) && index->type.id != TYPE_NONE))
        return compile_error(pos, "a value of the type %s takes no subscript of the type %s",
                             sql_type_name(type).text, sql_type_name(index->type).text);
    return typing_finish(pos, sql_row(typing, pos, "sql.item", type_part(type, 0), EXPRS(value, index)), out);
}

Expr *sql_struct(Typing *typing, SourcePos pos, const char *const *names, Expr *const *values, size_t count) {
    Type *fields = ARENA_ARRAY(typing->arena, Type, count);
    for (size_t f = 0; f < count; f++) fields[f] = type_nullable(values[f]->type);
    return sql_row(typing, pos, "pack", type_struct(names, fields, count), values, count);
}

/* Every second argument, from `first` on. */
static Status take_half(const SqlCall *call, size_t first, Expr ***half) {
    *half = ARENA_ARRAY(call->typing->arena, Expr *, call->count / 2);
    for (size_t h = 0; h < call->count / 2; h++) (*half)[h] = call->args[2 * h + first];
    return call->count % 2 ? compile_error(call->pos, "%s takes its arguments in pairs", call->name)
                           : STATUS_OK;
}

Status sql_named_struct(const SqlCall *call, Expr **out) {
    Expr **values;
    TRY(take_half(call, 1, &values));
    const char **names = ARENA_ARRAY(call->typing->arena, const char *, call->count / 2);
    for (size_t f = 0; f < call->count / 2; f++)
        if (!(names[f] = known_text(call->typing, call->args[2 * f])))
            return sql_wrong_argument(call, 2 * f, "a constant string");
    *out = sql_struct(call->typing, call->pos, names, values, call->count / 2);
    return STATUS_OK;
}

static Status new_array(const SqlCall *call, const char *what, Expr **items, size_t count, Expr **out) {
    TRY(sql_widen(call->typing, call->pos, what, items, count));
    Type type = type_holding(TYPE_ARRAY, count ? items[0]->type : sql_type(TYPE_NONE));
    *out = sql_row(call->typing, call->pos, "pack", type, items, count);
    return STATUS_OK;
}

Status sql_array(const SqlCall *call, Expr **out) {
    return new_array(call, "the elements of the array", call->args, call->count, out);
}

Status sql_map(const SqlCall *call, Expr **out) {
    Expr *arrays[2], **half;
    Type parts[2];
    for (size_t p = 0; p < 2; p++) {
        TRY(take_half(call, p, &half));
        TRY(new_array(call, p ? "the values of the map" : "the keys of the map", half, call->count / 2,
                      &arrays[p]));
        parts[p] = type_part(arrays[p]->type, 0);
    }
    TRY(sql_check_comparable(parts[0], "a map", call->pos));
    arrays[0] = sql_row(call->typing, call->pos, "sql.keys", arrays[0]->type,
                        EXPRS(arrays[0], sql_type_argument(call->typing, call->pos, parts[0])));
    *out = sql_row(call->typing, call->pos, "pack", type_generic(TYPE_MAP, parts, 2), arrays, 2);
    return STATUS_OK;
}

/* A bare NULL counts as an array. */
static Status take_array(const SqlCall *call, size_t a, const char *wanted) {
    if (call->args[a]->type.id == TYPE_NONE)
        call->args[a] = sql_null(call->typing, call->pos, type_holding(TYPE_ARRAY, sql_type(TYPE_NONE)));
    return call->args[a]->type.id == TYPE_ARRAY ? STATUS_OK : sql_wrong_argument(call, a, wanted);
}

Status sql_size(const SqlCall *call, Expr **out) {
    if (call->args[0]->type.id != TYPE_MAP) TRY(take_array(call, 0, "an array or a map"));
    *out = sql_row(call->typing, call->pos, call->row, sql_type(TYPE_INT), call->args, 1);
    return STATUS_OK;
}

Status sql_element_at(const SqlCall *call, Expr **out) {
    Expr **args = call->args;
    if (args[0]->type.id == TYPE_MAP) return look_up(call->typing, call->pos, args[0], args[1], out);
    TRY(take_array(call, 0, "an array or a map"));
    TRY(sql_take_argument(call, 1, sql_type(TYPE_LONG)));
    *out = sql_row(call->typing, call->pos, call->row, type_part(args[0]->type, 0), args, 2);
    if ((*out)->kind == EXPR_CALL && sql_is_known(args[1]) && args[1]->value.i64 != 0)
        (*out)->function++; /* the safe row */
    return STATUS_OK;
}

Status sql_array_contains(const SqlCall *call, Expr **out) {
    Typing *typing = call->typing;
    TRY(take_array(call, 0, "an array"));
    Type item = type_part(call->args[0]->type, 0), type;
    if (!sql_common_type(item, call->args[1]->type, &type))
        return sql_wrong_argument(call, 1, sql_type_name(item).text);
    TRY(sql_check_comparable(type, call->name, call->pos));
    *out = sql_row(typing, call->pos, call->row, sql_type(TYPE_BOOL),
                   EXPRS(sql_convert(typing, call->pos, call->args[0], type_holding(TYPE_ARRAY, type)),
                         sql_convert(typing, call->pos, call->args[1], type),
                         sql_type_argument(typing, call->pos, type)));
    return STATUS_OK;
}

Status sql_sort_array(const SqlCall *call, Expr **out) {
    TRY(take_array(call, 0, "an array"));
    if (call->count > 1) TRY(sql_take_argument(call, 1, sql_type(TYPE_BOOL)));
    Expr *array = call->args[0],
         *ascends = call->count > 1 ? call->args[1] : typing_int(call->typing, call->pos, true);
    Type item = witness(call->typing, call->pos, type_part(array->type, 0))->type;
    *out = sql_row(call->typing, call->pos, call->row, array->type,
                   EXPRS(array, ascends, sql_type_argument(call->typing, call->pos, item)));
    return sql_check_comparable(item, call->name, call->pos);
}

Status sql_concat_arrays(const SqlCall *call, Expr **out) {
    for (size_t a = 0; a < call->count; a++) TRY(take_array(call, a, "an array"));
    TRY(sql_widen(call->typing, call->pos, "the arrays", call->args, call->count));
    *out = call->args[0];
    Expr *item = witness(call->typing, call->pos, type_part((*out)->type, 0));
    for (size_t a = 1; a < call->count; a++)
        *out = sql_row(call->typing, call->pos, "sql.concatenate", (*out)->type,
                       EXPRS(*out, call->args[a], item));
    return STATUS_OK;
}
