/* The `encoding` argument. It is recognised by how it is written, as no value has the type Encoding. */
#include <strings.h>

#include "bind/binder.h"

typedef struct Encoding {
    int code_page;
    const char *iconv_name;
    const char *web_name; /* for Encoding.GetEncoding */
    const char *property; /* of the class Encoding, or "" */
} Encoding;

static const Encoding encodings[] = {
    {65001, "", "utf-8", "UTF8"},
    {20127, "ASCII", "us-ascii", "ASCII"},
    {1200, "UTF-16LE", "utf-16", "Unicode"},
    {1201, "UTF-16BE", "unicodeFFFE", "BigEndianUnicode"},
    {12000, "UTF-32LE", "utf-32", "UTF32"},
    {12001, "UTF-32BE", "utf-32BE", ""},
    {1250, "CP1250", "windows-1250", ""},
    {1251, "CP1251", "windows-1251", ""},
    {1252, "CP1252", "windows-1252", ""},
    {1253, "CP1253", "windows-1253", ""},
    {1254, "CP1254", "windows-1254", ""},
    {1255, "CP1255", "windows-1255", ""},
    {1256, "CP1256", "windows-1256", ""},
    {1257, "CP1257", "windows-1257", ""},
    {1258, "CP1258", "windows-1258", ""},
    {28591, "ISO-8859-1", "latin1", "Latin1"},
    {28592, "ISO-8859-2", "latin2", ""},
    {28605, "ISO-8859-15", "latin9", ""},
};

static Status bind_property(const Node *node, const char **name) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        *name = encodings[i].iconv_name;
        if (strcmp(encodings[i].property, node->text) == 0) return STATUS_OK;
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
    for (const Encoding *encoding = encodings; encoding < encodings + COUNT_OF(encodings); encoding++) {
        *name = encoding->iconv_name;
        bool is_named =
            text && *text && (strcasecmp(text, encoding->web_name) == 0 || strcasecmp(text, *name) == 0);
        if (is_named || encoding->code_page == code_page.i64) return STATUS_OK;
    }
    if (!text) text = arena_printf(binder->arena, "%d", (int)code_page.i64);
    return status_hint(
        compile_error(argument->pos, "the encoding %s is unknown, or not supported yet",
                      quote_value(text, strlen(text)).text),
        "there are UTF-8, UTF-16, UTF-32, ASCII, ISO-8859-1, -2 and -15, and code pages 1250 to 1258");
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
