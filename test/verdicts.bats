#!/usr/bin/env bats
# Rules behind a verdict that no other test would miss. `make mutate` finds such rules.
# shellcheck disable=SC2016
load helpers/common
load helpers/constructed_builds

# runs FOLDER SIZE DURATION...: a run for each duration, with $ROWS more rows that never change.
runs() {
    mkdir -p "$1"
    for i in $(seq 3 $#); do
        { echo FileName,Size,IODuration && echo "a,$2,${!i}" && seq -f 'f%.0f,1,1' "${ROWS:-0}"; } >"$1/$i.csv"
    done
}

@test "a FAIL stands, whether a limit with no verdict comes before it or after it" {
    runs old 100 50 80 100 130 170
    runs new 200 60 90 120 150 190
    run -2 tsdiff old new --fail 'IODuration>10%'
    run -1 tsdiff old new --fail 'Size>10%' --fail 'IODuration>10%'
    run -1 tsdiff old new --fail 'IODuration>10%' --fail 'Size>10%'
}

@test "damage alone leaves no verdict, even where gaps are tolerated" {
    table old.csv FileName,Size a,100 b,100
    table new.csv FileName,Size a,100 b,100 c,many
    gives -3 'tsdiff old.csv new.csv --tolerate 100 --fail "Size>10%" -qf table | grep -o "^NO VERDICT"' 'NO VERDICT'
}

@test "a change that fails one row alone could be luck among a thousand" {
    runs old 100 96 98 100 102 104
    runs new 100 108 110 112 114 116
    run -1 tsdiff old new --fail-row 'IODuration>5%'
    ROWS=1000 runs old 100 96 98 100 102 104
    ROWS=1000 runs new 100 108 110 112 114 116
    run -2 tsdiff old new --fail-row 'IODuration>5%'
}

@test "two steps that write one file race, unless the rules put them in order" {
    table processes.csv Pid,ParentPid,ImageName,Start,End,Instance,ParentInstance,CommandLine 1,0,make,0,90,1,,make '2,1,gen,1,10,2,1,gen a' '3,1,gen,20,30,3,1,gen b'
    table files.csv Time,Pid,Tid,ImageName,Instance,Type,FileName,Size,IODuration 2,2,2,gen,2,Write,/w/{a,both},1,0 21,3,3,gen,3,Write,/w/{b,both},1,0
    for case in '1:b:' '0:b: | a'; do
        table rules '# Variables' 'CURDIR := /w' '# variable set hash-table stats:' '# Files' '' 'all: a b' ''
        printf '%s\n#  recipe to execute:\n\t%s\n\n' a: 'gen a' "${case#*:}" 'gen b' >>rules
        echo '# files hash-table stats:' >>rules
        run "-${case%%:*}" iodeps --processes processes.csv files.csv -t problems --declared rules
    done
}

# outputs: the Output of each job of the build on standard input.
outputs() {
    build t.csv && iosum -q --gate t.csv | iosum -q --where Type=Job --by ImageName,Output -c ImageName,Output | sed 1d
}

@test "a baseline's settings are read back as they were saved" {
    project | build t.csv
    iosum --stable -o base.csv t.csv
    table base.csv.settings UNDER=make TABLE=disk OWN=no
    same 'tsdiff --settings base.csv' 'cat base.csv.settings'
}

@test "a job's output is its object, also if that is made from a file that it handed over" {
    gives 'echo clang Read:/w/a.c:10 Write:/w/a.lst:5000 Write:/w/x.o:100 Write:/w/a.dwo:9000 | outputs' clang,/w/x.o
    table piped 'cc1 Read:/w/a.c:10 Miss:/w/t.s: Create:/w/t.s: Write:/w/t.s:50' 'as Read:/w/t.s:50 Write:/w/x.o:100' 'gcc Delete:/w/t.s:'
    gives 'outputs <piped | grep cc1' cc1,/w/x.o
    table kept 'gen Read:/w/a.txt:10 Miss:/w/a.dat: Write:/w/a.dat:50' 'pack Read:/w/a.dat:50 Write:/w/all.pak:100'
    gives 'outputs <kept' gen,/w/a.dat pack,/w/all.pak
}

@test "a file has the name that its folder is given later" {
    echo tar MakeDir:/w/draft: Write:/w/draft/x:10 Rename:/w/draft: NewName:/w/done: | build t.csv
    gives 'iosum --gate t.csv | grep -o "Write,[^,]*"' Write,/w/done/x
}

@test "a process is one reader, however long it pauses, and just quiet ones go to a temporary file" {
    for count in 300 600; do
        { echo make Read:/w/Makefile:1 && seq $count | sed 's|.*|cc Read:/w/x.h:10|'; } | build $count.csv
        echo 9999,2,2,cc,2,Read,/w/x.h,0,10,10,0.1,0x00000000,0 >>$count.csv
    done
    gives 'iosum --gate 600.csv | iosum --where FileName=/w/x.h --by Readers -c Readers' Readers 600
    TMPDIR=$PWD/none iosum --gate -o sums.csv 300.csv
    refuses 'TMPDIR=$PWD/none iosum --gate -o sums.csv 600.csv' TMPDIR
}

@test "files of one name in folders that were renamed are told apart by their lengths" {
    project Read:/w/a/x.h:100 Read:/w/b/x.h:2000 | build old.csv
    project Read:/w/c/x.h:2000 Read:/w/d/x.h:100 | build new.csv
    run -0 gate --fail-row 'Size>10%'
}

@test "the folders that an incremental build left alone move with the checkout" {
    { compiles "$ALL" && echo clang Read:/w/extra/e.c:200 Write:/w/objects/e.o:1000; } | build old.csv
    W=/v compiles "$ALL" | build new.csv
    iosum --gate -o old.sums old.csv
    gives 'iosum --gate new.csv | tsdiff old.sums -q --metric Size -c FileName | grep "/e\.c"' /v/extra/e.c
}

@test "the entries of a compiler's cache are one row, also in an older baseline" {
    table old.sums ImageName,Type,FileName,Size,Count ccache,Read,/cache/a/b/0123456789abcdef0123456789R,100,1
    echo ccache Read:/cache/c/d/fedcba9876543210fedcba9876R:100 | build new.csv
    iosum --gate new.csv | tsdiff old.sums --fail-row 'Size>10%' -o changes.csv
    gives 'grep -c "added\|removed" changes.csv || true' 0
}

@test "what a process with no name no longer reads may have been skipped, unless the file was only renamed" {
    printf '%s\n' 'cat Read:/w/a.txt:49990' 'cat Read:/w/b.txt:20' 'cat Read:/w/c.txt:10' | build old.csv
    echo 'cat Read:/w/b.txt:50000' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line -n 0 --partial 'missing is counted too (cat on /w/a.txt), and then rose by 48.8 KiB (99.92%); if that was removed'
    printf '%s\n' 'cat Read:/w/z.txt:50000' 'cat Read:/w/b.txt:20' 'cat Read:/w/c.txt:10' | build new.csv
    gives gate 'PASS Size>10%: total Size rose by 10 B (0.02%)'
    echo 'cat Read:/w/b.txt:20' | build new.csv
    run -2 gate
    assert_line -n 0 --partial "over half of the baseline's work is missing, in 1 job (cat on /w/a.txt)"
}

@test "a program that reads what it made in the baseline has skipped a part of its work" {
    echo 'ppcx64 Read:/w/m.pas:10 Read:/w/a.inc:50000 Write:/w/a.ppu:100 Write:/w/b.ppu:100 Write:/w/m:900' | build old.csv
    echo 'ppcx64 Read:/w/m.pas:10 Read:/w/b.inc:50000 Read:/w/a.ppu:100 Write:/w/b.ppu:100 Write:/w/m:900' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    echo 'python3 Read:/w/gen.py:5000 Write:/w/__pycache__/x.pyc:100 Write:/w/gen.h:900' | build old.csv
    echo 'python3 Read:/w/gen.py:5000 Read:/w/__pycache__/x.pyc:100 Write:/w/gen.h:900' | build new.csv
    gives gate 'PASS Size>10%: total Size did not change'
}

@test "a baseline of a build that had nothing to do gives no verdict" {
    echo 'make Read:/w/Makefile:10' | build old.csv
    for line in 'make Read:/w/Makefile:10' "$(project)"; do
        build new.csv <<<"$line"
        run -2 gate
        assert_line -n 0 --partial "the baseline's build had nothing to do"
    done
    printf '%s\n' 'make Read:/w/Makefile:10' 'lint Read:/w/a.txt:10' | build old.csv
    cp old.csv new.csv
    run -0 gate
}

@test "a limit is exact where floating point is not" {
    table old.csv FileName,Size a,100000000000000000
    for case in 0:110000000000000000 1:110000000000000001; do
        table new.csv FileName,Size "a,${case#*:}"
        run "-${case%:*}" tsdiff old.csv new.csv --fail 'Size>10%'
    done
}

@test "tables of operations are refused a verdict if their sizes are unknown, or if one is of the disk" {
    table whole.csv Type,FileName,Size,RequestedSize,Paging Read,a,10,10,0
    table open.csv Type,FileName,Size,RequestedSize,Paging Read,a,10,10,0 Read,a,,900,0
    run -3 tsdiff whole.csv open.csv --fail 'Size>10%' --metric Size
    assert_output --partial 'no Size'
    table disk.csv Type,FileName,Size,ServiceDuration Read,a,10,1
    refuses 'tsdiff whole.csv disk.csv --fail "Size>10%" --by FileName --metric Size -o /dev/null' 'disk.csv is disk I/O and whole.csv is not'
}

@test "what breaks a limit is not listed as noise" {
    runs old 100 101 102 103 104 105
    runs new 100 201
    for limit in --fail --fail-row; do
        gives -1 "tsdiff old new $limit 'IODuration>10%' -c FileName,Status" FileName,Status a,up
    done
}

@test "the runs are said to be tested, or too few" {
    runs old 100 1 2 3 4 5
    runs few 100 1 2
    gives 'tsdiff old old -f table | grep Medians' 'Medians of 5 old and 5 new runs; P is the chance of so clear a change from noise alone.'
    gives 'tsdiff few few -qf table | grep Medians' 'Medians of 2 old and 2 new runs, which are too few to tell a change from noise.'
}

# Five runs that all lie above five others have a chance of 2 in 252, whatever their means and spreads are.
@test "a row whose runs all rose is found by its ranks alone" {
    mkdir old new
    for run in 1:10:51:9000 2:20:52:1000 3:30:53:5000 4:40:54:7000 5:50:900:3000; do
        IFS=: read -r number old new other <<<"$run"
        table "old/$number.csv" FileName,Size "a,$old" "b,$other"
        table "new/$number.csv" FileName,Size "a,$new" "b,$other"
    done
    gives 'tsdiff old new -c FileName,Status,P' FileName,Status,P a,up,0.0079
}

@test "a limit on CpuTime cannot pass if a skipped job has none" {
    project | build old.csv
    { compiles '1 2 3 4 5 6 7' Read:/w/inc/common.h:10000 && links; } | build new.csv
    for side in old:9 new:8; do
        printf '%s\n' 1 2 3 4 5 6 7 "${side#*:}" | sed 's/.*/&,0,clang,0,1,&,100/; 1i Pid,ParentPid,ImageName,Start,End,Instance,CpuTime' >processes.csv
        iosum --gate --processes processes.csv -o "${side%:*}.sums" "${side%:*}.csv"
    done
    run -2 tsdiff old.sums new.sums --fail 'CpuTime>50%' --partial
    assert_output --partial 'whose part of that total is not known'
}

@test "a renamed job is found past a smaller one that is gone, and also if its folder is gone" {
    { project && compiles 9; } | sed s,src/u8,gone/u8, | build old.csv
    project | sed s/u8/renamed/g | build new.csv
    run -0 gate
}

# missed 'NUMBER...' OPERATION...: ccache's misses, each of which preprocesses and then compiles.
missed() {
    for unit in $1; do
        for program in ccache clang; do echo "$program Read:/w/src/u$unit.c:200 Read:/w/inc/common.h:10000 ${*:2}"; done
    done
    compiles "$1" Read:/w/inc/common.h:10000 "${@:2}"
}

@test "a hit after preprocessing answers an edited comment, unless the preprocessor read a new file" {
    { missed "$ALL" && links; } | build old.csv
    for case in 0: 2:Read:/usr/include/new.h:10; do
        { cached "$ALL" 200 && compiles "$ALL" Read:/w/inc/common.h:10000 | sed 's/Write.*//'; } |
            sed "s|common.h:10000|common.h:10017 ${case#*:}|" | cat - <(links) | build new.csv
        run "-${case%%:*}" gate --fail 'Size>10%' --partial
    done
    assert_output --partial 'inc/common.h is not read as in the baseline'
}

@test "a miss that reads a new header twice hides no hit from an earlier try" {
    { missed "$ALL" && links; } | build old.csv
    { cached '1 2 3 4 5 6 7' 200 && missed 8 Read:/w/inc/new.h:10 && links; } >lines
    build new.csv <lines
    run -0 gate --fail 'Size>10%' --partial
    sed '1s|$| Read:/w/inc/new.h:10|' lines | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_output --partial 'inc/new.h is not read as in the baseline'
}

@test "files whose names are hashes are one row, which shows by its readers that most were skipped" {
    packs() { for file in "$@"; do echo "gzip Read:/w/d/${file%:*}123456789abcdef0.dat:${file#*:} Write:/w/${file%:*}123456789abcdef0.gz:10"; done; }
    packs a:3000 b:3000 c:3000 d:3000 | build old.csv
    packs e:9000 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    packs a:3000 b:3000 c:3000 | build new.csv
    run -0 gate
}

@test "a program's own cache does not make its job both skipped and new" {
    echo 'python3 Read:/w/fixture:40000 Write:/w/__pycache__/x.pyc:100' | build old.csv
    echo 'python3 Read:/w/fixture:40000 Read:/w/__pycache__/x.pyc:100' | build new.csv
    gives gate 'PASS Size>10%: total Size did not change'
    echo 'docs Read:/w/pages:40000 Write:/w/cache:9000 Write:/w/index.html:100' | build old.csv
    echo 'docs Read:/w/pages:40000 Read:/w/cache:100 Write:/w/index.html:100' | build new.csv
    run -2 gate
}

@test "a check of all sources is one job, whichever comes first" {
    echo 'grep Read:/w/a.c:5000 Read:/w/b.c:5000' | build old.csv
    for files in 'Read:/w/0.c:300 Read:/w/a.c:5000' ''; do
        echo "grep $files Read:/w/b.c:5000" | build new.csv
        run -0 gate
    done
}

@test "a renamed file of data may change a little, but not stand in for one whose job is gone" {
    printf '%s\n' 'cat Read:/w/words-1:50000' 'md5sum Write:/w/a.sum:30' 'md5sum Write:/w/b.sum:30' | build old.csv
    printf '%s\n' 'cat Read:/w/words-2:50004' 'md5sum Write:/w/a.sum:30' 'md5sum Write:/w/b.sum:30' | build new.csv
    run -0 gate
    printf '%s\n' 'cat Read:/w/other:50000' 'md5sum Write:/w/a.sum:30' | build new.csv
    run -2 gate
}

@test "a baseline that only ran the program which this build links may have been incremental" {
    printf '%s\n' 'make Read:/w/Makefile:10' 'app Read:/w/input:100' | build old.csv
    { project && echo 'app Read:/w/input:100'; } | build new.csv
    run -2 gate
    assert_line -n 0 --partial 'the baseline linked nothing, and ran a program named app, which this build links'
}

@test "a hit costs what the baseline's miss did, also if the cache itself works harder for it" {
    { missed "$ALL" && links; } | build old.csv
    { cached "$ALL" 200 | sed 's|$| Read:/cache/a/b/0123456789012345678901234R:9000|' && links; } | build new.csv
    run -0 gate --fail 'Size>10%' --partial
}
