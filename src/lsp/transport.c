#include "lsp/transport.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <utf8proc.h>

#define LENGTH_FIELD "Content-Length:"
#define READ_SIZE (64 * KIB)
#define MESSAGE_LIMIT (256 * MIB)

static size_t waiting(const Transport *transport) { return transport->received.size - transport->taken; }

static bool receive(Transport *transport) {
    Buffer *received = &transport->received;
    if (transport->taken) memmove(received->bytes, received->bytes + transport->taken, waiting(transport));
    received->size -= transport->taken;
    transport->taken = 0;
    ssize_t got = TEMP_FAILURE_RETRY(read(transport->input, buffer_reserve(received, READ_SIZE), READ_SIZE));
    if (got > 0) received->size += got;
    return got > 0;
}

/* The line lasts until the next read. Of a very long one, only the end is kept. */
static char *read_line(Transport *transport) {
    for (;;) {
        size_t size = waiting(transport);
        char *line = size ? transport->received.bytes + transport->taken : NULL;
        char *end = size ? memchr(line, '\n', size) : NULL;
        if (end) {
            transport->taken += end + 1 - line;
            for (char *at = line; at < end; at++) *at = (char)(*at ? *at : '?');
            *end = '\0';
            return line;
        }
        if (size > READ_SIZE) transport->taken += size - KIB;
        if (!receive(transport)) return NULL;
    }
}

/* The field is looked for anywhere in a line, so that reading finds its way again after a wrong length. */
static bool read_header(Transport *transport, size_t *length) {
    bool has_length = false;
    for (const char *line; (line = read_line(transport));) {
        if (has_length && !line[*line == '\r']) return true;
        const char *field = strcasestr(line, LENGTH_FIELD);
        if (!field) continue;
        char *end;
        *length = strtoull(field + strlen(LENGTH_FIELD), &end, 10);
        has_length = isdigit((uint8_t)end[-1]) && *length <= MESSAGE_LIMIT;
    }
    return false;
}

static void mend_utf8(char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        ssize_t size = utf8proc_iterate((uint8_t *)text + at, (ssize_t)(length - at), &(int32_t){0});
        if (size < 0) text[at] = '?';
        at += MAX(size, 1);
    }
}

/* `halves` are the third hex digits that it may have. */
static bool escapes_surrogate(const char *at, const char *end, const char *halves) {
    return end - at >= 6 && at[0] == '\\' && at[1] == 'u' && tolower((uint8_t)at[2]) == 'd' && at[3] &&
           strchr(halves, tolower((uint8_t)at[3]));
}

/* An editor may hold half of a surrogate pair, which Jansson refuses. U+FFFD is as long in both encodings. */
static void mend_surrogates(char *at, const char *end) {
    static const char replacement[] = {'f', 'f', 'f', 'd'};
    while (at < end) {
        if (escapes_surrogate(at, end, "89ab") && escapes_surrogate(at + 6, end, "cdef"))
            at += 6;
        else if (escapes_surrogate(at, end, "89abcdef"))
            memcpy(at + 2, replacement, sizeof replacement);
        at += *at == '\\' ? 2 : 1;
    }
}

bool transport_read(Transport *transport, json_t **message) {
    size_t length = 0;
    if (!read_header(transport, &length)) return false;
    while (waiting(transport) < length)
        if (!receive(transport)) return false;
    char *body = transport->received.bytes + transport->taken;
    transport->taken += length;
    *message = json_loadb(body, length, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
    if (*message) return true;
    mend_utf8(body, length);
    mend_surrogates(body, body + length);
    *message = json_loadb(body, length, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
    return true;
}

bool transport_has_input(const Transport *transport, int milliseconds) {
    struct pollfd input = {transport->input, POLLIN};
    return waiting(transport) > 0 || (poll(&input, 1, milliseconds) > 0 && input.revents & POLLIN);
}

void transport_write(Transport *transport, json_t *message) {
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *body = json_dumps(message, JSON_COMPACT);
    if (body) fprintf(transport->output, LENGTH_FIELD " %zu\r\n\r\n%s", strlen(body), body);
    fflush(transport->output);
    free(body);
    json_decref(message);
}

json_t *json_of_text(const char *text) {
    json_t *string = json_string(text);
    if (string) return string;
    Buffer copy = {0};
    buffer_printf(&copy, "%s", text);
    mend_utf8(copy.bytes, copy.size);
    string = json_string(copy.bytes);
    buffer_free(&copy);
    return string;
}
