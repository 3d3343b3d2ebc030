#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER [FILE.bats]...
# Runs the unit tests and the end-to-end tests, or only the named ones, and prints TAP.
set -uo pipefail

here=$(cd "$(dirname "$0")" && pwd)
BUILD_DIR=$(cd "$1" && pwd)
shift
export BUILD_DIR PATH=$BUILD_DIR/bin:$BUILD_DIR/examples:$PATH
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD CFLAGS

status=0
files=("$@")
if [ $# -eq 0 ]; then
    for program in "$BUILD_DIR"/test/*_test; do
        CMOCKA_MESSAGE_OUTPUT=TAP "$program" |
            sed '/^# ok/d; s/^not ok \([0-9]*\) # SKIP \(.*\)/ok \1 \2 # skip/' || status=1
    done
    files=("$here"/*.bats)
fi
# The sanitizers make each start of a tool five times slower, so they leave out the tests that repeat one most often.
bats --tap --print-output-on-failure ${SANITIZED:+--filter-tags '!repetitive'} "${files[@]}" </dev/null || status=1
exit $status
