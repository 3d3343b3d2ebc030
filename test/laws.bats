#!/usr/bin/env bats
# The laws of accounting. helpers/laws.py applies each to every table and filter.
load helpers/common

# bats test_tags=repetitive
@test "the fates of a trace's records add up to their number, in every table" {
    mktrace --units 4 -o t.etl
    helper laws fates_add_up t.etl "$CRAFTED"/{names,registry,network,switches,lock,requests,busy_compact,stacks,reuse}.etl "$FAULTS"/traces/hang.etl
}

@test "so do those of real traces" {
    need_shared
    helper laws fates_add_up "$TRACES"/{filtrace-diskio,msbuild,gcevents,tx-process,win7-32}.etl
}

# bats test_tags=repetitive
@test "the fates of a table's rows add up to their number, in every filter" {
    mktrace --units 4 -o t.etl
    helper laws rows_add_up t.etl "$CRAFTED"/{stacks,lock}.etl
}

@test "so do those of Process Monitor's events, the same from a log and from its export" {
    need_shared
    for name in file registry net processes; do
        for form in pml csv; do
            procmon2csv -qt $name --account $form.csv --under notepad -o /dev/null "$SAMPLES/procmon/mixed-win7.$form.xz"
            gives "iosum --total --where Fate!=missing $form.csv" Count 32930
        done
        cmp pml.csv csv.csv
    done
}

@test "a trace that is cut, lacks a buffer or fails its checksum gives a gap in every table, and never a PASS" {
    mktrace --units 6 -o t.etl
    helper laws damage_shows t.etl
}

@test "a writer that is killed leaves a table with a gap" {
    mktrace --units 600 -o t.etl
    helper laws killed_writers_show t.etl
}

# bats test_tags=repetitive
@test "a filter gives its own output back, parts sum to the whole, and --combine changes no answer" {
    mktrace --units 6 -o t.etl
    helper laws sums_are_stable t.etl "$CRAFTED"/{registry,network,stacks}.etl
}

@test "a run that is refused, fails or is interrupted leaves every file as it was" {
    mktrace --units 2 -o t.etl
    helper laws files_survive t.etl
}

@test "the checks of these tests can fail" {
    set +o pipefail
    run ! same 'seq 1 3' 'seq 4 9'
    run ! same 'echo header' 'echo header'
    run ! same 'seq 3; false' 'seq 3'
    run ! gives 'seq 2' 1
    run ! gives 'false | echo 1' 1
    run -1 grep -l '^setup()' "$ROOT"/test/*.bats "$ROOT"/test/system/*.bats
}
