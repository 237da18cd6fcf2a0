/* Asking Roslyn, by way of the cache. compiler/Answerer.cs reads what is written here. */
#pragma once

#include "dotnet/cache.h"
#include "dotnet/compiler.h"

typedef struct ReadFile {
    DotnetFile file;
    Bytes content;
    Digest digest;
    bool is_sent; /* Roslyn has it */
} ReadFile;

/* The files that questions name. */
typedef struct Sources {
    Arena *arena;
    DotnetOptions options;
    bool is_open;
    bool has_chosen, has_cultures; /* see cultures.h */
    Digest build;                  /* of our own assemblies */
    ReadFile *code_behind;         /* or NULL */
    size_t file_count, reference_count;
    ReadFile **files;
    DotnetFile *references; /* the assemblies among options.references */
} Sources;

/* Each file is read once, so all of a job sees the same bytes. */
MUST_USE Status sources_read(Sources *sources, DotnetFile file, ReadFile **read);
/* An item of options.references. */
DotnetFile reference_file(const char *path);

/* `kind` is "type", "name", "function" or "factory". */
typedef struct Asked {
    const char *kind;
    DotnetSnippet snippet;
} Asked;

/* Equal for snippets that differ only in their places. */
Digest asked_digest(const Asked *asked);
/* Gives the fields of the answer, and the question's digest. */
MUST_USE Status ask(Sources *sources, const Asked *asked, size_t count, Bytes *answer, Digest *key);
