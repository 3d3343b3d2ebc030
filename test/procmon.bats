#!/usr/bin/env bats
# Process Monitor's own logs, against its exports of them.
# shellcheck disable=SC2016,SC2034
load helpers/common

setup() {
    [ -d "$SAMPLES" ] || skip "needs the test data in ../shared"
    cd "$BATS_TEST_TMPDIR" && cp "$SAMPLES"/procmon/* . && chmod u+w ./*
}

@test "every row of a log equals that of its export" {
    for name in mixed-win7 processes-win10 writes-win10; do
        for kind in file processes registry net; do
            helper same_log $kind $name.pml.xz $name.csv* >"$name.$kind.rows"
        done
    done
    # Rows whose Operation starts with Reg, and with TCP or UDP.
    gives 'cat mixed-win7.{registry,net}.rows' 27099 495
}

@test "a log is read from a pipe and from a zip, and the scope options choose the same from both forms" {
    xz -d mixed-win7.pml.xz
    echo notes >README.txt
    bsdtar -caf both.zip README.txt mixed-win7.pml
    procmon2csv mixed-win7.pml >whole.csv
    procmon2csv both.zip | cmp - whole.csv
    procmon2csv < <(cat mixed-win7.pml) | cmp - whole.csv
    for log in mixed-win7.{pml,csv.xz}; do
        awk -F, 'NR == 1 || ($2 == 2984 && $1 >= 1000 && $1 < 9000)' whole.csv >part.csv
        same 'procmon2csv --under notepad --from 1s --to 9s "$log"' 'cat part.csv'
    done
    gives 'procmon2csv -t processes mixed-win7.pml | csvtree --ancestors notepad.exe -c ImageName | grep -ci explorer' 1
}

@test "another version, a log that was never closed, and damage are each named" {
    xz -d processes-win10.pml.xz
    for copy in version open broken; do cp processes-win10.pml $copy.pml; done
    overwrite version.pml 4 1 '\7'
    overwrite open.pml 584 24 '\0'
    overwrite broken.pml 936 60 '\377'
    refuses 'procmon2csv version.pml >/dev/null' "version 7"
    refuses 'procmon2csv open.pml >/dev/null' "never closed"
    refuses 'head -c 900000 processes-win10.pml | procmon2csv >/dev/null' "cut short"
    gives -3 'procmon2csv -t processes -c ImageName broken.pml | tail -n 1' '(gap: the log is damaged)'
    refuses 'iosum open.pml' "try: procmon2csv -t file open.pml | iosum"
}
