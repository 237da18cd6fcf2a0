/* System.Uri's escapes, and System.IO.Path. */
#include <ctype.h>

#include "column/bytes.h"
#include "expr/text.h"

/* `datum` is whether the marks that part a URI stay. */
ROW_KERNEL(escape) {
    const char *kept = call->builtin->datum ? "-._~;/?:@&=+$,#[]!'()*" : "-._~";
    const Str *s = arg_str(call, 0, i);
    size_t size = str_length(s);
    TRY(text_begin(call, 4 * size));
    TRY(text_append_valid(call, str_bytes(s), size, true));
    char *valid = memmove(call->buffer->bytes + 3 * size, call->buffer->bytes, size),
         *end = call->buffer->bytes;
    for (const char *at = valid; at < valid + size; at++) {
        if (isalnum((uint8_t)*at) || (*at && strchr(kept, *at))) {
            *end++ = *at;
        } else {
            *end++ = '%';
            end = hex_write(at, 1, true, end);
        }
    }
    out->str[i] = text_end_at(call, end);
    return STATUS_OK;
}

/* Reads the escapes of one character into `out`, and returns how many. 0 if they are not valid UTF-8. */
static size_t read_escapes(const char *at, const char *end, char *out) {
    size_t count = 0;
    for (; count < 4 && end - at >= 3 && *at == '%' && hex_read(at + 1, 1, out + count); at += 3) count++;
    bool valid = false;
    size_t size = count ? utf8_measure(out, count, &valid) : 0;
    return valid ? size : 0;
}

ROW_KERNEL(unescape) {
    const Str *s = arg_str(call, 0, i);
    TRY(text_begin(call, str_length(s)));
    char *next = call->buffer->bytes;
    for (const char *at = str_bytes(s), *end = at + str_length(s); at < end;) {
        size_t size = read_escapes(at, end, next);
        if (!size) *next++ = *at++;
        next += size;
        at += 3 * size;
    }
    out->str[i] = text_end_at(call, next);
    return STATUS_OK;
}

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

#define URI(name, function, keeps_marks) \
    { "Uri." name, STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, function, .datum = (keeps_marks) }
#define PATH(name, parts)                                                                    \
    {                                                                                        \
        "Path." name, STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, file_name, NULL_GIVES_NULL, \
            .datum = (parts), .never_fails = true                                            \
    }

const Builtin uri_builtins[] = {
    URI("EscapeUriString", escape, true),
    URI("EscapeDataString", escape, false),
    URI("UnescapeDataString", unescape, false),
    PATH("GetFileName", STEM | EXTENSION),
    PATH("GetFileNameWithoutExtension", STEM),
    PATH("GetExtension", EXTENSION),
    {"Path.Combine", STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, combine, .repeats = true},
    {"Path.GetDirectoryName", STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, directory_name, NULL_IS_UNKNOWN},
    {0},
};
