#include "bind/csharp.h"

Status bind_declared_value(Binder *binder, Name type, const Node *node, Variable *variable) {
    Expr *value;
    if (type.text) TRY(bind_type(binder, type, &variable->type));
    TRY(bind_expression(binder, &(Scope){0}, node, &value));
    if (!type.text) variable->type = value->type;
    if (variable->type.id == TYPE_NONE)
        return compile_error(value->pos, "null alone has no type; write DECLARE %s string = null",
                             variable->name.text);
    TRY(typing_convert(&binder->typing, node->pos, value, variable->type, &value));
    return typing_constant(&binder->typing, value, &variable->value);
}
