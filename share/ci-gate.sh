#!/usr/bin/env bash
# A CI job's gate on I/O, against a baseline that is kept in git.
#
#   ci-gate.sh accept BASELINE.csv TRACE    make this build the baseline; commit it with BASELINE.csv.settings
#   ci-gate.sh check  BASELINE.csv TRACE    exit as tsdiff does, and leave io-report.md and io-junit.xml
#
# On Linux, -- COMMAND [ARGUMENT]... can stand for TRACE. That build is then run and watched, whole.
#
# UNDER      the build's top process (msbuild.exe)
# TABLE      file (the default) or disk
# FAIL       limits on totals, between spaces ('Size>10%,1MiB')
# FAIL_ROW   limits on each row
# POST       a command that takes the Markdown on standard input, such as: gh pr comment --body-file -
set -euo pipefail

[[ ${1:-} =~ ^(accept|check)$ && ($# -eq 3 && $3 != -- || $# -gt 3 && $3 == --) ]] || { sed -n '2,/^set/s/^# \?//p' "$0" >&2 && exit 2; }
action=$1 baseline=$2 trace=$3
# No earlier PASS may stay behind if this run is interrupted.
[ "$action" = accept ] || rm -f io-report.md io-junit.xml
summary=$(mktemp)
trap 'rm -f "$summary"' EXIT

saved() {
    [ "$action" = accept ] || [ ! -f "$baseline.settings" ] || sed -n "s/\r$//; s/^$1=//p" "$baseline.settings"
}

under=${UNDER:-$(saved UNDER)} table=${TABLE:-$(saved TABLE)}
under=${under:-msbuild.exe} table=${table:-file}
[ "$trace" != -- ] || under='(command)' table=file
limits=()
# A baseline is compared as it was made: the oldest have no settings, and the next no OWN.
if [ "$action" = accept ] || [ "$(saved OWN)" = gate ]; then
    # Durations are kept in case a limit names one. They differ on every run, so only then are they shown.
    sums=(--gate --sum 'Size,IODuration')
    [ "$table" != disk ] || sums+=(--sum ServiceDuration)
    [[ "${FAIL:-} ${FAIL_ROW:-}" == *Duration* ]] || limits=(--metric 'Size,Count')
elif [ -f "$baseline.settings" ]; then
    sums=(--stable --own)
else
    sums=(--stable --sum Size)
fi

# What went wrong travels in the table, as a gap row.
gap() {
    printf 'FileName,Size,Count\n(gap: %s),,\n' "$1" >"$summary"
}

if [ "$trace" = -- ]; then
    # A command that fails leaves a gap in its table.
    { procwatch -t file -- "${@:4}" || true; } | iosum "${sums[@]}" >"$summary" || [ $? -eq 3 ] || gap "the command cannot be watched"
else
    etl2csv -t "$table" --under "$under" -- "$trace" | iosum "${sums[@]}" >"$summary" || [ $? -eq 3 ] || gap "the trace cannot be read"
    # A build that failed has stopped early, and would look like an improvement.
    code=$(etl2csv -qt processes --under "$under" -- "$trace" 2>/dev/null | csvtree -qf csv -c Depth,ExitCode 2>/dev/null |
        awk -F , '$1 == "0" && $2 > 0 && !seen++ { print $2 }') || true
    [ -z "$code" ] || gap "the build failed with exit code $code"
fi
if [ -n "$(saved TABLE)" ] && [ "$under $table" != "$(saved UNDER) $(saved TABLE)" ]; then
    gap "UNDER or TABLE is not that of the baseline"
fi

if [ "$action" = accept ]; then
    tsdiff -q "$summary" "$summary" --fail 'Size>0' >/dev/null
    cp "$summary" "$baseline"
    printf 'UNDER=%s\nTABLE=%s\nOWN=gate\n' "$under" "$table" >"$baseline.settings"
    exit
fi

set -f
for limit in ${FAIL:-Size>10%,1MiB}; do limits+=(--fail "$limit"); done
for limit in ${FAIL_ROW:-}; do limits+=(--fail-row "$limit"); done
status=0
tsdiff "${limits[@]}" --junit io-junit.xml -f markdown -o io-report.md -- "$baseline" "$summary" || status=$?
bash -c "${POST:-cat}" <io-report.md || echo "ci-gate.sh: POST failed, so the verdict is only in io-report.md" >&2
exit $status
