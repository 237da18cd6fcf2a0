/* The `encoding` argument. It is recognised by how it is written. */
#include "bind/binder.h"
#include "expr/encoding.h"

static Status bind_property(const Node *node, const char **name) {
    const Encoding *encoding = encoding_of_property(node->text);
    if (encoding) {
        *name = encoding->iconv_name;
        return STATUS_OK;
    }
    if (strcmp(node->text, "UTF7") == 0)
        return compile_error(node->pos, "Encoding.UTF7 is not supported yet");
    return status_hint(
        compile_error(node->pos, "Encoding.%s is not an encoding that files can have", node->text),
        "write UTF8, [ASCII], Unicode, BigEndianUnicode, UTF32 or GetEncoding(1252)");
}

static Status bind_get_encoding(Binder *binder, const Node *argument, const char **name) {
    Expr *expr;
    Value code_page = {0};
    const char *text = NULL;
    TRY(bind_expression(binder, &(Scope){0}, argument, &expr));
    if (expr->type.id == TYPE_STRING)
        TRY(bind_constant_text(binder, argument, &text));
    else
        TRY(bind_constant(binder, argument, type_of(TYPE_INT), &code_page));
    const Encoding *encoding = text ? encoding_named(text) : encoding_of_code_page(code_page.i64);
    if (encoding) {
        *name = encoding->iconv_name;
        return STATUS_OK;
    }
    if (!text) text = arena_printf(binder->arena, "%d", (int)code_page.i64);
    return status_hint(compile_error(argument->pos, "the encoding %s is unknown, or not supported yet",
                                     quote_value(text, strlen(text)).text),
                       KNOWN_ENCODINGS);
}

Status bind_encoding(Binder *binder, const Node *node, const char **name) {
    *name = "";
    if (node->kind == NODE_LITERAL && node->literal.type == TYPE_NONE) return STATUS_OK;
    const char *owner = node->kind == NODE_MEMBER || node->kind == NODE_METHOD
                            ? dotted_name(binder, node->children[0])
                            : NULL;
    if (owner && strcmp(owner, "Encoding") == 0) {
        if (node->kind == NODE_MEMBER) return bind_property(node, name);
        if (strcmp(node->text, "GetEncoding") == 0 && node->child_count == 2)
            return bind_get_encoding(binder, node->children[1], name);
    }
    return compile_error(node->pos,
                         "an encoding must be written like Encoding.UTF8 or Encoding.GetEncoding(1252)");
}
