#include "bind/sql_order.h"

#include "bind/sql_typing_internal.h"

Status sql_check_comparable(Type type, const char *what, SourcePos pos) {
    if (!type_contains(type, TYPE_MAP)) return STATUS_OK;
    return compile_error(pos, "%s cannot compare a %s, since maps have no order", what,
                         sql_type_name(type).text);
}

static Expr *call_with_type(Typing *typing, const char *name, Type result, Expr *value) {
    return typing_call(typing, value->pos, name, result,
                       EXPRS(value, sql_type_argument(typing, value->pos, value->type)));
}

Expr *sql_key_form(Typing *typing, Expr *value) {
    if (sql_is_nested(value->type)) return call_with_type(typing, "sql.nested key", value->type, value);
    return type_is_real(value->type.id) ? typing_key_form(typing, value) : value;
}

Expr *sql_order_form(Typing *typing, Expr *value) {
    if (!sql_is_nested(value->type)) return value;
    return call_with_type(typing, "sql.order form", type_of(TYPE_BYTES), value);
}

Expr *sql_with_order(Typing *typing, Expr *value) {
    return call_with_type(typing, "sql.with order", type_of(TYPE_BYTES), value);
}

Expr *sql_without_order(Typing *typing, Expr *both, Type type) {
    return typing_call(typing, both->pos, "sql.without order", type, &both, 1);
}
