/* Outputters.Json(), as a WriterType. Values are printed a column at a time, and then laid out in rows. */
#include <utf8proc.h>

#include "base/memory.h"
#include "column/bytes.h"
#include "column/collection.h"
#include "column/order.h"
#include "column/print.h"
#include "column/shape.h"
#include "formats/json_strings.h"
#include "formats/writer.h"

enum { CELLS_AT_ONCE = 512, LABEL_PADDING = 32 }; /* cells stay in the first-level cache */

typedef enum Form { FORM_CELL, FORM_STRING, FORM_JSON } Form;

typedef struct Member {
    const char *label; /* `{"name":` or `,"name":`, and LABEL_PADDING */
    size_t label_size;
    Form form;
    Vector values; /* of the batch; for FORM_JSON, their text */
} Member;

typedef struct JsonWriter {
    Writer base;
    Arena arena, scratch;
    Member *members;
    size_t step; /* rows at once */
    Cell *cells;
    size_t row_room; /* for all but strings */
    Buffer text;
} JsonWriter;

static bool is_printed(TypeId type) { return type < TYPE_STRING && type != TYPE_CHAR; }

static Writer *create(const WriteSpec *spec) {
    JsonWriter *self = memory_zeroed(sizeof *self);
    size_t width = spec->column_count;
    self->base = (Writer){&json_writer_type, spec};
    self->members = ARENA_NEW(&self->arena, Member, width);
    self->step = MAX(CELLS_AT_ONCE / MAX(width, 1), 8);
    self->cells = ARENA_ARRAY(&self->arena, Cell, self->step * width);
    self->row_room = LABEL_PADDING;
    for (size_t c = 0; c < width; c++) {
        const FileColumn *column = &spec->columns[c];
        Str name = str_keep(str_view(column->name, strlen(column->name)), &self->arena);
        char *label = arena_zeroed(&self->arena, json_string_room(&name) + LABEL_PADDING);
        char *end = json_put_string(label + 1, &name);
        *label = c == 0 ? '{' : ',';
        *end++ = ':';
        Form form = is_printed(column->type.id)      ? FORM_CELL
                    : column->type.id == TYPE_STRING ? FORM_STRING
                                                     : FORM_JSON;
        self->members[c] = (Member){label, end - label, form};
        self->row_room += (end - label) + sizeof(Cell);
    }
    return &self->base;
}

static void destroy(Writer *writer) {
    JsonWriter *self = (JsonWriter *)writer;
    arena_free(&self->arena);
    arena_free(&self->scratch);
    buffer_free(&self->text);
    memory_free(self);
}

static void quote_cell(Cell *cell) {
    memmove(cell->text + 1, cell->text, sizeof cell->text - 1);
    cell->text[0] = cell->text[cell->length + 1] = '"';
    cell->length += 2;
}

/* From the spelling of text files to that of JSON. */
static void print_cells(const Vector *vector, size_t rows, Cell *cells, size_t stride) {
    static const Cell null = {"null", 4};
    print_column(vector, rows, cells, stride);
    if (vector->type == TYPE_BOOL)
        for (size_t row = 0; row < rows; row++) cells[row * stride].text[0] |= 0x20;
    if (vector->type == TYPE_DATETIME || vector->type == TYPE_GUID)
        for (size_t row = 0; row < rows; row++) quote_cell(&cells[row * stride]);
    if (type_is_real(vector->type))
        for (size_t row = 0; row < rows; row++)
            if (UNLIKELY((vector->u64[row] & ~SIGN_BIT) >= REAL_INFINITY_BITS))
                quote_cell(&cells[row * stride]);
    for (size_t row = 0; vector->nulls && row < rows; row++)
        if (vector->nulls[row]) cells[row * stride] = null;
}

static Status make_room(Buffer *out, size_t room) {
    if (room >= out->capacity - out->size) TRY(memory_ask(room, "the text of an output"));
    buffer_reserve(out, room);
    return STATUS_OK;
}

static Status add_string(const Str *s, Buffer *out) {
    TRY(make_room(out, json_string_room(s)));
    out->size = json_put_string(out->bytes + out->size, s) - out->bytes;
    return STATUS_OK;
}

static Status add_char(uint64_t unit, Buffer *out) {
    char text[16] = {0};
    Str s = str_view_padded(text, utf8proc_encode_char((int32_t)unit, (uint8_t *)text));
    return add_string(&s, out);
}

static Status add_bytes(const Str *bytes, Buffer *out) {
    TRY(make_room(out, 2 * str_length(bytes) + 2));
    buffer_append(out, "\"", 1);
    out->size = hex_write(str_bytes(bytes), str_length(bytes), true, out->bytes + out->size) - out->bytes;
    buffer_append(out, "\"", 1);
    return STATUS_OK;
}

/* A key is always a string. */
static Status add_printed(TypeId type, Value value, bool is_key, Buffer *out) {
    Cell cell;
    print_cells(&(Vector){type, .data = &value.str}, 1, &cell, 1);
    if (is_key && cell.text[0] != '"') quote_cell(&cell);
    TRY(make_room(out, sizeof cell));
    memcpy(out->bytes + out->size, &cell, sizeof cell);
    out->size += cell.length;
    return STATUS_OK;
}

static Status add_value(Type type, Value value, bool is_key, Buffer *out);

static Status add_collection(Type type, const Str *collection, Buffer *out) {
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
        if (i > 0) buffer_append(out, ",", 1);
        if (is_map) {
            TRY(add_value(key, array_item(&keys, i, key.id), true, out));
            buffer_append(out, ":", 1);
        }
        TRY(add_value(item, array_item(&items, i, item.id), false, out));
    }
    buffer_append(out, is_map ? "}" : "]", 1);
    return STATUS_OK;
}

static Status add_value(Type type, Value value, bool is_key, Buffer *out) {
    if (value.is_null) {
        buffer_append(out, "null", 4);
        return STATUS_OK;
    }
    switch (type.id) {
    case TYPE_STRING: return add_string(&value.str, out);
    case TYPE_CHAR: return add_char(value.u64, out);
    case TYPE_BYTES: return add_bytes(&value.str, out);
    case TYPE_ARRAY:
    case TYPE_MAP: return add_collection(type, &value.str, out);
    default: return add_printed(type.id, value, is_key, out);
    }
}

/* Replaces the values with their JSON. */
static Status render(JsonWriter *self, Type type, size_t rows, Vector *values) {
    Vector texts = vector_new(TYPE_STRING, rows, &self->scratch);
    for (size_t row = 0; row < rows; row++) {
        self->text.size = 0;
        TRY(add_value(type, vector_get(values, row), false, &self->text));
        if (self->text.size > KIB) TRY(memory_ask(self->text.size, "the text of an output"));
        texts.str[row] = str_keep(str_view_padded(self->text.bytes, self->text.size), &self->scratch);
    }
    *values = texts;
    return STATUS_OK;
}

ALWAYS_INLINE char *put_member(char *out, const Member *member, size_t row, const Cell *cell) {
    memcpy(out, member->label, LABEL_PADDING);
    if (UNLIKELY(member->label_size > LABEL_PADDING)) memcpy(out, member->label, member->label_size);
    out += member->label_size;
    if (member->form == FORM_CELL) {
        memcpy(out, cell, sizeof *cell);
        return out + cell->length;
    }
    const Str *s = &member->values.str[row];
    if (member->form == FORM_JSON) return mempcpy(out, str_bytes(s), str_length(s));
    return vector_is_null(&member->values, row) ? mempcpy(out, "null", 4) : json_put_string(out, s);
}

static Status add_rows(JsonWriter *self, size_t first, size_t count, Buffer *out) {
    const Member *members = self->members;
    size_t width = self->base.spec->column_count, room = count * self->row_room;
    for (size_t c = 0; c < width; c++) {
        Vector rest = vector_from(&members[c].values, first);
        if (members[c].form == FORM_CELL) print_cells(&rest, count, self->cells + c, width);
        if (members[c].form == FORM_JSON) room += str_long_bytes(rest.str, count);
        if (members[c].form == FORM_STRING)
            for (size_t row = 0; row < count; row++) room += json_string_room(&rest.str[row]);
    }
    TRY(make_room(out, room));
    char *end = out->bytes + out->size;
    const Cell *cell = self->cells;
    for (size_t row = first; row < first + count; row++) {
        if (width == 0) *end++ = '{';
        for (size_t c = 0; c < width; c++) end = put_member(end, &members[c], row, cell++);
        end = mempcpy(end, "}\n", 2);
    }
    out->size = end - out->bytes;
    return STATUS_OK;
}

static Status write_rows(Writer *writer, const Batch *batch, Buffer *out) {
    JsonWriter *self = (JsonWriter *)writer;
    arena_reset(&self->scratch);
    for (size_t c = 0; c < writer->spec->column_count; c++) {
        Member *member = &self->members[c];
        member->values = batch->columns[c];
        if (member->form == FORM_JSON)
            TRY(render(self, writer->spec->columns[c].type, batch->rows, &member->values));
    }
    for (size_t first = 0; first < batch->rows; first += self->step)
        TRY(add_rows(self, first, MIN(self->step, batch->rows - first), out));
    return STATUS_OK;
}

const WriterType json_writer_type = {create, destroy, write_rows};
