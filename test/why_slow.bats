#!/usr/bin/env bats
# .NET, hangs and interrupts against independent answers, and the one way to ask.
# shellcheck disable=SC2016
load helpers/common

@test "collections and compiled methods are those of an independent reader" {
    need_shared
    for trace in net452-x64 vs124; do
        same "etl2csv -t gc -c Start,End,Duration,Pid,Number,Generation $TRACES/$trace.etl | sort" "sort $SHARED/answers/$trace.gc.csv"
    done
    same 'etl2csv -t jit -c Start,End,Duration,Pid,Tid,Function,Size $TRACES/net452-x64.etl | sort' 'sort $SHARED/answers/net452-x64.jit.csv'
    gives 'etl2csv -qt gc $TRACES/gcevents.etl | iosum --by Kind -c Kind' Kind NonConcurrentGC
}

@test "allocations and exceptions are those of an independent reader, and can be gated" {
    need_shared
    etl2csv -t allocs -o allocs.csv "$TRACES/net452-x64.etl"
    gives 'iosum --total -c Size,Count allocs.csv' Size,Count 1108915440,10382
    gives 'iosum --where Pid=3676 --by TypeName --top 1 -c TypeName,Size allocs.csv | sed -n 2p' System.Object,1105577280
    gives 'etl2csv -t exceptions -c TypeName $TRACES/net452-x64.etl' TypeName System.IO.FileNotFoundException
    iosum --by TypeName --where TypeName!=System.Object -o old.csv allocs.csv
    run -1 eval "iosum --by TypeName allocs.csv | tsdiff old.csv --fail 'Size>10%'"
}

@test "the hang and the interrupts of a real trace of Windows 7, also in a cut" {
    need_shared
    cp "$SAMPLES/cut/powerpoint-hang.etl.xz" t.xz
    gives 'etl2csv -t hangs -c Pid,Tid,End,Duration t.xz' Pid,Tid,End,Duration 5100,5984,4610.9771,1108.0000
    gives 'etl2csv -qt interrupts t.xz | iosum --by Type -c Type,Count' Type,Count Dpc,1492 Isr,10647 IsrMsi,78 TimerDpc,135
    gives 'etl2csv -qt interrupts --where Type=Isr t.xz | iosum --total -c Duration' Duration 81.8256
    etlcut --pid 5100 -o cut.etl t.xz
    same 'etl2csv -t hangs -c Tid,End,Duration cut.etl' 'etl2csv -t hangs -c Tid,End,Duration t.xz'
}

@test "a hang is found under the later provider too, and once" {
    crafted t.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
for number, payload in (38, t.pack("4I", 0, 300, 0, 0)), (37, t.pack("3I", 0, 300, 0)):
    t.event(500, "8c416c79-d49b-4f01-a467-e56d3aa8234c", number, 0, payload, who=(100, 101))
END
    gives 'etl2csv -t hangs -c Start,End,ImageName t.etl' Start,End,ImageName 200.0000,500.0000,a.exe
}

@test "a chain of waits follows who woke whom" {
    crafted t.etl <<'END'
for tid in 101, 102, 103, 104:
    t.program(0, 3, tid * 4, tid, f"p{tid}.exe")
def switch(ms, old, new):
    t.kernel(ms, THREAD, 36, 2, t.pack("II8BII", new, old, 0, 0, 0, 0, 6, 0, 5, 0, 0, 0))
def ready(ms, by, tid):
    t.kernel(ms, THREAD, 50, 2, t.pack("I4x", tid), who=(by * 4, by))
switch(1, 0, 104); switch(2, 104, 101); switch(3, 101, 102); switch(4, 102, 103)
ready(9, 103, 102); switch(10, 103, 102)
ready(11, 102, 101); switch(12, 102, 101)
switch(13, 101, 104); switch(14, 104, 0)
END
    gives 'etl2csv -qt waits --chain 101 --to 12.5 -c Tid,Depth,Start,End t.etl | sort' \
        101,0,3.0000,12.0000 102,1,4.0000,10.0000 Tid,Depth,Start,End
}

@test "--where means the same in each tool, and a field is a number however it is printed" {
    mktrace --units 2 -o t.etl
    etl2csv -t disk -o disk.csv t.etl
    same 'etl2csv -t disk --where "Size>20000" --where Type=Write t.etl' 'awk -F , "NR == 1 || \$6 == \"Write\" && \$9 > 20000" disk.csv'
    table events.csv Time,Provider,Event,Fields '1,P,E,"{""Amount"":""0x10""}"' '2,P,E,"{""Amount"":5}"' '3,P,E,{}'
    gives 'iosum --total --sum Fields.Amount -c Fields.Amount events.csv' Fields.Amount 21
    gives 'iosum --total --where "Fields.Amount>9" -c Count events.csv' Count 1
    table stacks.csv Pid,Stack,Size '1,a;b,3' '2,a;c,4'
    for name in sum weight metric; do gives "stacksum --where Pid=2 --$name Size stacks.csv" Function,Self,Total c,4,4 a,0,4; done
}

@test "--each keeps recordings apart, and a folder stands for its tables" {
    mkdir traces tables
    for units in 1 2; do
        mktrace --units $units -o traces/$units.etl
        etl2csv -t processes -o tables/$units.csv traces/$units.etl
    done
    same 'etl2csv --each -t processes traces | iosum --by Input -c Count' 'echo Count; for n in 1 2; do sed 1d tables/$n.csv | wc -l; done'
    same 'iosum --by ImageName tables' 'iosum --by ImageName tables/1.csv tables/2.csv'
}

@test "the two halves of a manifest event's stack are one stack" {
    crafted t.etl <<'END'
t.program(0, 3, 100, 101, "a.exe")
t.event(1, "Own", 1, 0, b"", who=(100, 101), items=[(6, t.pack("QQ", 7, 0xFFFF800000000010))])
t.event(2, "Own", 2, 0, b"", who=(100, 101), items=[(6, t.pack("QQ", 7, 0x20))])
END
    gives 'etl2csv -q --where Event=1 -c Stack t.etl' Stack '0x20;0xFFFF800000000010'
}
