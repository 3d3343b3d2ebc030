#!/usr/bin/env bats
# The gate on steps that are no compiles: tests, generators, copies and scripts.
load helpers/common
load helpers/constructed_builds

# checks FILE:SIZE[,FILE:SIZE]...: for each, a step that reads those files and touches a stamp, which leaves no row.
checks() {
    for read in "$@"; do printf '%s\n' "grep Read:/w/${read//,/ Read:/w/}" 'touch Read:/usr/lib/libc.so:10'; done
}

@test "a skipped step that only touches a stamp is not taken for a renamed file" {
    checks a/one:3000 b/two:3000 | build old.csv
    checks a/one:3000,a/new:3000 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line -n 0 --partial 'missing is counted too (grep on /w/b/two and touch)'
    checks a/one:3000 b/new:3000 | build new.csv
    run -0 gate
}

@test "a skipped step is not hidden by another that reads its file" {
    checks big:3000 big:3000 | build old.csv
    { echo 'grep Read:/w/big:3000' && checks big:3000; } | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line -n 0 --partial 'missing is counted too (grep on /w/big and touch), and then rose by 2.9 KiB (49.83%)'
    checks a:3000 b:3000 | build old.csv
    checks a:3000,b:3000 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

@test "steps that read a file each, or one file together, pass if some of them are left out" {
    checks {a..l}:3000,rules:1000 | build old.csv
    for kept in "$(echo {a..k})" 'a b'; do
        for step in $kept; do checks "$step:3000,rules:1000"; done | build new.csv
        run -0 gate --fail 'Size>10%' --partial
    done
}

@test "a step that runs in every build is not counted twice when others are skipped" {
    { echo 'git Read:/w/pack:9000' && checks a:100 b:100; } | build old.csv
    { echo 'git Read:/w/pack:9000' && checks a:100; } | build new.csv
    run -0 gate
}

@test "a program that shares its files among fewer workers has left nothing out" {
    printf 'python Read:/w/rules:1000 Read:/w/%s:3000\n' a b c d | build old.csv
    printf 'python Read:/w/rules:1000 Read:/w/%s:3000 Read:/w/%s:3000\n' a b c d | build new.csv
    run -0 gate --fail 'Size>0'
}

@test "processes that are named for one source show that some of them were skipped" {
    printf 'gen Read:/w/api.proto:10 Read:/w/%s\n' a:3000 b:3000 | build old.csv
    echo 'gen Read:/w/api.proto:10 Read:/w/a:6000' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

@test "new jobs are not taken for renamed ones where the rest did not run, unless their sources are as long" {
    lints() { for unit in $1; do echo "clang Read:/w/src/$unit.c:$2 Read:/w/inc/common.h:10000"; done; }
    lints 'a b c d e f' 200 | build old.csv
    lints 'x y' 210 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    { lints 'a b c d' 200 && lints 'x y' 210; } | build new.csv
    run -0 gate
    { lints 'a b c' 200 && lints 'x y' 200; } | build new.csv
    run -0 gate
}

@test "files whose names are hashes are not taken as unread if a summary has no Readers" {
    printf 'cat Read:/w/d/%s123456789abcdef0.dat:3000\n' a b | build t.csv
    iosum -q --gate t.csv | cut -d , -f 1-6,8- >old.sums
    run -0 tsdiff old.sums old.sums --fail 'Size>10%'
}

# tests NUMBER...: each reads its own script, of a length of its own, the interpreter's library and one fixture.
tests() {
    for number in "$@"; do echo "python Read:/w/t$number.py:$((number * 10)) Read:/usr/lib/os.py:2000 Read:/w/fixture:1000"; done
}

@test "new tests do not stand in for the old ones that were skipped" {
    tests 1 2 3 4 5 6 | build old.csv
    for added in 7 '7 8 9' '7 8 9 10 11 12'; do
        # shellcheck disable=SC2086
        tests $added | build new.csv
        run -2 gate --fail 'Size>15%' --partial
    done
    tests 7 | build new.csv
    run -0 gate --fail 'Size>18%' --partial
    for kept in '1 2 3 4 5' 1; do
        # shellcheck disable=SC2086
        tests $kept | build new.csv
        run -0 gate --fail 'Size>6%' --partial
    done
}

@test "one process that reads another file in the place of one has run" {
    echo 'node Read:/w/'{a,b,c}:3000 'Read:/w/d:10' | sed 's/ node//g' | build old.csv
    echo 'node Read:/w/'{a,b,c}:3000 'Read:/w/e:20' | sed 's/ node//g' | build new.csv
    run -0 gate
    echo 'tar Read:/w/a.png:3000 Write:/w/site.tar:3000' | build old.csv
    echo 'tar Read:/w/b.png:3100 Write:/w/site.tar:3100' | build new.csv
    run -0 gate
}

# renders PAGE:SIZE...: one process that reads each and writes as much.
renders() {
    echo "node$(for page in "$@"; do printf ' %s' "Read:/w/${page/:/.md:}" "Write:/w/${page/:/.html:}"; done)"
}

@test "a script that skips the pages which are up to date is counted with them" {
    renders a:1001 {b,c,d,e}:1000 | build old.csv
    renders a:1600 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    assert_line -n 0 --partial 'and then rose by 1.2 KiB (11.98%)'
    renders a:1001 b:1600 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    renders a:1001 b:1600 {c,d,e}:1000 | build new.csv
    gives -1 gate 'FAIL Size>10%: total Size rose by 1.2 KiB (12.00%)' 'The work of node on /w/b.html rose; node read 600 B more of /w/b.md.'
    renders a:1400 | build new.csv
    run -0 gate --fail 'Size>10%' --partial
    run -2 gate
}

@test "a step that compared its output and left it alone has run" {
    { echo 'cmake Read:/w/a.dat:9000 Write:/w/b/a.dat:9000' && echo 'cmake Read:/w/probe:10'; } | build old.csv
    echo 'cmake Read:/w/a.dat:9000 Read:/w/b/a.dat:9000' | build new.csv
    run -0 gate
    echo 'gen Read:/w/spec:100 Write:/w/table:9000' | build old.csv
    echo 'gen Read:/w/spec:100 Read:/w/table:9000' | build new.csv
    run -0 gate
    echo 'gen Read:/w/check:100 Read:/w/table:9000' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

@test "a job whose output another process made was not skipped, unless that one always wrote to it" {
    # shellcheck disable=SC2086
    pool() { for worker in "$@"; do renders $worker | sed s/node/python/; done; }
    pool 'a:3001 b:3000' 'c:3002 d:3000' | build old.csv
    pool 'a:3001 b:3000 c:3002' d:3000 | build new.csv
    gives gate 'PASS Size>10%: total Size did not change'
    pool 'a:3001 b:4000' 'c:3002 e:3500' | build new.csv
    run -2 gate --fail 'Size>20%' --partial
    echo 'sha256sum Read:/w/a:9000 Write:/w/SUMS:64' | build old.csv
    echo 'sha512sum Read:/w/a:9000 Write:/w/SUMS:128' | build new.csv
    run -0 gate
    printf '%s\n' 'spell Read:/w/a:9000 Write:/w/log:9' 'links Read:/w/b:9000 Write:/w/log:9' | build old.csv
    echo 'links Read:/w/b:18000 Write:/w/log:9' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

@test "work that moves between a program's workers is no cause" {
    workers() { printf '%s\n' "python Read:/w/img:$1 Write:/w/1.svg:9" "python Read:/w/img:$2 Write:/w/2.svg:9"; }
    { workers 9000 9000 && renders a:1000; } | build old.csv
    { workers 17000 1000 && renders a:3000; } | build new.csv
    run -1 gate
    assert_line -n 1 --partial 'The work of node on /w/a.html rose'
}

@test "a file whose version or hash changed is the same file" {
    for names in site-1.0.tar:site-1.10.tar app.46740d5e.js:app.2ad8ec1b.js my-app-ABCDEFGH.js:my-app-Bx_3-a9f.js; do
        echo "pack Read:/w/a:9000 Write:/w/${names%:*}:9000" | build old.csv
        echo "pack Read:/w/a:9200 Write:/w/${names#*:}:9200" | build new.csv
        gives 'gate | cut -c 1-41 | head -1' 'PASS Size>10%: total Size rose by 400 B ('
        echo "unzip Read:/w/${names%:*}:9000" | build old.csv
        echo "unzip Read:/w/${names#*:}:9200" | build new.csv
        run -0 gate
    done
    for names in part-1.tar:part-2.tar test_MyModule.out:test_OurModule.out a-1.0.tar:b-1.0.tar; do
        echo "pack Read:/w/${names%:*}.in:9000 Write:/w/${names%:*}:9000" | build old.csv
        echo "pack Read:/w/${names#*:}.in:9200 Write:/w/${names#*:}:9200" | build new.csv
        run -2 gate --fail 'Size>10%' --partial
    done
}

@test "sources that move out of a folder whose other objects are linked were not up to date" {
    project | build old.csv
    { compiles '1 2' Read:/w/inc/common.h:10000 | sed 's|/u|/fmt/u|g' && links | sed -E 's|/(u[12])|/fmt/\1|g' && echo make Read:/w/src/Makefile:1; } | build new.csv
    run -0 gate --fail 'Size>10%' --partial
}

@test "a baseline and a page have no user's name from pytest's or Bazel's folders" {
    echo 'py Write:/tmp/pytest-of-alice/pytest-7/t0/o.txt:9 Read:/var/tmp/_bazel_alice/x:9' | build t.csv
    gives 'iosum --gate --by FileName -c FileName t.csv' FileName '/tmp/pytest-of-<user>/pytest-<n>/t0/o.txt' '/var/tmp/_bazel_<user>/x'
    csvreport -q t.csv -o page.html
    run -1 grep alice page.html
}

# bats test_tags=repetitive
@test "on random projects, no incremental build passes or fails against its clean build" {
    run -0 helper step_oracle 1 100
}

@test "a script that skips pages is counted with what it would have read for each" {
    echo "$(renders {a,b,c}:1000)" Read:/w/theme:3000{,,} | build old.csv
    echo "$(renders a:2000) Read:/w/theme:3000" | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

@test "a script's grown output is no rename of the pages that it skipped" {
    renders a:2000 {b,c}:1000 | build old.csv
    echo 'node Read:/w/a.md:2000 Read:/w/new.md:2000 Write:/w/a.html:4000' | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

@test "an added step that reads the common file does not stand in for a skipped one that did" {
    { checks a:100,common:3000 b:100 && tests 1; } | build old.csv
    checks c:200,common:3000 | build new.csv
    run -2 gate --fail 'Size>10%' --partial
}

# libtool NUMBER...: for each a compile and a link, which a shell starts after it has read its script and run sed thrice.
libtool() {
    for unit in "$@"; do
        printf '%s\n' 'bash Read:/w/libtool:3000' 'sed Read:/usr/lib/libc.so:1'{,,} "clang Read:/w/u$unit.c:$((3000 + unit * 100)) Write:/w/u$unit.o:100" \
            "ld Read:/w/u$unit.o:100 Write:/w/u$unit:3000 Read:/w/u$unit:3000"
    done
}

@test "the shells of a removed step count once, and those of an added step count too" {
    libtool {1..8} | build old.csv
    libtool {1..7} | build new.csv
    run -0 gate --fail 'Size>5%'
    libtool 9 | build new.csv
    run -2 gate --fail 'Size>11%' --partial
    run -0 gate --fail 'Size>17%' --partial
    sed -i 's|/w/libtool|/usr/bin/libtool|' old.csv new.csv
    run -2 gate --fail 'Size>11%' --partial
}

@test "a bundler that no longer writes its largest output is the same job" {
    printf '%s\n' 'node Read:/w/a.js:3000 Write:/w/out.js:900 Write:/w/out.map:1000' 'node Write:/w/types:50' | build old.csv
    printf '%s\n' 'node Read:/w/a.js:3000 Write:/w/out.js:900' 'node Write:/w/types:50' | build new.csv
    run -0 gate
}

@test "a configure step that is cheaper the second time hides no rise" {
    { echo 'cmake Read:/w/CMakeLists.txt:30000 Write:/w/build.ninja:100' && project; } | build old.csv
    { echo 'cmake Read:/w/CMakeLists.txt:10000 Write:/w/build.ninja:100' && compiles 1 Read:/w/inc/common.h:30000 && links; } | build new.csv
    run -2 gate --fail 'Size>10%' --partial
    { echo 'cmake Read:/w/CMakeLists.txt:10000 Write:/w/build.ninja:100' && compiles 1 Read:/w/inc/common.h:30000 &&
        compiles '2 3 4 5 6 7 8' Read:/w/inc/common.h:10000 && links; } | build new.csv
    run -0 gate
}

@test "a file that was renamed is known beside one that grew, and beside a tool that was replaced" {
    { checks a:3000 b:3000 && echo 'sha256sum Read:/w/c:10 Write:/w/SUMS:64'; } | build old.csv
    { checks z:3000 b:3300 && echo 'sha512sum Read:/w/c:10 Write:/w/SUMS:128'; } | build new.csv
    run -0 gate
}
