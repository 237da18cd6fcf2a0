/* The arguments of the text formats, and what they share with the keys of ms.csv. */
#pragma once

#include "bind/formats.h"

/* The users of parameters. */
enum {
    READS_TEXT = 1,
    READS_CSV = 2, /* or TSV */
    READS_MS_CSV = 4,
    WRITES_TEXT = 8,
    WRITES_CSV = 16,
    TAKES_NONE = 32,
    READS = READS_TEXT | READS_CSV,
    WRITES = WRITES_TEXT | WRITES_CSV,
};

/* `user` is one of those bits. */
ParameterTable text_parameters(uint32_t user);
/* `bound` has the format's defaults. */
MUST_USE Status bind_text_arguments(Binder *binder, const Node *call, uint32_t user, FormatCall *bound);

/* Whether the text is one character. */
bool text_is_character(const char *text, uint32_t *point);

/* Errors from these three have no place. `name` is that of the argument or the key. */
MUST_USE Status set_row_delimiter(const char *name, const char *text, TextOptions *options);
/* `0,2-4`. Under ms.csv, a range must rise. */
MUST_USE Status set_projection(Arena *arena, const char *text, FormatCall *bound);
MUST_USE Status set_default_type(const char *name, FormatCall *bound);

/* ms_csv.c: the JSON object. */
MUST_USE Status bind_ms_csv(Binder *binder, const Node *node, FormatCall *bound);
