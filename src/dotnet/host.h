/* Starts .NET in this process, through hostfxr. It cannot be stopped again. */
#pragma once

#include "dotnet/places.h"

/* Does nothing the second time. For `has_cultures`, see cultures.h. */
MUST_USE Status host_start(bool debug, bool has_cultures, const Installation **installation);
MUST_USE Status host_method(const char *assembly, const char *class_name, const char *method,
                            void **function);
/* What .NET's heap may take, of a rank's whole budget. */
size_t host_heap_share(size_t budget);
