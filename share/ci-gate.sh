#!/usr/bin/env bash
# A CI job's gate on I/O, against a baseline that is kept in git.
#
#   ci-gate.sh accept BASELINE.csv TRACE    make this build the baseline; commit it with BASELINE.csv.settings
#   ci-gate.sh check  BASELINE.csv TRACE    exit as tsdiff does, and leave io-report.md and io-junit.xml
#
# UNDER      the build's top process (msbuild.exe)
# TABLE      file (the default) or disk
# FAIL       limits on totals, between spaces ('Size>10%,1MiB')
# FAIL_ROW   limits on each row
# POST       a command that takes the Markdown on standard input, such as: gh pr comment --body-file -
set -euo pipefail

[[ $# -eq 3 && $1 =~ ^(accept|check)$ ]] || { sed -n '2,/^set/s/^# \?//p' "$0" >&2 && exit 2; }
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
settings=$(printf 'UNDER=%s\nTABLE=%s' "$under" "$table")
# A baseline with no settings is from before --own, and is compared as it was made.
sums=(--sum Size)
[ "$action" = check ] && [ ! -f "$baseline.settings" ] || sums=(--own)

# What went wrong travels in the table, as a gap row.
gap() {
    printf 'FileName\n(gap: %s)\n' "$1" >"$summary"
}

etl2csv -t "$table" --under "$under" -- "$trace" | iosum --stable "${sums[@]}" >"$summary" || [ $? -eq 3 ] || gap "the trace cannot be read"
# A build that failed has stopped early, and would look like an improvement.
code=$(etl2csv -qt processes --under "$under" -- "$trace" 2>/dev/null | csvtree -qf csv -c Depth,ExitCode 2>/dev/null |
    awk -F , '$1 == "0" && $2 > 0 && !seen++ { print $2 }') || true
[ -z "$code" ] || gap "the build failed with exit code $code"
if [ -n "$(saved TABLE)" ] && [ "$settings" != "$(tr -d '\r' <"$baseline.settings")" ]; then
    gap "UNDER or TABLE is not that of the baseline"
fi

if [ "$action" = accept ]; then
    tsdiff -q "$summary" "$summary" --fail 'Size>0' >/dev/null
    cp "$summary" "$baseline"
    echo "$settings" >"$baseline.settings"
    exit
fi

limits=()
set -f
for limit in ${FAIL:-Size>10%,1MiB}; do limits+=(--fail "$limit"); done
for limit in ${FAIL_ROW:-}; do limits+=(--fail-row "$limit"); done
status=0
tsdiff "${limits[@]}" --junit io-junit.xml -f markdown -o io-report.md -- "$baseline" "$summary" || status=$?
bash -c "${POST:-cat}" <io-report.md || echo "ci-gate.sh: POST failed, so the verdict is only in io-report.md" >&2
exit $status
