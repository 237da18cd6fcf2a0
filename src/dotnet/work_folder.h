/* The private folder in which one rank's user code runs. It is removed however the process ends, short of
 * SIGKILL, and an end that user code causes fails the job. */
#pragma once

#include "base/status.h"
#include "dotnet/message.h"

/* Call this before .NET starts, which passes a crash on to the handler that it finds. */
void work_folder_watch_crashes(void);

/* `parent` is absolute. */
MUST_USE Status work_folder_make(const char *parent, const char **path);
MUST_USE Status work_folder_add(const char *name, Bytes content);
/* Does nothing if there is none. */
void work_folder_remove(void);
