#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2119,SC2120
load ../helpers/common

traces() {
    mkdir -p "new traces" old
    mktrace --units 4 -o "old/it's \$(old).etl"
    mktrace --units 4 --seed 2 --regress 30 --header 'D:\<script>x=1<\script>.h' -o "new traces/build 1.etl"
    mktrace --units 4 --seed 3 --regress 30 --header 'D:\<script>x=1<\script>.h' | gzip >"new traces/<b>#2.etl.gz"
}

report() {
    make -sj 3 -f "$ROOT/share/report.mk" TRACES="new traces" BASELINE=old UNDER=msbuild.exe "$@"
}

@test "report.mk takes odd names, and redoes only what changed" {
    traces
    gives 'report | wc -l; ls report/new' 4 '<b>#2.csv' 'build 1.csv'
    gives report
    touch "new traces/build 1.etl"
    gives report 'report.mk: reading new traces/build 1.etl' 'report.mk: wrote report/index.html'
    gives 'report FAIL="Size>50%"' 'report.mk: wrote report/index.html'
    rm "new traces/<b>#2.etl.gz"
    gives 'report >/dev/null; ls report/new' 'build 1.csv'
}

@test "its gate fails on a regression, and when it cannot see" {
    traces
    run -2 report gate OUT="my report"
    assert_line --partial 'FAIL Size>10%: total Size rose'
    run -0 report gate FAIL='Size>50% Count>90%'
    run -2 report gate UNDER=nothing.exe
    assert_line --partial 'has no rows'
    truncate -s -65536 "new traces/build 1.etl"
    run -2 report gate FAIL='Size>50%'
    assert_line --partial 'no verdict: a trace is damaged'
    grep -q 'No verdict: a trace is damaged' report/index.html
}

@test "a failed step leaves the last page whole" {
    traces
    report
    cp report/index.html before.html
    echo junk >"new traces/junk.etl"
    run -2 report
    cmp report/index.html before.html
    gives 'find report -name "*.tmp" -o -name "index.[0-9]*" -o -name "*junk*"'
}

@test "the page says that events were lost, and takes saved summaries as its baseline" {
    mkdir "new traces" old
    cp "$CRAFTED/lossy.etl" "new traces"
    etl2csv -t disk "$CRAFTED/three_reads.etl" | iosum --stable >old/baseline.csv
    run -0 report gate UNDER=a.exe
    grep -q 'A recording lost events' report/index.html
}

browser() {
    need chromium
    need chromedriver
    /usr/bin/python3 -B "$HELPERS/browser.py" "$@"
}

@test "in a browser: tables sort, the tree folds, names stay text, and nothing is fetched" {
    traces
    report
    browser report "$PWD/report/index.html"
}

@test "Chromium's trace viewer loads csv2trace's output" {
    mktrace --units 4 -o t.etl
    etl2csv -t processes t.etl >processes.csv
    etl2csv -t disk t.etl >disk.csv
    iosum --bucket 50ms --total --sum Size disk.csv >series.csv
    csv2trace -o t.json processes.csv disk.csv series.csv
    slices=$(($(cat processes.csv disk.csv | wc -l) - 2))
    gives 'browser viewer t.json' "$slices slices, 1 deep"
}
