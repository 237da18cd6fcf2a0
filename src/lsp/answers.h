/* What the server answers, as the protocol spells it. The arena lasts for the one message. */
#pragma once

#include "lsp/document.h"
#include "lsp/server.h"
#include "lsp/transport.h"

typedef struct Request {
    const LspOptions *options;
    Document *document;
    uint32_t offset; /* of the cursor */
    bool shows_markdown;
    Arena *arena;
    const Transport *gives_way_to; /* if set, the work is dropped as soon as a message comes there */
} Request;

/* This one sets Document.checked, so its arena must last as long as that. NULL if it gave way. */
json_t *find_diagnostics(const Request *request);
json_t *find_completions(const Request *request);
json_t *find_hover(const Request *request);
json_t *find_definition_place(const Request *request);
