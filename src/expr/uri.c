/* System.Uri's escapes. */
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

#define URI(name, function, keeps_marks) \
    { "Uri." name, STATIC_METHOD, TYPE_STRING, {TYPE_STRING}, function, .datum = (keeps_marks) }

const Builtin uri_builtins[] = {
    URI("EscapeUriString", escape, true),
    URI("EscapeDataString", escape, false),
    URI("UnescapeDataString", unescape, false),
    {0},
};
