#!/usr/bin/env bats
# What tsdiff says beside its verdict: the cause, and the changes that it lists.
# shellcheck disable=SC2016
load helpers/common
load helpers/constructed_builds

@test "a file that the build wrote is no edit" {
    project | build old.csv
    project | sed 's/u1.o:1000/u1.o:21000/g' | build new.csv
    run -1 gate
    refute_output --partial 'u1.o changed'
    assert_line --index 1 --partial u1.
}

@test "an archiver's growth is put down to the file that grew, and it is one job whichever source it packs first" {
    echo 'tar Read:/w/src/a.c:7 Read:/w/doc.txt:10000 Write:/w/app.tar:10007' | build old.csv
    echo 'tar Read:/w/src/a.c:12 Read:/w/doc.txt:30480 Write:/w/app.tar:30492' | build new.csv
    run -1 gate
    assert_line -n 1 'The work of tar on src/a.c rose; tar read 20.0 KiB more of doc.txt.'
    for side in old:7:10000 both:12:30480; do
        IFS=: read -r name source data <<<"$side"
        for tool in tar zip; do echo "$tool Read:/w/src/a.c:$source Read:/w/doc.txt:$data Write:/w/app.$tool:$data"; done | build "$name-2.csv"
    done
    iosum --gate -o two.sums old-2.csv
    run -1 eval 'iosum --gate both-2.csv | tsdiff two.sums --fail "Size>10%" -f table'
    refute_output --partial 'a.c changed'
    echo 'tar Read:/w/src/0.c:7 Read:/w/src/a.c:7 Read:/w/doc.txt:10500 Write:/w/app.tar:10514' | build new.csv
    run -0 gate
}

@test "a file that a compiler embeds is named" {
    echo 'rustc Read:/w/lib.rs:10 Write:/w/a.rlib:1000' | build old.csv
    echo 'rustc Read:/w/lib.rs:60 Read:/w/blob.bin:10000 Write:/w/a.rlib:61000' | build new.csv
    run -1 gate
    assert_line -n 1 'lib.rs changed, from 10 to 60 bytes. The work of rustc rose; blob.bin is newly read.'
}

@test "the headers beside a folder of sources and objects are the project's" {
    for side in old:10000 new:20000; do
        for tool in '' 'make Read:/w/p/Makefile:10'; do
            { W=/w/p compiles "$ALL" "Read:/w/p/inc/common.h:${side#*:}" Read:/w/sdk/x.h:1 && echo "$tool"; } | sed "s,/src/\|/out/,/${tool:+my}src/,g" | build "${side%:*}${tool:+-made}.csv"
        done
    done
    for _ in plain made; do
        run -1 gate
        assert_line -n 1 'inc/common.h changed, from 10000 to 20000 bytes, and has 8 readers. 8 jobs of clang rose.'
        cp old-made.csv old.csv && cp new-made.csv new.csv
    done
}

@test "a failed open is no file that moved" {
    project Miss:/w/a/big.h | build old.csv
    project Miss:/w/b/big.h | build new.csv
    iosum --gate -o old.sums old.csv
    run -0 eval 'iosum --gate new.csv | tsdiff old.sums -f table'
    refute_output --partial Moved
}

@test "headers outside the project that have other lengths are a cause" {
    project Read:/usr/include/{a,b}.h:100 | build old.csv
    project Read:/usr/include/a.h:5000 Read:/usr/include/b.h:100 | build new.csv
    run -1 gate
    assert_line -n 1 --regexp '^Outside the project, /usr/include/a.h has another length. 8 jobs'
    project Read:/usr/include/a.h:5000 Read:/usr/include/b.h:101 | build new.csv
    run -1 gate
    assert_line -n 1 --regexp '^Outside the project, /usr/include/a.h and 1 other header have other lengths. 8 jobs'
}

@test "the project of a compiler of whole modules lies where its sources do" {
    echo 'rustc Read:/w/p/lib.rs:1000 Read:/data/x:1 Write:/w/p/a.rlib:1000' | build old.csv
    echo 'rustc Read:/w/p/lib.rs:5000 Read:/data/x:1 Write:/w/p/a.rlib:1000' | build new.csv
    run -1 gate
    assert_line -n 1 --regexp '^lib.rs changed'
}

@test "without a limit, tsdiff says whether the two differ, and lists the edits" {
    project | build old.csv
    project | sed s/common.h:10000/common.h:20000/ | build new.csv
    iosum --gate -o old.sums old.csv
    gives 'tsdiff old.sums old.sums -f table | sed -n 1p' 'No change.'
    run -0 eval 'iosum --gate new.csv | tsdiff old.sums -f markdown'
    assert_line -n 0 'The two differ. No limit was set.'
    assert_line '| 10000 | 20000 | 10000 | inc/common.h |'
}

@test "the largest row over a limit is named, and a total that halves gets a caution" {
    table old.csv FileName,Size a,10 b,10 c,10 d,1000
    table new.csv FileName,Size a,20 b,90 c,30
    run -1 tsdiff old.csv new.csv --fail-row 'Size>10%' -qf table
    assert_line -n 0 'FAIL Size>10%: 3 rows are over the limit; the largest: b rose by 80 B (800.00%)'
    assert_line -n 1 --partial 'the build may have died early'
}

@test "changes are in order of size, however large" {
    table old.csv Name,Weight a,0 b,0 c,0
    table new.csv Name,Weight a,1000000000000 b,3000000000000 c,2000000000000
    gives 'tsdiff old.csv new.csv --metric Weight -c Name' Name b c a
}

@test "rows that share a key have their largest peak, and no ratio" {
    echo 'cat Read:/w/a:10 Read:/w/b:30' | build old.csv
    echo 'cat Read:/w/a:50 Read:/w/b:20' | build new.csv
    iosum --gate -o old.sums old.csv
    gives 'iosum --gate new.csv | tsdiff old.sums --by ImageName --metric Length -c Old,New' Old,New 30,50
    table old.csv Name,Part,Percent a,x,1 a,y,2 b,x,3
    table new.csv Name,Part,Percent a,x,5 a,y,6 b,x,4
    gives 'tsdiff old.csv new.csv --by Name --metric Percent -c Name,Delta' Name,Delta b,1
}

@test "a job's cost alone is compared job by job" {
    project | build old.csv
    project | sed s/u3.c:200/u3.c:250/ | build new.csv
    iosum --gate -o old.sums old.csv
    gives 'iosum --gate new.csv | tsdiff old.sums --metric JobSize -c FileName,Delta' FileName,Delta /w/src/u3.c,50
}
