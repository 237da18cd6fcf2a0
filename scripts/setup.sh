# shellcheck shell=bash
# Set-up shared by scripts/demo, scripts/test, scripts/lint and .ci/run, which source this file.
# USQL_BUILD_DIR names another build folder than build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${USQL_BUILD_DIR:-$root/build}")
build_packages=(cmake make gcc g++ openmpi-bin libopenmpi-dev
    libzstd-dev libcsv-dev libxxhash-dev libutf8proc-dev libpcre2-dev
    libisal-dev libsnappy-dev liblz4-dev libbrotli-dev libjansson-dev libsqlite3-dev)
test_packages=(libcmocka-dev python3)

fail() {
    echo "${0##*/}: error: $*" >&2
    exit 1
}

have() {
    local program
    for program; do command -v "$program" >/dev/null || return 1; done
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    local advice="install these Debian packages, or load modules that provide them: $*"
    have apt-get || fail "$advice"
    if ((EUID != 0)); then
        if ! have sudo || ! sudo true; then fail "$advice"; fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing whichever of these is missing: $*"
    # One unreachable source of packages need not stop the installation.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null || fail "$advice"
}

# Succeeds if the engine can be built and launched. CMake is the judge, so libraries may come from anywhere.
configure() {
    mkdir -p "$build"
    cmake -S "$root" -B "$build" "$@" >"$build/configure.log" 2>&1 && have mpirun
}

configure_with_tests() {
    configure "$@" && grep -q '^cmocka_LIBRARY:.*=/' "$build/CMakeCache.txt" && have python3
}

# Debian has no .NET, so there it takes micromamba. src/dotnet/find_sdk.cmake knows the folder.
install_dotnet() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/usql-mpi/dotnet
    if have apt-cache && apt-cache show dotnet-sdk-10.0 >/dev/null 2>&1; then
        (install_packages dotnet-sdk-10.0) && return
    fi
    have micromamba || return
    echo "Installing the .NET SDK from conda-forge in $prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge dotnet-sdk=10
}

lacks_dotnet() { grep -q 'No .NET 10 SDK' "$build/configure.log"; }

# usage: set_up engine|tests [CMAKE_OPTION]...
# Configures the build, installing packages only if that fails without them. It can do without .NET.
set_up() {
    local probe=configure packages=("${build_packages[@]}")
    if [[ $1 == tests ]]; then
        probe=configure_with_tests
        packages+=("${test_packages[@]}")
    fi
    shift
    if ! "$probe" "$@"; then
        sed -n '/CMake Error/,$p' "$build/configure.log" | sed -n 1,3p
        install_packages "${packages[@]}"
        rm -f "$build/CMakeCache.txt" # it remembers the compilers and libraries that were not found
        "$probe" "$@" || fail "cannot configure the build: $(cat "$build/configure.log")"
    fi
    if lacks_dotnet && ! { install_dotnet && "$probe" "$@" && ! lacks_dotnet; }; then
        echo "There is no .NET 10 SDK, so scripts with their own C# will not run: see docs/install.md"
    fi
}

build_targets() {
    echo "Building $* in $build"
    cmake --build "$build" --parallel "$(nproc)" --target "$@" >"$build/build.log" 2>&1 ||
        fail "the build failed: $(grep -v '^\[' "$build/build.log")"
}
