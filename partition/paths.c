#include "partition/paths.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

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

Status path_resolve(const char *data_root, const char *written, Arena *arena, ResolvedPath *path) {
    size_t length = strlen(written);
    Quoted quoted = quote_value(written, length);
    if (strlen(data_root) + length >= PATH_MAX)
        return compile_error(0, "the path %s is longer than the limit of %d bytes", quoted.text, PATH_MAX);
    char *decoded = decode(written, arena);
    bool on_host = strncasecmp(decoded, HOST_SCHEME, strlen(HOST_SCHEME)) == 0;
    if (on_host) decoded += strlen(HOST_SCHEME);
    if (!on_host && names_another_store(decoded))
        return status_hint(
            compile_error(0, "the path %s needs --mount, which is not supported yet", quoted.text),
            "put the file under the data root, or write file:///PATH");
    char *simple = arena_bytes(arena, length + 2);
    if (!simplify(decoded, simple)) return compile_error(0, "the path %s leaves the data root", quoted.text);
    if (!*simple) return compile_error(0, "the path %s names no file", quoted.text);
    const char *root = on_host || strcmp(data_root, "/") == 0 ? "" : data_root;
    path->host = arena_printf(arena, "%s%s", root, simple);
    path->shown = on_host ? path->host : path->host + strlen(root) + 1;
    return STATUS_OK;
}

Status path_resolve_output(const char *data_root, const char *written, Arena *arena, ResolvedPath *path) {
    TRY(path_resolve(data_root, written, arena, path));
    size_t length = strlen(written);
    if (strchr(written, '{'))
        return compile_error(0, "OUTPUT to a file set, as in %s, is not supported yet",
                             quote_value(written, length).text);
    if (strchr("/\\", written[length - 1]))
        return compile_error(0, "the path %s names a folder, not a file", quote_value(written, length).text);
    return path_check_uncompressed(path);
}

Status path_check_uncompressed(const ResolvedPath *path) {
    const char *extension = strrchr(path->shown, '.');
    if (!extension || (strcmp(extension, ".gz") != 0 && strcmp(extension, ".zst") != 0)) return STATUS_OK;
    return compile_error(0, "compressed files, such as '%s', are not supported yet", path->shown);
}
