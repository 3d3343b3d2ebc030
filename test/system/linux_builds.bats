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
    "$@" make -sj 2 -C "$ROOT" BUILD="$PWD/out" CFLAGS=-O0 "$PWD/out/lib/libetl.a" \
        'LIB_OBJECTS=$(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard lib/base/*.c lib/table/*.c))'
}

@test "on a build of a part of this project, the bytes of each file are those that strace saw" {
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

hello() {
    cp "$ROOT"/examples/hello/* .
}

gated() {
    procwatch -t file -- "$@" | iosum --gate
}

@test "a header that clang maps fails the gate by name, and gold's mapped output counts" {
    need clang
    echo '#include "a.h"' >a.c
    echo 'int a;' >a.h
    gated clang -c a.c >old.csv
    seq -f '/* %090.0f */' 50000 >>a.h
    run -1 eval "gated clang -c a.c | tsdiff old.csv --fail 'Size>10%' -qf table"
    assert_line --index 1 --partial 'a.h changed, from 7 to '
    echo 'char big[50000000] = {1}; int main(void) { return big[5]; }' >big.c
    cc -c big.c
    written=$(gated cc -fuse-ld=gold -o big big.o | awk -F , '$2 == "Write" && $3 ~ /\/big$/ { print $4 }')
    assert [ "$written" -ge 50000000 ]
}

@test "the temporary names of real tools are the same on every run" {
    need clang
    hello
    for run in 1 2; do
        gated sh -c 'clang -c main.c greet.c && clang -o hello main.c greet.c && rm -f a.a && ar rc a.a greet.o && strip hello && sed -i s/x/x/ main.c' >$run.csv
    done
    same 'cut -d , -f 1-3 1.csv | grep -v ,Miss,' 'cut -d , -f 1-3 2.csv | grep -v ,Miss,'
}

@test "programs, links, folders, truncation and lookups each have a row" {
    cp "$(type -P true)" tool
    procwatch -t file --lookups -o t.csv -- sh -c './tool; ln tool l; ln -s tool s; mkdir d; rmdir d; truncate -s 5 f; fallocate -l 9 f; test -e none || true'
    for row in Exec,tool NewName,l NewName,s MakeDir,d RemoveDir,d Truncate,f Allocate,f QueryInfo,none; do
        grep -q ",${row%,*},$(pwd -P)/${row#*,}," t.csv || fail "no $row"
    done
    gives 'iosum --all --where Status=ENOENT --where "FileName=*/none" --total -c Count t.csv' Count 1
}

@test "a program that asks for io_uring is told that there is none" {
    run -0 --separate-stderr procwatch -t file -o t.csv -- python3 -c 'import ctypes; c = ctypes.CDLL(None, use_errno=True); print(c.syscall(425, 1, bytes(120)), ctypes.get_errno())'
    assert_output '-1 38'
    run -1 grep -q gap: t.csv
}

@test "the recipe for a Makefile passes an unchanged build, and names an edit" {
    hello
    cat "$ROOT/examples/io-gate.mk" >>Makefile
    export CI_GATE=$ROOT/share/ci-gate.sh
    make -n io-baseline
    assert [ ! -e io-baseline.csv ]
    make io-baseline
    run -0 make -j2 io-check
    assert_output --partial '**PASS'
    seq -f '/* %090.0f */' 20000 >>greet.h
    run -2 make io-check
    assert_output --regexp 'FAIL .*greet.h changed'
    echo nonsense >>main.c
    run -2 make io-check
    assert_output --partial 'NO VERDICT'
}

@test "a child that cannot be traced is a gap" {
    cat >untraced.c <<'END'
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) { if (!syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0)) _exit(0); return wait(0) < 0; }
END
    cc -o untraced untraced.c
    procwatch -qt file -- ./untraced | grep -q 'gap: '
}

@test "a write in which its process is killed has a row with no Size" {
    mkfifo full
    cat >kill.py <<'END'
import os, select, subprocess
pipe = os.open("full", os.O_RDWR)
writer = subprocess.Popen(["dd", "if=/dev/zero", "of=full", "bs=8M", "count=1"])
select.select([pipe], [], [])
writer.kill()
writer.wait()
END
    gives 'procwatch -t file --where Type=Write --where "FileName=*/full" -c Size,RequestedSize -- python3 kill.py' Size,RequestedSize ,8388608
}

@test "a build does not outlive its tracer, without which its calls would fail" {
    procwatch -t file -o t.csv -- sh -c 'echo $PPID >tracer; echo $$ >pid; exec sleep 60' 3>&- &
    eventually test -s pid
    kill -9 "$(<tracer)"
    eventually eval '! grep -qs "^State:.[RSt]" /proc/$(<pid)/status'
}

@test "a mapping that grows, or whose file grows into it, is as long as it became, and exchanged names are swapped" {
    cat >maps.c <<'END'
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
    int late = open("late", O_RDWR | O_CREAT, 0600), grown = open("grown", O_RDWR | O_CREAT, 0600), next = open("next", O_RDWR | O_CREAT, 0600);
    mmap(0, 80000000, PROT_WRITE, MAP_SHARED, late, 0);
    if (ftruncate(late, 20000000) || ftruncate(late, 50000000) || ftruncate(grown, 50000000)) return 1;
    if (mremap(mmap(0, 4096, PROT_WRITE, MAP_SHARED, grown, 0), 4096, 50000000, MREMAP_MAYMOVE) == MAP_FAILED) return 1;
    return write(next, "new", 3) != 3 || renameat2(AT_FDCWD, "next", AT_FDCWD, "out", RENAME_EXCHANGE) || unlink("next");
}
END
    cc maps.c -o maps && echo old >out
    gives 'procwatch -t file -- ./maps | iosum --gate --root "$PWD" -c Type,FileName,Size | sed -n s/^Write,//p' '<root>/grown,50000000' '<root>/late,50000000' '<root>/out,3'
}

@test "a 32-bit program's offset counts in pages" {
    head -c 12288 /dev/zero >data
    printf '%s\n' '.globl _start' '_start: mov $192, %eax; xor %ebx, %ebx; mov $65536, %ecx; mov $1, %edx; mov $2, %esi; xor %edi, %edi; mov $2, %ebp; int $0x80' \
        'mov $1, %eax; xor %ebx, %ebx; int $0x80' >old.s
    as --32 old.s -o old.o && ld -m elf_i386 old.o -o old
    # A kernel can be built without 32-bit programs, and then there is nothing to get wrong.
    ./old <data || return 0
    gives 'procwatch -t file --where Type=Map -c Size -- ./old <data' Size 4096
}

@test "where process_vm_readv is forbidden, paths are read in another way" {
    cat >forbid.c <<'END'
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>
int main(int argc, char **argv) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return argc < 2 || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(process_vm_readv), 0) || seccomp_load(filter) || execvp(argv[1], argv + 1);
}
END
    cc forbid.c -o forbid -lseccomp && touch before
    gives './forbid procwatch -t file --where Type=Rename -c FileName,NewFileName -- mv before after' FileName,NewFileName "$PWD/before,$PWD/after"
}
