/* The `encoding` argument: any constant of the type Encoding. */
#include "bind/binder.h"
#include "expr/encoding.h"

Status bind_encoding(Binder *binder, const Node *node, const char **name) {
    const char *written = node->kind == NODE_MEMBER ? dotted_name(binder, node) : NULL;
    *name = "UTF-7"; /* which only files can have */
    if (written && word_is_among(written, " Encoding.UTF7 System.Text.Encoding.UTF7 ")) return STATUS_OK;
    if (written && word_is_among(written, " Encoding.Default System.Text.Encoding.Default "))
        return status_hint(compile_error(node->pos, "Encoding.Default depends on the machine"),
                           "name the encoding, as in Encoding.UTF8 or Encoding.GetEncoding(1252)");
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_ENCODING), &value));
    *name = value.is_null ? "" : encoding_of_value(&value.str)->iconv_name;
    return STATUS_OK;
}
