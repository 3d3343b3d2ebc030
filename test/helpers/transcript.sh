#!/usr/bin/env bash
# Usage: transcript.sh PAGE.md
# Prints the page with the output in its console blocks made afresh, in the current folder.
set -euo pipefail

state=text
while IFS= read -r line; do
    case $state:$line in
    'text:```console') state=output ;;
    'output:```') state=text ;;
    'output:$ '*) state=typing command=${line#??} ;;
    output:*) continue ;;
    typing:*) command+=$'\n'$line ;;
    esac
    printf '%s\n' "$line"
    if [[ $state == typing && $line != *[\|\\] ]]; then
        bash -eo pipefail -c "$command" </dev/null
        state=output
    fi
done <"$1"
