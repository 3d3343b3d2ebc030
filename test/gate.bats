#!/usr/bin/env bats
# The gate's summary, verdict and cause, on constructed builds. Real ones are in system/gate.bats.
# shellcheck disable=SC2016
load helpers/common
load helpers/constructed_builds

BUILDS=$FAULTS/builds
COLUMNS=ImageName,Type,FileName,Size,Count,Length,Readers,Mapped,JobSize,Output

@test "a summary has jobs, lengths and readers, and mappings apart" {
    build t.csv <<'END'
cc1 Read:/w/a.c:30 Read:/w/a.h:20 Read:/w/a.h:20 Map:/w/all.h.gch:900 Write:/tmp/x.s:7 Write:/w/a.d:90
as Read:/tmp/x.s:7 Write:/w/a.o:5
gcc Read:/etc/specs:3 Delete:/tmp/x.s Read:/proc/1/maps:9 Write:/dev/null:9
clang Read:/w/b.c:30 Map:/w/a.h:20 Map:/w/t.xyz:40 Map:/lib/libc.so.6:0 Miss:/home/alice/no.h MapWrite:/w/b.o:6
javac Read:/w/A.java:8 Map:/jdk/modules:5000 Write:/w/A.class:4
ninja Read:/w/.ninja_log:9 Write:/w/made:1
END
    gives 'iosum --gate t.csv' $COLUMNS as,Job,/w/a.o,,,,,,12,/w/a.o 'as,Read,/tmp/<temporary>.s,7,1,7,1,,,' as,Write,/w/a.o,5,1,,,,, \
        cc1,Job,/w/a.c,,,,,,167,/w/a.o cc1,Map,/w/all.h.gch,,1,900,1,900,, cc1,Read,/w/a.c,30,1,30,1,,, cc1,Read,/w/a.h,40,2,20,1,,, \
        'cc1,Write,/tmp/<temporary>.s,7,1,,,,,' cc1,Write,/w/a.d,90,1,,,,, \
        clang,Job,/w/b.c,,,,,,96,/w/b.o 'clang,Miss,/home/<user>/no.h,,1,,,,,' clang,Read,/w/a.h,20,1,20,1,,, clang,Read,/w/b.c,30,1,30,1,,, \
        clang,Read,/w/t.xyz,40,1,40,1,,, clang,Write,/w/b.o,6,1,,,,, gcc,Job,,,,,,,3, gcc,Read,/etc/specs,3,1,3,1,,, \
        javac,Job,,,,,,,12,/w/A.class javac,Map,/jdk/modules,,1,5000,1,5000,, javac,Read,/w/A.java,8,1,8,1,,, javac,Write,/w/A.class,4,1,,,,, \
        ninja,Job,,,,,,,1, ninja,Write,/w/made,1,1,,,,,
    gives 'iosum --gate --by Type t.csv' Type,Size,Count,Mapped Map,,2,5900 Miss,,1, Read,178,9, Write,113,6,
    gives 'iosum --gate --root /w/ --root /jdk t.csv | grep "^javac,[JM]"' 'javac,Job,,,,,,,12,<root>/A.class' 'javac,Map,<root>/modules,,1,5000,1,5000,,'
    iosum --gate -o sums.csv t.csv
    gives 'iosum sums.csv sums.csv | grep "^cc1,.*a\.[ch]"' cc1,Job,/w/a.c,,,,,,334,/w/a.o cc1,Read,/w/a.c,60,2,30,2,,, cc1,Read,/w/a.h,80,4,20,2,,,
    gives 'iosum --by Type -c Type sums.csv' Type Miss Read Write
}

@test "cl.exe has a job for each source, and a compile through a pipe finds its object" {
    build t.csv <<'END'
cl.exe Read:\r.rsp:1 Create:\a.cpp Read:\a.cpp:10 Read:\x.h:100 Create:\b.cpp Read:\b.cpp:20 Read:\x.h:100 Write:\a.obj:3 Write:\b.obj:2
cc1 Read:/w/p.c:10
as Write:/w/out/p.c.o:4
END
    gives 'iosum --gate t.csv | grep ,Job,' as,Job,/w/out/p.c.o,,,,,,4,/w/out/p.c.o cc1,Job,/w/p.c,,,,,,10,/w/out/p.c.o \
        'cl.exe,Job,\a.cpp,,,,,,111,\a.obj' 'cl.exe,Job,\b.cpp,,,,,,125,\b.obj'
}

@test "a process that was quiet for long is still one reader" {
    { echo 'make Read:/w/a.h:5' && for _ in $(seq 1000); do echo 'cc Read:/w/b.h:5'; done; } | build t.csv
    echo 9999,1,1,make,1,Read,/w/a.h,0,5,5,0.1,0x00000000,0 >>t.csv
    gives 'iosum --gate t.csv | grep ,Read,' cc,Read,/w/b.h,5000,1000,5,1000,,, make,Read,/w/a.h,10,2,5,1,,,
}

@test "another checkout, another home and a random folder are the same files" {
    for side in old:/home/alice/w:s-123:/root new:/srv/ci/deep/x:s-987:/tmp/h; do
        IFS=: read -r name W random home <<<"$side"
        { project "Miss:$W/inc/stdio.h" && echo "rustc Read:$home/.cargo/a.rs:9 Write:$W/target/$random/graph.bin:70"; } | build "$name.csv"
    done
    gives "gate --fail-row 'Size>0' --fail-row 'Count>0' --exit-code" 'PASS Size>0: 0 rows are over the limit' 'PASS Count>0: 0 rows are over the limit'
}

@test "a checkout whose name is blurred for objects and not for sources is one folder, and a slight edit is named" {
    project | sed 's|/w/[a-z]*/|/w/|g' | build old.csv
    W=/ci/3f9a1c0de4b7788812ab34cd56ef7890 project | sed -E 's,/(src|inc|out)/,/,g' | build new.csv
    gives "gate --fail-row 'Size>0'" 'PASS Size>0: 0 rows are over the limit'
    sed -i '/u3.c/s/200/210/g' new.csv
    run -1 gate --fail 'Size>0'
    assert_line -n 1 --regexp '/?u3.c changed, from 200 to 210 bytes.$'
}

@test "the edit is named by its length, in a folder that was renamed too, and what it brought is not" {
    project Read:/usr/include/xmmintrin.h:500 | build old.csv
    { W=/v compiles "$ALL" Read:/v/include/common.h:9990 Read:/usr/include/xmmintrin.h:500{,} Read:/usr/include/immintrin.h:4510 && W=/v links; } | build new.csv
    gives -1 gate 'FAIL Size>10%: total Size rose by 39.1 KiB (38.61%)' \
        'include/common.h changed, from 10000 to 9990 bytes, and has 8 readers. 8 jobs of clang rose; immintrin.h and 1 other file are read more often.'
    run -1 eval 'iosum --gate new.csv | tsdiff old.sums --fail "Size>10%" -f markdown --junit j.xml'
    assert_line '| 10000 | 9990 | -10 | include/common.h |'
    grep -q 'failure message=.*include/common.h changed, from 10000 to 9990' j.xml
}

@test "every header that could be the cause is named, a generated one with its writer, and no source that only gained a comment" {
    { echo 'python3 Write:/w/out/gen.h:100' && project Read:/w/out/gen.h:100 Read:/w/inc/other.h:50; } | sed '2s|$| Read:/w/inc/rare.h:5|' | build old.csv
    { echo 'python3 Write:/w/out/gen.h:5100' && project Read:/w/out/gen.h:5100 Read:/w/inc/other.h:60; } | sed '2s|$| Read:/w/inc/rare.h:9|; s/u3.c:200/u3.c:220/' | build new.csv
    run -1 gate
    assert_line -n 1 'out/gen.h, which python3 writes, changed, from 100 to 5100 bytes, and has 8 readers. inc/other.h changed, from 50 to 60 bytes, and has 8 readers. 8 jobs of clang rose.'
}

@test "an incremental build fails as a clean one would, and passes only with --partial" {
    project | build old.csv
    { compiles '2 5' Read:/w/inc/common.h:10000 Read:/usr/include/regex:7000 && links; } | sed 's/\.c:200/.c:217/' | build new.csv
    gives -1 gate "FAIL Size>10%: total Size rose by 13.7 KiB (14.09%), with 6 skipped jobs at the baseline's cost" \
        'src/u2.c changed, from 200 to 217 bytes. src/u5.c changed, from 200 to 217 bytes. 2 jobs of clang rose; regex is newly read.'
    { compiles '1 2 3 4 5 6 7' Read:/w/inc/common.h:10000 && links; } | build new.csv
    for options in '--fail=Size>10%' '--fail-row=Size>10%' '--fail=Size>10% --by=ImageName' '--fail=Count>10% --partial' '--fail=Size>10% --partial --where=Type=Read'; do
        read -ra words <<<"$options"
        run -2 gate "${words[@]}"
        assert_output --regexp '^NO VERDICT .*skipped 1 job \(clang on src/u8.c\)'
    done
    gives 'gate --fail "Size>10%" --partial' "PASS Size>10%: total Size did not change, with 1 skipped job at the baseline's cost"
    run -1 gate --fail 'Size<10%' --partial
    mv old.csv t.csv && mv new.csv old.csv && mv t.csv new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_output --partial 'the baseline was cached or incremental'
}

@test "jobs that may have been removed pass, unless they could hide a rise or are most of the build" {
    project | build old.csv
    { compiles '1 2 3 4 5 6 7' Read:/w/inc/common.h:10000 && links '1 2 3 4 5 6 7'; } | build new.csv
    gives gate 'PASS Size>10%: total Size fell by 11.9 KiB (12.25%)' '1 job of clang did not run: src/u8.c.'
    { compiles '1 2 3 4 5 6 7' Read:/w/inc/common.h:12000 && links '1 2 3 4 5 6 7'; } | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line -n 0 --partial 'missing is counted too (clang on src/u8.c), and then rose by 13.7 KiB (14.06%); if that was removed'
    echo 'make Read:/w/Makefile:10' | build new.csv
    run -2 gate
    assert_output --partial "over half of the baseline's work is missing, in 9 jobs"
    run -0 gate --fail 'Size>10%' --partial
    run -2 gate --fail 'Count>10%' --partial
    project | sed s/u8/renamed/g | build new.csv
    gives 'gate --fail-row "Size>0" --fail-row "JobSize>0"' 'PASS Size>0: 0 rows are over the limit' 'PASS JobSize>0: 0 rows are over the limit'
}

@test "a row that skipped jobs also use passes only if it must" {
    project | sed '1,2s|$| Read:/usr/include/big.h:5000|' | build old.csv
    { compiles '3 4' Read:/w/inc/common.h:10000 Read:/usr/include/big.h:5000 && links; } | build new.csv
    run -2 gate --fail-row 'Size>90%' --partial
    assert_line -n 0 --partial "1 row may be over the limit: clang Read /usr/include/big.h, of which the skipped jobs' part is not known"
    { compiles '3 4' Read:/w/inc/common.h:10000 && links; } | build new.csv
    run -0 gate --fail-row 'Size>0' --partial
}

@test "the shells that start skipped jobs are carried over, and a generator that runs again shows no cached baseline" {
    shells() { for _ in $1; do echo 'bash Read:/w/libtool:10000'; done; }
    { echo 'make Read:/w/Makefile:2000' && shells "$ALL" && project; } | build old.csv
    { echo 'make Read:/w/Makefile:2000' && shells 1 && compiles 1 Read:/w/inc/common.h:10000 Read:/usr/include/regex:20000 && links; } | build new.csv
    run -1 gate
    assert_line -n 0 --partial 'rose by 19.5 KiB (11.01%)'
    { echo 'cmake Write:/w/Makefile:2000' && echo 'make Read:/w/Makefile:2000' && shells "$ALL" && project; } | build new.csv
    gives gate 'PASS Size>10%: total Size rose by 2.0 KiB (1.10%)' '1 job of cmake is new: Makefile. Makefile is newly written, with 2.0 KiB.'
}

@test "a precompiled header is not called unused because its jobs were skipped" {
    { compiles '1 2 3 4' Map:/w/out/p.h.gch:9000 && compiles '5 6 7 8' Read:/w/inc/common.h:10000 && links; } | build old.csv
    { compiles '5 6 7 8' Read:/w/inc/common.h:20000 && links; } | build new.csv
    run -1 gate
    assert_line -n 1 'inc/common.h changed, from 10000 to 20000 bytes, and has 4 readers. 4 jobs of clang rose.'
}

@test "the objects of a library that was up to date were skipped too" {
    library() { compiles "$ALL" Read:/w/inc/common.h:10000 && links | sed 's/^ld/ar/; s|/w/app|/w/lib.a|'; }
    { library && compiles 9 && echo 'ld Read:/w/out/u9.o:1000 Read:/w/lib.a:2000 Write:/w/app:10'; } | build old.csv
    { compiles 9 Read:/usr/include/regex:20000 && echo 'ld Read:/w/out/u9.o:1000 Read:/w/lib.a:2000 Write:/w/app:10'; } | build new.csv
    run -1 gate
}

@test "a compiler of whole modules that skipped some does not pass for a fall" {
    printf 'rustc Read:/w/%s/lib.rs:5000 Write:/w/out/lib%s.rlib:5000\n' a a b b | build old.csv
    echo 'rustc Read:/w/b/lib.rs:9000 Map:/w/out/liba.rlib:5000 Write:/w/out/libb.rlib:9000' | build new.csv
    gives -1 gate "FAIL Size>10%: total Size rose by 7.8 KiB (40.00%), with 1 skipped job at the baseline's cost" \
        'b/lib.rs changed, from 5000 to 9000 bytes. The work of rustc rose.'
    sed -i s/9000/5000/g new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_output --partial 'missing is counted too (rustc)'
}

@test "a cache's hits cost what the baseline's misses did, and one from an earlier try never passes" {
    { for unit in $ALL; do echo "ccache Read:/w/src/u$unit.c:200 Read:/w/inc/common.h:10000 Write:/cache/a/b/${unit}0123456789012345678901234R:900"; done && project; } | build old.csv
    { cached "$ALL" 200 && links; } | build new.csv
    run -2 gate
    gives 'gate --fail "Size>10%" --fail-row "Size>10%" --partial' \
        "PASS Size>10%: total Size did not change, with 8 skipped jobs at the baseline's cost" 'PASS Size>10%: 0 rows are over the limit'
    gives 'grep ccache,Write old.sums' 'ccache,Write,/cache/<entry>,7200,8,,,,,'
    { cached '1 2 3 4 5 6 7' 200 && cached 8 217 && links; } | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_output --partial 'src/u8.c is not read as in the baseline, so the cache had objects from an earlier try'
    { cached "$ALL" 200 && links; } | sed s/common.h:10000/common.h:10017/ | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_output --partial 'inc/common.h is not read as in the baseline'
    # The earlier try changed only a flag, as -include does.
    { cached "$ALL" 200 && links; } | sed '1s|$| Read:/usr/include/immintrin.h:900|' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_output --partial 'immintrin.h is not read as in the baseline'
}

@test "new jobs, a new precompiled header and more failed opens are causes" {
    project Miss:/w/a/stdio.h | build old.csv
    { project Miss:/w/a/stdio.h && compiles '1 2' Read:/w/inc/common.h:10000 | sed 's/^clang/clang-tidy/; s/Write.*//'; } | build new.csv
    run -1 gate
    assert_line -n 1 '2 jobs of clang-tidy are new: src/u1.c, src/u2.c.'
    { echo 'clang Read:/w/inc/common.h:10000 Write:/w/out/all.pch:204800' && compiles "$ALL" Map:/w/out/all.pch:204800 && links; } | build new.csv
    run -1 gate
    assert_line -n 1 '1 job of clang is new: out/all.pch. out/all.pch is newly written, with 200.0 KiB.'
    project Miss:/w/{a,b,c,d}/stdio.h | build new.csv
    gives -1 'gate --fail "Count>10%"' 'FAIL Count>10%: total Count rose by 24 (58.54%)' 'clang has more failed opens in each job: 4, against 1 before.'
}

@test "CpuTime and PeakMemory are shown, and count only where a limit names them" {
    project | build t.csv
    for side in old:100:50 new:200:90; do
        IFS=: read -r name time memory <<<"$side"
        { echo Pid,ParentPid,ImageName,Start,End,Instance,CpuTime,PeakMemory && echo "1,0,clang,0,1,1,$time,$memory" &&
            for pid in 2 3 4 5 6 7 8 9; do echo "$pid,0,clang,0,1,$pid,100,100"; done; } >processes.csv
        iosum --gate --processes processes.csv -o "$name.csv" t.csv
    done
    gives 'grep Job,/w/src/u1.c new.csv' clang,Job,/w/src/u1.c,,,,,,11200,/w/out/u1.o,200.0000,90
    gives 'tsdiff old.csv new.csv --exit-code' ImageName,Type,FileName,Metric,Old,New,Delta,Percent,Status
    gives 'tsdiff old.csv new.csv --fail "Size>1%" -f table | grep -i cpu | tr -s " "' \
        'PASS Size>1%: total Size did not change, and CPU time rose by 100.0000 ms (11.11%)' 'CpuTime 900.0000 ms 1.00 s 100.0000 ms 11.11 up'
    run -1 tsdiff old.csv new.csv --fail 'CpuTime>11%'
    run -0 tsdiff old.csv new.csv --fail 'CpuTime>12%' --fail 'PeakMemory>1%'
    gives -1 'tsdiff old.csv new.csv --fail-row "PeakMemory>50%" -c FileName,Metric,Delta' FileName,Metric,Delta /w/src/u1.c,PeakMemory,40
    refuses 'iosum --gate t.csv | tsdiff old.csv --fail "CpuTime>10%"' --processes
    sed -i 's/^\([0-9]\)/7\1/' processes.csv
    refuses 'iosum --gate --processes processes.csv t.csv' 'of the same recording'
}

@test "summaries that were not made alike have no verdict" {
    project | build t.csv
    iosum --gate -o base.csv t.csv
    refuses 'iosum t.csv | tsdiff base.csv --fail "Size>10%"' 'make both with iosum --gate'
    refuses 'iosum t.csv | tsdiff - base.csv --fail "Size>10%"' 'make both with iosum --gate'
    refuses 'cat base.csv base.csv | tsdiff - base.csv --fail "Size>10%"' 'row clang Job /w/src/u1.c twice, as if it was saved twice'
    refuses 'sed s/IODuration/ServiceDuration/ t.csv | iosum --gate | tsdiff base.csv --fail "Size>10%"' 'measure different things'
    iosum --gate --by Dir -o base.csv t.csv
    run -2 eval 'head -n 9 t.csv | iosum --gate --by Dir | tsdiff base.csv --fail "Size>10%"'
}

@test "repeated runs and a history may each be in another folder" {
    mkdir old new
    for night in $(seq 12); do
        W=/ci/$night project | sed "$((night < 8 ? 99 : 1)),8s/h:10000/h:20000/" | build t.csv
        iosum --gate -o "$([ "$night" -lt 8 ] && echo old || echo new)/night-$night.csv" t.csv
    done
    run -1 tsdiff old new --fail 'Size>10%' -qf table
    assert_line -n 1 'inc/common.h changed, from 10000 to 20000 bytes, and has 8 readers. 8 jobs of clang rose.'
    gives 'tstrend old new --metric Size -c Run,Delta,Cause' Run,Delta,Cause 'night-8,80000,clang Read /ci/8/inc/common.h'
    { compiles 1 Read:/w/inc/common.h:10000 && links; } | build t.csv
    for file in new/*; do iosum --gate -o "$file" t.csv; done
    gives 'tstrend old new --metric Size -c Run,Cause' Run,Cause 'night-8,7 jobs skipped'
}

# traces OLD NEW OPTION...
traces() {
    etl2csv -qt file --under msbuild "${@:3}" "$1" | iosum -q --gate >old.sums || true
    etl2csv -qt file --under msbuild "${@:3}" "$2" | iosum -q --gate | tsdiff old.sums --fail 'Size>10%' -qf table
}

@test "a trace's mappings of resources are no reads, and an unfinished read weighs what it asked for" {
    cp "$BUILDS"/* .
    run -1 traces maps-base.etl maps-worse.etl
    assert_line -n 0 --partial '(39.88%)'
    run -0 traces base.etl maps-base.etl
    run -3 traces few-reads.etl big-unfinished.etl
    run -0 traces few-reads.etl small-unfinished.etl
}

@test "a build that failed, was not recorded whole, or used a server outside the scope is a gap" {
    cp "$BUILDS"/* .
    etlcut --to 27 base.etl -o cut.etl
    for case in 'failed:failed with exit code 1' 'stopped:did not end in' 'late:started before' 'cut:no file I/O of 3 compilers'; do
        run -3 traces base.etl "${case%:*}.etl"
        assert_line -n 0 --regexp "^NO VERDICT.*${case#*:}"
    done
    for new in warm-worse cold; do
        run -3 traces server-warm.etl server-$new.etl
        assert_line -n 0 --partial 'add --under VBCSCompiler.exe'
    done
    etl2csv -t file --under msbuild -o t.csv stopped.etl 2>&1 | grep 'did not end in the recording, so a part of the build is missing'
    etl2csv -t file --under msbuild -o t.csv server-warm.etl 2>&1 | grep 'works for builds that did not start it'
    run -1 traces server-warm.etl server-warm-worse.etl --under VBCSCompiler
    run -0 traces server-warm.etl server-cold.etl --under VBCSCompiler
}

@test "an idle node of MSBuild is no gap, and one that works outside the scope is" {
    crafted t.etl <<'END'
t.program(0, 3, 50, 51, "MSBuild.exe", command="MSBuild.exe /nodemode:1")
t.program(1, 1, 100, 101, "MSBuild.exe")
t.name(2, 32, 7, "\\a.obj")
t.kernel(3, FILE, 68, 3, t.pack("QPPPIIII", 0, 5, 9, 7, 51, 10, 0, 0))
t.end(4, 5, 10)
t.program(5, 2, 100, 101, "MSBuild.exe", status=0)
END
    gives 'etl2csv -t file --under msbuild -c Type t.etl' Type Write
    gives 'etl2csv -qt file --under 100 -c Type t.etl' Type '(gap: MSBuild.exe wrote files outside the scope; add --under MSBuild.exe)'
}

@test "Process Monitor's log of a build that failed has a gap too" {
    gives 'procmon2csv --under a.exe -c Type "$DATA/procmon.csv" | tail -n 1' '(gap: a.exe failed with exit code 4294967295)'
}

@test "the events and the counts of a cut trace have no verdict either" {
    head -c 20000 "$BUILDS/few-reads.etl" >cut.etl
    for table in '--event FileIo/Read --flat:--sum IoSize:IoSize' '-t counts:--sum Count:Count'; do
        IFS=: read -r source sum metric <<<"$table"
        eval "etl2csv $source $BUILDS/few-reads.etl | iosum --total $sum >old.csv"
        run eval "etl2csv $source cut.etl | iosum --total $sum | tsdiff old.csv --fail '$metric>10%'"
        assert_output --partial 'NO VERDICT: a table is incomplete'
    done
}

@test "a last row that happens to equal the sum is no total" {
    run -1 tsdiff "$FAULTS"/tables/no-total-{old,new}.csv --fail 'Size>10%'
    assert_output --partial 'rose by 30 B'
}

@test "a source that is compiled for two platforms is not taken for done if one was up to date" {
    platform() {
        for unit in $2; do echo "clang Read:/w/u$unit.c:200 Read:/w/common.h:10000 ${3:-} Write:/w/$1/u$unit.o:1000"; done
        echo "ld $(for unit in $ALL; do printf 'Read:%s ' "/w/$1/u$unit.o:1000"; done) Write:/w/$1/app:2000"
    }
    { platform x86 "$ALL" && platform x64 "$ALL"; } | build old.csv
    { platform x86 1 && platform x64 "$ALL" Read:/w/big.h:6000; } | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line --index 0 --partial 'NO VERDICT'
    mv old.csv clean.csv
    { platform x86 1 && platform x64 "$ALL"; } | build old.csv
    cp clean.csv new.csv
    run -2 gate
    assert_line --index 0 --partial 'the baseline was cached or incremental'
}

@test "a new project is not taken for one that was up to date, and a cheap relink hides no rise" {
    library() {
        echo "make Read:/w/$1/Makefile:10"
        for unit in $2; do echo "clang Read:/w/$1/u$unit.c:200 Read:/w/common.h:10000 Write:/w/$1/out/u$unit.o:1000"; done
    }
    { library a '1 2' && library b '1 2'; } | build old.csv
    { library a '1 2' && library b '' && library c '1 2'; } | build new.csv
    run -2 gate
    assert_line --index 0 --partial 'breaks the limit if the work that is missing is counted too (clang on b/u1.c and clang on b/u2.c)'
    { compiles "$ALL" && echo "ld Read:/w/out/u1.o:1000 Write:/w/app:90000"; } | build old.csv
    { compiles 1 Read:/w/big.h:50000 && echo "ld Read:/w/out/u1.o:1000 Write:/w/app:100"; } | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line --index 0 --partial 'NO VERDICT'
}

@test "a header is named also if one cl.exe read it for each of its sources" {
    batch() {
        echo "cl.exe $(for unit in $ALL; do printf '%s ' "Read:/w/u$unit.cpp:200" "$@" "Write:/w/u$unit.obj:1000"; done)"
    }
    batch Read:/w/common.h:10000 | build old.csv
    batch Read:/w/common.h:10020 Read:/sdk/big.h:5000 | build new.csv
    run -1 gate
    assert_line --index 1 --partial 'common.h changed, from 10000 to 10020 bytes'
}

@test "a comment in a source does not make a suspect of a header that only the other jobs read" {
    for side in old:0 new:1; do
        edit=${side#*:}
        {
            compiles '1 2' "Read:/w/inc/util.h:$((500 + edit))" "Read:/w/inc/mutex.h:$((300 + edit))" "Read:/usr/include/big.h:$((1 + 9000 * edit))"
            echo "clang Read:/w/src/u3.c:$((200 + edit)) Read:/w/inc/util.h:$((500 + edit)) Read:/usr/include/big.h:$((1 + 9000 * edit)) Write:/w/out/u3.o:1000"
        } | build "${side%:*}.csv"
    done
    run -1 gate
    assert_line --index 1 --partial 'inc/util.h changed'
    refute_output --partial mutex.h
}

@test "a rustc that reuses its incremental state has not done the baseline's work" {
    echo 'rustc Read:/w/src/lib.rs:1000 Write:/w/target/incremental/a/dep-graph.bin:5000 Write:/w/target/a.rlib:9000' | build old.csv
    echo 'rustc Read:/w/src/lib.rs:1500 Map:/w/target/incremental/a/dep-graph.bin:5000 Write:/w/target/incremental/a/dep-graph.bin:2000 Write:/w/target/a.rlib:9500' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line --index 0 --partial 'NO VERDICT'
}

@test "iosum finds a summary's Job rows if a condition asks for them" {
    project | build t.csv
    gives 'iosum --gate t.csv | iosum --where Type=Job --by ImageName -c ImageName' ImageName clang ld
}

@test "a baseline has no user's name wherever the homes are, and keeps a project's folder of users" {
    for home in /{var/,export/,}home /{mnt/c/,}Users '\\fs01\Users' '\\srv\c$\Users' 'D:\Data\Users' '\\wsl$\Ubuntu\home' 'C:\cygwin64\home'; do
        [[ $home == /* ]] && separator=/ || separator="\\"
        table t.csv Time,Pid,ImageName,Type,FileName,Size "1,1,cc,Read,$home${separator}alice${separator}a.c,1"
        gives 'iosum --gate --by FileName -c FileName t.csv | tr "[:upper:]" "[:lower:]"' filename "${home,,}$separator<user>${separator}a.c"
    done
    for domain in CORP ad.example.com local/CORP; do
        echo "cc Read:/home/$domain/alice/a.c:1 Read:/home/john.doe/src/b.c:1" | build t.csv
        gives 'iosum --gate --by FileName -c FileName t.csv' FileName '/home/<user>/a.c' '/home/<user>/src/b.c'
        csvreport -q t.csv -o page.html
        run -1 grep -e alice -e john page.html
    done
    echo 'cc Read:/w/src/home/pages/a.c:1 Read:/app/users/models/b.c:1' | build t.csv
    gives 'iosum --gate --by FileName -c FileName t.csv' FileName /app/users/models/b.c /w/src/home/pages/a.c
}
