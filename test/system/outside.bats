#!/usr/bin/env bats
# What other programs make of our output and our library.
# shellcheck disable=SC2016,SC2034
load ../helpers/common

@test "when any one allocation fails, or all from then on, libetl gives an error and leaves no thread or file" {
    cc -O1 -I"$ROOT/lib" "$HELPERS/failing_memory.c" -o failing -L"$BUILD_DIR/lib" -Wl,-rpath,"$BUILD_DIR/lib" -letl
    mktrace --size 512KiB -o t.etl
    for trace in t.etl "$CRAFTED/metadata.etl"; do
        for mode in "" stay; do
            ETWPIPE_THREADS=4 run -0 ./failing "$trace" $mode
            assert [ "$output" -gt 30 ]
        done
    done
}

@test "promtool accepts procsnap's metrics" {
    need promtool
    bash -c 'procsnap --iis -f prom --command-lines; :' $'"q" \\b\nn' >metrics.prom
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

@test "each table from C is etl2csv's, with types, options and gaps" {
    cc -I"$ROOT/lib" "$HELPERS/print_table.c" -o table -L"$BUILD_DIR/lib" -Wl,-rpath,"$BUILD_DIR/lib" -letl
    mktrace --units 60 --switches 2000 -o t.etl
    for name in processes file disk samples waits info; do
        same './table $name t.etl' 'etl2csv -qt $name -f tsv t.etl'
    done
    same './table processes t.etl under=cl from=0.1s columns=Pid,Job' 'etl2csv -t processes --under cl --from 100 -c Pid,Job -f tsv t.etl'
    gives './table -q disk $CRAFTED/three_reads.etl' "7 bytes, the last at 30000000 ns, status 0 whole"
    gives './table -q file $FAULTS/gate/unclosed/*.etl | cut -d , -f 3' ' status 1 (gap: the trace was never closed)'
    gives -2 './table file t.etl from=soon' '"from=soon" is not an option; write it like under=msbuild.exe or from=1.5s'
}

@test "the examples in C and Python sum bytes by file, and fail on a gap" {
    cc -Wall -Wextra -Werror -I"$ROOT/lib" "$ROOT/examples/bytes-by-file.c" -o bytes -L"$BUILD_DIR/lib" -letl
    export LD_LIBRARY_PATH=$BUILD_DIR/lib
    mktrace -o t.etl
    etl2csv -t file -f tsv -c Size,FileName t.etl |
        awk -F '\t' 'NR > 1 && $1 > 0 { sums[$2] += $1 } END { for (name in sums) print sums[name], name }' | sort >expected.txt
    assert [ "$(wc -l <expected.txt)" -gt 50 ]
    ./bytes t.etl | sort | cmp - expected.txt
    python3 "$ROOT/examples/bytes_by_file.py" t.etl | sort | cmp - expected.txt
    run -1 ./bytes "$FAULTS"/gate/lost/*.etl
    run -1 python3 "$ROOT/examples/bytes_by_file.py" "$FAULTS"/gate/lost/*.etl
}
