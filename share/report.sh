#!/usr/bin/env bash
# The steps of report.mk, which passes its settings in the environment.
set -euo pipefail
shopt -s nullglob extglob nocaseglob inherit_errexit
export LC_ALL=C

share=$(dirname "${BASH_SOURCE[0]}")
work=$OUT/.work
scope=()
[ -z "${UNDER:-}" ] || scope=(--under "$UNDER")
read -ra limits <<<"${FAIL:-}"

# No earlier PASS may stay behind.
withdraw_verdict() {
    [ -d "$work" ] || return 0
    rm -f "$OUT"/diff.{csv,md} "$work/page.done"
    if [ -f "$OUT/index.html" ]; then
        sed "/<!-- content -->/r"<(echo "<p class=\"fail\">NO VERDICT: $(escape "$1")</p>") "$share/report.html" >"$OUT/index.html"
    fi
}

die() {
    echo "report.mk: $1" >&2
    withdraw_verdict "$1"
    exit 2
}

# keep FILE: replaces FILE with standard input, unless that is what it holds.
keep() {
    local content
    content=$(cat)
    [ -f "$1" ] && [ "$content" = "$(<"$1")" ] && return
    printf '%s\n' "$content" >"$1.new"
    mv "$1.new" "$1"
}

# The name of a trace or table without its folder and extensions.
stem() {
    sed -E 's/\.(zip|cab|7z|gz|bz2|xz|zst)$//I; s/\.(tar|tgz|diagsession)$//I; s/\.(etl|pml|csv)$//I' <<<"${1##*/}"
}

id_of() {
    echo "$1-$(printf '%s' "$2" | sha256sum | cut -c 1-16)"
}

# kind_of FILE: trace, procmon, operations or lives (both from procwatch), or summary.
kind_of() {
    case ${1,,} in
    *.pml | *.pml.*) echo procmon ;;
    *.csv)
        case $(head -n 1 -- "$1" 2>/dev/null | tr -d '\0"') in
        *'Time of Day'*) echo procmon ;;
        Time,Pid,Tid,*) echo operations ;;
        Time,Event,Pid,* | Pid,ParentPid,*) echo lives ;;
        *) echo summary ;;
        esac
        ;;
    *) echo trace ;;
    esac
}

# The PID of the command that procwatch ran, which has a table's first row.
first_pid() {
    head -n 2 -- "$1" | awk -F , 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "Pid") at = i } NR == 2 { print $at }'
}

# lives_of FILE: the table of processes that belongs to one of file operations, if there is one.
lives_of() {
    local other operations=0 lives=()
    for other in "${1%.*}"[.-]events.csv; do echo "$other" && return; done
    for other in "$(dirname -- "$1")"/*.csv; do
        case $(kind_of "$other") in operations) operations=$((operations + 1)) ;; lives) lives+=("$other") ;; esac
    done
    ((operations != 1 || ${#lives[@]} != 1)) || [ "$(first_pid "$1")" != "$(first_pid "${lives[0]}")" ] || echo "${lives[0]}"
}

# files_of FOLDER: its traces and logs, or if it has none its tables.
files_of() {
    local files=("$1"/*.@(etl|pml|zip|cab|7z|tar|tgz|diagsession|@(etl|pml|tar).@(gz|bz2|xz|zst))) file taken=
    [ ${#files[@]} -gt 0 ] || files=("$1"/*.csv)
    [ -d "$1" ] || files=("$1")
    for file in "${files[@]}"; do
        [ "$(kind_of "$file")" != operations ] || taken+=/$(basename -- "$(lives_of "$file")")/
    done
    for file in "${files[@]}"; do [[ $taken == */"${file##*/}"/* ]] || echo "$file"; done
}

# A text that differs once anything in a file or folder does.
changes_in() {
    [ -z "$1" ] || find -L "$1" -printf '%p %s %T@\n' 2>&1 | sort | sha256sum || true
}

# plan_side SIDE FOLDER: writes a stamp for each file, and prints the stamps' names.
plan_side() {
    local side=$1 folder=$2 file id name files=()
    local -A names=()
    [ -e "$folder" ] || die "$folder: no such folder; name one that holds traces"
    mapfile -t files < <(files_of "$folder")
    [ ${#files[@]} -gt 0 ] || die "$folder: no traces in it; name a folder of .etl or .pml files"
    for file in "${files[@]}"; do
        name=$(stem "$file")
        [ -z "${names[$name]:-}" ] || name=${file##*/}
        names[$name]=1
        id=$(id_of "$side" "$name")
        [ -f "$OUT/$side/$name.csv" ] || rm -f "$work/$id.done"
        declare -p side file name | keep "$work/$id.source"
        echo "$file $(stat -Lc '%s %y %z %i' -- "$file") ${UNDER:-} $(<"$work/method") $(changes_in "${SYMBOLS:-}")
            $([ "$(kind_of "$file")" != operations ] || changes_in "$(lives_of "$file")")" | keep "$work/$id.stamp"
        echo "$id"
    done
}

# Forgets the traces that are no longer there, whose tables would count as runs.
sweep() {
    local source id side name
    for source in "$work"/*.source; do
        id=$(basename "$source" .source)
        grep -qx "$id" <<<"$1" && continue
        # shellcheck source=/dev/null
        . "$source"
        rm -f "$work/$id".* "$OUT/$side"{,/times}/"$name.csv" "$OUT/tables/$side-$name".{info,processes,series,io}.csv
    done
}

# Every table in OUT's new and old counts as a run, so one that the report did not write must not be there.
refuse_strangers() {
    local file side name
    for file in "$OUT"/{new,old}/*.csv; do
        side=${file%/*} name=${file##*/}
        [ -f "$work/$(id_of "${side##*/}" "${name%.csv}").source" ] || [ ! -f "$OUT/tables/${side##*/}-${name%.csv}.info.csv" ] || rm "$file"
        [[ -f $work/$(id_of "${side##*/}" "${name%.csv}").source || ! -f $file ]] ||
            die "$file is not the report's own, and would be replaced or counted as a run; choose another OUT"
    done
    for side in new old; do
        for file in "$TRACES" "${BASELINE:-}" "${HISTORY:-}"; do
            [[ -z $file || $(realpath -m -- "$file")/ != "$(realpath -m -- "$OUT/$side")"/* ]] ||
                die "$file is in $OUT/$side, which this would overwrite; copy that folder elsewhere first, or choose another OUT"
        done
    done
}

setting() {
    sed -n "s/\r$//; s/^$1=//p" "$2"
}

# Decides how to sum. Saved summaries decide that; those with no settings are from before --own.
plan_method() {
    local saved=${BASELINE:-.}/etwpipe.settings table=${TABLE:-} own=${OWN:-yes} key
    [ -d "${BASELINE:-.}" ] || saved=$BASELINE.settings
    if [ -n "${BASELINE:-}" ] && [ -f "$saved" ]; then
        table=${TABLE:-$(setting TABLE "$saved")} own=${OWN:-$(setting OWN "$saved")}
        for key in "UNDER=${UNDER:-}" "TABLE=$table" "OWN=${own:=yes}"; do
            [[ ${key#*=} == "$(setting "${key%%=*}" "$saved")" || $key == OWN=yes && -z $(setting OWN "$saved") ]] ||
                die "the baseline was made with $(grep "^${key%%=*}=" "$saved"), not $key; use the same, or make it again"
        done
    elif [ -n "${BASELINE:-}" ] && [ "$(kind_of "$(files_of "$BASELINE" | head -n 1)")" = summary ]; then
        own=${OWN:-no}
    fi
    printf 'TABLE=%s\nOWN=%s\n' "$table" "$own" | keep "$work/method"
}

plan() {
    [ -n "${TRACES:-}" ] || die "no TRACES; run: make -f report.mk TRACES=dir [BASELINE=dir] [UNDER=name] [FAIL=limit] [OUT=dir]"
    refuse_strangers
    mkdir -p "$work" "$OUT"/{new,old,tables}
    local ids
    plan_method
    ids=$(plan_side new "$TRACES" && if [ -n "${BASELINE:-}" ]; then plan_side old "$BASELINE"; fi)
    sweep "$ids"
    [ -f "$OUT/index.html" ] || rm -f "$work/page.done"
    echo "$ids ${FAIL:-} $(changes_in "${HISTORY:-}")" | keep "$work/settings"
    echo "$ids"
}

fact() {
    sed -n "s/^$1,//p" "$2"
}

# A trace that cannot be read gets a summary that is only a gap.
trace() {
    local side file name
    # shellcheck source=/dev/null
    . "$work/$1.source"
    rm -f "$work/$1".{failed,table,*html,*csv} "$OUT/$side/times/$name.csv" "$OUT/tables/$side-$name".{info,processes,series,io}.csv
    withdraw_verdict "the report was not finished"
    echo "report.mk: reading $file"
    if ! "$BASH" "${BASH_SOURCE[0]}" tables "$1" 2>"$work/$1.messages"; then
        printf 'FileName\n"(gap: %s cannot be read)"\n' "${name//[\"\,]/_}" >"$OUT/$side/$name.csv"
        touch "$work/$1.failed"
    fi
    grep -v -e ': no events for the ' -e ': no Start events' -e ' Starts have no Stop' "$work/$1.messages" >&2 || true
    touch "$work/$1.done"
}

escape() {
    printf '%s' "$1" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

# The limits on time are on another table, so for one verdict each run's two are joined.
gated_folder() {
    [[ ${limits[*]} =~ (^| )(CpuTime|Duration)[\<\>] ]] || { echo "$OUT/$1" && return; }
    local summary times joined=$work/joined/$1
    rm -rf "$joined" && mkdir -p "$joined"
    for summary in "$OUT/$1"/*.csv; do
        times=$OUT/$1/times/${summary##*/}
        {
            [[ ! ${limits[*]} =~ (Size|Count|IODuration|ServiceDuration)[\<\>] ]] || iosum -qf jsonl -- "$summary" | with '"CpuTime":null,"Duration":null'
            iosum -qf jsonl -- "$summary" | grep '":"(gap: ' || true
            if [ -f "$times" ]; then iosum -q --by ImageName,Type,FileName -c ImageName,Type,FileName,CpuTime,Duration -f jsonl -- "$times" | with '"Size":null,"IODuration":null,"Count":null'; else
                echo '{"FileName":"(gap: a run has no times)"}'
            fi
        } >"$joined/${summary##*/}"
    done
    echo "$joined"
}

# Runs are tested against noise where there are enough of them.
compare() {
    local old=("$OUT"/old/*.csv) new=("$OUT"/new/*.csv) options=() limit
    ((${#old[@]} >= 5 || (${#old[@]} >= 4 && ${#new[@]} >= 4))) || options=(--no-test)
    for limit in "${limits[@]}"; do options+=(--fail "$limit"); done
    tsdiff "${options[@]}" "$@" -- "$(gated_folder old)" "$(gated_folder new)"
}

gate() {
    [ -n "${BASELINE:-}" ] || die "the gate has nothing to compare with; set BASELINE"
    compare -qf table
}

[ ${#limits[@]} -gt 0 ] || limits=('Size>10%')
limits=("${limits[@]/#WallTime/Duration}")
# shellcheck source=share/report-tables.sh
. "$share/report-tables.sh"
# shellcheck source=share/report-page.sh
. "$share/report-page.sh"
"$@"
