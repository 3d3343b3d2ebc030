#!/usr/bin/env bats
# Joining and decoding the events that test/helpers/scenarios.py crafts.
# shellcheck disable=SC2016
load helpers/common

@test "a reused PID, TID, file key or IRP does not move I/O" {
    gives 'etl2csv -t file -c ImageName,Instance,FileName,Size,RequestedSize $CRAFTED/reuse.etl' ImageName,Instance,FileName,Size,RequestedSize \
        'first.exe,1,C:\one,,10' 'second.exe,2,C:\two,25,30' third.exe,3,,3,3
    gives 'etl2csv -t disk -c Pid,Tid,FileName,Size,CommandLine $CRAFTED/reuse.etl' Pid,Tid,FileName,Size,CommandLine \
        '100,101,C:\one,10,first.exe go' '100,101,C:\two,30,second.exe go' ,999,,4,
}

@test "names come from the rundown, a Create or a rename, also through a pipe" {
    gives 'cat $CRAFTED/names.etl | etl2csv -t file --from 10 -c FileName' FileName 'C:\rundown' 'C:\created' \
        '\Device\HarddiskVolume10\unmapped' 'C:\before' 'C:\draft' 'C:\draft' 'C:\kept' 'C:\after' 'C:\final' 'C:\kept'
    gives 'etl2csv -t disk -c FileName $CRAFTED/names.etl' FileName 'C:\final'
}

@test "the manifest providers give the same tables, and both sources together count once" {
    gives 'etl2csv -t file $CRAFTED/manifest_only.etl | tail -n +2' '5.0000,200,201,m.exe,1,Read,\Device\HarddiskVolume1\m,0,60,100,2.0000,0x00000000,1'
    gives 'etl2csv -t disk $CRAFTED/manifest_only.etl | tail -n +2' '5.0000,,,,,Read,\Device\HarddiskVolume1\m,8192,512,1.0000,1.0000,0,Normal,Original'
    for name in file disk processes; do
        gives "etl2csv -t $name -c ImageName \$CRAFTED/both_sources.etl" ImageName m.exe
    done
}

@test "the scope options" {
    sizes='etl2csv -t disk -c Size $CRAFTED/reuse.etl'
    gives "$sizes --pid 100" Size 10 30
    gives "$sizes --image 'SEC*'" Size 30
    gives "$sizes --under first --tolerate 100" Size 10
    gives "$sizes --from 13 --to 33" Size 10
    gives "$sizes --from 0.02s --pid 100" Size 30
    gives 'etl2csv -t processes -c Pid --under a.exe $CRAFTED/oddities.etl' Pid 100 200
    gives "$sizes --under nothing.exe --tolerate 100" Size
    says "no process matches"
    refuses "$sizes --pid a.exe" "not a number"
}

@test "threads" {
    gives 'etl2csv -t threads $CRAFTED/reuse.etl' Start,End,Pid,Tid,ImageName,Instance,Duration,ThreadName \
        10.0000,17.0000,100,101,first.exe,1,7.0000, 30.0000,37.0000,100,101,second.exe,2,7.0000,
}

@test "registry keys have their full names, also when a handle is reused" {
    gives 'etl2csv -t registry -c Time,ImageName,Type,KeyName,ValueName,Status $CRAFTED/registry.etl | tail -n +2' \
        '4.0000,a.exe,Open,\REGISTRY\MACHINE\A\B,,0xC0000034' '6.0000,a.exe,QueryValue,\REGISTRY\MACHINE\A,Value,0x00000000' \
        '10.0000,a.exe,SetValue,\REGISTRY\MACHINE\Z,Other,0x00000000' '12.0000,a.exe,Create,\REGISTRY\USER\C,,0x00000000' \
        '14.0000,a.exe,Open,?\D,,0x00000000'
}

@test "context switches, plain and compact" {
    gives 'etl2csv -t cpu -c Cpu,Start,End,Pid,State $CRAFTED/switches.etl | tail -n +2' \
        0,10.0000,12.0000,100,5 0,12.0000,15.0000,0,5 1,21.0000,23.0000,100,4 1,23.0000,26.0000,100,7 1,26.0000,30.0000,0,
    gives 'etl2csv -t processes -c Pid,CpuTime $CRAFTED/switches.etl' Pid,CpuTime 100,7.0000
}

@test "samples get their module, and stacks in parts or by key" {
    gives 'etl2csv -t samples -c Module,Offset $CRAFTED/stacks.etl' Module,Offset ntoskrnl.exe,1 a.exe,16 a.exe,16
    gives 'etl2csv -t samples -f folded $CRAFTED/stacks.etl' 'a.exe;0x9000;a.exe+0x20;ntoskrnl.exe+0x1 1' \
        'a.exe;a.exe+0x30;a.exe+0x10 1' 'a.exe;a.exe+0x10 1'
    gives 'etl2csv -t images -c Pid,FileName,Base,Size --pid 100 $CRAFTED/stacks.etl' Pid,FileName,Base,Size '100,C:\a.exe,0x1000,4096'
}

@test "net rows know which end is local, and count copied bytes once" {
    gives 'etl2csv -t net $CRAFTED/network.etl | tail -n +2' 2.0000,100,,a.exe,1,Recv,UDP,10.0.0.1,53,10.0.0.2,5000,70 \
        3.0000,100,,a.exe,1,Recv,TCP,::1,5000,2001:db8::1,53,90
}

fields() {
    etl2csv -f jsonl -c Fields "$@" | sed 's/^{"Fields"://; s/}$//'
}

@test "TraceLogging types, arrays and structs" {
    gives 'fields --event Own/Types $CRAFTED/tracelogging.etl' \
        '{"f":0.1,"d":-2.5,"b":true,"bin":"abcd","g":"11111111-2222-3333-4444-555555555555","t":"1970-01-01T00:00:00.0000001Z","s":"S-1-5-18","h":"0xFF","c":"hi","ip":"10.0.0.1","port":443,"u":"é","i":-9223372036854775808}'
    gives 'fields --event Own/Shapes $CRAFTED/tracelogging.etl' \
        '{"fixed":[1,2],"list":[{"x":3,"in":{"y":[4]}},{"x":5,"in":{"y":[]}}],"none":[],"fixed_8":7}'
    gives 'fields --event Own/Unknown $CRAFTED/tracelogging.etl' '{"a":1,"Payload":"0203"}'
}

@test "a payload that does not fit stays in hex, and is counted" {
    gives 'fields --event Own/Misfit $CRAFTED/tracelogging.etl' '{"Payload":"01"}'
    says "1 payloads do not fit"
    gives 'etl2csv -t counts -c +Decoded --event Own $CRAFTED/tracelogging.etl | tail -n +2' Own,Misfit,1,0 Own,Shapes,1,1 Own,Types,1,1 Own,Unknown,1,0
}

@test "manifests, from a file, a folder, or each process's own in the trace" {
    rest='"Items":[{"Kind":"Two","Bits":"One|Two"},{"Kind":3,"Bits":"One|0x4"}],"Raw":"aabb","Code":"0x80070005"}'
    mkdir folder
    cp "$CRAFTED/own.man" folder
    for source in folder/own.man folder; do
        gives "fields --manifest $source --event Own-Provider \$CRAFTED/needs_manifest.etl" "{\"N\":2,$rest" "{\"N\":2,$rest" '{}'
    done
    gives 'fields --event Own-Provider/Job/Start $CRAFTED/own_manifests.etl' "{\"N\":2,$rest" "{\"M\":2,$rest"
}

@test "an embedded schema that follows its event" {
    gives 'fields --event Own-Provider/Job/Stop $CRAFTED/metadata.etl' '{"Len":2,"Text":"hi","Pair":[{"X":"0x10","Y":-1},{"X":"0x20","Y":1}]}'
}

@test "hostile schemas are refused, and the rest is read" {
    gives 'fields --from 40 --event Own --event "*/1" --event "*/2" $CRAFTED/hostile_schemas.etl' '{"Payload":"01"}' '{"Payload":""}' '{"Payload":"01"}' '{"Payload":"02"}'
    says "Own/Deep is malformed"
    says "declares entities"
    gives 'etl2csv -t disk $CRAFTED/hostile_schemas.etl | iosum --total -c Size' Size 7
}

@test "--flat makes any event a table for iosum" {
    gives 'etl2csv --event DiskIo/Read --flat $CRAFTED/three_reads.etl | iosum --by DiskNumber --sum TransferSize' DiskNumber,TransferSize,Count 0,7,3
    gives 'etl2csv --event Process --flat -c ImageName,Fields.ImageName $CRAFTED/three_reads.etl' ImageName,Fields.ImageName a.exe,a.exe
}

@test "a process's file, its peaks, and its CPU time by the timer" {
    gives 'etl2csv -t processes -c ImagePath,CpuTime,PeakMemory,PeakCommit $CRAFTED/process_extras.etl' ImagePath,CpuTime,PeakMemory,PeakCommit \
        'C:\bin\a.exe,93.7500,5000,7000'
}
