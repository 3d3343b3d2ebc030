#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../helpers/common

# record FOLDER FIRST_SEED OPTION...: five runs of the simulated build. Its bytes are the same in every run, so each is
# scaled by normal noise with a standard deviation of 3%.
record() {
    mkdir -p "$1"
    for run in 1 2 3 4 5; do
        mktrace --units 8 --seed $(($2 + run)) "${@:3}" | etl2csv -t file --under msbuild.exe | iosum --stable -c ImageName,Type,FileName,Size -f tsv |
            awk -F '\t' -v OFS='\t' -v seed=$(($2 + run)) 'BEGIN { srand(seed); scale = 1 + 0.03 * sqrt(-2 * log(1 - rand())) * cos(6.2832 * rand()) }
                NR > 1 { $4 = int($4 * scale) } 1' >"$1/$run.csv"
    done
}

@test "in 100 comparisons with noise of 3%: at most 1 false alarm, and at least 99 regressions of 25% caught and ranked first" {
    limits=(-q --fail 'Size>10%')
    alarms=0 caught=0
    for trial in $(seq 100); do
        record old $((trial * 100))
        record same $((trial * 100 + 10))
        record worse $((trial * 100 + 20)) --regress 25 --header "D:\\src\\planted$trial.h"
        tsdiff "${limits[@]}" old same >/dev/null || alarms=$((alarms + 1))
        status=0
        tsdiff "${limits[@]}" -c FileName,Status old worse >diff.csv || status=$?
        [ "$status $(sed -n 2p diff.csv)" != "1 d:\\src\\planted$trial.h,added" ] || caught=$((caught + 1))
    done
    echo "# $alarms false alarms; $caught caught" >&3
    assert [ "$alarms" -le 1 ]
    assert [ "$caught" -ge 99 ]
}

@test "real builds get the verdicts and the edits that the rules give, from all three front ends" {
    need clang
    need ccache
    run -0 helper gate_matrix "$ROOT/share"
    assert_line --regexp '^[1-9][0-9] of [1-9][0-9] cases are right$'
}

# verdicts OLD NEW SETTING...: the first word of each wrapper's verdict, with a baseline from the other wrapper.
verdicts() {
    rm -rf b.csv* saved out
    env "${@:3}" "$ROOT/share/ci-gate.sh" accept b.csv "$1"
    make -sf "$ROOT/share/report.mk" TRACES="$1" OUT=saved UNDER=msbuild "${@:3}" >/dev/null
    { FAIL='Size>10%' "$ROOT/share/ci-gate.sh" check saved/new "$2" || true; } | sed -n '1s/^\*\*\([A-Z]*\).*/\1/p'
    make -sf "$ROOT/share/report.mk" TRACES="$2" BASELINE=b.csv FAIL='Size>10%' OUT=out >/dev/null
    sed -n '1s/ .*//p' out/diff.txt
}

@test "each wrapper takes the other's baseline, its scope, and the pipeline's baseline" {
    cp "$FAULTS"/builds/* .
    gives 'verdicts maps-base.etl maps-worse.etl' FAIL FAIL
    gives 'verdicts base.etl maps-base.etl' PASS PASS
    gives 'verdicts few-reads.etl small-unfinished.etl' PASS PASS
    gives 'verdicts base.etl stopped.etl' NO NO
    gives 'verdicts server-warm.etl server-warm-worse.etl UNDER="msbuild VBCSCompiler"' FAIL FAIL
    gives 'verdicts server-warm.etl server-cold.etl UNDER="msbuild VBCSCompiler"' PASS PASS
    etl2csv -t file --under msbuild maps-base.etl | iosum --gate >readme.csv
    run -1 "$ROOT/share/ci-gate.sh" check readme.csv maps-worse.etl
    run -2 make -sf "$ROOT/share/report.mk" TRACES=maps-worse.etl BASELINE=readme.csv gate
    assert_line --partial 'FAIL Size>10%,1MiB: '
}

@test "ci-gate.sh takes Process Monitor's logs, and rules" {
    printf 'x$\t<renamed>\n' >my.rules
    sed 's/Exit Status: -1/Exit Status: 0/; s/, I.O Flags: Paging I.O//; /Length: 8/d' "$DATA/procmon.csv" >log.csv
    export RULES=my.rules
    UNDER=a.exe "$ROOT/share/ci-gate.sh" accept b.csv log.csv
    run -0 "$ROOT/share/ci-gate.sh" check b.csv log.csv
    sed -i 's/4,096/4,096,000/' log.csv
    run -1 "$ROOT/share/ci-gate.sh" check b.csv log.csv
    grep -q '^a.exe,Read,c:.<renamed>,4096,' b.csv
}

# cxx NAME COMMAND: a summary of that build of eight C++ files.
cxx() {
    procwatch -t file --events events.csv -- sh -c "$2" | iosum --gate --processes events.csv >"$1.csv"
}

@test "g++ fails for a precompiled header that it cannot use, and for a new one, with which clang passes" {
    need g++
    need clang
    echo '#include <string>' >common.h
    for unit in 1 2 3 4 5 6 7 8; do echo '#include "common.h"' >u$unit.cpp; done
    cxx plain 'g++ -c u?.cpp'
    cxx precompiled 'g++ -x c++-header common.h && g++ -c u?.cpp'
    cxx unusable 'g++ -x c++-header common.h && g++ -fno-exceptions -c u?.cpp'
    run -1 tsdiff precompiled.csv unusable.csv --fail 'Size>10%' -qf table
    assert_line -n 1 --regexp '^8 jobs of cc1plus rose; .* The precompiled common.h.gch is mapped by 1 process, against 9 before.$'
    run -1 tsdiff plain.csv precompiled.csv --fail 'Size>10%' -qf table
    assert_line -n 0 --partial ', and CPU time '
    assert_line -n 1 --partial 'common.h.gch is newly written'
    rm common.h.gch
    cxx plain 'for file in u?.cpp; do clang++ -c $file; done'
    cxx precompiled 'clang++ -x c++-header common.h -o common.pch && for file in u?.cpp; do clang++ -include-pch common.pch -c $file; done'
    run -0 tsdiff plain.csv precompiled.csv --fail 'Size>10%'
}

@test "a cache that is run under the compiler's name is still a cache" {
    need ccache
    cp "$ROOT"/examples/hello/* .
    mkdir links && ln -s "$(type -P ccache)" links/cc
    export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
    for name in cold warm; do PATH=$PWD/links:$PATH procwatch -t file -- make -sB | iosum --gate >$name.csv; done
    run -2 tsdiff cold.csv warm.csv --fail 'Size>10%'
    assert_output --partial 'it skipped 4 jobs'
    run -0 tsdiff cold.csv warm.csv --fail 'Size>10%' --partial
}

@test "a client that leaves the work to its daemon is a gap, unless a compiler was watched" {
    cp "$(type -P true)" docker
    gives 'procwatch -qt file -c Type -- ./docker | tail -n 1' '(gap: docker left the work to a daemon that is not watched; build without it)'
    run -1 eval 'procwatch -t file -- sh -c "./docker; cc --version >/dev/null" | grep gap:'
}

@test "16,000 jobs that read 300 headers each need memory for the files and the jobs, and not for the pairs" {
    need /usr/bin/time
    for folder in old new; do
        awk -v w=/$folder 'BEGIN { print "Time,Pid,Tid,ImageName,Instance,Type,FileName,Offset,Size"
            for (job = 1; job <= 16000; job++) { start = "0," job "," job ",cc1," job ","
                print start "Read," w "/src/" job % 400 "/u" job ".c,0,10"
                for (i = 0; i < 300; i++) print start "Read," w "/inc/h" (job * 7 + i * 3) % 2000 ".h,0,10"
                print start "Write," w "/out/u" job ".o,0,10" } }' | /usr/bin/time -f %M -o peak iosum --gate >$folder.csv
        # The 4.8 million pairs alone would take 77 MB at 16 bytes each.
        assert [ "$(<peak)" -lt 60000 ]
    done
    gives 'iosum --where Type=Read --where "FileName=*.h" --total --sum Readers -c Readers new.csv' Readers 4800000
    gives 'tsdiff old.csv new.csv --exit-code -c Delta' Delta
}

@test "accept keeps a clean build's baseline when it is given an incremental build" {
    cp -r "$ROOT/examples/hello" . && cd hello
    "$ROOT/share/ci-gate.sh" accept b.csv -- make -s
    cp b.csv kept.csv && rm main.o
    run -2 --separate-stderr "$ROOT/share/ci-gate.sh" accept b.csv -- make -s
    says 'cached or incremental'
    cmp b.csv kept.csv
    echo 'int more;' >>greet.c
    "$ROOT/share/ci-gate.sh" accept b.csv -- make -sB
    run -1 cmp b.csv kept.csv
    run -0 --separate-stderr "$ROOT/share/ci-gate.sh" accept b.csv -- make -sB main.o
    says 'does less than the old baseline'
}
