#include "lsp/document.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "column/cursor.h"
#include "syntax/lexer.h"

#define UTF8_MARK "\xEF\xBB\xBF"

static size_t mark_size(const Document *document) {
    return strncmp(document->text.bytes, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
}

Script document_script(const Document *document) {
    size_t mark = mark_size(document);
    return (Script){document->path ? document->path : document->uri, document->text.bytes + mark,
                    document->text.size - mark};
}

/* The start of the line after the one at `at`. It is past `end` if no line starts by then. */
static const char *next_line(const char *at, const char *end) {
    while ((at += strcspn(at, "\r\n")) < end && !*at) at++;
    return at + 1 + (at[0] == '\r' && at[1] == '\n');
}

/* A character's units are all counted at its first byte, unless they are bytes. */
static int units_of(const Document *document, char byte) {
    if (document->counts_bytes) return 1;
    return utf8_is_trail(byte) ? 0 : (uint8_t)byte >= 0xF0 ? 2 : 1;
}

/* In the editor's text, with its mark. */
static bool find_position(const Document *document, const json_t *position, size_t *offset) {
    json_int_t line, character;
    if (json_unpack((json_t *)position, "{sIsI}", "line", &line, "character", &character) != 0) return false;
    if (line < 0 || character < 0) return false;
    const char *text = document->text.bytes, *at = text, *end = text + document->text.size;
    for (; line > 0 && at < end; line--) at = MIN(next_line(at, end), end);
    for (; at < end && *at != '\n' && *at != '\r' && (character > 0 || utf8_is_trail(*at)); at++)
        character -= units_of(document, *at);
    *offset = at - text;
    return true;
}

bool document_offset(const Document *document, const json_t *position, uint32_t *offset) {
    size_t found, mark = mark_size(document);
    if (!find_position(document, position, &found)) return false;
    *offset = MAX(found, mark) - mark;
    return true;
}

static json_t *position_of(const Document *document, size_t offset) {
    const char *text = document->text.bytes, *line_start = text;
    const char *end = text + MIN(offset + mark_size(document), document->text.size);
    json_int_t line = 0, character = 0;
    for (const char *next; (next = next_line(line_start, end)) <= end; line++) line_start = next;
    for (const char *at = line_start; at < end && *at != '\r'; at++) character += units_of(document, *at);
    return json_pack("{sIsI}", "line", line, "character", character);
}

json_t *document_range(const Document *document, uint32_t start, uint32_t end) {
    return json_pack("{soso}", "start", position_of(document, start), "end", position_of(document, end));
}

json_t *document_token_range(const Document *document, SourcePos pos, Arena *arena) {
    Script script = document_script(document);
    Lexer lexer = {&script, arena, script_dialect(&script) == DIALECT_DATAX};
    uint32_t start = MIN(pos ? pos - 1 : 0, script.length);
    Token token = script.text[start] == '[' && !lexer.is_sql ? lex_quoted_name(&lexer, start)
                                                             : lex_token(&lexer, start);
    uint32_t end = token.start == start ? token.end : start;
    if (token.kind == TOKEN_INVALID) end = start + strcspn(script.text + start, "\r\n");
    return document_range(document, start, pos ? end : start);
}

void document_change(Document *document, const json_t *change) {
    const json_t *text = json_object_get(change, "text"), *range = json_object_get(change, "range");
    Buffer *old = &document->text, changed = {0};
    size_t start = 0, end = old->size;
    if (!json_is_string(text)) return;
    if (json_is_object(range) &&
        (!find_position(document, json_object_get(range, "start"), &start) ||
         !find_position(document, json_object_get(range, "end"), &end) || end < start))
        return;
    buffer_append(&changed, old->bytes, start);
    buffer_append(&changed, json_string_value(text), json_string_length(text));
    buffer_append(&changed, old->bytes + end, old->size - end);
    *buffer_reserve(&changed, 1) = '\0';
    buffer_free(old);
    *old = changed;
    document->needs_diagnostics = true;
    document->has_given_way = false;
}

const char *path_of_uri(const char *uri, Arena *arena) {
    if (strncasecmp(uri, "file:", strlen("file:")) != 0) return NULL;
    const char *at = uri + strlen("file:");
    if (strncasecmp(at, "//localhost/", strlen("//localhost/")) == 0)
        at += strlen("//localhost");
    else if (strncmp(at, "//", 2) == 0)
        at += 2;
    if (*at != '/') return NULL;
    char *path = arena_zeroed(arena, strlen(at) + 1);
    for (char *out = path; *at; out++) {
        bool is_escape = at[0] == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
        *out = (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 3 : 1;
    }
    return path;
}
