/* The job's one .NET program, to which the binder adds as it goes. */
#pragma once

#include "bind/binder.h"
#include "dotnet/compiler.h"

DotnetCompiler *binder_dotnet(Binder *binder);
/* Of the current context, with no usings. */
DotnetScope binder_dotnet_scope(Binder *binder);

/* At the end of binding, which gave `errors`: puts the program in the plan. */
MUST_USE Status finish_dotnet(Binder *binder, Status errors);
