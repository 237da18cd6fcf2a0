/* A text that is put together from a script's words and others, and knows where each of them came from. */
#pragma once

#include "lsp/words.h"
#include "syntax/tree.h"

typedef struct Draft {
    const Words *words;
    Buffer text;
    size_t copy_count;
    struct DraftCopy *copies;
} Draft;

void draft_copy_bytes(Draft *draft, uint32_t start, uint32_t end);
/* These two put a space after what they add. */
void draft_copy(Draft *draft, Span span);
void draft_add(Draft *draft, const char *text);
/* Takes back all from this size on. */
void draft_cut(Draft *draft, size_t size);
/* Whether the text from `start` on is a statement, between these two. */
bool draft_parses(const Draft *draft, const char *before, size_t start, const char *after);
/* The place in the script of one in the draft, or 0. */
SourcePos draft_origin(const Draft *draft, SourcePos pos);
