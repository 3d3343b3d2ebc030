#!/usr/bin/env bats
# procwatch -t file on real programs, against their known work and against strace.
# shellcheck disable=SC2016
load ../helpers/common

@test "every way of moving bytes is counted exactly, in a static program too" {
    cc -static -pthread "$HELPERS/workload.c" -o workload
    procwatch -t file -c +NewFileName --events events.csv -o io.csv -- ./workload
    gives 'iosum --by FileName,Type --sum Size io.csv | sed "s|$PWD/||"' FileName,Type,Size,Count copy,Write,224,3 source,Read,241,5 source,Write,1006,3
    gives 'iosum --all --by Type,Status,FileName,NewFileName --where "Type~Map|Ren|Del" -c Type,FileName,NewFileName io.csv | sed "s|$PWD/||g"' \
        Type,FileName,NewFileName Delete,copy, Map,source, Rename,draft,copy
    gives 'grep -c "Create,$PWD/absent,.*,ENOENT," io.csv' 1
    gives 'grep ",Read,$PWD/source" io.csv | cut -d , -f 8 | xargs' '0 500 32 100 2003'
    gives 'iosum --by Pid,Instance -c Pid,Instance io.csv' "$(proclife events.csv | iosum --by Pid,Instance -c Pid,Instance)"
    gives 'procwatch -t file -c Type -- ./workload unseen | tail -n 1' '(gap: I/O through Linux AIO cannot be seen)'
}

@test "the command's status and signals pass through, and a daemon lives on" {
    run -7 procwatch -t file -- sh -c 'exit 7'
    run -143 procwatch -t file -- sh -c 'kill $$'
    echo hello >greeting
    procwatch -t file --linger 0.1 -- sh -c '(sleep 1; cat greeting >later) >/dev/null 2>&1 3>&- &' >/dev/null 3>&-
    eventually grep -qs hello later
}

build_part() {
    rm -rf "$PWD/out"
    "$@" make -sj 2 -C "$ROOT" BUILD="$PWD/out" CFLAGS=-O0 "$PWD/out/lib/libetl.a"
}

@test "on a build of this project, the bytes of each file are those that strace saw" {
    need strace
    mkdir logs
    build_part strace -ff -y -s 0 -o "$PWD/logs/log" -e trace=read,write,pread64,pwrite64,readv,writev,copy_file_range >/dev/null 2>&1
    helper strace_bytes logs | iosum --stable --where 'FileName!=/proc/*' --where 'FileName!~/st[^/]{6}$' -c Type,FileName,Size >theirs.csv
    build_part procwatch -t file -o io.csv -- >/dev/null 2>&1
    iosum --stable --by Type,FileName --where 'FileName!=/proc/*' --where 'FileName!~/st[^/]{6}$' -c Type,FileName,Size io.csv >ours.csv
    same 'sort theirs.csv' 'sort ours.csv'
    assert [ "$(wc -l <theirs.csv)" -gt 200 ]
}

@test "ten real builds pass against each other, and a large header fails the gate by name" {
    mkdir runs
    for run in $(seq 10); do
        procwatch -t file -- cc -I"$ROOT/lib" "$ROOT/examples/list-events.c" -L"$BUILD_DIR/lib" -letl | iosum --stable --own >"runs/$run.csv"
    done
    for old in runs/*; do
        for new in runs/*; do tsdiff -q "$old" "$new" --fail 'Size>1%' --fail-row 'Size>1%,4KiB' >/dev/null; done
    done
    seq -f 'extern int unused%.0f;' 200000 >large.h
    run -1 --separate-stderr eval 'procwatch -t file -- cc -include large.h -I$ROOT/lib $ROOT/examples/list-events.c -L$BUILD_DIR/lib -letl |
        iosum --stable --own | tsdiff runs/1.csv --fail "Size>10%" -c FileName'
    assert_line -n 1 --regexp '/large.h$'
}

@test "the critical path of a real make holds the slow step on the chain, and not the one off it" {
    printf '%s\n' 'all: second off' 'first:; sleep 0.9' 'second: first; sleep 0.3' 'off:; sleep 0.6' >Makefile
    gives 'procwatch -- make -sj 2 | proclife | csvtree --critical -f csv -c CommandLine | grep ^sleep' 'sleep 0.9' 'sleep 0.3'
}
