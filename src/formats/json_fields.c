#include "formats/json_fields.h"

/* The name of a column, or the part of one before a dot. */
typedef struct JsonPath {
    const char *name;
    size_t length;
    uint32_t column; /* or the count of columns */
    bool leads_on;
    JsonKey *start;  /* stands before the first key of its objects */
    uint64_t record; /* the last that had it, */
    JsonSpan span;   /* and where */
} JsonPath;

static JsonPath *find_path(const JsonFields *fields, const char *name, size_t length) {
    FOR_EACH_CANDIDATE(p, &fields->paths_by_name, lookup_hash(name, length)) {
        JsonPath *path = fields->paths[p];
        if (path->length == length && memcmp(path->name, name, length) == 0) return path;
    }
    return NULL;
}

static JsonPath *new_path(JsonFields *fields, const char *name, size_t length) {
    JsonPath *path = ARENA_NEW(&fields->keys.arena, JsonPath, 1);
    *path = (JsonPath){name, length, fields->column_count, .start = json_keys_start(&fields->keys)};
    return path;
}

static JsonPath *add_path(JsonFields *fields, const char *name, size_t length) {
    JsonPath *path = find_path(fields, name, length);
    if (path) return path;
    path = new_path(fields, name, length);
    ARENA_PUSH(&fields->keys.arena, fields->paths, fields->path_count, path);
    lookup_add(&fields->keys.arena, &fields->paths_by_name, lookup_hash(name, length));
    return path;
}

static void *path_of_key(void *context, void *target, const char *name, size_t length) {
    JsonFields *fields = context;
    const JsonPath *outer = target;
    if (outer != fields->root) {
        char *whole = arena_bytes(&fields->keys.scratch, outer->length + 1 + length);
        memcpy(mempcpy(whole, outer->name, outer->length + 1), name, length);
        name = whole;
        length += outer->length + 1;
    }
    JsonPath *path = find_path(fields, name, length);
    return path || fields->is_closed ? path : fields->other;
}

void json_fields_init(JsonFields *fields, const FileColumn *columns, size_t count) {
    *fields = (JsonFields){.column_count = count, .is_closed = count > 0 && columns->guess};
    json_keys_init(&fields->keys, path_of_key, fields);
    fields->root = new_path(fields, "", 0);
    fields->other = new_path(fields, "", 0);
    for (size_t c = 0; c < count; c++) {
        const char *name = columns[c].name;
        add_path(fields, name, strlen(name))->column = c;
        for (const char *dot = name; !fields->is_closed && (dot = strchr(dot, '.')); dot++)
            add_path(fields, name, dot - name)->leads_on = true;
    }
    fields->keys.expected = fields->path_count;
}

static const char *pass_members(JsonFields *fields, JsonCursor *cursor, const char *at, JsonPath *outer,
                                size_t depth, JsonSpan *row);

static const char *pass_inner(JsonFields *fields, JsonCursor *cursor, const char *at, JsonPath *path,
                              size_t depth, JsonSpan *row) {
    for (size_t c = 0; UNLIKELY(path->record == fields->keys.record) && c < fields->column_count; c++)
        if (row[c].before > path->span.before && row[c].before < path->span.end) row[c] = (JsonSpan){0};
    const char *end;
    JsonSpan span = {at - 1 - cursor->text, 0, JSON_MEMBERS};
    if (*at != '{' || depth >= JSON_MOST_DEPTH)
        end = json_pass_value(cursor, at, depth, &span);
    else if ((end = pass_members(fields, cursor, at, path, depth + 1, row)))
        span.end = end - cursor->text;
    path->record = fields->keys.record;
    row[path->column] = path->span = span;
    return end;
}

ALWAYS_INLINE const char *pass_field(void *fields, JsonCursor *cursor, const char *at, void *target,
                                     size_t depth, JsonSpan *row) {
    JsonPath *path = target;
    return path->leads_on ? pass_inner(fields, cursor, at, path, depth, row)
                          : json_pass_value(cursor, at, depth, &row[path->column]);
}

static const char *pass_members(JsonFields *fields, JsonCursor *cursor, const char *at, JsonPath *outer,
                                size_t depth, JsonSpan *row) {
    return json_pass_members(&fields->keys, cursor, at, outer, outer->start, depth, row, pass_field);
}

const char *json_fields_find(JsonFields *fields, JsonCursor *cursor, const char *at, JsonSpan *row) {
    if (*at != '{') return json_fail(cursor, at, "an object");
    fields->keys.record++;
    memset(row, 0, fields->column_count * sizeof *row);
    return pass_members(fields, cursor, at, fields->root, 1, row);
}
