#!/usr/bin/env bats
# shellcheck disable=SC2016
load helpers/common

compare() {
    table old.csv Pid,FileName,Size,IODuration,ServiceDuration 1,grows,600,1, 2,grows,400,1, 1,same,5,1, 1,goes,50,1, 1,shrinks,45,2,
    table new.csv FileName,Size,IODuration,ServiceDuration,Pid grows,1100,2,,7 same,5,1,,7 comes,200,1,,7 shrinks,15,1.5,,7
    tsdiff old.csv new.csv "$@"
}

# runs FOLDER SIZE...
runs() {
    mkdir "$1"
    for size in "${@:2}"; do
        table "$1/$((++run_number)).csv" FileName,Size "a,$size"
    done
}

@test "one row per key and metric that changed, largest first, ignoring identifiers" {
    gives compare FileName,Metric,Old,New,Delta,Percent,Status comes,Size,0,200,200,,added grows,Size,1000,1100,100,10.00,up \
        goes,Size,50,0,-50,-100.00,removed shrinks,Size,45,15,-30,-66.67,down goes,IODuration,1.0000,0.0000,-1.0000,-100.00,removed \
        comes,IODuration,0.0000,1.0000,1.0000,,added shrinks,IODuration,2.0000,1.5000,-0.5000,-25.00,down
    gives 'compare --all --metric Size | tail -n 1' same,Size,5,5,0,0.00,same
    gives 'compare --by Pid --metric Size -c Pid,Status' Pid,Status 7,added 1,removed 2,removed
}

@test "limits on the total: it rose by 220 bytes, which is 20%" {
    for limit in 'Size>19.9%' 'Size>219' 'size>0.2KiB' 'Size>10%,100B'; do
        run -1 compare --fail "$limit"
    done
    for limit in 'Size>20%' 'Size>220' 'Size>10%,1KiB' 'IODuration>0'; do
        run -0 compare --fail "$limit"
    done
    run -1 --separate-stderr compare --fail 'Size>50%' --fail 'Size>1%'
    says "Size>1%: total Size rose by 220 B (20.00%)"
}

@test "--fail-row and --exit-code" {
    run -1 compare --fail-row 'Size>1000%'
    run -0 compare --fail-row 'Size>5%,200'
    run -1 compare --exit-code
    gives 'tsdiff --exit-code old.csv <old.csv' FileName,Metric,Old,New,Delta,Percent,Status
}

@test "a gate that cannot judge never passes" {
    refuses 'compare --fail "Bytes>1"' "no such metric"
    refuses 'compare --fail "ServiceDuration>1%"' "cannot be judged"
    refuses 'compare --fail-row "ServiceDuration>1%"' "cannot be judged"
    refuses 'compare --fail "Size>5ms"' "not a unit of Size"
    refuses 'compare --fail Size' "is not a limit"
    refuses 'head -n 1 new.csv | tsdiff old.csv --fail "Size>1%"' "has no rows"
    refuses ': | tsdiff old.csv' "zero bytes"
    run -3 eval 'sed s/1100/11OO/ new.csv | tsdiff old.csv --fail "Size>1%"'
}

@test "a row that lost its value is not passed in silence" {
    table old.csv FileName,Size x,100 y,100 gone,5
    table new.csv FileName,Size x, y,150
    gives -2 'tsdiff old.csv new.csv --fail "Size>10%" -c FileName,Delta' FileName,Delta y,50 gone,-5 x,
    says "1 row has an empty cell on one side"
}

@test "a column on one side only is named and left out, and Type has one spelling" {
    table old.csv Type,Size Read,1
    table new.csv Type,Remark,Size READ,x,1 ' read',y,2
    gives 'tsdiff old.csv new.csv' Type,Metric,Old,New,Delta,Percent,Status Read,Size,1,3,2,200.00,up
    says "only this side has Remark"
}

@test "--junit has a test case per limit" {
    need xmllint
    run -1 compare --junit report.xml --fail 'Size>1%' --fail 'Size>50%' --fail-row 'Size>1MiB'
    gives 'xmllint --xpath "concat(count(//testcase), \" \", //testcase[failure]/@name)" report.xml' '3 Size>1%'
}

@test "the explanation leads with the verdict, and a file that only moved is not the cause" {
    table old.csv ImageName,FileName,Size 'cl,a\big.h,9000' 'cl,a\x.h,100' 'ld,a\y,7'
    table new.csv ImageName,FileName,Size 'cl,b\big.h,9000' 'cl,a\x.h,300' 'ld,a\y,7'
    run -1 --separate-stderr tsdiff old.csv new.csv -f table --fail 'Size>1%'
    assert_line -n 0 'FAIL Size>1%: total Size rose by 200 B (2.20%)'
    assert_line --regexp '^100 B +300 B +200 B +200.00 +up +cl +a.x.h$'
    assert_line --partial '1 new row differs only in path'
    assert_line --regexp '^8.8 KiB +a.big.h +b.big.h$'
    refute_line --regexp 'added.*big.h'
    gives 'tsdiff old.csv new.csv -f markdown | grep "^#"' '### Totals' '### Size by process' '### Size by directory' '### Size by file' '### Moved'
}

@test "time series compare by bucket, and the report says when the difference began" {
    table old.csv Time,Size 0,5 100,5 200,5 300,5
    table new.csv Time,Size 0.0000,5 100.0000,5 200.0000,9 300.0000,7
    gives 'tsdiff old.csv new.csv -c Time,Delta' Time,Delta 200.0000,4 300.0000,2
    gives 'tsdiff old.csv new.csv -f table | grep began' 'The difference in Size began at 200.0000 ms.'
}

@test "folders give medians and P; runs too far apart have no verdict" {
    runs old 10 11 12 13 14
    runs higher 20 21 22 23 24
    runs mixed 9 15 30 8 40
    # Of the 252 ways to split ten runs, 2 are this clean.
    gives -1 'tsdiff old higher --fail "Size>5%"' FileName,Metric,Old,New,Delta,Percent,Status,P a,Size,12,22,10,83.33,up,0.0079
    gives -2 'tsdiff old mixed --fail "Size>5%" --fail-row "Size>5%" --exit-code -c New,Status' New,Status 15,noise
}

@test "a key missing from a run counts as zero there" {
    runs old 1 1 1 1 1
    runs new 1 1 1 1 1
    for file in new/{6,7,8}.csv; do echo b,8 >>"$file"; done
    gives 'tsdiff old new -c FileName,Old,New,Status' FileName,Old,New,Status b,0,8,noise
}

@test "too few runs are said, and judge nothing" {
    runs old 1 2 3
    runs new 7 8 9
    gives 'tsdiff old new -c Status,P' Status,P noise,0.1000
    says "too few"
    refuses 'tsdiff old new --fail "Size>5%"' "too few"
    run -1 tsdiff old new --fail 'Size>5%' --no-test
}

@test "thousands of noisy rows give no findings, and hide no real one" {
    mkdir old new
    python3 - <<'END'
import random
random.seed(1)
for run in range(10):
    with open(f"{'new' if run >= 5 else 'old'}/{run}.csv", "w") as file:
        print("FileName,Size", f"real,{(20000 if run >= 5 else 10000) + random.randrange(1000)}", sep="\n", file=file)
        for row in range(3000):
            print(f"noisy{row},{10000 + random.randrange(1000)}\ncached{row},{random.choice([0, 4096])}", file=file)
END
    gives 'tsdiff old new -c FileName,Status | grep -v noise' FileName,Status real,up
}
