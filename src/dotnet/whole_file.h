/* Small files, read and written in one go. */
#pragma once

#include "base/arena.h"
#include "base/status.h"
#include "dotnet/message.h"

/* `folder` is an open one, or AT_FDCWD. */
MUST_USE Status read_whole_file(int folder, const char *path, Arena *arena, Bytes *content);
/* Of a file that must not exist, and that only its owner can use. */
MUST_USE Status write_whole_file(int folder, const char *path, Bytes content);
