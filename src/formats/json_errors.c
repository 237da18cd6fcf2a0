#include "formats/json_errors.h"

#include <stdio.h>

#include "column/cursor.h"
#include "formats/json_keys.h"

const char json_line_end[] = "the end of the line";
const char json_layout_hint[] = "a file must have one whole object on each line, or be one array of objects";
const char json_encoding_hint[] = "JSON is read only in UTF-8: convert the file, as iconv does";

static const char *hint_for(const JsonCursor *cursor, size_t length) {
    static const struct {
        const char *start, *hint;
    } hints[] = {
        {"\xEF\xBB\xBF", "a byte order mark may stand only at the start of a file"},
        {"NaN", "JSON has no such number: write null, or the string \"NaN\""},
        {"Inf", "JSON has no such number: write null, or the string \"Infinity\""},
        {"-Inf", "JSON has no such number: write null, or the string \"-Infinity\""},
        {"'", "JSON takes only double quotes"},
        {"/", "JSON has no comments"},
        {"#", "JSON has no comments"},
    };
    const char *at = cursor->fault;
    if (length == 0) return cursor->spans_lines ? "the file may have been cut short" : json_layout_hint;
    if (strstr(cursor->expected, "UTF-8") || memchr(at, '\0', MIN(length, 2))) return json_encoding_hint;
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (length >= strlen(hints[i].start) && memcmp(at, hints[i].start, strlen(hints[i].start)) == 0)
            return hints[i].hint;
    if ((*at == '}' || *at == ']') && at > cursor->text && at[-1] == ',')
        return "JSON allows no comma before a closing bracket";
    if (cursor->expected == json_line_end && at[-1] == '\r')
        return "end lines with LF or CRLF, not with CR alone";
    if (cursor->expected == json_line_end || strcmp(cursor->expected, "an object") == 0)
        return json_layout_hint;
    return "";
}

static Status unknown_key(const JsonCursor *cursor) {
    JsonKind kind;
    const char *key = cursor->fault, *end = json_pass_string(&(JsonCursor){0}, key, &kind);
    return status_hint(
        run_error("EXTRACT * has no column for the key %s", quote_value(key + 1, end - key - 2).text),
        "list the columns with their types");
}

Status json_syntax_error(const JsonCursor *cursor, const char *line, const char *end) {
    if (cursor->expected == json_unknown_key) return status_as(unknown_key(cursor), ERROR_MISTYPED);
    if (cursor->expected == json_too_deep)
        return run_error("the JSON nests deeper than the limit of 1,000 levels");
    const char *at = cursor->fault;
    size_t length = 0;
    while (length < JSON_SHOWN_BYTES && at + length < end && at[length] != '\n') length++;
    while (length > JSON_SHOWN_BYTES - 3 && utf8_is_trail(at[length])) length--;
    char place[48] = "";
    if (line) snprintf(place, sizeof place, " at byte %td of the line", at - line + 1);
    Quoted found = quote_value(at, length);
    const char *ended = line || at < end ? json_line_end : "the end of the file";
    return status_hint(run_error("invalid JSON%s: expected %s, but found %s", place, cursor->expected,
                                 length > 0 ? found.text : ended),
                       "%s", hint_for(cursor, length));
}
