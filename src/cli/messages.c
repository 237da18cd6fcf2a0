/* Errors, warnings and notes, on standard error. */
#include <stdio.h>

#include "cli/invocation.h"

void compose_message(const Invocation *call, const char *severity, const char *place, SourcePos pos,
                     const char *message, const char *hint, Buffer *out) {
    bool in_script = pos && call->script.text && !*place;
    if (in_script) {
        LineColumn at = script_locate(&call->script, pos);
        buffer_printf(out, "%s:%u:%u", call->script.name, at.line, at.column);
    } else {
        buffer_printf(out, "%s", *place ? place : "usql-mpi");
    }
    buffer_printf(out, ": %s: %s\n", severity, message);
    if (in_script) script_excerpt(&call->script, pos, out);
    if (*hint) buffer_printf(out, "hint: %s\n", hint);
}

/* In one write, so that a launcher's own words do not land inside it. */
void print_message(Invocation *call, const char *severity, const char *place, SourcePos pos,
                   const char *message, const char *hint) {
    Buffer text = {0};
    compose_message(call, severity, place, pos, message, hint, &text);
    progress_clear(&call->progress);
    fwrite(text.bytes, 1, text.size, stderr);
    buffer_free(&text);
}

void print_note(Invocation *call, const char *note) {
    if (!call->options.quiet) print_message(call, "note", "", 0, note, "");
}
