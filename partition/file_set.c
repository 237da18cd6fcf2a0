#include "partition/file_set.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "partition/pattern.h"

typedef struct Search {
    Pattern pattern;
    size_t root_length; /* bytes of a host path that messages leave out */
    bool is_set;        /* it has a pattern, so what is missing is merely no match */
    Arena *arena;
    InputFile **files;
    size_t *file_count;
} Search;

Status file_set_names(const DataRoot *root, const char *written, Arena *arena, PathColumn **names,
                      size_t *count) {
    ResolvedPath path;
    Pattern pattern;
    TRY(path_resolve(root, written, arena, &path));
    TRY(pattern_parse(path.given, arena, &pattern));
    *names = NULL;
    *count = 0;
    for (const PatternPart *part = pattern.parts; part < pattern.parts + pattern.count; part++) {
        const char *name = part->name;
        for (size_t seen = 0; name && seen < *count; seen++)
            if (strcmp((*names)[seen].name, name) == 0) name = NULL;
        Type type = type_of(part->kind == PATTERN_DATE_PART ? TYPE_DATETIME : TYPE_STRING);
        if (name) ARENA_PUSH(arena, *names, *count, (PathColumn){name, type});
    }
    return STATUS_OK;
}

bool input_file_look_up(ResolvedPath path, InputFile *file, unsigned *mode) {
    struct statx about;
    if (statx(AT_FDCWD, path.host, 0, STATX_BASIC_STATS | STATX_BTIME, &about) != 0) return false;
    struct statx_timestamp born = about.stx_mask & STATX_BTIME ? about.stx_btime : about.stx_mtime;
    *file = (InputFile){path,
                        about.stx_size,
                        NULL,
                        {about.stx_mtime.tv_sec, about.stx_mtime.tv_nsec},
                        {born.tv_sec, born.tv_nsec},
                        {about.stx_ctime.tv_sec, about.stx_ctime.tv_nsec}};
    *mode = about.stx_mode;
    return true;
}

static bool is_missing(void) { return errno == ENOENT || errno == ENOTDIR; }

static Status add_file(Search *search, const char *host) {
    ResolvedPath path = {host, host + search->root_length};
    InputFile file;
    unsigned mode;
    if (!input_file_look_up(path, &file, &mode)) {
        if (!is_missing()) return system_error("read", path.shown);
        if (search->is_set) return STATUS_OK;
        return status_hint(run_error("the input file '%s' does not exist", path.shown), "looked for %s",
                           host);
    }
    if (!S_ISREG(mode))
        return search->is_set ? STATUS_OK : run_error("the input '%s' is not a regular file", path.shown);
    file.values = pattern_values(&search->pattern, search->arena);
    ARENA_PUSH(search->arena, *search->files, *search->file_count, file);
    return STATUS_OK;
}

static int is_visible(const struct dirent *entry) {
    const char *name = entry->d_name;
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, CATALOG_FOLDER) != 0 &&
           !has_prefix(name, PENDING_FILE_PREFIX);
}

static Status search_folder(Search *search, const char *folder, size_t first);

/* Goes on from a name that has matched the step which starts at part `first`. */
static Status enter(Search *search, const char *folder, const char *name, size_t first) {
    size_t slash = first;
    while (search->pattern.parts[slash].kind != PATTERN_SLASH) slash++;
    bool is_last = slash + 1 == search->pattern.count;
    const char *path = arena_printf(search->arena, "%s%s%s", folder, name, is_last ? "" : "/");
    return is_last ? add_file(search, path) : search_folder(search, path, slash + 1);
}

/* `folder` is empty or ends in a slash. */
static Status search_folder(Search *search, const char *folder, size_t first) {
    const PatternPart *part = &search->pattern.parts[first];
    if (part->kind == PATTERN_SLASH) return enter(search, folder, "", first);
    if (part->kind == PATTERN_TEXT && part[1].kind == PATTERN_SLASH) {
        const char *name = arena_text(search->arena, part->text, part->length);
        return pattern_match(&search->pattern, first, name) ? enter(search, folder, name, first) : STATUS_OK;
    }
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) return is_missing() ? STATUS_OK : system_error("list", folder);
    Status status = STATUS_OK;
    for (int i = 0; i < count; i++) {
        if (!status.error && pattern_match(&search->pattern, first, entries[i]->d_name))
            status = enter(search, folder, entries[i]->d_name, first);
        free(entries[i]);
    }
    free(entries);
    return status;
}

Status file_set_find(const DataRoot *root, const char *written, const PathColumn *columns,
                     size_t column_count, Arena *arena, InputFile **files, size_t *file_count) {
    ResolvedPath path;
    TRY(path_resolve(root, written, arena, &path));
    Search search = {
        .root_length = path.shown - path.host, .is_set = strchr(path.given, '{'), .arena = arena};
    search.files = files;
    search.file_count = file_count;
    TRY(pattern_parse(path.given, arena, &search.pattern));
    TRY(pattern_bind(&search.pattern, columns, column_count));
    if (!files) return STATUS_OK;
    return status_as(search_folder(&search, arena_text(arena, path.host, path.given - path.host), 0),
                     ERROR_COMPILE);
}

/* For fnmatch, with `*` as the only wildcard. */
static char *stars_only(Arena *arena, const char *step, size_t length) {
    char *pattern = arena_bytes(arena, 2 * length + 1), *out = pattern;
    for (size_t i = 0; i < length; i++) {
        if (strchr("?[\\", step[i])) *out++ = '\\';
        *out++ = step[i];
    }
    *out = '\0';
    return pattern;
}

static Status gather(Search *search, const char *path, const char *rest);

static Status gather_matches(Search *search, const char *folder, const char *pattern, const char *rest) {
    struct dirent **entries;
    int count = scandir(*folder ? folder : "/", &entries, is_visible, alphasort);
    if (count < 0) return is_missing() ? STATUS_OK : system_error("list", folder);
    Status status = STATUS_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        bool is_hidden = strchr("._", *name) && *name != *pattern;
        if (!status.error && !is_hidden && fnmatch(pattern, name, 0) == 0)
            status = gather(search, arena_printf(search->arena, "%s/%s", folder, name), rest);
        free(entries[i]);
    }
    free(entries);
    return status;
}

/* `rest` has the steps that are still to be taken from `path`. */
static Status gather(Search *search, const char *path, const char *rest) {
    size_t length = strcspn(rest, "/");
    const char *next = rest + length + (rest[length] == '/');
    if (memchr(rest, '*', length))
        return gather_matches(search, path, stars_only(search->arena, rest, length), next);
    if (length > 0)
        return gather(search, arena_printf(search->arena, "%s/%.*s", path, (int)length, rest), next);
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) return gather_matches(search, path, "*", "");
    return add_file(search, path);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const InputFile *)a)->path.host, ((const InputFile *)b)->path.host);
}

Status file_set_find_below(const DataRoot *root, const char *written, Arena *arena, InputFile **files,
                           size_t *file_count) {
    ResolvedPath path;
    TRY(path_resolve(root, written, arena, &path));
    Search search = {.root_length = path.shown - path.host, .is_set = true, .arena = arena};
    search.files = files;
    search.file_count = file_count;
    TRY(status_as(gather(&search, arena_text(arena, path.host, path.given - 1 - path.host), path.given),
                  ERROR_COMPILE));
    if (*file_count == 0)
        return status_hint(compile_error(0, "the input '%s' has no file", path.shown), "looked for %s",
                           path.host);
    qsort(*files, *file_count, sizeof **files, compare_paths);
    return STATUS_OK;
}
