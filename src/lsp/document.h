/* A text that the editor has open, and the protocol's positions in it. */
#pragma once

#include <jansson.h>

#include "bind/bind.h"

/* What the last diagnostics found. Completion takes the rowsets of the part that has not changed from here.
 */
typedef struct Checked {
    Script script;
    size_t variable_count;
    struct Variable **variables;
} Checked;

typedef struct Document {
    struct Document *next;
    Arena arena;             /* of the next three */
    const char *uri, *path;  /* the path is NULL if it is no file */
    const char *folder;      /* the data root */
    Buffer text;             /* as the editor has it, with a NUL after it */
    json_t *version;         /* may be NULL */
    bool counts_bytes;       /* a position's `character` counts those, and not UTF-16 code units */
    bool needs_diagnostics;  /* it has changed since they were sent */
    bool has_given_way;      /* a check of this text was dropped for a message */
    struct Sampled *samples; /* see samples.h */
    Checked checked;
    Arena checked_arena;
} Document;

/* The text less a byte order mark. The offsets below are in this. */
Script document_script(const Document *document);
/* Applies a TextDocumentContentChangeEvent, if it is one. */
void document_change(Document *document, const json_t *change);

/* False if it is no Position. One past the end of a line or of the text stands for that end. */
bool document_offset(const Document *document, const json_t *position, uint32_t *offset);
json_t *document_range(const Document *document, uint32_t start, uint32_t end);
/* The token at a place, or nothing at the start if there is no place. */
json_t *document_token_range(const Document *document, SourcePos pos, Arena *arena);

/* NULL unless it names a file of this host. */
const char *path_of_uri(const char *uri, Arena *arena);
