"""Compiles and runs a C# program with the SDK's own compiler, which needs no project and no network."""

import json
import shutil
from pathlib import Path

from harness import Skip, execute

# The engine follows the invariant culture, and its local time is UTC.
ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "TZ": "UTC", "DOTNET_EnableDiagnostics": "0"}


def find_sdk():
    """The `dotnet` program, its compiler, and the folder of its libraries."""
    if not (program := shutil.which("dotnet")):
        raise Skip("dotnet, which gives the expected values, is not on PATH (conda-forge: dotnet-sdk)")
    root = Path(program).resolve().parent
    compilers = sorted(root.glob("sdk/10.*/Roslyn/bincore/csc.dll"))
    libraries = sorted(root.glob("packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0"))
    if not compilers or not libraries:
        raise Skip(f"{root} has no .NET 10 SDK, whose values the engine follows")
    return program, compilers[-1], libraries[-1]


def run_csharp(store, *sources):
    """Returns what the program printed."""
    program, compiler, libraries = find_sdk()
    references = [f"-r:{library}" for library in libraries.glob("*.dll")]
    framework = {"name": "Microsoft.NETCore.App", "version": "10.0.0"}
    store.write("oracle.runtimeconfig.json", json.dumps({"runtimeOptions": {"framework": framework}}))
    for arguments in [
        [compiler, "-nologo", "-warn:0", "-out:oracle.dll", *references, *sources],
        ["oracle.dll"],
    ]:
        result = execute([program, *map(str, arguments)], store.path, ENVIRONMENT)
        assert result.status == 0, f"dotnet {arguments[0]} failed:\n{(result.stdout + result.stderr)[:3000]}"
    return result.stdout
