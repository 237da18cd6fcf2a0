/* JSON Lines. Values are printed a column at a time, and then laid out in rows. */
#include "base/memory.h"
#include "column/json_quote.h"
#include "column/sql_spelling.h"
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
    Spelling spelling;
} JsonWriter;

static Writer *create(const WriteSpec *spec) {
    JsonWriter *self = memory_zeroed(sizeof *self);
    size_t width = spec->column_count;
    self->base = (Writer){&json_writer_type, spec};
    self->members = ARENA_NEW(&self->arena, Member, width);
    self->step = MAX(CELLS_AT_ONCE / MAX(width, 1), 8);
    self->cells = ARENA_ARRAY(&self->arena, Cell, self->step * width);
    self->row_room = LABEL_PADDING;
    self->spelling = spec->format->is_sink ? SPELL_JSON : SPELL_USQL_JSON;
    for (size_t c = 0; c < width; c++) {
        const FileColumn *column = &spec->columns[c];
        Str name = str_keep(str_view(column->name, strlen(column->name)), &self->arena);
        char *label = arena_zeroed(&self->arena, json_string_room(&name) + LABEL_PADDING);
        char *end = json_put_string(label + 1, &name);
        *label = c == 0 ? '{' : ',';
        *end++ = ':';
        Form form = spelling_fits_cell(column->type.id) ? FORM_CELL
                    : column->type.id == TYPE_STRING    ? FORM_STRING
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
    memory_free(self);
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
    if (vector_is_null(&member->values, row)) return mempcpy(out, "null", 4);
    return member->form == FORM_JSON ? mempcpy(out, str_bytes(s), str_length(s)) : json_put_string(out, s);
}

static Status add_rows(JsonWriter *self, size_t first, size_t count, Buffer *out) {
    const Member *members = self->members;
    size_t width = self->base.spec->column_count, room = count * self->row_room;
    for (size_t c = 0; c < width; c++) {
        Vector rest = vector_from(&members[c].values, first);
        if (members[c].form == FORM_CELL)
            spell_cells(self->spelling, self->base.spec->columns[c].type, &rest, count, self->cells + c,
                        width);
        if (members[c].form == FORM_JSON) room += str_long_bytes(rest.str, count);
        if (members[c].form == FORM_STRING)
            for (size_t row = 0; row < count; row++) room += json_string_room(&rest.str[row]);
    }
    TRY(make_text_room(out, room));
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
            TRY(spell_column(self->spelling, writer->spec->columns[c].type, &batch->columns[c], batch->rows,
                             &self->scratch, &member->values));
    }
    for (size_t first = 0; first < batch->rows; first += self->step)
        TRY(add_rows(self, first, MIN(self->step, batch->rows - first), out));
    return STATUS_OK;
}

const WriterType json_writer_type = {create, destroy, write_rows};
