#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/memory.h"

Error *error_new(ErrorKind kind, SourcePos pos, const char *format, ...) {
    Error *error = memory_zeroed(sizeof *error);
    error->kind = kind;
    error->pos = pos;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error;
}

Status system_error(const char *action, const char *path) {
    return run_error("cannot %s '%.800s': %s", action, path, strerror(errno));
}

Status status_at(Status status, SourcePos pos) {
    if (status.error && !status.error->pos) status.error->pos = pos;
    return status;
}

Status status_as(Status status, ErrorKind kind) {
    if (status.error) status.error->kind = kind;
    return status;
}

Status status_hint(Status status, const char *format, ...) {
    if (!status.error) return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status.error->hint, sizeof status.error->hint, format, arguments);
    va_end(arguments);
    return status;
}

void error_set_place(Error *error, const char *file, uint64_t line) {
    snprintf(error->place, sizeof error->place, line ? "%.1000s:%llu" : "%.1000s", file,
             (unsigned long long)line);
}

Status status_first(Status first, Status second) {
    if (!first.error) return second;
    status_free(second);
    return first;
}

void status_free(Status status) {
    for (Error *error = status.error, *next; error; error = next) {
        next = error->next;
        memory_free(error);
    }
}

Quoted quote_value(const char *bytes, size_t length) {
    enum { SHOWN_BYTES = 80 };
    Quoted quoted = {"\""};
    char *out = quoted.text + 1;
    size_t at = 0;
    while (at < length && at < SHOWN_BYTES) {
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)bytes + at, (ssize_t)(length - at), &point);
        if (size > 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC) {
            out = mempcpy(out, bytes + at, size);
            at += size;
            continue;
        }
        uint8_t byte = bytes[at++];
        const char *name = byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : byte == '\t' ? "\\t" : NULL;
        out += name ? sprintf(out, "%s", name) : sprintf(out, "\\x%02X", byte);
    }
    sprintf(out, "%s", at < length ? "...\"" : "\"");
    return quoted;
}
