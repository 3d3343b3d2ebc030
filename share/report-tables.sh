# shellcheck shell=bash disable=SC2154
# Part of report.sh: one trace into tables. Those that only the page needs are named $own.TABLE.csv.

SCANNERS='MsMpEng|MsSense|NisSrv|MpDefenderCoreService|CSFalconService|SentinelAgent|mcshield|avp|ccSvcHst'

# A damaged trace still gives tables; the page says so, and the gate does not pass.
even_damaged() {
    "$@" || [ $? -eq 3 ]
}

# Adds members to each row of JSON Lines, but not to a gap.
with() {
    sed "/\":\"(gap: /!s/}\$/,$1}/; t; s/}\$/,${1//\"@(CPU|Wall)\"/null}}/"
}

has() {
    [ -f "$own.$1.csv" ] && [ -n "$(sed -n '2{p;q}' "$own.$1.csv")" ]
}

# Sets `reader`, the start of the pipelines that the page shows, and `table`, the one that is gated on.
read_source() {
    local symbols=() wanted=info,counts,processes,file,disk,samples lives
    [ -z "${SYMBOLS:-}" ] || symbols=(--symbols "$SYMBOLS")
    case $(kind_of "$file") in
    trace)
        reader=etl2csv
        [ "$side" = old ] || wanted+=,cpu,waits,spans
        even_damaged etl2csv -t "$wanted" --combine -c +Time,CpuTime,Duration,Function "${scope[@]}" "${symbols[@]}" --into "$own." -- "$file"
        # File operations are the better measure, if the trace has their ends.
        [ -n "$table" ] || grep -qE '^(FileIo|Microsoft-Windows-Kernel-File),OpEnd,' "$own.counts.csv" || table=disk
        cp "$own.info.csv" "$tables.info.csv"
        ;;
    procmon)
        reader=procmon2csv
        even_damaged procmon2csv -t file "${scope[@]}" -o "$own.file.csv" -- "$file"
        even_damaged procmon2csv -qt processes "${scope[@]}" -o "$own.processes.csv" -- "$file"
        ;;
    operations)
        cp -- "$file" "$own.file.csv"
        lives=$(lives_of "$file")
        ;;
    lives) lives=$file ;;
    esac
    [ -z "${lives:-}" ] || even_damaged proclife -c +CpuTime -o "$own.processes.csv" -- "$lives"
    table=${table:-file}
}

# The recording's length, and a bucket that cuts it into some hundreds.
measure_time() {
    if has info; then length=$(fact Length "$own.info.csv"); else
        length=$({ ! has file || iosum -q --all --total --stats Time -c Max "$own.file.csv"
            ! has processes || iosum -q --total --stats End -c Max "$own.processes.csv"; } | sort -g | tail -n 1)
    fi
    read -r length bucket < <(awk -v ms="$length" 'BEGIN { ms = ms + 0 < 1 ? 1 : ms + 0; for (step = 10; step * 300 < ms;) step *= 10
        printf "%.4f %d\n", ms, (step > 10 && step * 60 > ms ? step / 2 : step) }')
}

# sum_io TABLE: two passes over its rows give all that is needed of them.
sum_io() {
    local whose=Paging
    [ "$1" = file ] || whose=Source
    even_damaged iosum -q --bucket "$bucket" --by ImageName,Instance,Type -o "$own.$1-series.csv" "$own.$1.csv" &
    even_damaged iosum -q --by "ImageName,Type,FileName,$whose" -o "$own.$1-names.csv" "$own.$1.csv"
    wait $!
}

summarise() {
    local only_own=(--own)
    [ "$(setting OWN "$work/method")" != no ] || only_own=()
    if [ -f "$own.$table.csv" ]; then
        iosum -q --stable "${only_own[@]}" --by ImageName,Type,FileName -o "$OUT/$side/$name.csv" "$own.$table-names.csv"
        cp "$own.$table-names.csv" "$tables.io.csv"
        iosum -q --by Time,ImageName,Type -o "$tables.series.csv" "$own.$table-series.csv"
    else
        echo ImageName,Type,FileName,Size,ServiceDuration,IODuration,Count >"$OUT/$side/$name.csv"
    fi
}

# CPU time by program, and wall time by step of the critical path.
sum_times() {
    has processes || return 0
    cp "$own.processes.csv" "$tables.processes.csv"
    csvtree -q --critical -f csv -o "$own.critical.csv" "$own.processes.csv"
    if has samples; then
        iosum -q --by ImageName --where Pid!=0 --sum Duration "$own.samples.csv" | sed 1s/Duration/CpuTime/ >"$own.busy.csv"
    elif head -n 1 "$own.processes.csv" | grep -q CpuTime; then
        iosum -q --by ImageName --where Pid!=0 --where 'CpuTime>0' --sum CpuTime -o "$own.busy.csv" "$own.processes.csv"
    fi
    has busy || has critical || return 0
    mkdir -p "$OUT/$side/times"
    {
        ! has busy || iosum -q --by ImageName -c ImageName,CpuTime -f jsonl "$own.busy.csv" | with '"Type":"CPU","FileName":null,"Duration":null'
        ! has critical || iosum -q --stable --by ImageName,Job -c ImageName,Job,Duration -f jsonl "$own.critical.csv" |
            sed 's/,"Job":/,"FileName":/' | with '"Type":"Wall","CpuTime":null'
    } | iosum -q --by ImageName,Type,FileName --sum CpuTime,Duration -o "$OUT/$side/times/$name.csv"
}

# A build that failed has stopped early, and would look like an improvement.
mark_failed_build() {
    [ -n "${UNDER:-}" ] && has processes || return 0
    local code
    code=$(csvtree -qf csv -c Depth,ExitCode "$own.processes.csv" | awk -F , '$1 == "0" && $2 > 0 && !seen++ { print $2 }')
    [ -z "$code" ] || echo "(gap: the build failed with exit code $code)" >>"$OUT/$side/$name.csv"
}

# The scanner works for the build, but is not under it.
find_scanner() {
    local image images=()
    [[ $reader == etl2csv && -n ${UNDER:-} ]] || return 0
    for image in ${SCANNERS//|/ }; do images+=(--image "$image"); done
    even_damaged etl2csv -qt "$table,samples" --combine -c +Duration "${images[@]}" --into "$own.scanner." -- "$file" 2>/dev/null
}

tables() {
    # shellcheck disable=SC2034 # The page's links use id.
    local side file name id=$1 reader='' table length bucket kind own=$work/$1
    # shellcheck source=/dev/null
    . "$work/$1.source"
    local tables=$OUT/tables/$side-$name
    if [ "$(kind_of "$file")" = summary ]; then
        even_damaged iosum --stable -o "$OUT/$side/$name.csv" -- "$file"
        local times
        times=$(dirname -- "$file")/times/${file##*/}
        [ ! -f "$times" ] || install -Dm 644 -- "$times" "$OUT/$side/times/$name.csv"
        return
    fi
    table=$(setting TABLE "$work/method")
    read_source
    echo "$table" >"$own.table"
    measure_time
    sum_times &
    local timing=$!
    for kind in file disk; do [ ! -f "$own.$kind.csv" ] || sum_io $kind; done
    wait $timing
    summarise &
    local summing=$!
    if [ "$side" = new ]; then
        find_scanner
        answers >"$own.answers.html" &
        sections >"$own.sections.html"
        wait $!
    fi
    wait $summing
    mark_failed_build
    rm -f "$own".*.csv
}
