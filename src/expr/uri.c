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

enum { STEM = 1, EXTENSION = 2 };

/* `datum` is the parts of the file's name to give. */
ROW_KERNEL(file_name) {
    const Str *path = arg_str(call, 0, i);
    const char *start = str_bytes(path), *end = start + str_length(path), *name = end;
    while (name > start && name[-1] != '/' && name[-1] != '\\') name--;
    const char *dot = memrchr(name, '.', end - name);
    if (call->builtin->datum == STEM && dot) end = dot;
    if (call->builtin->datum == EXTENSION) name = dot && dot + 1 < end ? dot : end;
    out->str[i] = str_view(name, end - name);
    return STATUS_OK;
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
    {0},
};
