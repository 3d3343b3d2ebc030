#!/usr/bin/env bats
# shellcheck disable=SC2016
load helpers/common

# Prints the heading of the SVG on standard input, which must be well-formed.
heading() {
    xmllint --xpath 'string(//*[@class="head"])' -
}

@test "csvplot picks the picture that fits each of our tables" {
    need xmllint
    mktrace -o t.etl
    etl2csv -t disk t.etl >disk.csv
    gives 'csvplot disk.csv | heading' 'Offset against Time by Type'
    gives 'etl2csv -t processes t.etl | csvplot | heading' Lifetimes
    gives 'etl2csv -t file t.etl | csvplot | heading' 'Size over time by ImageName'
    gives 'etl2csv -t counts t.etl | csvplot | heading' 'Count by Provider, Event'
    gives 'iosum disk.csv | csvplot | heading' 'Size by ImageName, Type, FileName'
    gives 'iosum --by Dir disk.csv | csvplot | heading' 'Size by directory'
    gives 'iosum --bucket 50ms disk.csv | csvplot | heading' 'Size over time by ImageName, Type'
    gives 'iosum --by Type disk.csv >old.csv; iosum --by Type disk.csv disk.csv | tsdiff old.csv | csvplot | heading' 'Change in Size by Type'
    gives 'wperf2csv <$DATA/timeline.json | csvplot | heading' 'Scaled over time by Core, Event, Note'
    gives 'csvplot line -y IODuration --by Disk disk.csv | heading' 'IODuration over time by Disk'
    gives 'csvplot bar -x Type --title "a < b" disk.csv | heading' 'a < b'
    gives 'head -n 1 disk.csv | csvplot | grep -c "no rows"' 1
    refuses 'csvplot -y Type disk.csv' "is text"
}

@test "bars and boxes are in proportion" {
    table t.csv FileName,Size 'C:\a,3072' 'D:\b,1024'
    ratio='sed -nE "s/^<rect.* width=\"([0-9.]+)\" height=\"([0-9.]+)\".*KiB.*/\1 \2/p" | awk "{ area[NR] = \$1 * \$2 } END { printf \"%.2f\", area[1] / area[2] }"'
    gives "csvplot bar t.csv | $ratio" 3.00
    gives "csvplot treemap t.csv | $ratio" 3.00
}

@test "a file named <script> stays text in every picture" {
    need xmllint
    etl2csv -t disk "$CRAFTED/hostile_text.etl" >disk.csv
    for picture in 'bar disk.csv' 'treemap disk.csv' 'line disk.csv' 'scatter --by FileName disk.csv'; do
        gives "csvplot $picture | xmllint --xpath 'concat(count(//*[local-name()=\"script\"]), contains(/, \"<script>\"))' -" 0true
    done
    gives 'etl2csv -t processes $CRAFTED/hostile_text.etl | csvplot | xmllint --xpath "contains(/, \"<script>\")" -' true
}

@test "a million rows give a small file that keeps the peak" {
    awk 'BEGIN { print "Time,Start,End,Pid,FileName,Size"
        for (i = 1; i <= 1000000; i++) print i "," i "," i + 9 "," i ",d" i % 999 "/f" i % 9973 "," (i == 654321 ? 7340032 : i * 7919 % 1000003) }' >rows.csv
    for kind in line scatter gantt treemap bar; do
        csvplot "$kind" -y Size --by "$([ $kind = bar ] && echo FileName || echo Size)" -o "$kind.svg" rows.csv
        assert [ "$(wc -c <"$kind.svg")" -lt 2000000 ]
    done
    gives 'cut -d, -f1,6 rows.csv | csvplot | grep -o "7 MiB at [0-9.]* min"' '7 MiB at 10.91 min'
}

@test "csv2trace: overlapping I/O never breaks nesting, however much overlaps" {
    awk 'BEGIN { print "Time,Pid,Tid,Type,IODuration"; for (i = 0; i < 50; i++) print i ",4,8,Read,100" }' | csv2trace >t.json
    gives 'jq -c "[.traceEvents[] | select(.ph == \"X\")] | group_by(.tid) | [length, (map(length) | max)]" t.json' '[32,1]'
    gives 'jq -c "[.traceEvents[] | select(.ph == \"b\")] | [length, .[0].ts]" t.json' '[18,32000]'
}

@test "csv2trace: processes, I/O and counters in one file" {
    etl2csv -t processes "$CRAFTED/reuse.etl" >processes.csv
    etl2csv -t disk "$CRAFTED/reuse.etl" >disk.csv
    iosum --bucket 10ms --total --sum Size disk.csv >series.csv
    csv2trace processes.csv disk.csv series.csv >t.json
    gives 'jq -r ".traceEvents | map(select(.ph == \"X\")) | group_by(.pid)[] | map(\"\(.name) \(.ts)+\(.dur)\") | join(\", \")" t.json' \
        'first.exe 10000+7000, Read one 13000+1000' 'third.exe 40000+4000' 'second.exe 30000+7000, Read two 33000+1000' 'Read 43000+1000'
    gives 'jq -c "[.traceEvents[] | select(.ph == \"C\" and .name == \"Size\") | .args.value]" t.json' '[10,0,30,4]'
    refuses 'iosum disk.csv | csv2trace' 'no column "Time"'
}

@test "a Gantt chart has no arguments in its tooltips" {
    table t.csv Pid,ParentPid,ImageName,Start,End,CommandLine '1,0,cc,0,10,cc -DKEY=hunter2 a.c'
    csvplot gantt t.csv -o t.svg
    grep -q '<title>cc a.c' t.svg
    run -1 grep hunter2 t.svg
}
