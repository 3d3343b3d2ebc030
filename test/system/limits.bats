#!/usr/bin/env bats
# Limits, and what happens when the system says no.
# shellcheck disable=SC2016
load ../helpers/common

# Runs a pipeline in little memory and time.
confined() {
    (ulimit -v "${memory:-400000}" && timeout 60 bash -c "$1")
}

@test "past a stated limit comes a clear refusal" {
    refuses 'confined "{ echo Size,Type; head -c 200M /dev/zero | tr \"\\0\" x; } 2>/dev/null | iosum"' "longer than the limit of 16 MiB"
    refuses 'confined "seq -s, -f c%g 5000 | iosum"' "limit of 4096 columns"
    refuses 'confined "{ printf \"[{\\\"a\\\":\"; head -c 50M /dev/zero | tr \"\\0\" [; } 2>/dev/null | iosum"' "not JSON that holds rows"
    refuses 'confined "head -c 1M /dev/zero | tr \"\\0\" [ | wperf2csv"' "maximum parsing depth"
    { cat "$CRAFTED/three_reads.etl" && head -c 2G /dev/zero; } | zstd -q >bomb.zst
    refuses 'confined "etl2csv bomb.zst"' "expands past the limit"
}

@test "a buffer that claims 4 GiB is damage, not an allocation" {
    cp "$CRAFTED/three_reads.etl" t.etl
    overwrite t.etl 12288 4 '\377'
    gives -3 'confined "etl2csv --tolerate 100 -t disk -c Size t.etl"' Size 1 4
}

@test "no memory is exit 2, and leaves no file" {
    mkdir out
    memory=60000 refuses 'confined "{ echo FileName,Size; seq -f %.0f,1 9000000; } 2>/dev/null | iosum -o out/sum.csv"' "out of memory"
    gives 'ls -A out'
}

@test "a full disk is an error, and leaves no file" {
    mkdir out
    refuses 'etl2csv $CRAFTED/three_reads.etl >/dev/full' "No space left"
    refuses '(ulimit -f 1; etl2csv -o out/events.csv $CRAFTED/names.etl)' "make room"
    gives 'ls -A out'
}

@test "an unwritable temporary folder is named, and matters only for a pipe" {
    refuses 'cat $CRAFTED/three_reads.etl 2>/dev/null | TMPDIR=/proc etl2csv' "set TMPDIR"
    gives 'TMPDIR=/proc etl2csv -t disk -c Size <$CRAFTED/three_reads.etl' Size 1 2 4
}

@test "a closed pipe ends a tool quietly, whether or not SIGPIPE is ignored" {
    mktrace --units 100 -o t.etl
    gives -141 'env --default-signal=PIPE etl2csv -c Time,Fields t.etl | head -n 1' Time,Fields
    says_nothing
    gives 'env --ignore-signal=PIPE etl2csv -c Time,Fields t.etl | head -n 1' Time,Fields
    says_nothing
}

@test "Ctrl-C leaves no temporary or half-written file" {
    mkdir out
    mkfifo input
    TMPDIR=$PWD/out env --default-signal=INT etl2csv -o out/events.csv input 3>&- &
    exec 8>input
    mktrace --units 100 >&8
    kill -INT $!
    wait $! || status=$?
    assert_equal "$status" 130
    gives 'ls -A out'
}

@test "a trace that shrinks while it is read is exit 3" {
    mktrace --size 60MiB -o t.etl
    gives -3 'etl2csv t.etl | { read -r; truncate -s 30M t.etl; cat >/dev/null; }'
    says "shrank while it was being read"
}

@test "a trace larger than 4 GiB and than memory" {
    head -c 16384 "$CRAFTED/three_reads.etl" >t.etl
    truncate -s 5G t.etl
    tail -c 4096 "$CRAFTED/three_reads.etl" >>t.etl
    gives 'confined "etl2csv --tolerate 100 -t disk -c Size t.etl"' Size 1 2 4
}

@test "on a terminal: usage in place of waiting, and progress for long work" {
    need script
    run -2 script -qec iosum /dev/null
    assert_output --partial "Usage: iosum"
    run -0 script -qec '{ echo Size,Type,Pid; echo 1,Read,1; sleep 1; echo 2,Read,1; } | iosum --total' /dev/null
    assert_output --partial "iosum: reading"
}

@test "512 processors, each with a full buffer of 1 MiB, are read" {
    python3 -B - <<END
import sys
sys.path.insert(0, "$HELPERS")
from craft import *
trace = Trace(buffer_size=1 << 20, cpus=512)
body = b"".join(struct.pack("<4BHBBQII16x", 2, 0, 17, 0xC0, 40, 36, THREAD, trace.ticks(ms), 7, 7) for ms in range(1, 26001))
trace.buffers = [(cpu, body) for cpu in range(512)]
open("t.etl", "wb").write(trace.bytes())
END
    gives 'etl2csv -t cpu -q --to 1.5 -c Cpu t.etl | tail -n +2 | sort -u | wc -l' 512
}

@test "rows that end in a very long field are written in time that follows their length" {
    awk 'BEGIN { print "Count,Name"; for (text = "x"; length(text) < 1000000;) text = text text; for (i = 0; i < 20; i++) print "1," i text }' >long.csv
    gives 'timeout 60 iosum --by Name -c Count,Name long.csv | wc -l' 21
}
