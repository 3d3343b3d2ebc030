#!/usr/bin/env bats
# Installing and packaging, from a copy of the sources that is gone by the time the tools run.
# shellcheck disable=SC2016
load ../helpers/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    if git -C "$ROOT" rev-parse --verify -q HEAD >/dev/null 2>&1; then
        git clone -q "$ROOT" clone
    else
        mkdir clone && tar -C "$ROOT" --exclude=./build -c . | tar -C clone -x
    fi
    HOME=$PWD
    unset CFLAGS
    (cd clone && procwatch -- make -sj 2 setup all | proclife >../build.csv && make -s demo >../demo.txt 2>&1 && make -s install PREFIX="$HOME/.local" &&
        make -s dist deb) >log.txt 2>&1 || { cat log.txt demo.txt >&2 && return 1; }
    cp clone/build/demo/{report/index.html,old.etl} clone/build/*.{deb,tar.gz} clone/examples/list-events.c .
    rm -rf clone
}

PREFIX=$BATS_FILE_TMPDIR/.local

# main_job BIN_FOLDER
main_job() {
    gives "PATH=$1:/usr/bin:/bin; etl2csv -t processes \$BATS_FILE_TMPDIR/old.etl | csvtree | grep -c cl.exe" 12
    gives "PATH=$1:/usr/bin:/bin; gzip <\$CRAFTED/three_reads.etl | etl2csv -t disk | iosum --stable -c ImageName,Size" ImageName,Size a.exe,7
}

@test "make setup demo, from a clone, shows a tree, the top I/O and a regression, and leaves a report" {
    run -0 cat "$BATS_FILE_TMPDIR/demo.txt"
    assert_line --regexp '^ {12}[0-9]+, [0-9.]+,cl.exe /c'
    assert_line --regexp '^\(total\) .* MiB'
    assert_line --regexp 'added +cl.exe +Read +d:.*everything.hpp$'
    assert_line --regexp 'added +cc1 +Read +/.*settings.h$'
    grep -q '<p class="fail">FAIL' "$BATS_FILE_TMPDIR/index.html"
}

@test "procwatch shows that build as a tree" {
    gives 'csvtree --ancestors cc1 -f csv -c Depth,ImageName $BATS_FILE_TMPDIR/build.csv | sed -n 2p' 0,make
    assert [ "$(csvtree -c ImageName "$BATS_FILE_TMPDIR/build.csv" | grep -c '^ \{8,\}[0-9]*, cc1$')" -gt 80 ]
}

@test "the installed tools and report work with the checkout gone" {
    main_job "$PREFIX/bin"
    mkdir traces
    cp "$BATS_FILE_TMPDIR/old.etl" traces
    PATH=$PREFIX/bin:/usr/bin:/bin make -sf "$PREFIX/share/etwpipe/report.mk" TRACES=traces
    grep -q cl.exe report/index.html
    ls "$PREFIX"/share/man/{man1/iosum.1,man3/libetl.3,man7/etwpipe.7}
}

@test "the C example builds against the installed library, shared and static" {
    need pkg-config
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    read -ra flags < <(pkg-config --cflags --libs --static libetl)
    cc -Wall -Wextra -Werror "$BATS_FILE_TMPDIR/list-events.c" -o shared "${flags[@]}" -Wl,-rpath,"$PREFIX/lib"
    cc "$BATS_FILE_TMPDIR/list-events.c" -o static "${flags[@]/#-letl/-l:libetl.a}"
    for program in shared static; do
        gives "./$program \$CRAFTED/three_reads.etl | tail -n 1" '31000000 ns a.exe DiskIo/Read '
    done
    gives 'nm -g --defined-only $PREFIX/lib/libetl.a | grep " [A-Z] " | grep -vc " etl_" || true' 0
    gives 'readelf -d shared | grep -o "libetl[^]]*"' libetl.so.0
    gives 'nm -D --defined-only $PREFIX/lib/libetl.so | cut -d " " -f 3' "$(grep -oP 'ETL_API .*\b\Ketl_\w+(?=\()' "$PREFIX/include/etl.h" | LC_ALL=C sort)"
}

@test "completions work in bash and fish, and load in zsh" {
    need fish
    need zsh
    cd "$PREFIX/share"
    gives 'source bash-completion/completions/etl2csv; COMP_WORDS=(etl2csv -t proc) COMP_CWORD=2; _etwpipe_etl2csv; echo ${COMPREPLY[*]}' processes
    gives 'source bash-completion/completions/iosum; COMP_WORDS=(iosum --sta) COMP_CWORD=1; _etwpipe_iosum; echo ${COMPREPLY[*]}' '--stats --stable'
    gives 'HOME=$BATS_TEST_TMPDIR PATH=$PREFIX/bin:$PATH fish --no-config -c "source fish/vendor_completions.d/csvtree.fish; complete -C \"csvtree -f do\"" | cut -f 1' dot
    for file in zsh/site-functions/_*; do zsh -n "$file"; done
}

@test "the package installs and runs the main job" {
    mkdir -p root/var/lib/dpkg/{updates,info}
    cp /var/lib/dpkg/status root/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/root" --log=/dev/null --force-not-root --no-triggers --install "$BATS_FILE_TMPDIR"/*.deb 2>warnings.txt
    main_job "$PWD/root/usr/bin"
}

@test "the source archive builds by itself, and uninstall removes all that install put" {
    tar -xf "$BATS_FILE_TMPDIR"/*.tar.gz
    make -sj 2 -C etwpipe-*/ CFLAGS=-O0 install DESTDIR="$PWD/stage" PREFIX=/opt/e
    main_job "$PWD/stage/opt/e/bin"
    make -s -C etwpipe-*/ uninstall DESTDIR="$PWD/stage" PREFIX=/opt/e
    gives 'find stage ! -type d'
}
