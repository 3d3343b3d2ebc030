#!/usr/bin/env bats
load ../helpers/common

# record FOLDER FIRST_SEED OPTION...: five runs of the simulated build.
record() {
    mkdir -p "$1"
    for run in 1 2 3 4 5; do
        mktrace --units 8 --seed $(($2 + run)) "${@:3}" | etl2csv -t file --under msbuild.exe | iosum --stable >"$1/$run.csv"
    done
}

@test "in 100 comparisons: at most 1 false alarm, and at least 99 planted regressions caught and ranked first" {
    limits=(-q --fail 'IODuration>5%' --fail 'Size>5%')
    alarms=0 caught=0
    for trial in $(seq 100); do
        record old $((trial * 100))
        record same $((trial * 100 + 10))
        record worse $((trial * 100 + 20)) --regress 10 --header "D:\\src\\planted$trial.h"
        tsdiff "${limits[@]}" old same >/dev/null || alarms=$((alarms + 1))
        status=0
        tsdiff "${limits[@]}" -c FileName,Status old worse >diff.csv || status=$?
        [ "$status $(sed -n 2p diff.csv)" != "1 d:\\src\\planted$trial.h,added" ] || caught=$((caught + 1))
    done
    echo "# $alarms false alarms; $caught caught" >&3
    assert [ "$alarms" -le 1 ]
    assert [ "$caught" -ge 99 ]
}
