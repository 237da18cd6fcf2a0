/* Values of the Data Accelerator dialect -> text: as CAST spells them, and as JSON. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "column/print.h"

typedef enum Spelling {
    SPELL_CAST,      /* 2.5E7, NaN, 2024-02-29 23:44:59.5, [1, null], {a -> 1}, and {1, a} for a struct */
    SPELL_JSON,      /* for sinks: "NaN", "2024-02-29T23:44:59.500Z", {"a":1,"b":null} */
    SPELL_TO_JSON,   /* the same, without a struct's null fields, and with times cut to milliseconds */
    SPELL_BARE,      /* SPELL_JSON, without the quotes around a value that is not nested */
    SPELL_USQL_JSON, /* as Outputters.Json() writes the types of U-SQL */
} Spelling;

static inline bool spelling_has_quotes(Spelling spelling) {
    return spelling != SPELL_CAST && spelling != SPELL_BARE;
}

/* The text of each value, of any type, as a vector of strings. A null stays null. The result may share the
 * memory of `values`, and lives as long as that and the arena do. */
MUST_USE Status spell_column(Spelling spelling, Type type, const Vector *values, size_t rows, Arena *arena,
                             Vector *texts);

/* Appends the text of one value, which for a null is `null`. */
MUST_USE Status spell_value(Spelling spelling, Type type, Value value, Buffer *out);

/* Whether the text of every value fits a Cell: a boolean, a number, a time or a Guid. */
static inline bool spelling_fits_cell(TypeId type) {
    return type > TYPE_NONE && type < TYPE_STRING && type != TYPE_CHAR;
}

/* For such a type. Cell i goes to cells[i * stride], and a null is `null`. */
void spell_cells(Spelling spelling, Type type, const Vector *values, size_t rows, Cell *cells, size_t stride);

/* buffer_reserve, within the budget. */
MUST_USE Status make_text_room(Buffer *out, size_t room);
