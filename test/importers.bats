#!/usr/bin/env bats
# procmon2csv and wperf2csv. The samples' answers are from ../shared/samples/README.md.
# shellcheck disable=SC2016,SC2153
load helpers/common

@test "procmon2csv: midnight, pending operations, a lone Create, a reused PID and no environment" {
    gives 'procmon2csv -t processes <$DATA/procmon.csv | tail -n +2' 8,,cmd.exe,,,,,,,1,, '40,8,a.exe,0.0000,1500.0000,1500.0000,4294967295,,,2,1,"a.exe 1, 2"' \
        40,8,b.exe,2000.0000,,,,,,3,1,b.exe
    gives 'procmon2csv -t file <$DATA/procmon.csv | tail -n +2' '500.0000,40,,a.exe,2,Read,C:\x,1024,4096,4096,1.0000,0x00000000,1' '1000.0000,40,,a.exe,2,Read,C:\x,,,8,,,0'
    refuses 'procmon2csv <$DATA/wmic.csv' 'no column "Operation"'
}

@test "procmon2csv: the samples' processes" {
    need_shared
    cd "$SAMPLES" || return
    gives 'procmon2csv -t processes procmon/processes-win10.csv | iosum --total --where Duration=?* --sum Duration' Duration,Count 2664999.8169,34
    gives 'procmon2csv -t processes procmon/processes-win10.csv | iosum --total --where Start=?* --where End= -c Count' Count 10
    gives 'procmon2csv -t processes -c Pid,ParentPid,Start,Duration,ExitCode procmon/processes-win10.csv | grep ^6564' 6564,3344,8422.7142,172.7724,3221226540
    gives 'procmon2csv -t processes -c Pid,Duration procmon/mixed-win7.csv.xz | grep ",[0-9]" | sort' 1860,9297.1080 2984,3516.4351
    gives 'procmon2csv -t processes -c Duration,ExitCode,CommandLine made/procmon-midnight.csv | tail -n +2' '500.0000,3,"pdf.exe --pages 1, 2"'
}

@test "procmon2csv: the samples' file I/O" {
    need_shared
    cd "$SAMPLES" || return
    sum='iosum --all --where Type~Read\|Write --by Type,Status,Paging --sum Size,RequestedSize,IODuration | tail -n +2'
    gives "procmon2csv procmon/mixed-win7.csv.xz | $sum" Read,0x00000000,0,2146380,2146380,29.4335,650 Read,0x00000000,1,1286224,1286224,486.7424,69 \
        Read,0xC0000011,0,0,2,0.0041,2 Write,0x00000000,0,802978,802978,932.4132,923 Write,0x00000000,1,12288,12288,1.4091,2 Write,0xC00000BE,0,0,77,6772.4403,1
    gives "procmon2csv procmon/writes-win10.csv.xz | $sum" Write,0x00000000,0,110026681,110026681,1703.0982,3396 \
        Write,0x00000000,1,159952896,159952896,12061.0726,1812 Write,0xC01C0004,0,0,2484997,4.8978,117
    gives 'procmon2csv made/procmon-midnight.csv | iosum --total -c Size' Size 65536
}

@test "wperf2csv: pauses, multiplexing, counters outside the cores, and C++ names" {
    gives 'wperf2csv <$DATA/timeline.json' Time,Duration,Core,Event,Note,Value,Scaled 0.0000,1000.0000,2,a,g0,10,40 0.0000,1000.0000,2,b,g1,0, \
        '0.0000,1000.0000,,l3,"dsu 0,e",7,7' 2500.0000,500.0000,2,a,g0,5,5
    gives 'iconv -f UTF-8 -t utf-16 $DATA/timeline.json | wperf2csv -t metrics | tail -n +2' '0.0000,1000.0000,2,m,1.25,per cycle'
    gives 'wperf2csv <$DATA/sampling.json' Event,Symbol,Module,Count,Percent e,ns::f,m.dll,6,75.0000 e,ns::g,,2,25.0000
    gives 'wperf2csv -t lines <$DATA/sampling.json | tail -n +2' e,ns::f,m.dll,f.c,3,4,50.0000
    refuses 'echo "{]" | wperf2csv' "not JSON"
}

@test "wperf2csv: the counting samples" {
    need_shared
    cd "$SAMPLES/wperf"
    gives 'wperf2csv stat-multiplexed.json | wc -l; wperf2csv -t metrics stat-multiplexed.json | wc -l' 161 71
    gives 'wperf2csv stat-multiplexed.json | iosum --by Event | grep -E "^(cycle|ld_spec),"' cycle,90310349,90310349,10 ld_spec,4590311,13770933,10
    gives 'wperf2csv -t metrics -c Duration,Core,Metric,Value stat-multiplexed.json | grep ,0,load' 10849.0000,0,load_percentage,19.6280
    gives 'wperf2csv -t counters -c Event,Value spe.json | grep cycle' cycle,32300675709
    gives 'wperf2csv -c Time,Duration ../made/wperf-timeline.json | uniq | tail -n +2' 0.0000,1100.0000 3100.0000,1080.0000 6180.0000,1120.0000
    gives 'wperf2csv ../made/wperf-timeline.json | iosum | grep cycle' 1,cycle,e,6080000000,6080000000,3
    refuses 'wperf2csv list.json' "nothing measured"
}

@test "wperf2csv: the sampling samples" {
    need_shared
    cd "$SAMPLES/wperf"
    while read -r file event samples hottest line; do
        gives "wperf2csv $file.json | iosum --where 'Event=$event' --total -c Count" Count "$samples"
        gives "wperf2csv $file.json | iosum --where 'Event=$event' --by Symbol,Module --top 1 | sed -n 2p" "x_mul,python312_d.dll,$hottest"
        gives "wperf2csv -t lines $file.json | iosum --where 'Event=$event' --by Line --top 1 | sed -n 2p" "$line"
    done <<'END'
record-disassemble ld_spec 1280 882 3591,282
record-raw-tabs ld_spec 768 477 3593,201
record-two-events ld_spec 240 189 3593,84
record-two-events st_spec 299 235 3593,94
spe * 10 7
spe-annotate * 18 12 3590,6
END
}

@test "two wperf runs compare with no options" {
    wperf2csv <"$DATA/timeline.json" >old.csv
    gives 'sed "s/: 10,/: 15,/" $DATA/timeline.json | wperf2csv | tsdiff old.csv' Time,Core,Event,Note,Metric,Old,New,Delta,Percent,Status 0.0000,2,a,g0,Value,10,15,5,50.00,up
}
