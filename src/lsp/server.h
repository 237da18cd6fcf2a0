/* The language server: the Language Server Protocol 3.17, for both dialects.
 *
 * Every answer comes from binding the document's text, in an arena that the next message or check ends.
 * Nothing is run, and nothing is written but the messages. */
#pragma once

#include <stdio.h>

#include "bind/bind.h"

typedef struct LspOptions {
    DataRoot data_root; /* absolute. With no folder, a document's workspace serves, or else its own folder */
    const char *flow;   /* or NULL, to look for a flow.json */
    size_t reference_count;
    const char *version;
} LspOptions;

/* Serves until `exit` or the end of the input. Says whether a `shutdown` came first. */
bool lsp_serve(const LspOptions *options, int input, FILE *output);
