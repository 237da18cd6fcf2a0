/* The `encoding` argument: any constant of the type Encoding. */
#include "bind/binder.h"
#include "expr/encoding.h"

Status bind_encoding(Binder *binder, const Node *node, const char **name) {
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_ENCODING), &value));
    *name = value.is_null ? "" : encoding_of_value(&value.str)->iconv_name;
    return STATUS_OK;
}
