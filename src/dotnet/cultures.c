#include "dotnet/cultures.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/process.h"

enum { OLDEST_ICU = 60, NEWEST_ICU = 90 }; /* those that .NET 10 tries */

/* A literal such as "de-DE". In an assembly its size, 11, stands in place of the quote. */
static bool has_culture_name(const char *text) {
    for (const char *at = text; (at = strpbrk(at, "\"\v")); at++) {
        char start[sizeof "de-DE"] = "";
        memcpy(start, at + 1, strnlen(at + 1, sizeof start - 1));
        if (start[2] == '-' && fnmatch("[a-z][a-z]-[A-Za-z][A-Za-z]", start, 0) == 0) return true;
    }
    return false;
}

static bool has_any(const char *text, const char *const *words) {
    while (*words && !strstr(text, *words)) words++;
    return *words != NULL;
}

IcuNeed icu_need_of(Bytes code) {
    static const char *const unsafe[] = {"NormalizationForm", ".Normalize()",  "IsNormalized",
                                         "IgnoreNonSpace",    "IgnoreSymbols", NULL};
    static const char *const throwing[] = {
        "CultureInfo(", "CultureInfo (",         "RegionInfo",     "GetCultureInfo",
        "GetCultures",  "CreateSpecificCulture", "SystemTimeZone", NULL};
    Arena arena = {0};
    char *text = arena_bytes(&arena, code.size + 1), *end = text;
    for (size_t i = 0; i < code.size; i++) end += (*end = code.at[i]) != '\0'; /* so UTF-16 reads as ASCII */
    *end = '\0';
    IcuNeed need = ICU_UNUSED;
    if (has_any(text, throwing) || (strstr(text, "CultureInfo") && has_culture_name(text)))
        need = ICU_OR_THROWS;
    if (has_any(text, unsafe)) need = ICU_OR_IS_WRONG;
    arena_free(&arena);
    return need;
}

Status check_icu(const char *dotnet_root) {
    char path[PATH_MAX + 32];
    for (int version = NEWEST_ICU; version >= OLDEST_ICU; version--) {
        snprintf(path, sizeof path, "%s/../libicui18n.so.%d", dotnet_root, version); /* conda-forge's place */
        if (dlopen(path, RTLD_LAZY) || dlopen(basename(path), RTLD_LAZY)) return STATUS_OK;
    }
    return status_hint(
        run_error("this C# needs ICU for cultures, time zones or normalization, and %s has none",
                  host_name()),
        "install the distribution's libicu on every host");
}
