#include "column/sql_spelling.h"

#include <utf8proc.h>

#include "base/memory.h"
#include "column/bytes.h"
#include "column/collection.h"
#include "column/json_quote.h"
#include "column/shape.h"

#define PURPOSE "the text of a value"
enum { CELLS_AT_ONCE = 256 };

Status make_text_room(Buffer *out, size_t room) {
    if (room >= out->capacity - out->size) TRY(memory_ask(room, PURPOSE));
    buffer_reserve(out, room);
    return STATUS_OK;
}

ALWAYS_INLINE void add_mark(const char *mark, Buffer *out) { buffer_append(out, mark, strlen(mark)); }

static void add_comma(Spelling spelling, Buffer *out) {
    memcpy(buffer_reserve(out, 2), ", ", 2);
    out->size += 1 + (spelling == SPELL_CAST);
}

static Status add_string(Spelling spelling, const Str *s, Buffer *out) {
    bool has_quotes = spelling_has_quotes(spelling);
    TRY(make_text_room(out, has_quotes ? json_string_room(s) : str_length(s)));
    if (has_quotes)
        out->size = json_put_string(out->bytes + out->size, s) - out->bytes;
    else
        buffer_append(out, str_bytes(s), str_length(s));
    return STATUS_OK;
}

static Status add_char(Spelling spelling, uint64_t unit, Buffer *out) {
    char text[16] = {0};
    Str s = str_view_padded(text, utf8proc_encode_char((int32_t)unit, (uint8_t *)text));
    return add_string(spelling, &s, out);
}

static Status add_bytes(const Str *bytes, Buffer *out) {
    TRY(make_text_room(out, 2 * str_length(bytes) + 2));
    add_mark("\"", out);
    out->size = hex_write(str_bytes(bytes), str_length(bytes), true, out->bytes + out->size) - out->bytes;
    add_mark("\"", out);
    return STATUS_OK;
}

static Status add_cell(Spelling spelling, Type type, Value value, Buffer *out) {
    TRY(make_text_room(out, sizeof(Cell)));
    Cell *cell = (Cell *)(out->bytes + out->size);
    spell_cells(spelling, type, &(Vector){type.id, .data = &value.str}, 1, cell, 1);
    out->size += cell->length;
    return STATUS_OK;
}

/* In JSON, the text of a key that is no string is put in one. */
static Status add_key(Spelling spelling, Type type, Value key, Buffer *out) {
    size_t start = out->size;
    TRY(spell_value(spelling, type, key, out));
    if (spelling == SPELL_CAST) {
        add_mark(" -> ", out);
        return STATUS_OK;
    }
    Status status = STATUS_OK;
    if (out->bytes[start] != '"') {
        Arena arena = {0};
        Str text = str_keep(str_view(out->bytes + start, out->size - start), &arena);
        out->size = start;
        status = add_string(spelling, &text, out);
        arena_free(&arena);
    }
    add_mark(":", out);
    return status;
}

static Status add_collection(Spelling spelling, Type type, const Str *collection, Buffer *out) {
    bool is_map = type.id == TYPE_MAP;
    ArrayView items = array_open(collection), keys = items;
    if (is_map && items.count > 0) {
        Str parts[2] = {array_str(&items, 0), array_str(&items, 1)};
        keys = array_open(&parts[0]);
        items = array_open(&parts[1]);
    }
    Type key = type_part(type, 0), item = type_part(type, is_map);
    buffer_append(out, is_map ? "{" : "[", 1);
    for (size_t i = 0; i < items.count; i++) {
        if (i > 0) add_comma(spelling, out);
        if (is_map) TRY(add_key(spelling, key, array_item(&keys, i, key.id), out));
        TRY(spell_value(spelling, item, array_item(&items, i, item.id), out));
    }
    buffer_append(out, is_map ? "}" : "]", 1);
    return STATUS_OK;
}

static Status add_field_name(const char *name, Buffer *out) {
    size_t length = strlen(name);
    TRY(make_text_room(out, strlen("\\u0000") * length + COPY_PADDING));
    char *end = json_put_hard_text(mempcpy(out->bytes + out->size, "\"", 1), name, length);
    out->size = (char *)mempcpy(end, "\":", 2) - out->bytes;
    return STATUS_OK;
}

static Status add_struct(Spelling spelling, Type type, const Str *value, Buffer *out) {
    ArrayView fields = array_open(value);
    add_mark("{", out);
    for (size_t i = 0, written = 0; i < fields.count; i++) {
        Type part = type_part(type, i);
        Value field = array_item(&fields, i, part.id);
        if (spelling == SPELL_TO_JSON && (field.is_null || part.id == TYPE_NONE)) continue;
        if (written++ > 0) add_comma(spelling, out);
        if (spelling != SPELL_CAST) TRY(add_field_name(type_field_name(type, i), out));
        TRY(spell_value(spelling, part, field, out));
    }
    add_mark("}", out);
    return STATUS_OK;
}

Status spell_value(Spelling spelling, Type type, Value value, Buffer *out) {
    Spelling inside = spelling == SPELL_BARE ? SPELL_JSON : spelling;
    switch (value.is_null ? TYPE_NONE : type.id) {
    case TYPE_NONE: add_mark("null", out); return STATUS_OK;
    case TYPE_STRING: return add_string(spelling, &value.str, out);
    case TYPE_CHAR: return add_char(spelling, value.u64, out);
    case TYPE_BYTES: return add_bytes(&value.str, out);
    case TYPE_ARRAY:
    case TYPE_MAP: return add_collection(inside, type, &value.str, out);
    case TYPE_STRUCT: return add_struct(inside, type, &value.str, out);
    default: return add_cell(spelling, type, value, out);
    }
}

static void spell_by_cells(Spelling spelling, Type type, const Vector *values, size_t rows, Arena *arena,
                           Str *texts) {
    Cell cells[CELLS_AT_ONCE];
    for (size_t first = 0; first < rows; first += CELLS_AT_ONCE) {
        size_t count = MIN(rows - first, CELLS_AT_ONCE);
        Vector rest = vector_from(values, first);
        spell_cells(spelling, type, &rest, count, cells, 1);
        for (size_t i = 0; i < count; i++)
            texts[first + i] = str_keep(
                str_view_padded(cells[i].text, vector_is_null(&rest, i) ? 0 : cells[i].length), arena);
    }
}

static Status spell_by_values(Spelling spelling, Type type, const Vector *values, size_t rows, Arena *arena,
                              Str *texts, Buffer *text) {
    buffer_reserve(text, 0);
    for (size_t row = 0; row < rows; row++) {
        text->size = 0;
        if (!vector_is_null(values, row)) TRY(spell_value(spelling, type, vector_get(values, row), text));
        if (text->size > KIB) TRY(memory_ask(text->size, PURPOSE));
        texts[row] = str_keep(str_view_padded(text->bytes, text->size), arena);
    }
    return STATUS_OK;
}

Status spell_column(Spelling spelling, Type type, const Vector *values, size_t rows, Arena *arena,
                    Vector *texts) {
    const Vector given = *values; /* which may be `texts` */
    if (type.id == TYPE_NONE) {
        *texts = vector_repeat(TYPE_STRING, (Value){.is_null = true}, rows, arena);
        return STATUS_OK;
    }
    *texts = given;
    if (type.id == TYPE_STRING && !spelling_has_quotes(spelling)) return STATUS_OK;
    *texts = vector_new(TYPE_STRING, rows, arena);
    texts->nulls = given.nulls;
    if (spelling_fits_cell(type.id)) {
        spell_by_cells(spelling, type, &given, rows, arena, texts->str);
        return STATUS_OK;
    }
    Buffer text = {0};
    Status status = spell_by_values(spelling, type, &given, rows, arena, texts->str, &text);
    buffer_free(&text);
    return status;
}
