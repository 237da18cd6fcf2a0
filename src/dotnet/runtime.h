/* .NET on every rank. A job that has a program loads it on all ranks before its first stage. */
#pragma once

#include "base/status.h"

/* `program` is what dotnet_finish made. Its files go to a private folder under `temp_dir`, which is
 * absolute. It takes the place of an earlier one. */
MUST_USE Status dotnet_load(const char *program, const char *temp_dir, bool is_first_rank);
/* Removes that folder. It does nothing if no program was loaded. */
void dotnet_unload(void);

/* The address of a static [UnmanagedCallersOnly] method of Usql.Runtime, as ("Usql.Operators.Entry", "Open").
 * No exception may leave such a method: see runtime/Status.cs. */
MUST_USE Status dotnet_entry(const char *class_name, const char *method, void **function);

/* Put these around each call that can run user code. In between, the working directory is that of the
 * resources. They nest. Around engine code that user code calls back and
 * that opens relative paths, use them the other way round. */
void dotnet_enter(void);
void dotnet_leave(void);
