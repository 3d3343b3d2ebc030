# Constructed builds, for the tests of the gate.
# shellcheck disable=SC2016,SC2034

# build FILE: writes a file table. Each line of standard input is a process: its program, and then TYPE:PATH:SIZE for
# each operation. A Miss is an open that fails.
build() {
    awk 'NR == 1 { print "Time,Pid,Tid,ImageName,Instance,Type,FileName,Offset,Size,RequestedSize,IODuration,Status,Paging" }
        { for (i = 2; i <= NF; i++) { split($i, part, ":"); missed = part[1] == "Miss"
            print ++time "," NR "," NR "," $1 "," NR "," (missed ? "Create" : part[1]) "," part[2] ",0," part[3] "," part[3] ",0.1," (missed ? "ENOENT" : "0x00000000") ",0" } }' >"$1"
}

# compiles 'NUMBER...' OPERATION...: a compile of each of those sources in $W, which also does these. It costs 1,200 bytes
# more than they do.
compiles() {
    for unit in $1; do echo "clang Read:${W:-/w}/src/u$unit.c:200 ${*:2} Write:${W:-/w}/out/u$unit.o:1000"; done
}

ALL='1 2 3 4 5 6 7 8'

links() {
    echo "ld $(for unit in ${1:-$ALL}; do printf 'Read:%s ' "${W:-/w}/out/u$unit.o:1000"; done) Write:${W:-/w}/app:2000"
}

# The whole project costs 8 * 11,200 + 10,000 = 99,600 bytes.
project() {
    compiles "$ALL" "Read:${W:-/w}/inc/common.h:10000" "$@"
    links "$ALL"
}

# gate OPTION...: the verdict and its cause, on old.csv and new.csv.
gate() {
    iosum -q --gate -o old.sums old.csv
    iosum -q --gate new.csv | tsdiff old.sums -qf table "${@:---fail=Size>10%}" | sed -n '1,/^$/{/./p}'
}

# cached 'NUMBER...' LENGTH: ccache's hits on sources of that length.
cached() {
    for unit in $1; do echo "ccache Read:/w/src/u$unit.c:$2 Read:/w/inc/common.h:10000 Write:/w/out/u$unit.o:1000 Write:/cache/a/stats:9"; done
}
