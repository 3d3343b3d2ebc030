#!/usr/bin/env bats
load ../helpers/common

# record FOLDER FIRST_SEED OPTION...: five runs of the simulated build. Its bytes are the same in every run, so each is
# scaled by normal noise with a standard deviation of 3%.
record() {
    mkdir -p "$1"
    for run in 1 2 3 4 5; do
        mktrace --units 8 --seed $(($2 + run)) "${@:3}" | etl2csv -t file --under msbuild.exe | iosum --stable -c ImageName,Type,FileName,Size -f tsv |
            awk -F '\t' -v OFS='\t' -v seed=$(($2 + run)) 'BEGIN { srand(seed); scale = 1 + 0.03 * sqrt(-2 * log(1 - rand())) * cos(6.2832 * rand()) }
                NR > 1 { $4 = int($4 * scale) } 1' >"$1/$run.csv"
    done
}

@test "in 100 comparisons with noise of 3%: at most 1 false alarm, and at least 99 regressions of 25% caught and ranked first" {
    limits=(-q --fail 'Size>10%')
    alarms=0 caught=0
    for trial in $(seq 100); do
        record old $((trial * 100))
        record same $((trial * 100 + 10))
        record worse $((trial * 100 + 20)) --regress 25 --header "D:\\src\\planted$trial.h"
        tsdiff "${limits[@]}" old same >/dev/null || alarms=$((alarms + 1))
        status=0
        tsdiff "${limits[@]}" -c FileName,Status old worse >diff.csv || status=$?
        [ "$status $(sed -n 2p diff.csv)" != "1 d:\\src\\planted$trial.h,added" ] || caught=$((caught + 1))
    done
    echo "# $alarms false alarms; $caught caught" >&3
    assert [ "$alarms" -le 1 ]
    assert [ "$caught" -ge 99 ]
}
