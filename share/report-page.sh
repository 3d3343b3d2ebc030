# shellcheck shell=bash disable=SC2154
# Part of report.sh: tables into HTML. The filters do the work; each shown pipeline runs on a table that is at hand.

# top TABLE IOSUM_OPTION...: sets `row` to the largest row's cells, as the page writes them. Fails if there is none.
top() {
    has "$1" || return
    mapfile -t row < <(iosum -q --top 1 -f page "${@:2}" "$own.$1.csv" 2>/dev/null | first_row)
    [[ ${row[0]:-} == [1-9]* || ${row[0]:-} == 0.* ]]
}

first_row() {
    sed -n '/^<tr><td/{s/<\/td><\/tr>//; s/<\/td>/\n/g; s/<[^>]*>//g; p; q}'
}

say() {
    echo "<li><a href=\"#$id-$1\">$2</a></li>"
}

answers() {
    local row io=$table-names where=(--where "ImageName~^($SCANNERS)[.]exe$") cost=
    has "$io" || io=disk-names
    echo '<ul class="answers">'
    if top busy --by ImageName -c CpuTime,Percent,ImageName; then
        local sentence="took the most CPU: ${row[0]}, or ${row[1]%.*}% of all." who=${row[2]:-} own_rows
        own_rows=ImageName=$(iosum -q --by ImageName --top 1 -c ImageName -f tsv "$own.busy.csv" | sed -n 2p)
        if [ -z "$who" ] && top samples --by Pid --where 'Pid>0' --sum Duration -c Duration,Percent,Pid; then
            sentence="took the most CPU: ${row[0]}, or ${row[1]%.*}% of all." who="Process ${row[2]}" own_rows=Pid=${row[2]}
        fi
        sentence="<b>${who:-An unknown program}</b> $sentence"
        if top samples --by Function --where "$own_rows" --where 'Function~.' --sum Duration -c Duration,Function; then
            sentence+=" Its busiest named function is <b>${row[1]}</b>, with ${row[0]}."
        elif top samples --by Module --where "$own_rows" --where 'Module~.' --sum Duration -c Duration,Module; then
            sentence+=" Its busiest module is <b>${row[1]}</b>, with ${row[0]}; set SYMBOLS for function names."
        fi
        say cpu "$sentence"
    fi
    # A tree that fills a twentieth of the recording is not what was recorded.
    if top critical --total -c Duration,Count && [ "${row[1]}" -gt 1 ] &&
        (($(iosum -q --total -c Duration "$own.critical.csv" | sed -n '2s/[.].*//p') * 20 > ${length%.*})); then
        local path="The longest tree of processes ran for ${row[0]}."
        top critical --by ImageName -c Duration,ImageName && path+=" <b>${row[1]:-An unknown program}</b> has the most of its critical path: ${row[0]}."
        top critical --by Job --where 'Job~.' -c Duration,Job && path+=" The longest job on it is <b>${row[1]}</b>, with ${row[0]}."
        say path "$path"
    fi
    top waits --by Reason,Pid,ImageName --where 'Pid>0' --sum Duration -c Duration,Reason,ImageName,Pid &&
        say waits "The threads of <b>${row[2]:-process ${row[3]}}</b> waited longest: ${row[0]} in all${row[1]:+, for ${row[1]}}."
    top spans --by Name --where 'Provider!=PerfView' -c Duration,Count,Name &&
        say spans "<b>${row[2]}</b> is the longest kind of span: ${row[0]} in all (${row[1]}×)."
    top "$io" --own --where 'FileName~.' --by FileName,Type -c Size,Type,FileName &&
        say "${io%-*}" "The busiest file is <b>${row[2]}</b>, with ${row[0]} $([ "${row[1]}" = Write ] && echo written || echo read)."
    if has "scanner.$table" || has scanner.samples; then
        ! top "scanner.$table" --total -c Size || cost="${row[0]} of I/O"
        ! top scanner.samples --total --sum Duration -c Duration || cost+="${cost:+ and }${row[0]} of CPU"
    else
        ! top "$io" --total "${where[@]}" -c Size || cost="${row[0]} of I/O"
        ! top busy --total "${where[@]}" -c CpuTime || cost+="${cost:+ and }${row[0]} of CPU"
    fi
    [ -z "$cost" ] || say "$(has "$io" && echo "${io%-*}" || echo cpu)" "The virus scanner cost $cost."
    top processes --total --sum Count -c Count && say tree "There are ${row[0]} processes."
    echo '</ul>'
}

heading() {
    echo "<h3 id=\"$id-$1\">$2</h3>"
}

# show TABLE FILTERS: prints the pipeline from the trace, and what its filters make of the table at hand.
show() {
    local kind=${1%-*} start more=
    [ "$kind" != samples ] || more=" -c +Duration${SYMBOLS:+ --symbols $(printf %q "$SYMBOLS")}"
    [[ $kind != processes || $2 != *CpuTime* ]] || more=" -c +CpuTime"
    start="$reader -t $kind$more${UNDER:+ --under $(printf %q "$UNDER")} $(printf %q "${file##*/}")"
    [ -n "$reader" ] || start="procwatch $([ "$kind" = file ] && echo '-t file -- COMMAND' || echo "-- COMMAND | proclife$more")"
    echo "<pre>$(escape "$start | $2")</pre><div class=\"result\">"
    if [[ $2 == *csvplot* ]]; then eval "${2%%csvplot*} csvplot ${2#*csvplot} ${shared_look:-}"; else eval "$2 -f ${form:-page}"; fi <"$own.$1.csv" 2>"$own.$1.note"
    echo '</div>'
}

# The same, on the axis and in the colours that all pictures of time share.
show_over_time() {
    shared_look="--by ImageName --from 0 --to $length --colours $(printf %q "${programs:-none}")" show "$@"
}

choose_colours() {
    local kind
    for kind in busy "$table-series" critical processes; do
        ! has "$kind" || iosum -q --by ImageName --sort Count --top 3 -c ImageName -f tsv "$own.$kind.csv" | sed 1d
    done | grep -v -e '^(other)$' -e '^(gap: ' -e '^""$' -e , | awk '!seen[$0]++ && ++count <= 7' | paste -sd ,
}

cpu_sections() {
    has samples || has cpu || has busy || return 0
    heading cpu CPU
    if has samples; then
        show samples "iosum --by ImageName --where Pid!=0 --sum Duration --top 8 -c Duration,Percent,ImageName"
        show samples "stacksum --top 12 -c Self,Percent,Total,Function"
        show samples "csvplot flame"
    elif has busy; then
        show processes "iosum --by ImageName --where Pid!=0 --sum CpuTime --top 8 -c CpuTime,Percent,Count,ImageName"
    fi
    if has cpu; then
        show_over_time cpu csvplot
    elif has samples; then
        show_over_time samples "iosum --bucket $bucket --by ImageName --where Pid!=0 --sum Duration | csvplot line"
    fi
}

time_sections() {
    if has waits; then
        heading waits Waits
        show waits "iosum --by ImageName,Pid,Reason --where 'Pid>0' --top 12 -c Duration,ReadyDuration,Count,Pid,Reason,ImageName"
    fi
    if has spans; then
        heading spans Spans
        show spans "iosum --by Name --stats Duration --top 12 -c Duration,Count,P50,Max,Name"
    fi
    if has critical; then
        heading path 'Critical path and load'
        show processes "csvtree --critical -f csv | iosum --by ImageName,Job --top 10 -c Duration,Percent,ImageName,Job"
        show_over_time processes "csvplot gantt"
        show_over_time processes "iosum --bucket $bucket --by ImageName --where 'Duration>0' -c +Load | csvplot line --title 'Processes running'"
    fi
}

io_section() {
    has "$1-names" || return 0
    heading "$1" "${1^} I/O"
    show "$1-series" "iosum --by ImageName,Type --top 8 -c Size,IODuration,Count,Type,ImageName"
    show "$1-names" "iosum --own --by ImageName,Type,FileName --top 15 -c Size,IODuration,Count,ImageName,Type,FileName"
    show_over_time "$1-series" "iosum --bucket $bucket --by ImageName | csvplot line"
    [ "$1" != "$table" ] || show "$1-names" "csvplot treemap"
}

tree_section() {
    has processes || return 0
    local form=html
    heading tree 'Process tree'
    if has "$table-series"; then
        echo '<p>PID, name, lifetime, bytes of I/O with those of its descendants, and command line.</p>'
        local io=$own.$table-series.csv
        # shellcheck disable=SC2016
        io=$io show processes 'csvtree --top 2000 --join "$io" -c ImageName,Duration,TotalSize,CommandLine'
    else
        show processes 'csvtree --top 2000 -c ImageName,Duration,CommandLine'
    fi
    sed -n 's|^csvtree: the \(.* left out\)$|<p class="note">The \1; csvtree alone shows all.</p>|p' "$own.processes.note"
}

missing_section() {
    local entry lacks=()
    for entry in 'samples|CPU samples|wpr -start CPU' 'waits|waits|wpr -start CPU' 'file|file I/O|wpr -start FileIO' \
        'disk|disk I/O|wpr -start DiskIO' 'processes|processes|xperf -on PROC_THREAD' 'spans|spans|xperf -start user -on PROVIDER'; do
        IFS='|' read -ra entry <<<"$entry"
        has "${entry[0]}" || lacks+=("<li>No ${entry[1]}: <code>${entry[2]}</code></li>")
    done
    [ ${#lacks[@]} -eq 0 ] || echo "<h3>Not in this recording</h3><p>To record them on Windows:</p><ul>${lacks[*]}</ul>"
    [ -n "$reader" ] || { has file && has processes; } || echo '<p>On Linux: <code>procwatch -t file --events build.events.csv -o build.csv -- COMMAND</code></p>'
}

sections() {
    local programs
    programs=$(choose_colours) || true
    { cpu_sections && time_sections && tree_section >"$own.tree.html"; } >"$own.first.html" &
    { io_section file && io_section disk; } >"$own.second.html"
    wait $!
    cat "$own".{first,second,tree}.html
    missing_section
}

# each_trace COMMAND: runs it with id, side, file and name set.
each_trace() {
    local id side file name
    while read -r id _; do
        # shellcheck source=/dev/null
        . "$work/$id.source"
        "$1"
    done <"$work/settings"
}

health_cells() {
    local key info=$OUT/tables/$side-$name.info.csv
    [ -f "$info" ] || return 0
    printf '<tr><td>%s</td><td>%s</td>' "$side" "$(recorded "$info")"
    for key in Records EventsLost BuffersLost Damaged Closed Overwritten; do printf '<td>%s</td>' "$(fact "$key" "$info")"; done
    echo "<td>$(escape "$name")</td></tr>"
}

recorded() {
    echo "$(fact StartUtc "$1" | sed 's/T\(..:..\).*/ \1 UTC/'), for $(printf 'Duration\n%s\n' "$(fact Length "$1")" | iosum -q --total -c Duration -f page | first_row)"
}

first_look() {
    if [ -f "$work/$id.failed" ]; then
        echo "<p class=\"fail\">$(escape "${file##*/}") cannot be read. $(escape "$(tail -n 1 "$work/$id.messages")")</p>"
    elif [ -f "$work/$id.answers.html" ]; then
        local info=$OUT/tables/$side-$name.info.csv
        echo "<p class=\"note\"><b>$(escape "${file##*/}")</b>$([ ! -f "$info" ] || echo ", recorded $(recorded "$info")")$(escape "${UNDER:+, under $UNDER}")</p>"
        cat "$work/$id.answers.html"
    fi
}

trace_section() {
    [ -f "$work/$id.sections.html" ] && [ ! -f "$work/$id.failed" ] || return 0
    echo "<details class=\"trace\" $unfold><summary>$(escape "$name")</summary>"
    unfold=
    cat "$work/$id.sections.html"
    echo '</details>'
}

# Leaves the comparison in its files.
judge() {
    rm -f "$OUT"/diff.{csv,md} "$work/verdict.html"
    if [ -z "${BASELINE:-}" ]; then
        iosum -q --total -f page -- "$OUT"/new/*.csv 2>/dev/null | grep -F '(gap: ' || true
        return
    fi
    compare -qf page -o "$work/verdict.html" 2>/dev/null || true
    compare -qf markdown -o "$OUT/diff.md" 2>/dev/null || true
    compare -qo "$OUT/diff.csv" 2>/dev/null || true
    sed '/^<h3>/,$d' "$work/verdict.html"
}

change_section() {
    [ -f "$OUT/diff.csv" ] || return 0
    local metric
    metric=$(sed -n 's/^<p class="fail">FAIL \([A-Za-z]*\)&.*/\1/p' "$work/verdict.html" | head -n 1)
    metric=${metric:-${limits[0]%%[<>]*}}
    echo "<h2 id=\"changes\">What changed</h2><pre>$(escape "tsdiff old new$(printf " --fail '%s'" "${limits[@]}") -f table")</pre><div class=\"result\">"
    sed -n '/^<h3>/,$p' "$work/verdict.html"
    (limits=("$metric>0%") && compare -q --metric "$metric" --top 10) 2>/dev/null >"$work/top.csv" || true
    [ ! -s "$work/top.csv" ] || csvplot -qy "$metric" "$work/top.csv"
    echo '</div>'
}

trend_section() {
    local history=${HISTORY:-$OUT/old} runs
    runs=("$history"/*.csv)
    [ -n "${HISTORY:-}" ] || [ ${#runs[@]} -ge 6 ] || return 0
    echo '<h2 id="trend">Since when</h2><pre>tstrend HISTORY; tstrend --series HISTORY | csvplot</pre><div class="result">'
    { tstrend -qf page -c Run,Metric,Percent,Cause -- "$history" && tstrend -q --series -- "$history" | csvplot -q; } 2>"$work/trend.note" ||
        echo "<p class=\"warn\">$(escape "$(<"$work/trend.note")")</p>"
    echo '</div>'
}

page() {
    local unfold=open health
    draft=$work/index.$$
    trap 'rm -f "$draft"' EXIT
    {
        sed '/<!-- content -->/,$d' "$share/report.html"
        judge
        each_trace first_look
        change_section
        trend_section
        each_trace trace_section
        health=$(each_trace health_cells)
        [ -z "$health" ] || echo "<h2>Recordings</h2><div class=\"result\"><table><thead><tr>$(printf '<th>%s</th>' Side Recorded Records \
            'Events lost' 'Buffers lost' Damaged Closed Overwritten Trace)</tr></thead><tbody>$health</tbody></table></div>"
        sed '1,/<!-- content -->/d' "$share/report.html"
    } >"$draft"
    mv "$draft" "$OUT/index.html"
    printf 'UNDER=%s\nTABLE=%s\nOWN=%s\n' "${UNDER:-}" "$(cat /dev/null "$work"/new-*.table | sort -u | head -n 1)" "$(setting OWN "$work/method")" |
        keep "$OUT/new/etwpipe.settings"
    echo "report.mk: wrote $OUT/index.html"
    [ -z "$(echo "$work"/*.failed)" ] || exit 2
    touch "$work/page.done"
}
