/* Named cultures. .NET gets them from ICU, which also makes it slower to start and changes how it compares
 * strings. That cannot be switched once it runs, so a job has ICU only if its code asks for a culture. */
#pragma once

#include "base/status.h"
#include "dotnet/message.h"

/* Of a script, a code-behind or an assembly. It goes by the text, since there is no compiler yet. */
bool asks_for_culture(Bytes code);
/* Fails if this host has no ICU that the .NET in `dotnet_root` would find. .NET itself would abort. */
MUST_USE Status check_icu(const char *dotnet_root);
