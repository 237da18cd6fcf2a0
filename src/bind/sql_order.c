#include "bind/sql_order.h"

#include "bind/typing_internal.h"
#include "expr/sql_order.h"

bool sql_is_comparable(Type type) {
    bool is_comparable = type.id != TYPE_MAP;
    for (size_t p = 0; is_comparable && p < type_part_count(type); p++)
        is_comparable = sql_is_comparable(type_part(type, p));
    return is_comparable;
}

static Expr *call_with_type(Typing *typing, const char *name, Type result, Expr *value) {
    Expr *type = expr_constant(typing->arena, value->pos, type_of(TYPE_LONG),
                               (Value){.u64 = sql_type_to_word(value->type)});
    return typing_call(typing, value->pos, name, result, EXPRS(value, type));
}

Expr *sql_key_form(Typing *typing, Expr *value) {
    if (sql_is_nested(value->type.id)) return call_with_type(typing, "sql.nested key", value->type, value);
    return type_is_real(value->type.id) ? typing_key_form(typing, value) : value;
}

Expr *sql_order_form(Typing *typing, Expr *value) {
    if (!sql_is_nested(value->type.id)) return value;
    return call_with_type(typing, "sql.order form", type_of(TYPE_BYTES), value);
}

Expr *sql_with_order(Typing *typing, Expr *value) {
    return call_with_type(typing, "sql.with order", type_of(TYPE_BYTES), value);
}

Expr *sql_without_order(Typing *typing, Expr *both, Type type) {
    return typing_call(typing, both->pos, "sql.without order", type, &both, 1);
}
