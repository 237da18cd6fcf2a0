/* Finding, making, syncing and emptying folders. */
#pragma once

#include "base/arena.h"

const char *folder_of(const char *path, Arena *arena);
/* This program's folder in the one that an XDG variable names, or else in `under_home`. NULL with no home. */
const char *folder_of_user(const char *variable, const char *under_home, Arena *arena);

/* With its parents. False, with errno set, if it is not there afterwards. `is_new` may be NULL. */
bool folder_make(const char *path, unsigned mode, bool *is_new);
/* False, with errno set, if the folder is gone or its disk has failed. One that cannot be read passes, as
 * does one on a file system that cannot sync folders. */
bool folder_sync(const char *path);

/* These two are safe in a signal handler, and follow no link. `parent` is an open folder, or AT_FDCWD. They
 * go down at most `levels` folders, of which `name` is the first. */
void folder_empty(int parent, const char *name, int levels);
void folder_remove(int parent, const char *name, int levels);
