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
die() {
    echo "report.mk: $1" >&2
    rm -f "$OUT"/diff.{csv,md} "$work/page.done"
    if [ -f "$OUT/index.html" ]; then
        sed "/<!-- content -->/r"<(echo "<p class=\"fail\">NO VERDICT: $(escape "$1")</p>") "$share/report.html" >"$OUT/index.html"
    fi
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
    sed -E 's/\.(zip|cab|7z|gz|bz2|xz|zst)$//I; s/\.(tar|tgz|diagsession)$//I; s/\.(etl|csv)$//I' <<<"${1##*/}"
}

id_of() {
    echo "$1-$(printf '%s' "$2" | sha256sum | cut -c 1-16)"
}

# files_of SIDE FOLDER: its traces, or for the old side its summaries if it has no traces.
files_of() {
    local files=("$2"/*.@(etl|zip|cab|7z|tar|tgz|diagsession|@(etl|tar).@(gz|bz2|xz|zst)))
    [ ${#files[@]} -gt 0 ] || [ "$1" = new ] || files=("$2"/*.csv)
    [ -d "$2" ] || files=("$2")
    [ ${#files[@]} -eq 0 ] || printf '%s\n' "${files[@]}"
}

# plan_side SIDE FOLDER: writes a stamp for each file, and prints the stamps' names.
plan_side() {
    local side=$1 folder=$2 file id name files=()
    local -A names=()
    [ -e "$folder" ] || die "$folder: no such folder; name one that holds traces"
    mapfile -t files < <(files_of "$side" "$folder")
    [ ${#files[@]} -gt 0 ] || die "$folder: no traces in it; name a folder of .etl files"
    for file in "${files[@]}"; do
        name=$(stem "$file")
        [ -z "${names[$name]:-}" ] || name=${file##*/}
        names[$name]=1
        id=$(id_of "$side" "$name")
        [ -f "$OUT/$side/$name.csv" ] || rm -f "$work/$id.done"
        declare -p side file name | keep "$work/$id.source"
        echo "$file $(stat -Lc '%s %y %z %i' -- "$file") ${UNDER:-} $(<"$work/method")" | keep "$work/$id.stamp"
        echo "$id"
    done
}

# Forgets the traces that are no longer there, whose tables would count as runs.
sweep() {
    local source id side name file
    for source in "$work"/*.source; do
        id=$(basename "$source" .source)
        grep -qx "$id" <<<"$1" && continue
        # shellcheck source=/dev/null
        . "$source"
        rm -f "$work/$id".* "$OUT/$side/$name.csv" "$OUT/tables/$side-$name".{info,processes,series,io}.csv
    done
    for file in "$OUT"/{new,old}/*.csv; do
        side=${file%/*} name=${file##*/}
        grep -qx "$(id_of "${side##*/}" "${name%.csv}")" <<<"$1" || rm -f "$file"
    done
}

setting() {
    sed -n "s/\r$//; s/^$1=//p" "$2"
}

# Decides how to sum. Saved summaries decide that; those with no settings are from before --own.
plan_method() {
    local saved=${BASELINE:-.}/etwpipe.settings table=${TABLE:-} own=${OWN:-yes} key side
    [ -d "${BASELINE:-.}" ] || saved=$BASELINE.settings
    for side in new old; do
        [[ -z ${BASELINE:-} || $(realpath -m -- "$BASELINE")/ != "$(realpath -m -- "$OUT/$side")"/* ]] ||
            die "BASELINE is in $OUT/$side, which this would overwrite; copy that folder elsewhere first"
    done
    if [ -n "${BASELINE:-}" ] && [ -f "$saved" ]; then
        table=${TABLE:-$(setting TABLE "$saved")} own=${OWN:-$(setting OWN "$saved")}
        for key in "UNDER=${UNDER:-}" "TABLE=$table" "OWN=${own:=yes}"; do
            [[ ${key#*=} == "$(setting "${key%%=*}" "$saved")" || $key == OWN=yes && -z $(setting OWN "$saved") ]] ||
                die "the baseline was made with $(grep "^${key%%=*}=" "$saved"), not $key; use the same, or make it again"
        done
    elif [ -n "${BASELINE:-}" ] && [[ $(files_of old "$BASELINE" | head -n 1) == *.[cC][sS][vV] ]]; then
        own=${OWN:-no}
    fi
    printf 'TABLE=%s\nOWN=%s\n' "$table" "$own" | keep "$work/method"
}

plan() {
    [ -n "${TRACES:-}" ] || die "no TRACES; run: make -f report.mk TRACES=dir [BASELINE=dir] [UNDER=name] [FAIL=limit] [OUT=dir]"
    mkdir -p "$work" "$OUT"/{new,old,tables}
    local ids
    plan_method
    ids=$(plan_side new "$TRACES" && if [ -n "${BASELINE:-}" ]; then plan_side old "$BASELINE"; fi)
    sweep "$ids"
    [ -f "$OUT/index.html" ] || rm -f "$work/page.done"
    echo "$ids ${FAIL:-}" | keep "$work/settings"
    echo "$ids"
}

# A damaged trace still gives tables; the page says so, and the gate does not pass.
read_trace() {
    etl2csv "$@" || [ $? -eq 3 ]
}

fact() {
    sed -n "s/^$1,//p" "$2"
}

# A trace that cannot be read gets a summary that is only a gap.
trace() {
    local side file name
    # shellcheck source=/dev/null
    . "$work/$1.source"
    rm -f "$work/$1".{failed,table} "$OUT/tables/$side-$name".{info,processes,series,io}.csv
    if ! "$BASH" "${BASH_SOURCE[0]}" tables "$1"; then
        printf 'FileName\n"(gap: %s cannot be read)"\n' "${name//[\"\,]/_}" >"$OUT/$side/$name.csv"
        touch "$work/$1.failed"
    fi
    touch "$work/$1.done"
}

tables() {
    local side file name own=()
    [ "$(setting OWN "$work/method")" = no ] || own=(--own)
    # shellcheck source=/dev/null
    . "$work/$1.source"
    echo "report.mk: reading $file"
    local tables=$OUT/tables/$side-$name table length counts
    table=$(setting TABLE "$work/method")
    if [[ ${file,,} == *.csv ]]; then
        iosum --stable -o "$OUT/$side/$name.csv" -- "$file" || [ $? -eq 3 ]
        return
    fi
    read_trace -t info -o "$tables.info.csv" -- "$file"
    # File operations are the better measure, if the trace has their ends.
    if [ -z "$table" ]; then
        table=disk
        counts=$(read_trace -qt counts -- "$file" 2>/dev/null)
        if grep -qE '^(FileIo|Microsoft-Windows-Kernel-File),OpEnd,' <<<"$counts"; then table='file'; fi
    fi
    echo "$table" >"$work/$1.table"
    length=$(fact Length "$tables.info.csv")
    read_trace -qt processes "${scope[@]}" -o "$tables.processes.csv" -- "$file" 2>/dev/null
    read_trace -qt "$table" "${scope[@]}" -- "$file" 2>/dev/null |
        iosum -q --bucket "$(awk -v ms="${length:-0}" 'BEGIN { for (step = 1; step * 300 < ms;) step *= 10; print (step > 1 && step * 60 > ms ? step / 2 : step) }')" \
            --by ImageName,Type -o "$tables.series.csv"
    read_trace -t "$table" "${scope[@]}" -- "$file" | iosum -q --by ImageName,Instance,Type,FileName -o "$tables.io.csv"
    read_trace -qt "$table" "${scope[@]}" -- "$file" 2>/dev/null | iosum -q --stable "${own[@]}" -o "$OUT/$side/$name.csv"
}

escape() {
    printf '%s' "$1" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

# Runs are tested against noise where there are enough of them.
compare() {
    local old=("$OUT"/old/*.csv) new=("$OUT"/new/*.csv) options=() limit
    ((${#old[@]} >= 5 || (${#old[@]} >= 4 && ${#new[@]} >= 4))) || options=(--no-test)
    for limit in "${limits[@]}"; do options+=(--fail "$limit"); done
    tsdiff "${options[@]}" "$@" -- "$OUT/old" "$OUT/new"
}

# each_trace COMMAND: runs it with side, name and tables set.
each_trace() {
    local source side file name tables
    while IFS= read -r source; do
        # shellcheck source=/dev/null
        . "$work/${source%% *}.source"
        tables=$OUT/tables/$side-$name
        [[ ${file,,} == *.csv || -f $work/${source%% *}.failed ]] || "$1"
    done <"$work/settings"
}

health_table() {
    echo '<table><thead><tr><th>Trace</th><th>Side</th><th>Length (ms)</th><th>Records</th><th>Events lost</th><th>Buffers lost</th><th>Damaged</th><th>Closed</th><th>Overwritten</th></tr></thead><tbody>'
    each_trace health_cells
    echo '</tbody></table>'
}

health_cells() {
    printf '<tr><td>%s</td><td>%s</td>' "$(escape "$name")" "$side"
    local key
    for key in Length Records EventsLost BuffersLost Damaged Closed Overwritten; do printf '<td>%s</td>' "$(fact "$key" "$tables.info.csv")"; done
    echo '</tr>'
}

verdict_section() {
    rm -f "$OUT"/diff.{csv,md}
    if [ -z "${BASELINE:-}" ]; then
        echo '<p>There is no BASELINE, so nothing is compared.</p>'
        iosum -q --total -f html -- "$OUT"/new/*.csv 2>/dev/null | grep -F '(gap: ' || true
        return
    fi
        compare -qf html -o "$work/verdict.html" 2>/dev/null || true
    cat "$work/verdict.html"
    compare -qf markdown -o "$OUT/diff.md" 2>/dev/null || true
    compare -qo "$OUT/diff.csv" 2>/dev/null || true
    [ ! -f "$OUT/diff.csv" ] || csvplot -qy Size --top 10 -- "$OUT/diff.csv"
}

trace_section() {
    [ "$side" = new ] || return 0
    echo "<details class=\"trace\" ${unfold:-}><summary>$(escape "$name")</summary>"
    unfold=
    echo '<h3>Top I/O</h3>'
    iosum -q --by ImageName,Type,FileName --top 15 -f html -c Size,IODuration,Count,ImageName,Type,FileName -- "$tables.io.csv"
    echo '<h3>Timeline</h3>'
    csvplot line -q -- "$tables.series.csv"
    csvplot gantt -q -- "$tables.processes.csv"
    echo '<h3>Treemap</h3>'
    csvplot treemap -q -- "$tables.io.csv"
    echo '<h3>Process tree</h3><p>PID, name, lifetime, bytes of I/O with those of its descendants, and command line.</p>'
    csvtree -qf html -c ImageName,Duration,TotalSize,CommandLine --join "$tables.io.csv" -- "$tables.processes.csv"
    echo '</details>'
}

page() {
    local unfold=open
    draft=$work/index.$$
    trap 'rm -f "$draft"' EXIT
    {
        sed '/<!-- content -->/,$d' "$share/report.html"
        echo "<p class=\"note\">$(escape "$TRACES${BASELINE:+ against $BASELINE}${UNDER:+, under $UNDER}"): $(cat /dev/null "$work"/*.table | sort -u | paste -sd /) I/O. Times are in milliseconds.</p>"
        echo '<h2>Verdict, and what changed</h2>'
        verdict_section
        echo '<h2>Traces</h2>'
        health_table
        each_trace trace_section
        sed '1,/<!-- content -->/d' "$share/report.html"
    } >"$draft"
    mv "$draft" "$OUT/index.html"
    printf 'UNDER=%s\nTABLE=%s\nOWN=%s\n' "${UNDER:-}" "$(cat /dev/null "$work"/new-*.table | sort -u | head -n 1)" "$(setting OWN "$work/method")" |
        keep "$OUT/new/etwpipe.settings"
    echo "report.mk: wrote $OUT/index.html"
    [ -z "$(echo "$work"/*.failed)" ] || exit 2
    touch "$work/page.done"
}

gate() {
    [ -n "${BASELINE:-}" ] || die "the gate has nothing to compare with; set BASELINE"
    compare -qf table
}

[ ${#limits[@]} -gt 0 ] || limits=('Size>10%')
"$@"
