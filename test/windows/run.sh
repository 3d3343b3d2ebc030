#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER
# Runs the end-to-end tests with the tools from the Windows zip, under Wine, in place of the native ones.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
BUILD_DIR=$(cd "$1" && pwd)
work=$BUILD_DIR/windows/wine
export BUILD_DIR WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
unset DISPLAY MAKEFLAGS

rm -rf "${work:?}"/{bin,zip}
mkdir -p "$work"/{bin,zip} "$WINEPREFIX"
bsdtar -xf "$BUILD_DIR"/windows/*.zip -C "$work/zip" --strip-components 1
for program in "$work"/zip/*.exe; do
    printf '#!/bin/sh\nexec wine "%s" "$@"\n' "$program" >"$work/bin/$(basename "$program" .exe)"
done
chmod +x "$work"/bin/*

# Wine fails to start, once in some thousand times, when Linux puts its heap at an address that Windows reserves.
steady=(setarch --addr-no-randomize)
"${steady[@]}" true || steady=()

# One server for the whole run; starting one per command would take seconds each time.
trap 'wineserver -k' EXIT
wineserver -p60 >/dev/null 2>&1 </dev/null
"${steady[@]}" wine wineboot >/dev/null 2>&1 </dev/null

PATH=$work/bin:$BUILD_DIR/examples:$PATH "${steady[@]}" bats --tap --filter-tags '!native' --print-output-on-failure "$here/windows.bats" \
    "$here"/../{reading,tables,output,iosum,dialects,csvtree,tsdiff,importers,proclife,foreign,gaps,joins}.bats </dev/null
