#include "dotnet/host.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/process.h"
#include "dotnet/cultures.h"

#define LEAST_HEAP (128 * MIB) /* Roslyn must fit */
#define NURSERY "0x800000"     /* short-lived strings then stay in the processor's caches */

/* From the SDK's hostfxr.h and coreclr_delegates.h, which a build without .NET does not have. */
typedef struct InitializeParameters {
    size_t size;
    const char *host_path, *dotnet_root;
} InitializeParameters;
typedef int Initialize(int argc, const char **argv, const InitializeParameters *parameters, void **context);
typedef int SetProperty(void *context, const char *name, const char *value);
typedef int GetDelegate(void *context, int type, void **delegate);
typedef int GetFunction(const char *type, const char *method, intptr_t delegate_type, void *load_context,
                        void *reserved, void **function);
enum { DELEGATE_GET_FUNCTION = 6, UNMANAGED_CALLERS_ONLY = -1 };

static Installation installation;
static GetFunction *get_function;

size_t host_heap_share(size_t budget) { return budget / 3; }

/* These have no place in runtimeconfig.json. But for the time zone, the user's own settings stand. */
static void set_environment(bool debug) {
    setenv("TZ", "UTC", 1);
    unsetenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT");
    unsetenv("DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY");
    /* A debugger needs pipes in /tmp, which a killed rank would leave there. */
    setenv("DOTNET_EnableDiagnostics", debug ? "1" : "0", debug);
    /* A rank that is bound to a core would run unoptimised code for a whole second. */
    setenv("DOTNET_TC_DelaySingleProcMultiplier", "1", 0);
    setenv("DOTNET_EnableWriteXorExecute", "0", 0); /* it doubles the cost of starting */
}

static Status start_error(const char *cause) {
    return run_error("cannot start the .NET in '%s': %s", installation.root, cause);
}

static Status start(const char *parts, bool has_cultures) {
    void *library = dlopen(installation.hostfxr, RTLD_NOW);
    if (!library) return start_error(dlerror());
    Initialize *initialize = dlsym(library, "hostfxr_initialize_for_dotnet_command_line");
    SetProperty *set_property = dlsym(library, "hostfxr_set_runtime_property_value");
    GetDelegate *get_delegate = dlsym(library, "hostfxr_get_runtime_delegate");
    if (!initialize || !set_property || !get_delegate) return start_error("its libhostfxr.so is too old");

    char application[PATH_MAX + 32], text[64];
    snprintf(application, sizeof application, "%s/Usql.Runtime.dll", parts);
    InitializeParameters parameters = {sizeof parameters, application, installation.root};
    void *context;
    int code = initialize(1, (const char *[]){application}, &parameters, &context);
    snprintf(text, sizeof text, "0x%zx", MAX(host_heap_share(memory_limit()), LEAST_HEAP));
    if (code >= 0 && memory_limit() < SIZE_MAX) code = set_property(context, "System.GC.HeapHardLimit", text);
    if (code >= 0) code = set_property(context, "System.GC.Gen0Size", NURSERY);
    if (code >= 0 && has_cultures) code = set_property(context, "System.Globalization.Invariant", "false");
    if (code >= 0) code = get_delegate(context, DELEGATE_GET_FUNCTION, (void **)&get_function);
    snprintf(text, sizeof text, "hostfxr gives the error 0x%x", (unsigned)code);
    return code >= 0 ? STATUS_OK : start_error(text);
}

/* .NET's threads inherit the mask, and the handlers that it installs are taken away again. */
static Status start_keeping_signals(const char *parts, bool has_cultures) {
    static const int stop_signals[] = {STOP_SIGNALS};
    struct sigaction actions[COUNT_OF(stop_signals)];
    sigset_t stops, mask;
    sigemptyset(&stops);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaddset(&stops, stop_signals[i]);
        sigaction(stop_signals[i], NULL, &actions[i]);
    }
    pthread_sigmask(SIG_BLOCK, &stops, &mask);
    Status status = start(parts, has_cultures);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) sigaction(stop_signals[i], &actions[i], NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return status;
}

static Status settle(void) {
    int (*function)(void) = NULL;
    TRY(host_method("Usql.Runtime", "Usql.Surroundings", "Settle", (void **)&function));
    if (function && function() == 0) return STATUS_OK;
    return start_error("its hash codes cannot be made the same on every rank");
}

Status host_start(bool debug, bool has_cultures, const Installation **started) {
    *started = &installation;
    if (get_function) return STATUS_OK;
    const char *parts;
    TRY(find_parts(&parts));
    TRY(find_installation(parts, &installation));
    if (has_cultures) TRY(check_icu(installation.root));
    set_environment(debug);
    TRY(start_keeping_signals(parts, has_cultures));
    return settle();
}

Status host_method(const char *assembly, const char *class_name, const char *method, void **function) {
    char type[256];
    snprintf(type, sizeof type, "%s, %s", class_name, assembly);
    int code = get_function ? get_function(type, method, UNMANAGED_CALLERS_ONLY, NULL, NULL, function) : -1;
    if (code >= 0) return STATUS_OK;
    return status_hint(
        run_error("cannot find %s.%s in %s.dll (error 0x%x)", class_name, method, assembly, (unsigned)code),
        "the program and its lib/usql-mpi must come from one build");
}

#ifdef __SANITIZE_ADDRESS__
/* .NET is never shut down, and what it points to from its own heap looks leaked. */
const char *__lsan_default_suppressions(void) {
    return "leak:libcoreclr.so\nleak:libclrjit.so\nleak:libhostfxr.so\nleak:libhostpolicy.so\n"
           "leak:libSystem.\nleak:System.Private.CoreLib.dll\n";
}
#endif
