/* Named cultures, Windows' names of time zones, and normalization. .NET gets them from ICU, which also
 * changes how it compares strings. That cannot be switched once it runs, so a job has ICU only if its code
 * needs it. */
#pragma once

#include "base/status.h"
#include "dotnet/message.h"

/* With no ICU, a named culture throws, but Normalize silently does nothing. */
typedef enum IcuNeed { ICU_UNUSED, ICU_OR_THROWS, ICU_OR_IS_WRONG } IcuNeed;

/* Of a script, a code-behind or an assembly. It goes by the text, since there is no compiler yet. */
IcuNeed icu_need_of(Bytes code);
/* Fails if this host has no ICU that the .NET in `dotnet_root` would find. .NET itself would abort. */
MUST_USE Status check_icu(const char *dotnet_root);
