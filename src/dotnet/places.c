#include "dotnet/places.h"

#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/process.h"
#include "dotnet/whole_file.h"

#define HOW_TO_GET "install the .NET 10 SDK (see docs/install.md), "

Status no_sdk_error(void) {
    return status_hint(compile_error(0, NEEDS_DOTNET ", and no .NET 10 SDK was found"),
                       HOW_TO_GET "and put dotnet on PATH or set DOTNET_ROOT");
}

static bool find_newest(const char *root, const char *pattern, char path[PATH_MAX]) {
    char whole[PATH_MAX + 64];
    glob_t matches;
    *path = '\0';
    snprintf(whole, sizeof whole, "%s/%s", root, pattern);
    if (glob(whole, 0, NULL, &matches) != 0) return false;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        if (strverscmp(matches.gl_pathv[i], path) > 0) snprintf(path, PATH_MAX, "%s", matches.gl_pathv[i]);
    globfree(&matches);
    return true;
}

/* `program` is a `dotnet`, or a link to one. */
static bool look_at(const char *program, Installation *found) {
    char runtime[PATH_MAX];
    if (!realpath(program, found->root)) return false;
    dirname(found->root);
    if (find_newest(found->root, "sdk/10.*/Roslyn", found->sdk)) dirname(found->sdk);
    return find_newest(found->root, "shared/Microsoft.NETCore.App/[1-9][0-9].*", runtime) &&
           find_newest(found->root, "host/fxr/*/libhostfxr.so", found->hostfxr);
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

/* The folder of the SDK that the build used, or "" in a package, which does not name it. */
static const char *root_of_build(const char *parts, Arena *arena) {
    Bytes line = {"", 0};
    status_free(read_whole_file(AT_FDCWD, arena_printf(arena, "%s/dotnet-root", parts), arena, &line));
    char *text = arena_text(arena, line.at, line.size);
    return strsep(&text, "\n");
}

Status find_installation(const char *parts, Installation *found) {
    Arena arena = {0};
    char *folders =
        arena_printf(&arena, "%s:%s:%s:/usr/lib/dotnet:/usr/lib64/dotnet:/usr/share/dotnet:%s/.dotnet",
                     setting("DOTNET_ROOT"), root_of_build(parts, &arena), setting("PATH"), setting("HOME"));
    *found = (Installation){0};
    Installation other;
    for (const char *folder; !*found->sdk && (folder = strsep(&folders, ":"));)
        if (*folder && look_at(arena_printf(&arena, "%s/dotnet", folder), &other) &&
            (*other.sdk || !*found->root))
            *found = other;
    arena_free(&arena);
    if (*found->root) return STATUS_OK;
    return status_hint(compile_error(0, NEEDS_DOTNET ", and none of version 10 was found on %s", host_name()),
                       HOW_TO_GET
                       "and put dotnet on PATH or set DOTNET_ROOT; hosts other than the first need "
                       "only the runtime");
}

Status find_parts(const char **folder) {
    static const char *const places[] = {"lib", "../lib"};
    static char found[PATH_MAX];
    *folder = found;
    if (*found) return STATUS_OK;
    char program[PATH_MAX] = "", path[PATH_MAX + 64], real[PATH_MAX];
    const char *home = realpath("/proc/self/exe", program) ? dirname(program) : "";
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%s/%s/usql-mpi/Usql.Runtime.dll", home, places[i]);
        if (!realpath(path, real)) continue;
        snprintf(found, sizeof found, "%s", dirname(real));
        return STATUS_OK;
    }
    return status_hint(compile_error(0, NEEDS_DOTNET ", and usql-mpi was built without it"),
                       HOW_TO_GET "and build again; scripts/demo does both. A copy of the program needs "
                                  "lib/usql-mpi beside it");
}
