#include "partition/paths.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "partition/decompress.h"

#define HOST_SCHEME "file:///"

/* Undoes %XX, and turns backslashes into slashes. */
static char *decode(const char *written, Arena *arena) {
    char *decoded = arena_bytes(arena, strlen(written) + 1), *out = decoded;
    for (const char *in = written; *in; in++) {
        char byte = *in;
        if (byte == '%' && isxdigit((uint8_t)in[1]) && isxdigit((uint8_t)in[2]) &&
            strncmp(in, "%00", 3) != 0) {
            byte = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        }
        *out++ = byte == '\\' ? '/' : byte;
    }
    *out = '\0';
    return decoded;
}

/* "D:..." or "adl://...". */
static bool names_another_store(const char *path) {
    size_t letters = 0;
    while (isalnum((uint8_t)path[letters])) letters++;
    if (!isalpha((uint8_t)path[0])) return false;
    return (letters == 1 && path[1] == ':') || strncmp(path + letters, "://", 3) == 0;
}

/* Joins the steps with single slashes, without "." and "..". False if ".." climbs above the start. */
static bool simplify(char *path, char *simple) {
    char *end = simple, *rest;
    for (char *step = strtok_r(path, "/", &rest); step; step = strtok_r(NULL, "/", &rest)) {
        if (strcmp(step, "..") == 0) {
            if (end == simple) return false;
            while (*--end != '/') continue;
        } else if (strcmp(step, ".") != 0) {
            *end++ = '/';
            end = stpcpy(end, step);
        }
    }
    *end = '\0';
    return true;
}

/* Hosts and drives have no case. Gives the length of the prefix in `path`, or 0. */
static size_t match_mount(const Mount *mount, const char *path, Arena *arena) {
    const char *prefix = decode(mount->prefix, arena);
    size_t length = strlen(prefix);
    while (length > 0 && prefix[length - 1] == '/') length--;
    const char *scheme_end = strstr(prefix, "://");
    size_t host_end = scheme_end ? scheme_end + 3 - prefix : 0;
    host_end = MIN(host_end + strcspn(prefix + host_end, "/"), length);
    if (length == 0 || strncasecmp(prefix, path, host_end) != 0) return 0;
    if (strncmp(prefix + host_end, path + host_end, length - host_end) != 0) return 0;
    return path[length] == '/' || path[length] == '\0' || prefix[length - 1] == ':' ? length : 0;
}

/* Takes off the start of the path what names a folder of this host. Of several mounts the longest serves. */
static Status find_folder(const DataRoot *root, char **path, Arena *arena, const char **folder) {
    size_t longest = 0;
    *folder = root->folder;
    for (size_t i = 0; i < root->mount_count; i++) {
        size_t length = match_mount(&root->mounts[i], *path, arena);
        if (length > 0 && length >= longest) *folder = root->mounts[i].folder;
        longest = MAX(longest, length);
    }
    if (longest == 0 && strncasecmp(*path, HOST_SCHEME, strlen(HOST_SCHEME)) == 0) {
        longest = strlen(HOST_SCHEME);
        *folder = "/";
    }
    if (longest == 0 && names_another_store(*path)) {
        const char *host = strstr(*path, "://");
        int length = host ? (int)(host + 3 - *path + strcspn(host + 3, "/")) : 2;
        return status_hint(
            compile_error(0, "the path %s needs --mount", quote_value(*path, strlen(*path)).text),
            "say which folder holds its files: --mount %.*s=FOLDER", length, *path);
    }
    *path += longest;
    return STATUS_OK;
}

Status path_resolve(const DataRoot *root, const char *written, Arena *arena, ResolvedPath *path) {
    size_t length = strlen(written);
    Quoted quoted = quote_value(written, length);
    char *decoded = decode(written, arena), *rest = decoded;
    const char *folder;
    TRY(find_folder(root, &rest, arena, &folder));
    if (strlen(folder) + length >= PATH_MAX)
        return compile_error(0, "the path %s is longer than the limit of %d bytes", quoted.text, PATH_MAX);
    bool is_under_root = rest == decoded;
    char *simple = arena_bytes(arena, length + 2);
    if (!simplify(rest, simple))
        return compile_error(0, "the path %s leaves %s", quoted.text,
                             is_under_root ? "the data root" : "its mount");
    if (!*simple) return compile_error(0, "the path %s names no file", quoted.text);
    if (strcmp(folder, "/") == 0) folder = "";
    path->host = arena_printf(arena, "%s%s", folder, simple);
    path->given = path->host + strlen(folder) + 1;
    path->shown = is_under_root ? path->given : path->host;
    return STATUS_OK;
}

ResolvedPath path_with(ResolvedPath path, const char *given, Arena *arena) {
    const char *host = arena_printf(arena, "%.*s%s", (int)(path.given - path.host), path.host, given);
    return (ResolvedPath){host, host + (path.shown - path.host), host + (path.given - path.host)};
}

const char *path_value_fault(const char *bytes, size_t length) {
    if (length == 0) return "it is empty";
    if (memchr(bytes, '/', length) || memchr(bytes, '\\', length)) return "it holds a slash or a backslash";
    return memchr(bytes, '\0', length) ? "it holds a NUL" : NULL;
}

static bool step_is(const char *step, size_t length, const char *name) {
    return length == strlen(name) && memcmp(step, name, length) == 0;
}

const char *output_path_fault(const char *path, bool may_be_compressed) {
    for (const char *step = path; *step; step += *step == '/') {
        size_t length = strcspn(step, "/");
        if (step_is(step, length, ".") || step_is(step, length, "..")) return "a step of the path is . or ..";
        if (step_is(step, length, CATALOG_FOLDER))
            return "the name " CATALOG_FOLDER " is kept for the catalog";
        if (has_prefix(step, PENDING_FILE_PREFIX))
            return "names that start with " PENDING_FILE_PREFIX " are kept for unfinished outputs";
        if (length > NAME_MAX) return "a step of the path is longer than the limit of 255 bytes";
        step += length;
    }
    if (may_be_compressed || compression_of(path) == COMPRESSION_NONE) return NULL;
    return "a Parquet file cannot be compressed as a whole";
}
