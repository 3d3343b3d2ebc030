#!/usr/bin/env bash
# The steps of report.mk, which passes its settings in the environment.
set -euo pipefail
shopt -s nullglob extglob inherit_errexit
export LC_ALL=C

share=$(dirname "${BASH_SOURCE[0]}")
work=$OUT/.work
scope=()
[ -z "${UNDER:-}" ] || scope=(--under "$UNDER")
read -ra limits <<<"${FAIL:-}"

die() {
    echo "report.mk: $1" >&2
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
    local name=${1##*/}
    name=${name%.@(zip|cab|7z|gz|bz2|xz|zst)}
    printf '%s' "${name%.@([eE][tT][lL]|csv)}"
}

# plan_side SIDE FOLDER: writes a stamp for each file, and prints the stamps' names.
plan_side() {
    local side=$1 folder=$2 file id name files=()
    local -A names=()
    [ -e "$folder" ] || die "$folder: no such folder; name one that holds traces"
    files=("$folder"/*.@([eE][tT][lL]|zip|cab|7z|etl.gz|etl.bz2|etl.xz|etl.zst))
    [ ${#files[@]} -gt 0 ] || [ "$side" = new ] || files=("$folder"/*.csv)
    [ -d "$folder" ] || files=("$folder")
    [ ${#files[@]} -gt 0 ] || die "$folder: no traces in it; name a folder of .etl files"
    for file in "${files[@]}"; do
        name=$(stem "$file")
        [ -z "${names[$name]:-}" ] || name=${file##*/}
        names[$name]=1
        id=$side-$(printf '%s' "$name" | sha256sum | cut -c 1-16)
        [ -f "$OUT/$side/$name.csv" ] || rm -f "$work/$id.done"
        declare -p side file name | keep "$work/$id.source"
        echo "$file $(stat -Lc '%s %y' -- "$file") ${UNDER:-} ${TABLE:-}" | keep "$work/$id.stamp"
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
}

plan() {
    [ -n "${TRACES:-}" ] || die "no TRACES; run: make -f report.mk TRACES=dir [BASELINE=dir] [UNDER=name] [FAIL=limit] [OUT=dir]"
    mkdir -p "$work" "$OUT"/{new,old,tables}
    local ids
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

trace() {
    local side file name
    # shellcheck source=/dev/null
    . "$work/$1.source"
    echo "report.mk: reading $file"
    local tables=$OUT/tables/$side-$name table=${TABLE:-} length counts
    if [[ $file == *.csv ]]; then
        iosum --stable -o "$OUT/$side/$name.csv" -- "$file"
        touch "$work/$1.done"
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
    read_trace -t "$table" "${scope[@]}" -- "$file" | iosum --by ImageName,Instance,Type,FileName -o "$tables.io.csv"
    iosum --stable -o "$OUT/$side/$name.csv" -- "$tables.io.csv"
    touch "$work/$1.done"
}

escape() {
    printf '%s' "$1" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

# Runs are tested against noise where there are enough of them.
compare() {
    local old=("$OUT"/old/*.csv) new=("$OUT"/new/*.csv) options=() limit
    [ ${#old[@]} -ge 4 ] && [ ${#new[@]} -ge 4 ] || options=(--no-test)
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
        [[ $file == *.csv ]] || "$1"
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

# Prints why no verdict on these traces can be trusted, if there is a reason.
blindness() {
    local info=("$OUT"/tables/*.info.csv)
    if grep -qx 'Damaged,yes' "${info[@]}"; then
        echo "a trace is damaged, so its totals can be low"
    elif [ "$(cat "$work"/*.table | sort -u | wc -l)" -gt 1 ]; then
        echo "some traces have file I/O and others only disk I/O; set TABLE=disk"
    fi
}

verdict_section() {
    local status=0 reason
    reason=$(blindness)
    [ -z "$reason" ] || echo "<p class=\"fail\">No verdict: $reason.</p>"
    if grep -qE '^(EventsLost|BuffersLost),[1-9]|^Overwritten,yes|^Closed,no' "$OUT"/tables/*.info.csv; then
        echo '<p class="warn">A recording lost events, so totals can be low. See Traces.</p>'
    fi
    rm -f "$OUT"/diff.{csv,md}
    if [ -z "${BASELINE:-}" ]; then
        echo '<p>There is no BASELINE, so nothing is compared.</p>'
        return
    fi
    compare -qf html 2>"$work/message" || status=$?
    if [ $status -gt 1 ]; then
        echo "<p class=\"fail\">No verdict: $(escape "$(<"$work/message")")</p>"
        return
    fi
    compare -qo "$OUT/diff.csv" || [ $? -eq 1 ]
    compare -qf markdown -o "$OUT/diff.md" || [ $? -eq 1 ]
    csvplot -y Size --top 10 -- "$OUT/diff.csv"
}

trace_section() {
    [ "$side" = new ] || return 0
    echo "<details class=\"trace\" ${unfold:-}><summary>$(escape "$name")</summary>"
    unfold=
    echo '<h3>Top I/O</h3>'
    iosum --by ImageName,Type,FileName --top 15 -f html -c Size,IODuration,Count,ImageName,Type,FileName -- "$tables.io.csv"
    echo '<h3>Timeline</h3>'
    csvplot line -- "$tables.series.csv"
    csvplot gantt -- "$tables.processes.csv"
    echo '<h3>Treemap</h3>'
    csvplot treemap -- "$tables.io.csv"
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
        echo "<p class=\"note\">$(escape "$TRACES${BASELINE:+ against $BASELINE}${UNDER:+, under $UNDER}"): $(cat "$work"/*.table | sort -u | paste -sd /) I/O. Times are in milliseconds.</p>"
        echo '<h2>Verdict, and what changed</h2>'
        verdict_section
        echo '<h2>Traces</h2>'
        health_table
        each_trace trace_section
        sed '1,/<!-- content -->/d' "$share/report.html"
    } >"$draft"
    mv "$draft" "$OUT/index.html"
    touch "$work/page.done"
    echo "report.mk: wrote $OUT/index.html"
}

gate() {
    [ -n "${BASELINE:-}" ] || die "the gate has nothing to compare with; set BASELINE"
    [ -z "$(blindness)" ] || die "no verdict: $(blindness)"
    compare -qf table
}

[ ${#limits[@]} -gt 0 ] || limits=('Size>10%')
"$@"
