#!/usr/bin/env bats
# What other programs make of our output and our library.
# shellcheck disable=SC2016
load ../helpers/common

@test "when any one allocation fails, or all from then on, libetl gives an error and leaves no thread or file" {
    cc -O1 -I"$ROOT/lib" "$HELPERS/failing_memory.c" -o failing -L"$BUILD_DIR/lib" -Wl,-rpath,"$BUILD_DIR/lib" -letl
    mktrace --size 3MiB -o t.etl
    for trace in t.etl "$CRAFTED/metadata.etl"; do
        for mode in "" stay; do
            ETWPIPE_THREADS=4 run -0 ./failing "$trace" $mode
            assert [ "$output" -gt 30 ]
        done
    done
}

@test "promtool accepts procsnap's metrics" {
    need promtool
    bash -c 'procsnap --iis -f prom; :' $'"q" \\b\nn' >metrics.prom
    gives 'promtool check metrics <metrics.prom'
}

@test "at least 99% of the records that have a schema are decoded" {
    need_shared
    helper decoded "$TRACES" "$SHARED/formats/etl.md" >&3
}

@test "Graphviz takes -f dot" {
    need dot
    gives 'etl2csv -t processes $CRAFTED/hostile_text.etl | csvtree -f dot -c ImageName,CommandLine | dot -Tplain | grep -c ^edge' 2
}
