#!/usr/bin/env bats
# Reading traces that test/helpers/scenarios.py crafts; each expected value follows from the numbers there.
# shellcheck disable=SC2016
load helpers/common

THREE=("Time,Size,IODuration" "10.0000,1,1.0000" "20.0000,2,1.0000" "30.0000,4,1.0000")
DISK='etl2csv --tolerate 100 -t disk -c Time,Size,IODuration'

@test "all three clocks, and a frequency that does not divide a second, give the same times" {
    for name in three_reads system_clock cycle_clock odd_clock; do
        gives "$DISK \$CRAFTED/$name.etl" "${THREE[@]}"
        says_nothing
    done
    refuses '$DISK $CRAFTED/no_clock.etl' "frequency is 0"
}

@test "forty days of ticks do not overflow" {
    gives '$DISK $CRAFTED/long_recording.etl' "${THREE[0]}" 3456000000.0000,1,0.0000
}

@test "every header kind and both pointer sizes, out of order and on a CPU beyond the header's count" {
    gives 'etl2csv -t disk -c Time,Size,ImageName $CRAFTED/header_kinds.etl' Time,Size,ImageName \
        9.0000,1,a.exe 19.0000,2,a.exe 29.0000,4,a.exe 39.0000,8,a.exe 39.0000,32,a.exe 49.0000,16,a.exe
    gives 'etl2csv -c Cpu $CRAFTED/header_kinds.etl | tail -n 1' 1500
}

@test "an absurd header time and CPU count lose nothing" {
    gives '$DISK $CRAFTED/absurd_header.etl' "${THREE[@]}"
    gives 'etl2csv -t info $CRAFTED/absurd_header.etl | grep Start' StartUtc,
}

@test "unknown providers, newer versions and an absurd record time lose nothing" {
    gives '$DISK $CRAFTED/oddities.etl' "${THREE[@]:0:3}"
    gives 'etl2csv -t processes -c ImageName,Start $CRAFTED/oddities.etl' ImageName,Start a.exe, new.exe,12.0000
    gives 'etl2csv --event "1111*" --event Group99 -c Time,Provider,Event,Fields $CRAFTED/oddities.etl | tail -n +2' \
        '2.0000,11111111-2222-3333-4444-555555555555,5,"{""Payload"":""abcd""}"' '3.0000,Group99,1,"{""Payload"":""01""}"' \
        ',Group99,2,"{""Payload"":""""}"'
}

@test "a payload shorter than its layout is damage, and the other records stay" {
    gives -3 '$DISK $CRAFTED/short_payload.etl' "${THREE[@]}" 50.0000,8,1.0000
    says "too short for their layout"
    gives -3 'etl2csv --from 40 --to 41 -c Event,Fields $CRAFTED/short_payload.etl' Event,Fields 'Read,"{""Payload"":""010203""}"' \
        '(gap: the trace is damaged),(gap: the trace is damaged)'
}

@test "circular, never-closed and preallocated files" {
    gives '$DISK $CRAFTED/circular.etl' "${THREE[@]}"
    says "oldest events are overwritten"
    gives '$DISK $CRAFTED/never_closed.etl' "${THREE[@]}"
    says "never closed"
    gives '$DISK --strict $CRAFTED/preallocated.etl' "${THREE[@]}"
    gives '$DISK --strict $CRAFTED/circular_not_full.etl' "${THREE[@]}"
    gives -3 'head -c 16384 $CRAFTED/circular_not_full.etl | $DISK' "${THREE[@]:0:3}"
}

@test "lost events are reported, and --strict makes that exit 3" {
    gives '$DISK $CRAFTED/lossy.etl' "${THREE[@]}"
    says "lost 7 events"
    gives -3 '$DISK --strict $CRAFTED/lossy.etl' "${THREE[@]}"
}

@test "a trace cut inside or between buffers gives the intact ones and exit 3" {
    gives -3 'head -c 17000 $CRAFTED/three_reads.etl | $DISK' "${THREE[@]:0:3}"
    says "offset 16384: buffer needs 4096 bytes, 616 remain"
    gives -3 'head -c 16384 $CRAFTED/three_reads.etl | $DISK' "${THREE[@]:0:3}"
    says "only 4 of the 5 buffers"
}

@test "a zeroed or damaged buffer in the middle loses only itself" {
    for name in three_reads never_closed; do
        for damage in '12288 4096 \0' '12288 4096 \377' '12360 8 x' '12289 1 \040'; do
            cp "$CRAFTED/$name.etl" broken.etl
            read -ra where <<<"$damage"
            overwrite broken.etl "${where[@]}"
            gives -3 '$DISK broken.etl' "${THREE[@]:0:2}" "${THREE[3]}"
        done
    done
}

@test "a trace without the events asked for names the capture flags" {
    gives 'etl2csv -t file -c Size $CRAFTED/three_reads.etl' Size
    says "FILE_IO+FILE_IO_INIT"
    gives -3 'etl2csv -t disk -c Size --strict $CRAFTED/tracelogging.etl' Size
    says "DISK_IO"
}

@test "zero bytes, all zeros and other kinds of file are exit 2" {
    refuses ': | etl2csv' "zero bytes"
    refuses 'head -c 70000 /dev/zero | etl2csv' "only zeros"
    refuses 'echo Pid,Size | etl2csv' "this is text"
    refuses 'tail -c +4097 $CRAFTED/three_reads.etl | etl2csv' "no logfile header"
    refuses 'etl2csv nowhere.etl' "nowhere.etl: cannot open"
}

@test "archives are known by content, also in a pipe" {
    need bsdtar
    need gcab
    cp "$CRAFTED/three_reads.etl" t.etl
    echo notes >log.txt
    for packer in gzip bzip2 xz zstd; do
        gives "$packer -c t.etl | $DISK" "${THREE[@]}"
    done
    bsdtar -cf zip.bin --format zip log.txt t.etl
    bsdtar -cf 7z.bin --format 7zip log.txt t.etl
    gcab -cz cab.bin log.txt t.etl
    for archive in zip.bin 7z.bin cab.bin; do
        gives "$DISK $archive" "${THREE[@]}"
        gives "cat $archive | $DISK" "${THREE[@]}"
    done
    refuses 'bsdtar -cf - --format zip log.txt | etl2csv' "holds no ETW trace"
}

@test "a cut archive gives what came out of it, and exit 3" {
    mktrace --units 40 | gzip -1 >whole.gz
    head -c "$(($(wc -c <whole.gz) / 2))" whole.gz >half.gz
    run -3 --separate-stderr etl2csv -t disk half.gz
    says "archive is damaged"
    assert [ "${#lines[@]}" -gt 20 ]
}

@test "several traces of one recording merge by time, from the command line or one archive" {
    need bsdtar
    cp "$CRAFTED"/{three_reads,later_session}.etl .
    bsdtar -cf both.zip --format zip later_session.etl three_reads.etl
    for input in "later_session.etl three_reads.etl" both.zip "both.zip three_reads.etl"; do
        gives "etl2csv --from 10 -c Time,ImageName,Event $input" Time,ImageName,Event \
            11.0000,a.exe,Read 15.0000,a.exe,9 21.0000,a.exe,Read 31.0000,a.exe,Read
    done
}

@test "two sessions that recorded the same I/O are not added up" {
    gives 'etl2csv -t disk $CRAFTED/{three_reads,next_file}.etl | iosum --total -c Size' Size 15
    says_nothing
    refuses 'etl2csv -t disk $CRAFTED/{three_reads,second_recorder}.etl' 'rows would be doubled'
    gives 'etl2csv --each -t disk $CRAFTED/{three_reads,second_recorder}.etl -c Size' Size 1 2 4 2
}

@test "traces of two boots are merged only if they are plain logs" {
    for day in 1 2; do
        boot="t = Trace(boot_time=START_TIME + $day * 10**12, start_time=START_TIME + $day * 10**12 + 1, end_time=START_TIME + 10**13)"
        crafted log$day.etl <<<"$boot; t.event(1, 'Own', $day, 0, b'')"
        crafted disk$day.etl <<<"$boot; t.disk(2, 101, $day)"
        crafted lives$day.etl <<<"$boot; t.program(1, 1, 100, 101, 'day$day.exe')"
    done
    gives 'etl2csv -t log --where "Event~^[12]$" -c Event log1.etl log2.etl' Event 1 2
    says_nothing
    refuses 'etl2csv -t disk disk1.etl disk2.etl' 'disk2.etl: from another boot'
    refuses 'etl2csv lives1.etl lives2.etl' 'lives2.etl: from another boot'
    gives 'etl2csv --each -t disk -c Size disk1.etl disk2.etl' Size 1 2
}

@test "compression, pointer size and the number of threads do not change the output" {
    mktrace --units 60 -o plain.etl
    mktrace --units 60 --compress --32-bit -o packed.etl
    ETWPIPE_THREADS=1 etl2csv -t file plain.etl >expected.csv
    assert [ "$(wc -l <expected.csv)" -gt 10000 ]
    for threads in 2 7; do
        ETWPIPE_THREADS=$threads etl2csv -t file packed.etl | cmp - expected.csv
    done
}

@test "rows that threads format keep their order, in every form" {
    mktrace --units 60 -o build.etl
    etl2csv -t file build.etl >file.csv
    awk 'BEGIN { print "Pid,ParentPid,Size"; for (i = 9000; i > 0; i--) print i "," i - 1 "," i }' >chain.csv
    for form in csv json jsonl tsv excel; do
        for command in 'etl2csv build.etl' 'iosum --all --by Time file.csv' 'tsdiff --all --by Time file.csv file.csv'; do
            ETWPIPE_THREADS=1 $command -f $form >expected
            assert [ "$(wc -l <expected)" -gt 9000 ]
            ETWPIPE_THREADS=5 $command -f $form | cmp - expected
        done
    done
    gives 'ETWPIPE_THREADS=5 csvtree -f csv -c Pid chain.csv | cksum' "$({ echo Pid; seq 9000; } | cksum)"
    records=$(etl2csv -t counts build.etl | awk -F, '{ sum += $3 } END { print sum }')
    gives 'ETWPIPE_THREADS=5 etl2csv -f json build.etl | jq -c "[length, map(.Time) == (map(.Time) | sort)]"' "[$records,true]"
}

@test "long rows keep their order, though a thread hands back part of its share" {
    awk 'BEGIN { print "Pid,ParentPid,CommandLine"; for (i = 1; i <= 5000; i++) printf "%d,%d,%03000d\n", i, i - 1, i }' >long.csv
    ETWPIPE_THREADS=3 csvtree -f csv -c Pid,ParentPid,CommandLine long.csv | cmp - long.csv
}



@test "a packed file is known also when a byte of its header is a line end" {
    cp "$CRAFTED/three_reads.etl" t.etl
    touch -d @$((0x6B33420A)) t.etl
    gives "gzip -c t.etl | $DISK" "${THREE[@]}"
}
