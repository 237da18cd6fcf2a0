/* The C# compiler's answers, in usql-mpi/csharp under $XDG_CACHE_HOME or ~/.cache.
 *
 * Answers hold code that will be run, so a folder that others can use is left alone. Each is a file with a
 * checksum that is renamed into place, so jobs can share the folder and a damaged file is only a miss.
 * Nothing here fails: without the cache, jobs start more slowly. */
#pragma once

#include "base/arena.h"
#include "dotnet/message.h"

typedef struct Digest {
    char text[33];
} Digest;

Digest digest_of(Bytes bytes);

bool cache_find(const Digest *key, Arena *arena, Bytes *answer);
void cache_keep(const Digest *key, Bytes answer);
