/* System.IO.Path. */
#include "expr/text.h"

static bool is_separator(char c) { return c == '/' || c == '\\'; }

enum { STEM = 1, EXTENSION = 2 };

/* `datum` is the parts of the file's name to give. */
ROW_KERNEL(file_name) {
    const Str *path = arg_str(call, 0, i);
    const char *start = str_bytes(path), *end = start + str_length(path), *name = end;
    while (name > start && !is_separator(name[-1])) name--;
    const char *dot = memrchr(name, '.', end - name);
    if (call->builtin->datum == STEM && dot) end = dot;
    if (call->builtin->datum == EXTENSION) name = dot && dot + 1 < end ? dot : end;
    out->str[i] = str_view(name, end - name);
    return STATUS_OK;
}

/* A part that starts at the root drops those before it. */
ROW_KERNEL(combine) {
    size_t size = 0;
    for (size_t a = 0; a < call->arg_count; a++) size += str_length(arg_str(call, a, i)) + 1;
    TRY(text_begin(call, size));
    char *start = call->buffer->bytes, *end = start;
    for (size_t a = 0; a < call->arg_count; a++) {
        const Str *part = arg_str(call, a, i);
        if (str_length(part) == 0) continue;
        if (is_separator(*str_bytes(part))) end = start;
        if (end > start && !is_separator(end[-1])) *end++ = '/';
        end = mempcpy(end, str_bytes(part), str_length(part));
    }
    out->str[i] = text_end_at(call, end);
    return STATUS_OK;
}

/* A run of separators becomes one. The root and an empty path have no directory. */
ROW_KERNEL(directory) {
    const Str *path = arg_str(call, 0, i);
    const char *bytes = str_bytes(path);
    size_t size = str_length(path), root = size && is_separator(*bytes);
    out->nulls[i] = size == root;
    while (size > root && !is_separator(bytes[size - 1])) size--;
    while (size > root && is_separator(bytes[size - 1])) size--;
    TRY(text_begin(call, size));
    char *end = call->buffer->bytes;
    for (size_t at = 0; !out->nulls[i] && at < size; at++)
        if (at == 0 || !is_separator(bytes[at]) || !is_separator(bytes[at - 1])) *end++ = bytes[at];
    out->str[i] = text_end_at(call, end);
    return STATUS_OK;
}

static Status directory_name(const Call *call, Vector *out) {
    out->nulls = pool_take(call->pool, 1);
    return directory(call, out);
}

#define PATH(name, parts)                                                                    \
    {                                                                                        \
        "Path." name, STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, file_name, NULL_GIVES_NULL, \
            .datum = (parts), .never_fails = true                                            \
    }

const Builtin path_builtins[] = {
    PATH("GetFileName", STEM | EXTENSION),
    PATH("GetFileNameWithoutExtension", STEM),
    PATH("GetExtension", EXTENSION),
    {"Path.Combine", STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, combine, .repeats = true},
    {"Path.GetDirectoryName", STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, directory_name, NULL_IS_UNKNOWN},
    {0},
};
