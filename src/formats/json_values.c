#include "formats/json_values.h"

#include <utf8proc.h>

#include "base/memory.h"
#include "column/datetime_parse.h"
#include "column/half_pair.h"
#include "column/json_strings.h"
#include "column/map.h"
#include "column/number_parse.h"
#include "column/parse.h"
#include "column/shape.h"
#include "formats/survey.h"

typedef struct Converter {
    const FileColumn *column;
    const FileFormat *format;
    Arena *arena;
} Converter;

/* Each step of a conversion cuts `values->count` down to the first value that it refuses, and says why. A
 * later step sees only the values before that, so its error takes the place of an earlier step's. */
static Status convert(const Converter *converter, JsonValues *values, Type type, Vector *out);

static JsonSpan span_at(const JsonValues *values, size_t index) {
    return values->spans[index * values->stride];
}

static const char *advice(const char *text, JsonSpan span, Type type) {
    JsonKind kind = span.kind;
    if (kind == JSON_MISSING)
        return "keys must match in case too; to read a missing one as null, give the type a '?'";
    if (kind == JSON_NIL) return "to read it as null, give the type a '?'";
    if (kind == JSON_MEMBERS)
        return "extract it as a string or a SQL.MAP, or name a field inside it, as in [a.b]";
    if (kind == JSON_LIST) return "extract it as a string or a SQL.ARRAY";
    if (kind == JSON_NUMBER && type_is_integer(type.id))
        return "an integer has no point or exponent, and must fit its type; long, decimal and double hold "
               "more";
    if (type.id == TYPE_DATETIME &&
        parse_datetime(json_bytes(text, span), json_length(span), DAY_FIRST, 0, &(uint64_t){0}))
        return "dates are read month first; extract this one as a string, and use DateTime.ParseExact";
    if (type.id == TYPE_DATETIME && kind == JSON_NUMBER)
        return "a number is no date; extract it as a long, and add it to its epoch, as AddSeconds does";
    return "correct the value, or extract it as a string";
}

static Status refuse(const Converter *converter, JsonValues *values, size_t index, Type type) {
    const FileColumn *column = converter->column;
    JsonSpan span = span_at(values, index);
    values->count = index;
    Status status = run_error("column '%s' (%s): %s%s%s%s", column->name, type_name(column->type).text,
                              span.kind ? "cannot read " : "the record has no such key",
                              span.kind == JSON_MISSING ? ""
                              : span.kind == JSON_NIL
                                  ? "null"
                                  : quote_value(json_bytes(values->text, span), json_length(span)).text,
                              type_equal(type, column->type) ? "" : " as ",
                              type_equal(type, column->type) ? "" : type_name(type).text);
    return status_hint(status, "%s", advice(values->text, span, type));
}

/* A bit for each kind of value that the type can be read from. */
static unsigned kinds_for(Type type) {
    unsigned nulls = type.nullable ? 1 << JSON_MISSING | 1 << JSON_NIL : 0;
    unsigned strings = 1 << JSON_PLAIN | 1 << JSON_ESCAPED;
    switch (type.id) {
    case TYPE_STRING: return ~0u;
    case TYPE_ARRAY: return nulls | 1 << JSON_LIST;
    case TYPE_MAP: return nulls | 1 << JSON_MEMBERS;
    case TYPE_BOOL: return nulls | strings | 1 << JSON_BOOL;
    case TYPE_DATETIME:
    case TYPE_GUID:
    case TYPE_BYTES: return nulls | strings;
    default: return nulls | strings | 1 << JSON_NUMBER;
    }
}

/* Sets the nulls of `out`. */
static Status check_kinds(const Converter *converter, JsonValues *values, Type type, Vector *out) {
    const JsonValues all = *values;
    uint8_t *restrict nulls = (uint8_t *)arena_bytes(converter->arena, all.count);
    unsigned seen = 0, allowed = kinds_for(type);
    for (size_t i = 0; i < all.count; i++) {
        JsonKind kind = span_at(&all, i).kind;
        seen |= 1 << kind;
        nulls[i] = kind <= JSON_NIL;
    }
    if (seen & (1 << JSON_MISSING | 1 << JSON_NIL)) out->nulls = nulls;
    for (size_t i = 0; seen & ~allowed; i++)
        if (!(allowed >> span_at(&all, i).kind & 1)) return refuse(converter, values, i, type);
    return STATUS_OK;
}

static void convert_strings(const Converter *converter, const JsonValues values, Str *restrict out) {
    for (size_t i = 0; i < values.count; i++) {
        JsonSpan span = span_at(&values, i);
        span.end = span.kind <= JSON_NIL ? span.before + 1 : span.end;
        out[i] = json_text(values.text, span, converter->arena);
    }
}

/* A string of one UTF-16 unit is that char, as the outputter writes it. */
static bool read_char(const uint8_t *text, size_t length, uint64_t *unit) {
    int32_t point;
    if (length == HALF_BYTES && text[0] == HALF_LEAD_BYTE) /* utf8proc refuses half of a surrogate pair */
        point = 0xD000 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F);
    else if (length == 0 || length > 3 || utf8proc_iterate(text, (ssize_t)length, &point) != (ssize_t)length)
        return false;
    *unit = point;
    return true;
}

static bool convert_one(const Converter *converter, const char *text, JsonSpan span, Vector *out, size_t at) {
    Str s = json_text(text, span, converter->arena);
    Value value = {0};
    if (converter->format->is_flow && out->type == TYPE_DOUBLE) /* what is too large is an infinity */
        return parse_real(TYPE_DOUBLE, REAL_RULES_PARSE, str_bytes(&s), str_length(&s), &out->f64[at]) ==
               PARSE_OK;
    bool is_char = out->type == TYPE_CHAR && json_is_string(span.kind) &&
                   read_char((const uint8_t *)str_bytes(&s), str_length(&s), &value.u64);
    if (!is_char && !parse_value(out->type, str_bytes(&s), str_length(&s), converter->format->text.today,
                                 converter->arena, &value))
        return false;
    vector_set(out, at, value);
    return true;
}

/* Moves the first `count` values of `part` to the rows that are not null. */
ALWAYS_INLINE void spread(Vector part, size_t count, size_t rows, size_t words) {
    for (size_t row = rows; row-- > 0;) {
        uint64_t keep = (uint64_t)part.nulls[row] - 1;
        count += keep;
        for (size_t w = 0; w < words; w++) part.u64[row * words + w] = part.u64[count * words + w] & keep;
    }
}

/* Of at most BATCH_ROWS values. Nulls are left out first, as they would slow parse_column down. Returns how
 * many convert. */
static size_t parse_chunk(const Converter *converter, const JsonValues chunk, Vector part) {
    uint32_t marks[2 * BATCH_ROWS], rows[BATCH_ROWS], others[BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < chunk.count; row++) {
        JsonSpan span = span_at(&chunk, row);
        marks[2 * count] = span.before;
        marks[2 * count + 1] = span.end;
        rows[count] = row;
        count += span.kind > JSON_NIL;
    }
    size_t other_count = count;
    if (part.type == TYPE_CHAR)
        for (size_t i = 0; i < count; i++) others[i] = i;
    else if (count > 0)
        other_count = parse_column(&(FieldColumn){chunk.text, marks, marks + 1, 2, count}, &part, others);
    if (count < chunk.count && holds_text(part.type)) spread(part, count, chunk.count, 2);
    if (count < chunk.count && !holds_text(part.type)) spread(part, count, chunk.count, 1);
    for (size_t i = 0; i < other_count; i++) {
        size_t row = rows[others[i]];
        if (!convert_one(converter, chunk.text, span_at(&chunk, row), &part, row)) return row;
    }
    return chunk.count;
}

static Status convert_scalars(const Converter *converter, JsonValues *values, Type type, Vector *out) {
    for (size_t first = 0; first < values->count; first += BATCH_ROWS) {
        JsonValues chunk = {values->text, values->spans + first * values->stride, values->stride,
                            MIN(BATCH_ROWS, values->count - first)};
        size_t good = parse_chunk(converter, chunk, vector_from(out, first));
        if (good < chunk.count) return refuse(converter, values, first + good, type);
    }
    return STATUS_OK;
}

/* The items of a column of arrays or maps, one after another. In maps, a key stands before each. */
typedef struct Items {
    Buffer spans;
    size_t parts;   /* spans for each item */
    size_t *firsts; /* for each collection, and one more */
    Arena scratch;
} Items;

static Status gather_items(JsonValues *values, Items *items) {
    size_t count = 0, asked = 64 * KIB;
    for (size_t i = 0; i < values->count; i++) {
        items->firsts[i] = count;
        if (span_at(values, i).kind <= JSON_NIL) continue;
        JsonItems walk = json_items(values->text, span_at(values, i));
        for (JsonSpan found[2]; json_next_item(&walk, items->parts == 2 ? found : NULL, found + 1); count++) {
            buffer_append(&items->spans, found + 2 - items->parts, items->parts * sizeof *found);
            if (LIKELY(items->spans.size < asked)) continue;
            asked *= 2;
            /* For the spans, their vectors and what is packed of those. */
            Status status = memory_ask(4 * asked, "the items of JSON arrays and objects");
            if (!status.error) continue;
            values->count = i;
            return status;
        }
    }
    items->firsts[values->count] = count;
    return STATUS_OK;
}

static Status pack_items(const Converter *converter, JsonValues *values, Items *items, const Vector *parts,
                         Str *out) {
    for (size_t i = 0; i < values->count; i++) {
        size_t first = items->firsts[i], count = items->firsts[i + 1] - first;
        arena_reset(&items->scratch);
        Status status =
            items->parts == 2 && span_at(values, i).kind > JSON_NIL
                ? map_pack(parts, parts + 1, first, count, &items->scratch, converter->arena, &out[i])
                : array_pack(parts, first, count, converter->arena, &out[i]);
        if (!status.error) continue;
        values->count = i;
        return status;
    }
    return STATUS_OK;
}

static Status convert_collections(const Converter *converter, JsonValues *values, Type type, Str *out) {
    Items items = {.parts = type_part_count(type), ARENA_ARRAY(converter->arena, size_t, values->count + 1)};
    Status status = gather_items(values, &items);
    JsonValues inner = {values->text, NULL, items.parts, items.firsts[values->count]};
    Vector parts[2];
    for (size_t p = 0; p < items.parts; p++) {
        inner.spans = (const JsonSpan *)items.spans.bytes;
        if (inner.count > 0) inner.spans += p;
        status = status_first(convert(converter, &inner, type_part(type, p), &parts[p]), status);
    }
    while (items.firsts[values->count] > inner.count) values->count--;
    status = status_first(pack_items(converter, values, &items, parts, out), status);
    buffer_free(&items.spans);
    arena_free(&items.scratch);
    return status;
}

static Status convert(const Converter *converter, JsonValues *values, Type type, Vector *out) {
    *out = vector_new(type.id, values->count, converter->arena);
    Status status = check_kinds(converter, values, type, out);
    if (type.id == TYPE_ARRAY || type.id == TYPE_MAP)
        return status_first(convert_collections(converter, values, type, out->str), status);
    if (type.id != TYPE_STRING) return status_first(convert_scalars(converter, values, type, out), status);
    convert_strings(converter, *values, out->str);
    return status;
}

static bool fits_guess(const Converter *converter, const char *text, JsonSpan span) {
    TypeId type = converter->column->type.id;
    if (span.kind <= JSON_NIL) return true;
    if (converter->column->guess == GUESS_EMPTY) return false;
    if (type == TYPE_BOOL) return span.kind == JSON_BOOL;
    return span.kind == JSON_NUMBER &&
           survey_type_holds(type, json_bytes(text, span), json_length(span), &converter->format->text);
}

static Status check_guess(const Converter *converter, JsonValues *values) {
    const FileColumn *column = converter->column;
    if (column->guess < GUESS_TYPE || (column->guess == GUESS_TYPE && column->type.id == TYPE_STRING))
        return STATUS_OK;
    for (size_t i = 0; i < values->count; i++)
        if (!fits_guess(converter, values->text, span_at(values, i)))
            return status_as(refuse(converter, values, i, column->type), ERROR_MISTYPED);
    return STATUS_OK;
}

Status json_convert(JsonValues values, const FileColumn *column, const FileFormat *format, Arena *arena,
                    Vector *out, size_t *good) {
    Converter converter = {column, format, arena};
    Status status = check_guess(&converter, &values);
    status = status_first(convert(&converter, &values, column->type, out), status);
    *good = values.count;
    return status;
}
