#!/usr/bin/env bash
# Usage: run.sh FOLDER SECONDS TARGET...
# Prints one TAP line per target. An input that fails is left in FOLDER/found. FUZZ_SEED makes a run repeatable.
set -euo pipefail

here=$(dirname "$0")
folder=$1 seconds=$2
shift 2
mkdir -p "$folder/found"
python3 -B "$here/seeds.py" "$folder/corpus"

fuzz() {
    if ETWPIPE_THREADS=1 "$folder/targets/$1" -max_total_time="$seconds" -seed="${FUZZ_SEED:-0}" -timeout=25 -rss_limit_mb=3000 \
        -artifact_prefix="$folder/found/$1-" "$folder/corpus/$1" >"$folder/$1.log" 2>&1; then
        echo "ok - fuzzing $1: $(tail -n 1 "$folder/$1.log")"
    else
        grep -v '^#' "$folder/$1.log" | tail -n 40 | sed 's/^/# /'
        echo "not ok - fuzzing $1"
        return 1
    fi
}

export -f fuzz
export folder seconds
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -P "${FUZZ_JOBS:-$(nproc)}" -n 1 bash -c 'fuzz "$1"' -
