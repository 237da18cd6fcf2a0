/* What the text extractors' arguments share with the keys of ms.csv. */
#pragma once

#include "bind/arguments.h"

/* Whether the text is one character. */
bool text_is_character(const char *text, uint32_t *point);

/* Errors from these three have no place. `name` is that of the argument or the key. */
MUST_USE Status set_row_delimiter(const char *name, const char *text, TextOptions *options);
/* `0,2-4`. Under ms.csv, a range must rise. */
MUST_USE Status set_projection(Arena *arena, const char *text, FormatCall *bound);
MUST_USE Status set_default_type(const char *name, FormatCall *bound);

/* ms_csv.c: the JSON object. */
MUST_USE Status bind_ms_csv(Binder *binder, const Node *node, FormatCall *bound);
