#!/usr/bin/env bash
# Installs, on Debian or Ubuntu, what the named make targets need and is missing. With none named, everything.
set -euo pipefail

building=(gcc make libc6-dev libcsv-dev libjansson-dev libarchive-dev libexpat1-dev libpcre2-dev libxxhash-dev libyajl-dev libutf8proc-dev libseccomp-dev)
packaging=(git dpkg-dev xz-utils)
testing=(bats bats-assert bats-support libcmocka-dev python3 python3-selenium chromium chromium-driver chromium-sandbox
    jq sqlite3 graphviz libxml2-utils libarchive-tools gcab rsync zstd bzip2 prometheus parallel
    openssh-server openssh-client pkg-config zsh fish mandoc time procps util-linux bsdutils)
linting=(clang-format clang-tidy shellcheck mandoc cppcheck)
fuzzing=(clang libclang-rt-dev python3)
crossing=(gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev cmake dpkg-dev bzip2 xz-utils zip mandoc)
benchmarking=(hyperfine miller time jq)

packages=("${building[@]}")
for target in "${@:-everything}"; do
    case $target in
    dist | deb) packages+=("${packaging[@]}") ;;
    check | check-sanitized) packages+=("${packaging[@]}" "${testing[@]}") ;;
    windows) packages+=("${crossing[@]}") ;;
    check-windows) packages+=("${testing[@]}" "${crossing[@]}" wine wine64) ;;
    lint* | format) packages+=("${linting[@]}" "${crossing[@]}") ;;
    fuzz) packages+=("${fuzzing[@]}") ;;
    bench) packages+=("${benchmarking[@]}") ;;
    everything)
        packages+=("${packaging[@]}" "${testing[@]}" "${linting[@]}" "${fuzzing[@]}" "${crossing[@]}" "${benchmarking[@]}" wine wine64)
        ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; install the equivalents of: ${packages[*]}" >&2
    exit 0
fi

missing=()
for package in $(printf '%s\n' "${packages[@]}" | sort -u); do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
done

if [ ${#missing[@]} -gt 0 ]; then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get -qq update || echo "setup: some package lists are out of date" >&2
    # The tests need only the programs of these two packages, which would otherwise start servers.
    if [[ " ${missing[*]} " =~ \ (prometheus|openssh-server)\  ]]; then
        echo "setup: the packages prometheus and openssh-server bring servers, which you may want to disable" >&2
    fi
    available=()
    for package in "${missing[@]}"; do
        if [ -n "$(apt-cache madison "$package")" ]; then
            available+=("$package")
        else
            echo "setup: this system has no package $package; what needs it will be skipped" >&2
        fi
    done
    echo "setup: installing ${available[*]}"
    "${as_root[@]}" apt-get -qq install -y --no-install-recommends -o Dpkg::Use-Pty=0 "${available[@]}" >/dev/null
fi

# Debian has no DuckDB, which only the benchmarks need.
if [[ " $* " == *" bench "* ]] && ! command -v duckdb >/dev/null && [ ! -x build/duckdb/bin/duckdb ] && command -v micromamba >/dev/null; then
    micromamba create -qy -p "$PWD/build/duckdb" -c conda-forge duckdb-cli
fi
