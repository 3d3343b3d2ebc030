#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2119,SC2120,SC2153
load helpers/common

traces() {
    mkdir -p "new traces" old
    mktrace --units 4 -o "old/it's \$(old).etl"
    mktrace --units 4 --seed 2 --regress 30 --header 'D:\<script>x=1<\script>.h' -o "new traces/build 1.etl"
    mktrace --units 4 --seed 3 --regress 30 --header 'D:\<script>x=1<\script>.h' | gzip >"new traces/<b>#2.etl.gz"
}

report() {
    make -sj 3 -f "$ROOT/share/report.mk" TRACES="new traces" BASELINE=old UNDER=msbuild.exe "$@"
}

@test "report.mk takes odd names, and shows the traces that are there now" {
    traces
    gives 'report; ls report/new' 'report.mk: wrote report/index.html' '<b>#2.csv' 'build 1.csv' etwpipe.settings times
    rm "new traces/<b>#2.etl.gz"
    gives 'report >/dev/null; ls report/new' 'build 1.csv' etwpipe.settings times
    for out in a:b a%b 'a;b'; do gives "report OUT='$out'" "report.mk: wrote $out/index.html"; done
}

@test "its gate fails on a regression, and when it cannot see" {
    traces
    run -2 report gate OUT="my report"
    assert_line --partial 'FAIL Size>10%,1MiB: total Size rose'
    run -0 report gate FAIL='Size>50% Count>90%'
    run -2 report gate UNDER=nothing.exe
    assert_line --partial 'has no rows'
    truncate -s -65536 "new traces/build 1.etl"
    run -2 report gate FAIL='Size>50%'
    assert_line --partial 'NO VERDICT: a table is incomplete (gap: the trace is damaged)'
    grep -q 'NO VERDICT: build 1 is incomplete' report/index.html
}

# The MSBuild of faults/gate never ends, which would be a gap.
gate() {
    make -sf "$ROOT/share/report.mk" UNDER=cl.exe OUT=out gate "$@"
}

@test "its verdict is tsdiff's, on gaps, odd runs and tables of different kinds" {
    cp -r "$FAULTS"/gate/* .
    while read -r traces baseline verdict; do
        rm -rf out
        run -2 gate TRACES="$traces" BASELINE="$baseline"
        assert_output --partial "$verdict"
        gives 'grep -o "class=\"fail\">[A-Z ]*[A-Z][: ]" out/index.html | head -n 1 | tr -d ":" | cut -d ">" -f 2 | xargs' "$verdict"
    done <<<'lost base NO VERDICT
noends base NO VERDICT
orphan base NO VERDICT
unclosed base25 NO VERDICT
diskonly base NO VERDICT
n4 o4 FAIL'
}

@test "a trace that cannot be read, or a report that cannot start, leaves a page with NO VERDICT" {
    cp -r "$FAULTS"/gate/base{,25} .
    cp -r base tonight
    run -0 gate TRACES=tonight BASELINE=base
    : >tonight/build.etl
    run -2 gate TRACES=tonight BASELINE=base
    gives 'grep -c "NO VERDICT.*build cannot be read" out/index.html; cat out/index.html out/diff.md | grep -c PASS || true' 1 0
    run -0 gate TRACES=base BASELINE=base
    run -2 gate TRACES=nowhere BASELINE=base
    gives 'grep -c "NO VERDICT: nowhere" out/index.html; grep -c PASS out/index.html || true' 1 0
}

@test "a baseline is never overwritten, and is compared in the way that it was made" {
    cp -r "$FAULTS"/gate/{base,doubled,warm.etl,cold.etl} .
    gate TRACES=base BASELINE=base
    cp -r out/new saved
    run -2 gate TRACES=doubled BASELINE=out/new
    diff -r saved out/new
    run -0 gate TRACES=base BASELINE=saved
    run -2 gate TRACES=base BASELINE=saved UNDER=msbuild
    assert_output --partial "made with UNDER=cl.exe"
    run -0 gate TRACES=cold.etl BASELINE=warm.etl UNDER=
    mkdir first-release
    etl2csv -t file cold.etl | iosum -q --stable >first-release/cold.csv
    run -0 gate TRACES=cold.etl BASELINE=first-release UNDER= FAIL='Size>1% Size<1%'
}

@test "just the traces in TRACES count, in any wrapping, and as they are now" {
    cp -r "$FAULTS"/gate/{base,doubled} .
    gate TRACES=base BASELINE=base
    mkdir tonight
    tar -czf tonight/b.tar.gz base
    bsdtar -caf c.zip base && mv c.zip tonight/c.ZIP
    truncate -s 1M {base,doubled}/build.etl
    cp base/build.etl tonight/a.etl
    touch -r tonight/a.etl doubled/build.etl
    gate TRACES=tonight BASELINE=base
    gives 'ls out/new' a.csv b.csv c.csv etwpipe.settings
    cp -p doubled/build.etl tonight/a.etl
    gate TRACES=tonight BASELINE=base
    gives 'iosum --total -c Count out/new/a.csv' Count 40
}

@test "the CI recipe takes disk tables and any limits, and posts NO VERDICT too" {
    cp -r "$FAULTS"/gate/{base,lost,diskonly,cold.etl} .
    recipe=$ROOT/share/ci-gate.sh
    export UNDER=cl.exe
    run -3 "$recipe" accept b.csv lost/build.etl
    "$recipe" accept b.csv base/build.etl
    FAIL='Count>1% IODuration>1%' FAIL_ROW='Size>1%' "$recipe" check b.csv base/build.etl
    for trace in lost/build.etl nothing.etl; do
        run -3 "$recipe" check b.csv $trace
        assert_output --partial '**NO VERDICT'
    done
    TABLE=disk run -3 "$recipe" check b.csv diskonly/build.etl
    TABLE=disk "$recipe" accept d.csv diskonly/build.etl
    "$recipe" check d.csv diskonly/build.etl
    etl2csv -t file cold.etl | iosum -q --stable --sum Size >first-release.csv
    gives 'etl2csv -t file cold.etl | iosum -q --gate --sum Size --like first-release.csv' "$(<first-release.csv)"
}

first_screen() {
    sed -n '/<ul class="answers">/,/<\/ul>/s/<[^>]*>//gp' report/index.html
}

@test "the page opens with what took the time, and says how to record the rest" {
    need_shared
    make -sf "$ROOT/share/report.mk" TRACES="$TRACES/net452-x64.etl" 2>/dev/null
    run first_screen
    assert_line --partial 'Test.x64.exe took the most CPU: 5.13 s'
    assert_line --partial 'System.DateTime.GetDatePart, with 1.86 s'
    refute_output --partial .etl
    grep -q 'No waits: <code>wpr' report/index.html
    mkdir logs
    cp "$SAMPLES/procmon/mixed-win7.pml.xz" logs
    echo nonsense >logs/broken.etl
    run -2 make -sf "$ROOT/share/report.mk" TRACES=logs
    grep -q 'broken cannot be read. .*this is text' report/index.html
    first_screen | grep -q 'The busiest file is'
}

@test "it takes procwatch's tables, and gates on wall time and on CPU" {
    for run in old:0.1 new:0.6; do
        mkdir "${run%:*}"
        procwatch -t file --events "${run%:*}/events.csv" -o "${run%:*}/io.csv" -- sh -c "sleep ${run#*:}; cat /etc/passwd >/dev/null"
    done
    run -2 make -sf "$ROOT/share/report.mk" TRACES=new BASELINE=old FAIL='Size>10% Duration>50%' gate
    assert_line --partial 'FAIL Duration>50%'
    assert_line --regexp ' up +sleep +Wall'
    gives 'awk -F , "\$2 == \"Wall\" { print \$4 }" report/new/times/*.csv | uniq' ''
    first_screen | grep -q 'sleep.* has the most of th.* critical path'
    cp old/events.csv new/events.csv
    make -sf "$ROOT/share/report.mk" TRACES=new/io.csv OUT=apart
    run -1 grep -q 'critical path:' apart/index.html
    mktrace --units 1 --switches 2000 -o before.etl
    mktrace --units 1 --switches 3000 -o after.etl
    make -sf "$ROOT/share/report.mk" TRACES=before.etl
    cp -r report/new saved
    run -2 make -sf "$ROOT/share/report.mk" TRACES=after.etl BASELINE=saved FAIL='CpuTime>20%' gate
    assert_line --partial 'FAIL CpuTime>20%: total CpuTime rose by 100.0000 ms'
}

gate_on() {
    make -sf "$ROOT/share/report.mk" "$@" gate
}

@test "a cut trace, lost events, unrecorded CPU time or a failed build never pass the report's gate or ci-gate.sh" {
    cp -r "$FAULTS"/gate/{passed,failed,lost,base} .
    mktrace -o whole.etl
    head -c $(($(wc -c <whole.etl) / 2)) whole.etl >half.etl
    for case in 'half.etl whole.etl Duration' 'half.etl whole.etl CpuTime' 'lost base Duration' 'whole.etl whole.etl CpuTime' 'failed passed Size'; do
        read -r new old metric <<<"$case"
        run -2 gate_on OUT="out-$new-$metric" TRACES="$new" BASELINE="$old" UNDER=msbuild FAIL="$metric>10%"
        assert_output --partial "NO VERDICT"
    done
    gate_on TRACES=whole.etl BASELINE=whole.etl UNDER=msbuild FAIL='Duration>10%'
    "$ROOT/share/ci-gate.sh" accept b.csv passed/build.etl
    run -3 "$ROOT/share/ci-gate.sh" check b.csv failed/build.etl
    assert_output --partial "exit code 1"
    POST=false run -0 "$ROOT/share/ci-gate.sh" check b.csv passed/build.etl
    assert_output --partial "POST failed"
}

@test "the report destroys nothing that is not its own" {
    mkdir -p new report/old
    mktrace -o new/build.etl
    echo mine | tee new/mine.csv >report/old/night.csv
    run -2 gate_on TRACES=new OUT=.
    run -2 gate_on TRACES=new HISTORY=report/old
    gives 'cat new/mine.csv report/old/night.csv' mine mine
}

@test "the page replaces no baseline, history or table of processes, but does replace itself in a folder of traces" {
    mkdir old new history
    mktrace -o old/build.etl && cp old/build.etl new
    echo mine | tee history/1.csv files.csv >files.events.csv
    refuses 'csvreport --baseline old/build.etl new -o old/build.etl' 'also an input'
    refuses 'csvreport --baseline old new -o old/build.etl' 'also an input'
    refuses 'csvreport --history history new -o history/1.csv' 'also an input'
    refuses 'csvreport files.csv -o files.events.csv' 'also an input'
    cmp old/build.etl new/build.etl
    csvreport new -o new/report.html
    csvreport new -o new/report.html
}

# bats test_tags=repetitive
@test "each command on a page gives its section's numbers" {
    need_shared
    mktrace --units 12 -o old.etl
    mktrace --units 12 --switches 3000 --seed 2 --regress 30 -o new.etl
    cp "$ROOT"/examples/hello/* .
    mkdir real
    procwatch -t file --events real/make.events.csv -o real/make.csv -- make
    make -sf "$ROOT/share/report.mk" TRACES=new.etl BASELINE=old.etl OUT="it's a"
    make -sf "$ROOT/share/report.mk" TRACES="$TRACES/net452-x64.etl" OUT=b
    make -sf "$ROOT/share/report.mk" TRACES="$SAMPLES/cut/powerpoint-hang.etl.xz" OUT=c
    make -sf "$ROOT/share/report.mk" TRACES=real OUT=d
    helper page_commands "it's a"/index.html {b,c,d}/index.html
    gives 'grep -h -m 1 "<title>" it*/index.html {b,c,d}/index.html | sort -u | wc -l' 4
}

@test "a program's page has nothing about builds, and the wait that held it up" {
    need_shared
    make -sf "$ROOT/share/report.mk" TRACES="$SAMPLES/cut/powerpoint-hang.etl.xz"
    run first_screen
    assert_line --partial 'POWERPNT.EXE was frozen for 1.11 s'
    assert_line --partial 'Meanwhile its thread waited 1.11 s for a lock, an event or another thread (UserRequest)'
    run -1 grep -qi 'critical path\|processes alive' report/index.html
}

@test "a cut trace with no I/O gets a banner that names its side" {
    mktrace --units 1 --switches 20000 -o whole.etl
    etlcut --event Thread --event Process -o cpu.etl whole.etl
    head -c $(($(wc -c <cpu.etl) / 2)) cpu.etl >half.etl
    make -sf "$ROOT/share/report.mk" TRACES=half.etl
    grep -q 'class="warn">half is incomplete' report/index.html
    make -sf "$ROOT/share/report.mk" TRACES=whole.etl BASELINE=half.etl
    grep -q 'half (the baseline) is incomplete' report/index.html
}

@test "csvreport takes the tables of --into as they come, also combined" {
    need_shared
    mkdir plain combined
    etl2csv -qt processes,disk,samples --into plain/ "$TRACES/net452-x64.etl"
    etl2csv -qt processes,disk,samples --combine --into combined/ "$TRACES/net452-x64.etl"
    for folder in plain combined; do
        mkdir -p report && csvreport -o report/index.html $folder
        run first_screen
        assert_line --partial 'Test.x64.exe took the most CPU: 5129 samples'
        assert_line --partial 'GetDatePart, with 1856 samples'
        assert_line --partial 'The busiest file is'
    done
    helper page_commands report/index.html
}

frozen_trace() {
    crafted frozen.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
t.image(0, 3, 100, 0x10000, 0x1000, "C:\\before.dll")
t.image(0, 3, 100, 0x20000, 0x1000, "C:\\during.dll")
for ms in range(100, 500):
    t.kernel(ms, 0x0F, 46, 2, t.pack("PIH2x", 0x20010 if ms >= 403 else 0x10010, 101, 1))
t.event(500, "8c416c79-d49b-4f01-a467-e56d3aa8234c", 38, 0, t.pack("4I", 0, 97, 0, 0), who=(100, 101))
END
}

@test "the page says what a frozen thread ran, or why it cannot" {
    frozen_trace
    make -sf "$ROOT/share/report.mk" TRACES=frozen.etl
    run first_screen
    assert_line --partial 'Meanwhile its thread ran most in during.dll: 97'
    mkdir combined
    etl2csv -q -t hangs,samples --combine -c +Time,Tid --into combined/ frozen.etl
    csvreport -o page.html combined
    grep -q 'class="warn">This is left out: .*drop --combine' page.html
}

@test "each hang is explained, by the part of a wait that lies in it" {
    crafted two.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
t.image(0, 3, 100, 0x10000, 0x1000, "C:\\first.dll")
t.image(0, 3, 100, 0x20000, 0x1000, "C:\\second.dll")
for ms in range(100, 500):
    t.kernel(ms, 0x0F, 46, 2, t.pack("PIH2x", 0x20010 if ms >= 300 else 0x10010, 101, 1))
    if ms in (250, 499):
        t.event(ms, "8c416c79-d49b-4f01-a467-e56d3aa8234c", 38, 0, t.pack("4I", 0, ms // 4, 0, 0), who=(100, 101))
END
    make -sf "$ROOT/share/report.mk" TRACES=two.etl
    run first_screen
    assert_output --regexp 'frozen for 124 ms.*in second.dll: 124.*frozen for 62.0 ms.*in first.dll: 62'
}

@test "a page and its tables have no arguments and no user's name, unless the arguments are asked for" {
    make -sf "$ROOT/share/report.mk" TRACES="$FAULTS/gate/secret.etl" BASELINE="$FAULTS/gate/secret.etl"
    run -1 grep -ril 'NotForThePage\|alice' report
    grep -q 'signtool.exe' report/index.html report/tables/new-secret.processes.csv
    grep -qF 'C:\Users\&lt;user&gt;\src\all.h' report/index.html
    make -sf "$ROOT/share/report.mk" TRACES="$FAULTS/gate/secret.etl" COMMAND_LINES=yes
    gives 'grep -rl "NotForThePage\|alice" report | sort' report/index.html report/tables/new-secret.processes.csv
    run -1 grep -ril alice report
}

@test "a file of the user's in OUT is not overwritten, even if a run has its name" {
    cp -r "$FAULTS"/gate/base .
    make -sf "$ROOT/share/report.mk" TRACES=base OUT=out
    mkdir -p out/old
    table out/old/build.csv FileName,Size mine,1
    run -2 gate TRACES=base BASELINE=base UNDER=
    assert_output --partial "out/old/build.csv is not the report's own"
    gives 'cat out/old/build.csv' FileName,Size mine,1
}

@test "partial sums with no info table give a page, and one sample of no known length does not hide the others' times" {
    mktrace --units 2 -o t.etl
    mkdir tables
    etl2csv -t processes,file --combine -c +Time --into tables/ t.etl
    table tables/samples.csv Time,Pid,Tid,ImageName,Instance,Cpu,Module,Offset,Address,Count,Stack,Duration \
        1,9,9,a.exe,1,0,a.exe,1,0x1001,1,a.exe+0x1, 2,9,9,a.exe,1,0,a.exe,1,0x1001,1,a.exe+0x1,7
    csvreport -o page.html tables
    grep -q 'a.exe</b> took the most CPU: 7.00 ms' page.html
    grep -q 'The busiest file is' page.html
}

@test "files of the user's that have the report's names stay, and the report is refused" {
    cp -r "$FAULTS"/gate/base .
    for name in diff.md diff.csv index.html; do
        mkdir "with-$name" && echo mine >"with-$name/$name"
        run -2 gate TRACES=base BASELINE=base OUT="with-$name"
        assert_output --partial "$name is not the report's own"
        gives "ls -A with-$name; cat with-$name/$name" $name mine
    done
}

@test "a run that was interrupted, or that is at work beside it, does not lend the gate its PASS" {
    cp -r "$FAULTS"/gate/{base,doubled} .
    run -0 gate TRACES=doubled BASELINE=base FAIL='Size>500%'
    mkfifo slow.etl
    csvreport --save out -o out/index.html --baseline base --fail 'Size>500%' slow.etl 3>&- &
    eventually test ! -e out/diff.txt
    run -2 gate TRACES=doubled BASELINE=base FAIL='Size>500%'
    assert_output --partial 'another report is being written there'
    kill $! && wait $! || true
    gives 'ls out' new old tables
    run -2 gate TRACES=doubled BASELINE=base
    assert_line --index 0 --partial FAIL
}

@test "a signal leaves nothing in TMPDIR, and meanwhile only the user can read what is there, and no earlier PASS stays" {
    cp -r "$FAULTS"/gate/base .
    mkdir tmp && mkfifo slow.etl
    echo PASS >page.html
    TMPDIR=$PWD/tmp csvreport --baseline base slow.etl -o page.html 3>&- &
    eventually compgen -G 'tmp/*/old/build.csv'
    gives 'stat -c %a tmp/*' 700
    kill -TERM $! && wait $! || true
    gives 'ls -A tmp'
    assert [ ! -e page.html ]
}

@test "a trace or a log is known by its content too, and a history that is not there is refused" {
    need_shared
    mkdir tonight
    for name in b.etl.001 c.vspx d.bin; do cp "$FAULTS/gate/base/build.etl" tonight/$name; done
    cp "$SAMPLES/procmon/mixed-win7.csv.xz" tonight
    echo notes >tonight/README.txt
    make -sf "$ROOT/share/report.mk" TRACES=tonight
    gives 'cd report/new && ls -- *.csv' b.etl.001.csv c.csv d.bin.csv mixed-win7.csv
    gives 'etl2csv -t file --each tonight | iosum --by Input -c Input' Input tonight/{b.etl.001,c.vspx,d.bin}
    run -2 make -sf "$ROOT/share/report.mk" TRACES=tonight HISTORY=typo
    assert_output --partial 'typo: no such folder'
}

@test "a program that is named like one of the tools gets its pictures, and no whole table is left on disk" {
    mkdir real && cp "$(command -v cat)" iosum
    procwatch -t file --events real/a.events.csv -o real/a.csv -- ./iosum /etc/passwd >/dev/null
    csvreport -o page.html real
    gives 'grep -A 1 "csvplot line" page.html | grep -c "^<svg"' 1
    mktrace --units 200 -o t.etl
    make -sf "$ROOT/share/report.mk" TRACES=t.etl
    assert [ "$(du -sb --exclude index.html report | cut -f 1)" -lt $(($(etl2csv -t file t.etl | wc -c) / 2)) ]
}

@test "a definition that looks like a source file is no Job, and so is not on the page" {
    mkdir a && echo 'int x;' >a.c
    procwatch -t file --events a/build.events.csv -o a/build.csv -- gcc -c -DAPI=ci:hunter2/api.c -D KEY=hunter2/x.cpp a.c
    make -sf "$ROOT/share/report.mk" TRACES=a
    run -1 grep -rl hunter2 report
    gives 'iosum --by Job --where Job~. --where ImageName=cc1 -c Job a/build.events.csv' Job a.c
}

@test "the critical path is not make's where a script does most of the work itself" {
    mkdir c && printf 'all:\n\t@true\n' >m.mk
    procwatch -t file --events c/build.events.csv -o c/build.csv -- sh -c 'sleep 0.5; make -sf m.mk; true'
    csvreport c -o page.html
    assert grep -q '<b>sleep</b> has the most of the critical path' page.html
}

@test "a page has the scanner's disk I/O too, no machine's name, and no header of Windows in a cut trace" {
    need_shared
    mktrace --units 20 -o whole.etl
    head -c $(($(wc -c <whole.etl) * 2 / 3)) whole.etl >cut.etl
    csvreport cut.etl -o cut.html || true
    run -1 grep 'costliest header is <b>[^<]*Windows' cut.html
    csvreport whole.etl -o page.html
    assert grep -q 'MsMpEng.exe</b>, cost [^<]* of disk I/O' page.html
    csvreport "$SHARED/traces/filtrace-cswitch.etl.xz" --save out -o page.html
    run -1 grep -rl JEREMY-TOWER out page.html
    gives 'grep "is incomplete" page.html | grep -o "switches lack"' 'switches lack'
}

@test "a total that is not known is not told as 0 B" {
    crafted unended.etl <<<"t.program(1, 1, 100, 101, 'a.exe'); t.create(2, 101, 1, 7, 'a.txt'); t.read(3, 101, 2, 7, 9, 500)"
    csvreport -q unended.etl -o page.html
    grep -q 'File I/O' page.html
    run -1 grep 'That is 0 B' page.html
}
