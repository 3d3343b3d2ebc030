#!/usr/bin/env bash
# A CI job's gate on I/O, against a baseline that is kept in git. etwpipe-gate(7) is the manual.
#
#   ci-gate.sh accept BASELINE.csv TRACE    make this build the baseline; commit it with BASELINE.csv.settings
#   ci-gate.sh check  BASELINE.csv TRACE    exit as tsdiff does, and leave io-report.md and io-junit.xml
#
# TRACE is an ETW trace, or a log of Process Monitor (.pml or .csv).
# On Linux, -- COMMAND [ARGUMENT]... can stand for it. That build is then run and watched, whole.
#
# UNDER      the build's top processes, between spaces (the baseline's, or else msbuild.exe)
# TABLE      file or disk (the baseline's, or else file)
# RULES      files of rules for iosum --rules, between spaces
# FAIL       limits on totals, between spaces ('Size>10%,1MiB')
# FAIL_ROW   limits on each row
# PARTIAL    yes to pass a cached or incremental build, whose skipped jobs are as in the baseline
# POST       a command that takes the Markdown on standard input, such as: gh pr comment --body-file -
set -euf -o pipefail

[[ ${1:-} =~ ^(accept|check)$ && ($# -eq 3 && $3 != -- || $# -gt 3 && $3 == --) ]] || { sed -n '2,/^set/s/^# \?//p' "$0" >&2 && exit 2; }
action=$1 baseline=$2 trace=$3 partial=${PARTIAL:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
new=$work/$(basename -- "$baseline")

declare -A saved=([UNDER]=msbuild.exe [TABLE]=file)
scope=() sums=(--gate --sum 'Size,IODuration' --processes "$work/.processes") limits=()
if [ "$action" = check ]; then
    # No earlier PASS may stay behind if this run is interrupted.
    rm -f io-report.md io-junit.xml
    while IFS='=' read -r name value; do saved[$name]=$value; done < <(tsdiff --settings -- "$baseline")
    sums+=(--like "$baseline")
fi
under=${UNDER:-${saved[UNDER]}} table=${TABLE:-${saved[TABLE]}}
[ "$trace" != -- ] || under='(command)' table=file sums+=(--root "$PWD")
[ "$table" != disk ] || sums+=(--sum ServiceDuration)
# The whole of UNDER is given too, as one name may have spaces in it.
for name in ${under:+"$under"} $under; do scope+=(--under "$name"); done
for file in ${RULES:-}; do sums+=(--rules "$file"); done
for limit in ${FAIL:-Size>10%,1MiB}; do limits+=(--fail "$limit"); done
for limit in ${FAIL_ROW:-}; do limits+=(--fail-row "$limit"); done
case ${partial,,} in yes | true | 1) limits+=(--partial) ;; esac

# Writes the table of I/O, and leaves that of processes. A build that failed has a gap in its table.
record() {
    case ${trace,,} in
    --) procwatch -t file --events "$work/.processes" -- "$@" ;;
    *.pml | *.pml.* | *.csv | *.csv.*)
        procmon2csv -qt processes "${scope[@]}" -o "$work/.processes" -- "$trace"
        procmon2csv -t "$table" "${scope[@]}" -- "$trace"
        ;;
    *)
        etl2csv -qt processes -c +CpuTime,PeakMemory "${scope[@]}" -o "$work/.processes" -- "$trace" 2>/dev/null
        [ "$table" != file ] || scope+=(--combine)
        etl2csv -t "$table" "${scope[@]}" -- "$trace"
        ;;
    esac
}

{ record "${@:4}" || true; } | iosum "${sums[@]}" >"$new" || [ $? -eq 3 ] ||
    printf 'FileName,Size,Count\n(gap: the build cannot be summed; see the messages),,\n' >"$new"
printf 'UNDER=%s\nTABLE=%s\nOWN=gate\n' "$under" "$table" >"$new.settings"

if [ "$action" = accept ]; then
    tsdiff -q "$new" "$new" --fail 'Size>0' >/dev/null
    # The baseline that is to be replaced can show that this build skipped work, or else that it may have.
    case $(tsdiff -qf table --fail 'Size>1%' -- "$new" "$baseline" 2>&1) in
    *'make the baseline from a clean build'*)
        echo "ci-gate.sh: this build looks cached or incremental, so $baseline is kept; build from clean with an empty cache," \
            "or if less is now built on purpose, delete that file first" >&2
        exit 2
        ;;
    FAIL*) echo "ci-gate.sh: this build does less than the old baseline; if it was incremental, accept a clean one" >&2 ;;
    esac
    cp "$new" "$baseline" && cp "$new.settings" "$baseline.settings"
    exit
fi
status=0
tsdiff "${limits[@]}" --junit io-junit.xml -f markdown -o io-report.md -- "$baseline" "$new" || status=$?
bash -c "${POST:-cat}" <io-report.md || echo "ci-gate.sh: POST failed, so the verdict is only in io-report.md" >&2
exit $status
