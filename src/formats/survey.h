/* What EXTRACT * has learnt of its files: the names of their columns, and the types that hold every value
 * that was seen. A zeroed Survey is empty and ready. */
#pragma once

#include "base/buffer.h"
#include "base/lookup.h"
#include "formats/format.h"

typedef struct SeenColumn {
    const char *name;
    bool has_value;   /* that is not null */
    uint32_t misfits; /* a bit for each TypeId that some value has ruled out */
    Type stated;      /* by a file that has a schema, or else TYPE_NONE */
} SeenColumn;

typedef struct Survey {
    Arena arena;
    size_t count;
    SeenColumn *columns; /* in the order in which they were met */
    Lookup by_name;
    bool ignores_case; /* of names, as text headers do; set before the first column */
    /* The input of a flow has no columns here, and `count` is of the extents that showed something new. */
    Buffer news;               /* of the last extent, as json_schema_save gives them */
    struct JsonSchema *nested; /* what survey_merge adds those to. It is not the survey's to free */
} Survey;

void survey_free(Survey *survey);

/* The index of the column with this name, which is added if it is new. */
size_t survey_column(Survey *survey, const char *name, size_t length);
/* Takes in a value that is not null, as text without its quotes. */
void survey_value(SeenColumn *column, const char *text, size_t length, const TextOptions *options);
/* Whether survey_value would leave this type in the running. */
bool survey_type_holds(TypeId type, const char *text, size_t length, const TextOptions *options);
/* For a finite double that was read from the text: whether the text is not zero, and is the number that
 * printing it gives. */
bool survey_double_prints_back(double value, const char *text, size_t length);
/* The stated type; or else the first of bool?, long?, double?, decimal?, DateTime? and string that is left.
 */
Type survey_type(const SeenColumn *column);

/* Appends a form with no pointers in it, which another rank can merge into its own survey. */
void survey_save(const Survey *survey, Buffer *out);
void survey_merge(Survey *survey, const char *saved, size_t size);
