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

# usage: set_up engine|tests [CMAKE_OPTION]...
# Configures the build, installing packages only if that fails without them.
set_up() {
    local probe=configure packages=("${build_packages[@]}")
    if [[ $1 == tests ]]; then
        probe=configure_with_tests
        packages+=("${test_packages[@]}")
    fi
    shift
    "$probe" "$@" && return
    sed -n '/CMake Error/,$p' "$build/configure.log" | sed -n 1,3p
    install_packages "${packages[@]}"
    rm -f "$build/CMakeCache.txt" # it remembers the compilers and libraries that were not found
    "$probe" "$@" || fail "cannot configure the build: $(cat "$build/configure.log")"
}

build_targets() {
    echo "Building $* in $build"
    cmake --build "$build" --parallel "$(nproc)" --target "$@" >"$build/build.log" 2>&1 ||
        fail "the build failed: $(grep -v '^\[' "$build/build.log")"
}
