#!/usr/bin/env bats
# shellcheck disable=SC2016
load helpers/common

lives() {
    table events.csv Time,Event,Pid,ParentPid,ImageName,ExitCode,CommandLine 0,Start,1,9,server,, 100,Start,2,1,sh,,'sh -c pdf' 200,Start,3,1,pdf,, \
        300,Exit,2,1,pdf,0,pdf 400,Exit,3,1,pdf,5, 500,Exit,7,,stray,1, 600,Start,2,1,pdf,, 700,Start,2,1,again,, 1000,Exit,2,1,again,0,
    proclife "$@" events.csv
}

@test "pairs by PID and start; a lone start or exit has empty cells" {
    gives lives Pid,ParentPid,ImageName,Start,End,Duration,ExitCode,Session,User,Instance,ParentInstance,CommandLine \
        2,1,pdf,100.0000,300.0000,200.0000,0,,,2,1,pdf 3,1,pdf,200.0000,400.0000,200.0000,5,,,3,1, 7,,stray,,500.0000,,1,,,4,, \
        2,1,pdf,600.0000,,,,,,5,1, 2,1,again,700.0000,1000.0000,300.0000,0,,,6,1, 1,9,server,0.0000,,,,,,1,,
}

@test "--stats: Share counts overlapping lives once" {
    gives 'lives --stats | head -n 3' ImageName,Count,Total,Mean,P50,P95,Max,Share pdf,3,400.0000,200.0000,200.0000,200.0000,200.0000,70.00 \
        again,1,300.0000,300.0000,300.0000,300.0000,300.0000,30.00
    gives 'etl2csv -t processes $CRAFTED/reuse.etl | proclife --stats -c ImageName,Total,Share | sed -n 2p' first.exe,7.0000,17.50
}

@test "Sysmon's events pair by GUID, newest first too" {
    gives 'proclife -c Pid,Start,Duration,ParentInstance,CommandLine <$DATA/sysmon.csv | tail -n +2' '40,500.0000,1000.0000,1,pdf.exe one' \
        '40,1750.0000,250.0000,1,pdf.exe two' 8,0.0000,,,server.exe
}

@test "rows out of time order are not paired in silence" {
    table t.csv Time,Event,Pid 9,Exit,1 5,Start,1
    gives 'proclife -c Start,End t.csv' Start,End ,9.0000 5.0000,
    says "not in time order"
}
