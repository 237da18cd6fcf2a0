/* CAST, and the types of Spark SQL. */
#include "column/decimal.h"
#include "syntax/sql_parser.h"

enum { DEFAULT_PRECISION = 10 };

static const struct {
    const char *words, *name;
    TypeId id;
} types[] = {
    {" BOOLEAN ", "boolean", TYPE_BOOL},
    {" TINYINT BYTE ", "tinyint", TYPE_SBYTE},
    {" SMALLINT SHORT ", "smallint", TYPE_SHORT},
    {" INT INTEGER ", "int", TYPE_INT},
    {" BIGINT LONG ", "bigint", TYPE_LONG},
    {" FLOAT REAL ", "float", TYPE_FLOAT},
    {" DOUBLE ", "double", TYPE_DOUBLE},
    {" DECIMAL DEC NUMERIC ", "decimal", TYPE_DECIMAL},
    {" STRING VARCHAR CHAR ", "string", TYPE_STRING},
    {" DATE ", "date", TYPE_DATETIME},
    {" TIMESTAMP ", "timestamp", TYPE_DATETIME},
    {" ARRAY ", "array", TYPE_ARRAY},
    {" MAP ", "map", TYPE_MAP},
    {" STRUCT ", "struct", TYPE_STRUCT},
};

static Status parse_sql_type(Parser *parser, WrittenType *type, Buffer *text);

static Status parse_size(Parser *parser, int *size) {
    if (parser->token.literal.type != TYPE_INT) return expected(parser, "a whole number");
    *size = (int)parser->token.literal.value.i64;
    advance(parser);
    return STATUS_OK;
}

/* digits := ['(' precision [',' scale] ')'] */
static Status parse_digits(Parser *parser, WrittenType *type, Buffer *text) {
    SourcePos pos = here(parser);
    type->precision = DEFAULT_PRECISION;
    if (take(parser, "(")) {
        TRY(parse_size(parser, &type->precision));
        if (take(parser, ",")) TRY(parse_size(parser, &type->scale));
        TRY(expect(parser, ")"));
    }
    buffer_printf(text, "(%d,%d)", type->precision, type->scale);
    if (type->precision < 1 || type->precision > DECIMAL_MAX_SCALE)
        return compile_error(pos, "the precision of a decimal must be from 1 to 28, not %d", type->precision);
    if (type->scale <= type->precision) return STATUS_OK;
    return compile_error(pos, "the scale of a decimal cannot be above its precision");
}

/* parts := '<' type '>' | '<' type ',' type '>' | '<' name [':'] type {',' name [':'] type} '>' */
static Status parse_parts(Parser *parser, WrittenType *type, Buffer *text) {
    TRY(expect(parser, "<"));
    TRY(descend(parser));
    for (bool more = true; more;) {
        buffer_printf(text, type->part_count ? "," : "<");
        Name field = {0};
        if (type->id == TYPE_STRUCT) {
            TRY(parse_name(parser, "a field's name", &field));
            take(parser, ":");
            buffer_printf(text, "%s:", field.text);
        }
        WrittenType part = {.field = field.text};
        TRY(parse_sql_type(parser, &part, text));
        ARENA_PUSH(parser->arena, type->parts, type->part_count, part);
        more = type->id == TYPE_STRUCT ? at(parser, ",") : type->id == TYPE_MAP && type->part_count == 1;
        if (more) TRY(expect(parser, ","));
    }
    parser->depth--;
    buffer_printf(text, ">");
    return expect(parser, ">");
}

static Status parse_sql_type(Parser *parser, WrittenType *type, Buffer *text) {
    size_t i = 0;
    while (i < COUNT_OF(types) && !token_is_among(&parser->token, types[i].words)) i++;
    if (i == COUNT_OF(types))
        return status_hint(
            expected(parser, "a type"),
            "the types are boolean, tinyint, smallint, int, bigint, float, "
            "double, decimal(p,s), string, date, timestamp, array<T>, map<K,V> and struct<name:T>");
    type->id = types[i].id;
    type->is_date = at(parser, "DATE");
    advance(parser);
    buffer_printf(text, "%s", types[i].name);
    if (type->id == TYPE_DECIMAL) return parse_digits(parser, type, text);
    if (type->id > TYPE_STRING) return parse_parts(parser, type, text);
    if (type->id != TYPE_STRING || !take(parser, "(")) return STATUS_OK;
    TRY(parse_size(parser, &(int){0})); /* a cast heeds no length */
    return expect(parser, ")");
}

/* cast := CAST '(' expression AS type ')' */
Status parse_sql_cast(Parser *parser, Node **node) {
    Name name = take_text(parser);
    TRY(expect(parser, "("));
    TRY(parse_inner_expression(parser, node));
    TRY(expect(parser, "AS"));
    WrittenType *type = ARENA_NEW(parser->arena, WrittenType, 1);
    Buffer text = {0};
    Status status = parse_sql_type(parser, type, &text);
    if (!status.error) name.text = arena_text(parser->arena, text.bytes, text.size);
    buffer_free(&text);
    TRY(status);
    TRY(expect(parser, ")"));
    TRY(make_node(parser, NODE_CAST, name, NODES(*node), node));
    (*node)->type = type;
    return STATUS_OK;
}
