#!/usr/bin/env bash
# Usage: replay.sh TRANSCRIPT
# Runs each "$ " line of a transcript in the current folder, and prints the transcript that today's tools give.
while IFS= read -r command; do
    echo "\$ $command"
    bash -o pipefail -c "$command" 2>/dev/null </dev/null || echo "[exit $?]"
done < <(sed -n 's/^\$ //p' "$1")
