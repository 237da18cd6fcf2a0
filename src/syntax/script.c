#include "syntax/script.h"

#include "column/cursor.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <utf8proc.h>

#define SCRIPT_LIMIT (64 * MIB)
#define READ_SIZE (64 * KIB)
#define UTF8_MARK "\xEF\xBB\xBF"

enum { MARK_STEP = 1024 };    /* bytes */
enum { SHOWN_CALLS = 2 };     /* at each end of a long chain */
enum { EXCERPT_REACH = 100 }; /* bytes shown on each side of the place */

/* Never asks for the size, so that a pipe works too. */
static Status read_all(const char *what, const char *path, Arena *arena, Buffer *bytes) {
    const char *action = arena_printf(arena, "read %s", what);
    FILE *file = fopen(path, "rb");
    if (!file) return system_error(action, path);
    size_t got;
    do {
        got = fread(buffer_reserve(bytes, READ_SIZE), 1, READ_SIZE, file);
        bytes->size += got;
    } while (got == READ_SIZE && bytes->size <= SCRIPT_LIMIT);
    Status status = ferror(file) ? system_error(action, path) : STATUS_OK;
    fclose(file);
    if (status.error || bytes->size <= SCRIPT_LIMIT) return status;
    return compile_error(0, "%s '%s' is larger than the limit of 64 MB", what, path);
}

static bool starts_with(const Buffer *bytes, const char *mark) {
    return bytes->size >= strlen(mark) && memcmp(bytes->bytes, mark, strlen(mark)) == 0;
}

static Status decode_utf16(const char *what, const Buffer *bytes, Arena *arena, Script *script) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return system_error("decode", script->name);
    size_t left = bytes->size, room = left / 2 * 3;
    char *in = bytes->bytes, *text = arena_bytes(arena, room + 1), *out = text;
    bool valid = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *out = '\0';
    script->text = text;
    script->length = out - text;
    if (valid) return STATUS_OK;
    return compile_error(0, "line %u of %s '%s' is not valid UTF-16",
                         script_locate(script, script->length + 1).line, what, script->name);
}

static Status decode(const char *what, const Buffer *bytes, Arena *arena, Script *script) {
    if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF"))
        return decode_utf16(what, bytes, arena, script);
    size_t mark = starts_with(bytes, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    script->length = bytes->size - mark;
    script->text = arena_text(arena, bytes->bytes + mark, script->length);
    return STATUS_OK;
}

static bool is_line_break(char byte) { return byte == '\n' || byte == '\r'; }

static LineColumn pass_over(LineColumn place, const char *at, const char *end) {
    for (; at < end; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            place = (LineColumn){place.line + 1, 1};
        else if (!utf8_is_trail(*at))
            place.column++;
    }
    return place;
}

static void set_marks(Script *script, Arena *arena) {
    size_t count = script->length / MARK_STEP + 1;
    LineColumn *marks = ARENA_ARRAY(arena, LineColumn, count);
    marks[0] = (LineColumn){1, 1};
    for (size_t i = 1; i < count; i++)
        marks[i] = pass_over(marks[i - 1], script->text + (i - 1) * MARK_STEP, script->text + i * MARK_STEP);
    script->marks = marks;
}

Status script_load(const char *path, Arena *arena, Script *script) {
    return script_load_as("the script", path, arena, script);
}

Status script_load_as(const char *what, const char *path, Arena *arena, Script *script) {
    *script = (Script){.name = path, .text = ""};
    Buffer bytes = {0};
    Status status = read_all(what, path, arena, &bytes);
    if (!status.error) status = decode(what, &bytes, arena, script);
    if (!status.error) set_marks(script, arena);
    buffer_free(&bytes);
    return status_as(status, ERROR_COMPILE);
}

const Script *script_inline(Script *script, Inlined use, Arena *arena) {
    const Script *last = script->inlined_count ? &script->inlined[script->inlined_count - 1]->text : script;
    use.text.base = last->base + last->length + 1;
    Inlined *kept = arena_copy(arena, &use, sizeof use);
    ARENA_PUSH(arena, script->inlined, script->inlined_count, kept);
    return &kept->text;
}

/* NULL for a place in the script's own text. */
static const Inlined *inlined_at(const Script *script, SourcePos pos) {
    size_t low = 0, high = script->inlined_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (script->inlined[middle]->text.base < pos)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? script->inlined[low - 1] : NULL;
}

SourcePos script_own_place(const Script *script, SourcePos pos) {
    for (const Inlined *use; (use = inlined_at(script, pos));) pos = use->caller;
    return pos;
}

static const char *place_of(const Script *script, SourcePos pos) {
    return script->text + MIN(pos ? pos - script->base - 1 : 0, script->length);
}

const char *script_text_at(const Script *script, SourcePos pos) {
    const Inlined *use = inlined_at(script, pos);
    return place_of(use ? &use->text : script, pos);
}

LineColumn script_locate(const Script *script, SourcePos pos) {
    const char *end = place_of(script, script_own_place(script, pos));
    if (!script->marks) return pass_over((LineColumn){1, 1}, script->text, end);
    size_t mark = (size_t)(end - script->text) / MARK_STEP;
    return pass_over(script->marks[mark], script->text + mark * MARK_STEP, end);
}

int append_visible(const char *at, const char *end, Buffer *out) {
    int width = 0;
    while (at < end) {
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)at, end - at, &point);
        if (size > 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC) {
            buffer_append(out, at, size);
            width += utf8proc_charwidth(point);
        } else {
            buffer_append(out, *at == '\t' ? " " : "?", 1);
            width++;
        }
        at += MAX(size, 1);
    }
    return width;
}

static void append_line(const Script *script, SourcePos pos, Buffer *out) {
    const char *place = place_of(script, pos), *first = place, *last = place;
    const char *end = script->text + script->length;
    while (first > script->text && !is_line_break(first[-1]) && place - first < EXCERPT_REACH) first--;
    while (last < end && !is_line_break(*last) && last - place < EXCERPT_REACH) last++;
    const char *before = first > script->text && !is_line_break(first[-1]) ? "..." : "";
    const char *after = last < end && !is_line_break(*last) ? "..." : "";
    while (first < place && utf8_is_trail(*first)) first++;
    while (last > place && utf8_is_trail(*last)) last--;

    buffer_printf(out, "%s", before);
    int indent = (int)strlen(before) + append_visible(first, place, out);
    append_visible(place, last, out);
    buffer_printf(out, "%s\n%*s^\n", after, indent, "");
}

/* A script-scoped body is shown where it is written. */
static void append_note(const Script *script, const Inlined *use, SourcePos pos, Buffer *out) {
    const Inlined *written = use;
    for (; written && written->origin; written = inlined_at(script, pos))
        pos = written->origin + (pos - written->text.base - 1);
    const Script *text = written ? &written->text : script;
    LineColumn place = script_locate(text, pos);
    buffer_printf(out, "note: in %s, at ", use->text.name);
    if (written)
        buffer_printf(out, "line %u, column %u of %s:\n", place.line, place.column,
                      written == use ? "its definition" : text->name);
    else
        buffer_printf(out, "%s:%u:%u:\n", text->name, place.line, place.column);
    append_line(text, pos, out);
}

/* `inner` bodies lie inside the one of `pos`. Returns how many lie around it, itself included. */
static size_t append_chain(const Script *script, SourcePos pos, size_t inner, Buffer *out) {
    const Inlined *use = inlined_at(script, pos);
    if (!use) {
        append_line(script, pos, out);
        return 0;
    }
    size_t outer = append_chain(script, use->caller, inner + 1, out);
    if (outer < SHOWN_CALLS || inner < SHOWN_CALLS)
        append_note(script, use, pos, out);
    else if (outer == SHOWN_CALLS)
        buffer_printf(out, "note: and in %zu more\n", inner + 1 - SHOWN_CALLS);
    return outer + 1;
}

void script_excerpt(const Script *script, SourcePos pos, Buffer *out) { append_chain(script, pos, 0, out); }
