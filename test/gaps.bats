#!/usr/bin/env bats
# A gate never passes what it could not see. In the traces of faults/gate, cl.exe reads 1 MiB so many times: base 20,
# base25 25, doubled 40, lost 40 (half lost), noends 40 (half have no end), orphan 40 (half by a process with no events),
# unclosed 60 (cut after 25). Their MSBuild never ends, which is a gap of its own, so the scope here is cl.exe.
# shellcheck disable=SC2016
load helpers/common

fill_folder() {
    cp -r "$FAULTS"/gate/* .
}

sum() {
    etl2csv -qt file --under cl.exe "$1/build.etl" | iosum -q --stable "${@:2}"
}

gate() {
    tsdiff --fail 'Size>10%' "$@"
}

@test "the bare pipeline gives NO VERDICT on every kind of gap" {
    sum base >base.csv
    run -0 gate base.csv base.csv
    run -1 eval 'sum doubled | gate base.csv'
    for trace in lost noends orphan unclosed; do
        run -3 --separate-stderr eval "sum $trace | gate base.csv -f table"
        assert_line -n 0 --partial 'NO VERDICT: a table is incomplete (gap: '
        refute_output --partial PASS
    done
    head -c "$(($(wc -c <doubled/build.etl) / 2))" doubled/build.etl | etl2csv -t file | iosum --stable >cut.csv || true
    run -3 gate cut.csv base.csv
    assert_output --partial damaged
}

@test "a gap row has its cause in every text and nothing in any number; a whole table has none" {
    gives 'etl2csv -qt file -c Time,ImageName,Size,Type lost/build.etl | tail -n 1' ',(gap: 40 events lost),,(gap: 40 events lost)'
    gives 'sum lost --total --sum Size' Size,Count,Gap 20971520,20, ',,(gap: 40 events lost)'
    gives 'etl2csv -qt file -c Size -f tsv lost/build.etl | sed -n "1p;\$p"' $'Size\tGap' $'\t(gap: 40 events lost)'
    gives 'etl2csv -t file --under cl.exe -c Size base/build.etl | head -n 1' Size
    gives 'etl2csv -qt processes -c ImageName lost/build.etl | tail -n 1' '(gap: 40 events lost)'
    gives 'etl2csv -qt counts lost/build.etl | grep -c gap:' 1
    gives 'etl2csv -qt info lost/build.etl | grep -c gap: || true' 0
}

@test "--tolerate moves the share that may be missing" {
    gives 'for share in 49 50 100; do sum noends --tolerate $share | grep -c gap: || true; done' 1 0 0
    gives 'etl2csv -qt file --tolerate 100 unclosed/build.etl | grep -c gap: || true' 0
    refuses 'sum base --tolerate 101' "from 0 to 100"
}

@test "every filter and form passes a gap on" {
    table t.csv Pid,ParentPid,ImageName,Start,End,Size 1,0,a,0,5,7 ',,(gap: x),,,'
    for form in csv tsv json jsonl excel; do
        gives "iosum -q -f $form -c Size t.csv | iosum -q --total --sum Size" Size,Count,Gap 7,1, ',,(gap: x)'
    done
    for command in 'iosum -f table' 'iosum -f markdown' 'iosum --top 1 --where Size=0' csvtree 'csvtree -f dot' 'csvtree -f html' 'csvtree -f csv -c Pid' \
        'proclife -c Pid' 'proclife --stats' csvplot 'csvplot bar' csv2trace 'tsdiff t.csv' 'tsdiff -f table t.csv'; do
        $command -q t.csv | grep -q 'gap: x' || fail "$command"
    done
    gives 'csvtree -q -f json t.csv | csvtree -q | tail -n 1' '(gap: x)'
    gives -3 'iosum --total -c Size damaged.csv' Size,Gap 1000000, ',(gap: a table is damaged)' ',(gap: 1 of 2 transfers have no Size)'
}

# bats test_tags=native,repetitive
@test "cut at any length or with any buffer dropped, through any options, a doubled build never passes" {
    mktrace --units 6 -o old.etl
    mktrace --units 6 --regress 100 -o new.etl
    options=('--stable --own' '--total' '--total -c Size' '--by Ext --top 1' '--by Pid -f jsonl' '--all -f tsv' '--bucket 1s --total -f json' '--where Type=Read -f excel')
    size=$(wc -c <new.etl) buffer=$(od -An -tu4 -N4 new.etl)
    RANDOM=1
    for trial in $(seq 0 79); do
        read -ra chosen <<<"${options[trial % 8]}"
        dropped=$((trial / 2 % (size / buffer) * buffer))
        if ((trial / 8 % 2)); then
            head -c $(((RANDOM * 32768 + RANDOM) % size / (trial % 3 ? 1 : buffer) * (trial % 3 ? 1 : buffer))) new.etl
        else
            head -c $dropped new.etl && tail -c +$((dropped + buffer + 1)) new.etl
        fi >broken.etl
        etl2csv -t file --under msbuild.exe old.etl | iosum -q "${chosen[@]}" >old.csv
        run bash -c 'etl2csv -t file --under msbuild.exe broken.etl | iosum "$@" | tsdiff old.csv --fail "Size>10%"' - "${chosen[@]}"
        assert_output --regexp 'tsdiff: (FAIL|NO VERDICT|<stdin>: zero bytes)'
        assert_regex "$status" '^[123]$'
    done
}

@test "one odd run hides no regression" {
    run -1 gate old4 new4 -f table
    refute_line --regexp ' noise +0'
    run -1 tsdiff rows-old rows-new --fail-row 'Size>50%,5MiB'
}

@test "tables that measure different things, or lack values, have no verdict" {
    sum base >base.csv
    refuses 'etl2csv -t disk diskonly/build.etl | iosum --stable | gate base.csv' "measure different things"
    run -2 gate one.csv new-empty.csv -f table
    assert_line -n 0 --partial 'NO VERDICT'
    refuses 'tsdiff q1.csv q2.csv --fail "Size>2,5%"' "read two ways"
}

@test "a total that halves is a warning, and a limit on a fall fails it" {
    for file in zero.csv cut.csv; do
        run -0 --separate-stderr gate one.csv $file
        says "may have died early"
        run -1 gate one.csv $file --fail 'Size<50%'
    done
    run -0 tsdiff one.csv cut.csv --fail 'Size<99.5%'
}

@test "the exit status, the Markdown and the JUnit file agree, and no earlier PASS stays" {
    for pair in 3:damaged.csv 2:header-only.csv 2:missing.csv; do
        gate one.csv one.csv -f markdown -o m.md --junit j.xml
        grep -q PASS m.md
        run "-${pair%:*}" gate one.csv "${pair#*:}" -f markdown -o m.md --junit j.xml
        gives 'grep -c "NO VERDICT" m.md; grep -c PASS m.md; grep -c "<error" j.xml' 1 0 1
    done
}

@test "--own leaves out paging I/O and a recorder's files, and refused fast I/O is no transfer" {
    etl2csv -t file warm.etl | iosum --stable --own >warm.csv
    run -0 eval 'etl2csv -t file cold.etl | iosum --stable --own | gate warm.csv'
    run -1 --separate-stderr eval 'etl2csv -t file cold.etl | iosum --stable | gate warm.csv'
    says --own
    gives 'etl2csv -t file fastio.etl | iosum --total --sum Size,RequestedSize' Size,RequestedSize,Count 65,65,1
    gives 'etl2csv -t file fastio.etl | iosum --total --all --where Type=Write --sum Size,RequestedSize' Size,RequestedSize,Count 65,130,2
    need_shared
    etl2csv -t disk "$TRACES/net45-win7.etl" | iosum --stable --own >old.csv
    run -1 eval 'etl2csv -t disk $TRACES/net452-x64.etl | iosum --stable --own | gate old.csv'
}

@test "two files of one name and different sizes are no move" {
    table old.csv FileName,Size 'x86\clr.dll,100'
    table new.csv FileName,Size 'x64\clr.dll,300'
    gives 'tsdiff old.csv new.csv -f markdown | grep "x[0-9]* |"' '| 0 B | 300 B | 300 B |  | x64 |' '| 100 B | 0 B | -100 B | -100.00 | x86 |'
}

@test "tstrend names the night and the file, in natural order, and csvplot marks the step" {
    mkdir nights
    for night in $(seq 14); do
        table "nights/night-$night.csv" FileName,Size "a.h,$((night == 4 ? 90000 : 5000))" "b.h,$((night > 9 ? 3000 : 1000))"
    done
    gives 'tstrend nights -c Run,Metric,Old,New,Delta,Percent,Cause' Run,Metric,Old,New,Delta,Percent,Cause night-10,Size,6000,8000,2000,33.33,b.h
    gives 'tstrend --series nights/night-{10,9}.csv' Run,Metric,Value night-9,Size,6000 night-10,Size,8000
    gives 'tstrend --series nights | csvplot | grep -A 1 "class=\"step" | grep -o "night[^<]*"' 'night-10: +1.95 KiB'
    echo '(gap: x),' >>nights/night-10.csv
    gives 'tstrend -q nights -c Run' Run night-11 '(gap: night-10 is incomplete and left out)'
}

@test "one run is judged against five or more earlier ones" {
    mkdir nights
    for size in 100 103 98 1000 101; do table nights/$size.csv FileName,Size a,$size; done
    for pair in 0:104 1:200; do
        table t.csv FileName,Size "a,${pair#*:}"
        run "-${pair%:*}" gate nights t.csv
    done
    rm nights/100.csv
    refuses 'gate nights t.csv' "too few"
}
