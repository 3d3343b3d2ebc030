#!/usr/bin/env bash
# A CI job's gate on I/O, against a baseline that is kept in git.
#
#   ci-gate.sh accept BASELINE.csv TRACE    make this build the baseline; then commit the file
#   ci-gate.sh check  BASELINE.csv TRACE    exit 1 on a regression, and leave io-report.md and io-junit.xml
#
# UNDER names the build's top process. POST is a command that takes the Markdown on standard
# input, such as: gh pr comment --body-file -
set -euo pipefail

action=$1 baseline=$2 trace=$3
summary=$(mktemp)
trap 'rm -f "$summary"' EXIT

# With pipefail and --strict, a damaged trace or lost events stop the job instead of lowering the total.
etl2csv -t file --strict --under "${UNDER:-msbuild.exe}" "$trace" | iosum --stable --sum Size >"$summary"

if [ "$action" = accept ]; then
    cp "$summary" "$baseline"
    exit
fi

status=0
tsdiff "$baseline" "$summary" --fail 'Size>10%,1MiB' --junit io-junit.xml -f markdown -o io-report.md || status=$?
[ $status -gt 1 ] || bash -c "${POST:-cat}" <io-report.md
exit $status
