#!/usr/bin/env bats
# csv2etl and etlcut.
# shellcheck disable=SC2016
load helpers/common

@test "a timeline comes back with every value and time, and so do random tables" {
    wperf2csv "$DATA/timeline.json" >counters.csv
    csv2etl --provider WindowsPerf --event Count counters.csv | etl2csv --flat --event WindowsPerf/Count -c Time,Duration,Core,Fields.Event,Value,Scaled >back.csv
    same 'iosum --by Time,Duration,Core,Event,Value,Scaled counters.csv | tail -n +2' 'sed 1s/Fields.// back.csv | iosum --by Time,Duration,Core,Event,Value,Scaled | tail -n +2'
    assert [ "$(wc -l <back.csv)" -gt 2 ]
    for seed in 1 2 3 4; do helper round_trip $seed; done
}

@test "a row with a Start and an End is a span, and a gap stays one" {
    table lives.csv Pid,ImageName,Start,End 7,b,5,9 7,a,1,6 ',(gap: 9 events lost),,'
    gives 'csv2etl lives.csv | etl2csv -t spans -c Start,End,Pid,Name' Start,End,Pid,Name 1.0000,6.0000,7,Row 5.0000,9.0000,7,Row ',,,(gap: 1 buffer lost)'
    refuses 'printf "Size\n1\n" | csv2etl' "needs a Time or a Start"
    refuses 'printf "Time,FileName\n1,%040000d\n" 0 | csv2etl' "<stdin>:2: the row takes 80"
    refuses 'csv2etl lives.csv >/dev/full' "No space"
}

@test "another reader accepts what is written, and its headers are those of merged traces" {
    need_shared
    real=("$TRACES"/{net452-x64,vs124,msbuild,net45-win7,amsi,primitive-types}.etl)
    table rows.csv Time,Size 1,2 3,4
    csv2etl rows.csv -o plain.etl
    csv2etl --compress rows.csv -o packed.etl
    etlcut --to 500 "$TRACES/msbuild.etl" -o cut.etl
    for name in plain packed cut; do
        gives "helper like_windows $name.etl ${real[*]}" "$(etl2csv -t info $name.etl | sed -n s/^Records,//p)"
    done
    gives 'etl2csv -t info cut.etl | grep Compressed' Compressed,yes
}

@test "each table of a cut equals that of the whole, on constructed traces" {
    mktrace --units 40 --switches 3000 -o build.etl
    for scope in '--from 100 --to 130' '--under link' '--image cl --from 200' '--pid 4' '--from 900'; do
        read -ra scope <<<"$scope"
        "$HELPERS/same_cut.sh" build.etl "${scope[@]}"
    done
    for name in names managed lock busy busy_compact requests registry both_sources reuse; do
        "$HELPERS/same_cut.sh" "$CRAFTED/$name.etl" --from 12 --to 25
    done
}

@test "a cut is small, keeps an operation whole, and keeps loss visible" {
    mktrace --units 400 -o build.etl
    etlcut --from 2000 --to 2500 build.etl -o cut.etl
    assert [ $((5 * $(stat -c %s cut.etl))) -lt "$(stat -c %s build.etl)" ]
    gives 'etlcut --event FileIo/Read build.etl | etl2csv -t file | iosum --where Type=Read --total -c Size' "$(etl2csv -t file build.etl | iosum --where Type=Read --total -c Size)"
    overwrite build.etl 655360 72 '\377'
    run -3 etlcut --to 100 build.etl -o cut.etl
    gives 'etl2csv -t file -c Type cut.etl | tail -n 1 | tr -d 0-9' '(gap:  buffer lost)'
}
