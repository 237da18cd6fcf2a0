"""What `cmake --install` and CPack give works away from the build."""

import re
import shutil
import tarfile

from harness import HERE, Skip, execute, options, test

SCRIPT = """@r = SELECT Text.Twice(w) AS w FROM (VALUES ("ab")) AS t(w);
OUTPUT @r TO "/out.csv" USING Outputters.Csv();"""


def output_of(store, *command, env=None):
    result = execute([str(word) for word in command], store.path, env)
    assert result.status == 0, f"{command[0]}: exit {result.status}\n{result.stdout}{result.stderr}"
    return result.stdout


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            raise Skip(f"{program} is not installed")


def install(store):
    """The prefix is moved afterwards, so nothing in it may name where it was."""
    output_of(store, "cmake", "--install", options.build, "--prefix", store.path / "first")
    return (store.path / "first").rename(store.path / "a prefix")


@test()
def installed_program_runs_code_behind(store):
    if not (options.build / "lib/usql-mpi").is_dir():
        raise Skip("the build has no .NET parts")
    store.write("job.usql", SCRIPT)
    store.write("job.usql.cs", "public static class Text { public static string Twice(string s) => s + s; }")
    output_of(store, "mpirun", "--oversubscribe", "-n", "2", install(store) / "bin/usql-mpi", "job.usql")
    assert store.lines("out.csv") == ['"abab"']


@test()
def code_behind_with_no_dotnet_is_told_so(store):
    store.write("job.usql", SCRIPT)
    store.write("job.usql.cs", "")
    result = execute([shutil.copy(options.build / "usql-mpi", store.path), "job.usql"], store.path)
    assert result.error().startswith("job.usql.cs: error: this C# needs .NET"), result.stderr


@test()
def manuals_name_every_option(store):
    def named_in(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text.replace("\\-", "-")))

    wanted = named_in(store.run("--help").stdout)
    assert named_in((install(store) / "share/man/man1/usql-mpi.1").read_text()) == wanted
    assert named_in((HERE.parents[1] / "docs/usage.md").read_text()) >= wanted


@test()
def bash_completes_options_and_their_values(store):
    prefix = install(store)
    for name in ("job.usql", "job.csv", "jobs/inner.usql"):
        store.write(name, "")

    def complete(*words):
        script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _usql_mpi "$1"; echo "${COMPREPLY[*]}" """
        files = [prefix / "share/bash-completion/completions/usql-mpi", prefix / "bin/usql-mpi"]
        return sorted(output_of(store, "bash", "-c", script, "bash", *files, *words).split())

    assert complete("--che") == ["--check", "--checkpoint"]
    assert complete("--quiet", "jo") == ["job.usql", "jobs"]
    assert complete("--data-root", "jo") == complete("--data-root", "=", "jo") == ["jobs"]
    assert complete("--reference", "jo") == ["job.csv", "job.usql", "jobs"]
    assert complete("--memory", "") == []


@test()
def module_puts_the_program_on_the_path(store):
    need("modulecmd")
    prefix = install(store)
    [module] = prefix.glob("share/modulefiles/usql-mpi/*")
    (store.path / "site/usql-mpi").mkdir(parents=True)
    (store.path / "site/usql-mpi" / module.name).symlink_to(module)
    script = 'eval "$(modulecmd bash load usql-mpi)"; command -v usql-mpi'
    for folder in (module.parents[1], store.path / "site"):
        found = output_of(store, "bash", "-c", script, env={"MODULEPATH": str(folder)})
        assert found == f"{prefix.resolve()}/bin/usql-mpi\n"


@test()
def packages_hold_what_is_needed(store):
    need("dpkg-shlibdeps", "file")
    for config in ("CPackConfig.cmake", "CPackSourceConfig.cmake"):
        output_of(store, "cpack", "--config", options.build / config)
    [deb], [archive] = store.path.glob("*.deb"), store.path.glob("*.tar.gz")
    assert re.search(r"openmpi-bin.*libzstd", output_of(store, "dpkg-deb", "--field", deb, "Depends"))
    assert "./usr/bin/usql-mpi\n" in output_of(store, "dpkg-deb", "--contents", deb)
    sdk = options.build / "lib/usql-mpi/dotnet-root"
    if sdk.exists():
        output_of(store, "dpkg-deb", "--extract", deb, "unpacked")
        assert (store.path / "unpacked/usr/lib/usql-mpi/Usql.Runtime.dll").exists()
        code = [path for path in store.path.glob("unpacked/usr/[bl]i[nb]/**/*") if path.is_file()]
        # The usual folders are in the program whichever the build used.
        own = sdk.read_bytes().strip()
        assert own.startswith(b"/usr/") or not any(own in path.read_bytes() for path in code)
        assert sdk.name not in {path.name for path in code}
    with tarfile.open(archive) as source:
        tops = {name.split("/")[1] for name in source.getnames() if "/" in name}
    assert {"CMakeLists.txt", "src", "scripts", "tests"} <= tops and not {".git", "build"} & tops
