/* Errors, warnings and notes, on standard error. */
#include <stdio.h>

#include "cli/invocation.h"

/* In one write, so that a launcher's own words do not land inside it. */
void print_message(const Invocation *call, const char *severity, const char *place, SourcePos pos,
                   const char *message, const char *hint) {
    Buffer text = {0};
    bool in_script = pos && call->script.text && !*place;
    if (in_script) {
        LineColumn at = script_locate(&call->script, pos);
        buffer_printf(&text, "%s:%u:%u", call->script.name, at.line, at.column);
    } else {
        buffer_printf(&text, "%s", *place ? place : "usql-mpi");
    }
    buffer_printf(&text, ": %s: %s\n", severity, message);
    if (in_script) script_excerpt(&call->script, pos, &text);
    if (*hint) buffer_printf(&text, "hint: %s\n", hint);
    fwrite(text.bytes, 1, text.size, stderr);
    buffer_free(&text);
}

void print_note(const Invocation *call, const char *note) {
    if (!call->options.quiet) print_message(call, "note", "", 0, note, "");
}
