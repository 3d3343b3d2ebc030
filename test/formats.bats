#!/usr/bin/env bats
# Files as people have them.
# shellcheck disable=SC2016,SC2154
load helpers/common

@test "folded stacks may have decimals, comments and spaces" {
    cp "$FAULTS"/tables/*.folded .
    gives 'stacksum decimals.folded -c Function,Self | grep -v ^main' Function,Self emit,2.5 parse,1.2340
    gives 'stacksum comments.folded -c Function,Self | grep ^parse' parse,3
    gives 'stacksum spaced.folded | grep parse' parse,2,5
    printf 'a;b c\t2\r\n\r\na;b c 1e1\r\n' >other.folded
    gives 'stacksum other.folded' Function,Self,Total 'b c,12,12' a,0,12
}

@test "two profiles in one are refused, and the advice takes either" {
    table two.folded 'main;parse 3 7' 'main;emit 1 2'
    refuses 'stacksum two.folded' 'two'
    mapfile -t commands < <(grep -o "sed -E '[^']*'" <<<"$stderr")
    gives "${commands[0]} two.folded | stacksum -c Function,Self" Function,Self parse,3 emit,1 main,0
    gives "${commands[1]} two.folded | stacksum -c Function,Self" Function,Self parse,7 emit,2 main,0
}

@test "a delete that is taken back is no delete" {
    gives 'procmon2csv -c Type $FAULTS/tables/procmon-undelete.csv' Type Delete SetInfo
}

@test "a ninja log has one row per step, and the times of the outputs tell its builds apart" {
    for case in outputs:1500.0000,2 reordered:1195.0000,4 two-builds:900.0000,1; do
        gives "iosum -q --total --sum Duration $FAULTS/tables/${case%:*}.ninja_log" Duration,Count "${case#*:}"
    done
    printf '0\t50\t1700009000000000000\tbuild.ninja\te1\n' | cat "$FAULTS/tables/reordered.ninja_log" - >configured.ninja_log
    gives 'iosum -q --total --sum Duration configured.ninja_log' Duration,Count 1195.0000,4
    # A target that is no file has no time, so in a rewritten log it may be of any build.
    printf '0\t5000\t0\tdocs\tf1\n' | cat "$FAULTS/tables/reordered.ninja_log" - >phony.ninja_log
    gives 'iosum -q --by Job --sum Duration -c Job phony.ninja_log | sort' '(gap: 1 step of an unknown build)' Job a.o app b.o c.o
    # In the second build, the step of a.o left it as it was.
    printf '0\t10\t1700000000200000000\ta.o\ta1\n20\t50\t1700007200050000000\tc.o\tc1\n' | cat "$FAULTS/tables/two-builds.ninja_log" - >restat.ninja_log
    gives 'iosum -q --by Job --sum Duration -c Job,Duration restat.ninja_log' Job,Duration a.o,10.0000 c.o,30.0000
}

@test "a ninja log is its last build's steps" {
    cp "$FAULTS/tables/build.ninja_log" .
    gives 'iosum -q --by Job --sum Duration --sort Duration -c Duration build.ninja_log' Duration 1200.0000 400.0000 295.0000
    printf '0\t50\t1700000099\tobj/c.o\tabc\n' | cat build.ninja_log - >twice.ninja_log
    gives 'iosum -q --by Job -c Job,Duration twice.ninja_log' Job,Duration obj/c.o,50.0000
    gives 'csvplot -q gantt build.ninja_log | grep -c "<svg"' 1
}

@test "an expanded stack view of WPA counts each sample once" {
    printf 'Line #\tProcess\tStack\tCount\n1\ta.exe (4)\t[Root]\t100\n2\t\t  |- a.exe!main\t100\n3\t\t  |    |- a.exe!parse\t60\n4\t\t  |    |- a.exe!emit\t30\n' >view.txt
    gives 'iosum -q --total -c Count view.txt' Count 100
    gives 'stacksum -q view.txt | grep !' 'a.exe!parse,60,60' 'a.exe!emit,30,30' 'a.exe!main,10,100'
}

@test "Sysmon's GUID of zeros is none" {
    table sysmon.csv UtcTime,EventID,ProcessGuid,ProcessId,Image,ParentProcessId \
        '2026-01-01 00:00:00.000,1,{11111111-2222-3333-4444-555555555555},8,C:\a.exe,4' \
        '2026-01-01 00:00:02.000,5,{00000000-0000-0000-0000-000000000000},8,C:\a.exe,'
    gives 'proclife -q -c Pid,Duration sysmon.csv' Pid,Duration 8,2000.0000
}

@test "an older diagsession is read, packed or not, and damage in it is a gap" {
    mktrace --units 30 -o t.etl
    for form in packed plain; do
        helper diagsession $form $form.diagsession t.etl
        same "etl2csv -t file $form.diagsession" 'etl2csv -t file t.etl'
    done
    same 'etl2csv -t file <packed.diagsession' 'etl2csv -t file t.etl'
    overwrite packed.diagsession $(($(wc -c <packed.diagsession) / 2)) 8 x
    run -3 --separate-stderr etl2csv -t file packed.diagsession
    assert_output --partial '(gap: '
    says 'a block is damaged'
}

@test "a vsp file is refused by name" {
    { printf MIKE && head -c 600 /dev/zero; } >profile
    refuses 'etl2csv profile' .vsp
}

@test "tstrend can keep the order given, and calls a steady rise one drift" {
    files=()
    for commit in f e d c b a 9 8 7 6 5 4; do
        files+=("$commit.csv")
        table "$commit.csv" FileName,Size "a.h,$((${#files[@]} > 6 ? 200 : 100))"
    done
    gives 'tstrend --in-order "${files[@]}" -c Run,Delta' Run,Delta 9,100
    mkdir nights
    for night in $(seq 40); do table "nights/$night.csv" FileName,Size "a.h,$(awk "BEGIN { print int(1000000 * 1.01 ^ $night) }")"; done
    gives 'tstrend nights -c Cause' Cause 'a drift over 40 runs: a.h'
}

@test "csv2etl keeps numbers as numbers, puts no event before the start, and hashes its provider's name" {
    table in.csv Time,N -5,1 1, 2,3
    csv2etl -q --provider MyCompany.MyComponent -o t.etl in.csv
    gives 'etl2csv --event MyCompany.MyComponent -f jsonl t.etl | jq -c "[.Time >= 0, .Fields.N]"' '[true,1]' '[true,null]' '[true,3]'
    # The GUID that Microsoft's documentation gives for this name, ce5fa4ea-ab00-5402-8b76-9f76ac858fb5.
    od -An -v -tx1 t.etl | tr -d ' \n' | grep -q eaa45fce00ab02548b769f76ac858fb5
}

@test "for Perfetto, no thread has the ID of another thread or of a process" {
    table t.csv Time,Pid,Tid,ImageName,Type,FileName,Size,IODuration 1,2,500,a.exe,Read,x,1,1 5,1,500,b.exe,Read,x,1,1
    gives 'csv2trace t.csv | jq "[.traceEvents[] | select(.ph == \"X\") | .tid, .pid] | unique | length"' 4
}

@test "a member of an archive may have any name, in any locale" {
    mktrace --units 1 -o t.etl
    truncate -s -100 t.etl
    python3 -c 'import zipfile; zipfile.ZipFile("a.zip", "w").write("t.etl", "\u00e9\u4e16.etl")'
    LC_ALL=C run -3 --separate-stderr etl2csv -t processes a.zip
    says 'a.zip(é世.etl)'
}

@test "two names that differ in a lone surrogate are two files" {
    crafted t.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
for key, name in enumerate(["\\a\ud800", "\\a\ud801"], 1):
    t.name(0, 36, key, name)
    t.disk(key, 101, 512, key=key, irp=key)
END
    gives 'etl2csv -t disk t.etl | iosum --by FileName -c Count' Count 1 1
}

@test "a conversion that holds back its last character is flushed" {
    printf 'Count,Name\n1,\xe0' >hebrew.csv
    gives 'iosum -q --encoding cp1255 --by Name -c Name hebrew.csv' Name א
}

@test "version 4 of a process's start has its further field" {
    crafted t.etl <<'END'
sid = b"\1\1\0\0\0\0\0\x10\0\x30\0\0"
t.event(1, "KernelProcess", 1, 4, t.pack("IQQIQIIII", 100, 7, 0, 4, 1, 1, 0, 0, 0) + sid + wide("\\a.exe") + t.pack("II", 0, 0) + wide("") * 2 + t.pack("I", 33))
END
    gives 'etl2csv --event "*Process/Start" -c Fields.SecurityMitigations t.etl' Fields.SecurityMitigations 33
}

@test "a trace's views of files are Map rows, of which the gate keeps those of data" {
    crafted t.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
for key, name, protection, section in (1, "\\big.h", 1, 0), (2, "\\out.bin", 4, 0), (3, "\\a.dll", 7, 8):
    t.name(0, 36, key, name)
    t.kernel(key, FILE, 37, 3, t.pack("PPQPQI", 0x10000, key, protection << 48 | section << 52, 4096 * key, 0, 100), who=(100, 101))
END
    gives 'etl2csv -qt file t.etl | iosum --gate --by Type,FileName' Type,FileName,Size,Count,Length,Readers,Mapped 'Map,\big.h,,1,4096,1,4096' 'Write,\out.bin,8192,1,,,'
}

@test "a cut of several files goes forward in time on each CPU" {
    for first in 1 2; do
        crafted $first.etl <<END
for ms in range($first, 400, 2):
    t.event(ms, "Own", $first, 0, b"")
END
    done
    etlcut -q -o cut.etl 1.etl 2.etl
    run -0 --separate-stderr etl2csv --event '11111111-*' -c Time cut.etl
    assert_output "$(echo Time && seq -f %.4f 399)"
    # A reader sorts, so only the bytes show the order. A record's time stands just before its provider.
    PYTHONPATH=$HELPERS python3 -B -c 'from craft import *
ticks = [struct.unpack("<Q", part[-8:])[0] for part in open("cut.etl", "rb").read().split(guid("Own"))[:-1]]
assert len(ticks) == 399 and ticks == sorted(ticks)'
}

@test "a Process Monitor log whose header counts too few events is damaged" {
    need_shared
    xz -dc "$SAMPLES/procmon/writes-win10.pml.xz" >log.pml
    printf '\x10\0\0\0' | dd of=log.pml bs=1 seek=$((0x234)) conv=notrunc status=none
    run -3 --separate-stderr procmon2csv log.pml
    assert_output --partial '(gap: '
}

@test "a note on one thing is in the singular" {
    crafted t.etl <<'END'
t.event(1, "Own", 1, 0, b"", opcode=1)
END
    run -0 --separate-stderr etl2csv -t spans t.etl
    says '1 Start has no Stop'
}

@test "a manifest event's cached stack is found by its key" {
    crafted t.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
t.image(0, 3, 100, 0x1000, 0x1000, "C:\\a.exe")
t.event(10, "Own", 1, 0, b"", who=(100, 101), items=[(18, t.pack("QQ", 0, 77))])
t.kernel(20, STACK, 35, 2, t.pack("QQQ", 77, 0x1010, 0x1020))
t.event(30, "Own", 1, 0, b"", who=(100, 101), items=[(18, t.pack("QQ", 0, 77))])
t.kernel(40, STACK, 36, 2, t.pack("QQ", 77, 0x1030))
END
    gives 'etl2csv -q --where Pid=100 --where Provider=1111* -c Time,Stack t.etl' Time,Stack '10.0000,a.exe+0x20;a.exe+0x10' 30.0000,a.exe+0x30
}

@test "compact switches name the later wait reasons, and a preempted thread's state" {
    crafted t.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
packets = b"".join(t.pack("I", 2 | code << 9 | 10000 << 15) + t.pack("H", 100 << 2) for code in (6, 37, 38, 42 + 1))
t.kernel(20, THREAD, 37, 2, t.pack("Q16I16x", t.ticks(1), *[101] * 16) + t.pack("H", 0) + packets)
END
    gives 'etl2csv -qt waits --where Tid=101 -c State,Reason t.etl' State,Reason Waiting,UserRequest Waiting,WrAlertByThreadId \
        Waiting,WrDeferredPreempt Ready,
}

@test "the runtime's history of the heap has its fields" {
    crafted t.etl <<'END'
t.event(1, "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", 205, 2, t.pack("Qi4IHII", 4096, 8, 2, 0, 1, 0, 7, 3, 55))
END
    gives 'etl2csv -f jsonl --event "*/GCGlobalHeapHistory_V2" t.etl | jq -c ".Fields | [.NumHeaps, .CondemnedGeneration, .MemoryPressure]"' '[8,2,55]'
}
