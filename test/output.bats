#!/usr/bin/env bats
# What all tools share: options, forms of output, and keeping text as text.
# shellcheck disable=SC2016
load helpers/common

TOOLS=(etl2csv csvtree iosum tsdiff procwatch proclife procsnap procmon2csv wperf2csv csvplot csv2trace)

sums() {
    table in.csv ImageName,Size,IODuration '"a,""b""",1536,' é,5,0.5
    iosum --by ImageName -c ImageName,Size,IODuration "$@" in.csv
}

@test "every tool has a version, help that ends with examples, and refuses an unknown option" {
    for tool in "${TOOLS[@]}"; do
        run -0 "$tool" --version
        assert_output --regexp "^$tool \(etwpipe\) [0-9.]+$"
        run -0 "$tool" --help
        assert_line Examples:
        assert_regex "${lines[-1]}" "^  .*$tool"
        refuses "$tool --no-such" "no option --no-such"
    done
}

@test "the forms of output" {
    gives sums ImageName,Size,IODuration '"a,""b""",1536,' é,5,0.5000
    gives 'sums -f tsv' $'ImageName\tSize\tIODuration' $'a,"b"\t1536\t' $'é\t5\t0.5000'
    gives 'sums -f jsonl' '{"ImageName":"a,\"b\"","Size":1536,"IODuration":null}' '{"ImageName":"é","Size":5,"IODuration":0.5000}'
    gives 'sums -f json | jq -c "map(.Size)"' '[1536,5]'
    gives 'sums -f table' 'ImageName     Size  IODuration' 'a,"b"      1.5 KiB' 'é              5 B      0.5000' '(total)    1.5 KiB      0.5000'
    gives 'sums -f markdown' '| ImageName | Size | IODuration |' '|---|---:|---:|' '| a,"b" | 1536 |  |' '| é | 5 | 0.5000 |'
    gives 'sums -f excel | head -n 1' $'\xEF\xBB\xBFImageName,Size,IODuration'
    refuses 'sums -f xml' 'no form "xml"'
}

@test "what each form writes reads back the same" {
    table in.csv ImageName,FileName,Size '=x,"""q"" 1,2",5' "'-y,,6"
    iosum in.csv >expected.csv
    for form in csv tsv json jsonl excel; do
        iosum -f "$form" in.csv | iosum | cmp - expected.csv
    done
}

@test "text from a trace stays text in each form" {
    line='etl2csv -t processes --pid 200 -c CommandLine $CRAFTED/hostile_text.etl'
    gives "$line -f table" CommandLine "=cmd|'/c calc'!A1 \\x1B[31m\\n\"x\",\\t�"
    gives "$line -f markdown | tail -n 1" "| =cmd\\|'/c calc'!A1 \\x1B\\[31m\\n\"x\",\\t� |"
    gives "$line -f excel | sed -n 2p | cut -c 1-6" "\"'=cmd"
    gives "$line -f tsv | wc -l" 2
    gives "$line -f json | jq '.[0].CommandLine | length'" 30
    gives 'etl2csv -t processes $CRAFTED/hostile_text.etl | csvtree | tail -n 1' "        200, <script>,=cmd|'/c calc'!A1 \\x1B[31m\\n\"x\",\\t�"
    for form in markdown html; do
        run -0 etl2csv -t disk -f "$form" "$CRAFTED/hostile_text.etl"
        assert_output --partial '&lt;script&gt;'
        refute_output --partial '<script'
    done
}

@test "-c picks, adds and refuses columns" {
    gives 'etl2csv -t disk -c size,Pid $CRAFTED/three_reads.etl | head -n 2' Size,Pid 1,100
    gives 'etl2csv -t net -c +CommandLine $CRAFTED/network.etl | head -n 1 | grep -o "Size.*"' Size,CommandLine
    refuses 'etl2csv -t disk -c Bytes $CRAFTED/three_reads.etl' 'no column "Bytes"; choose from Time, Pid'
}

@test "-o writes whole or not at all" {
    mkdir out
    echo before >out/résultat.csv
    refuses ': | iosum -o out/résultat.csv' "zero bytes"
    gives 'cat out/*; ls -A out' before résultat.csv
    gives 'sums -o out/résultat.csv; wc -l <out/résultat.csv; ls -A out' 3 résultat.csv
    refuses 'sums -o nowhere/x.csv' "nowhere/x.csv: cannot create"
}

@test "the wrong kind of input gets the pipeline that would work" {
    cp "$CRAFTED/three_reads.etl" t.etl
    refuses 'iosum t.etl' "try: etl2csv -t disk t.etl | iosum"
    refuses 'csvtree t.etl' "try: etl2csv -t processes t.etl | csvtree"
    refuses 'iosum <$DATA/procmon.csv' "try: procmon2csv -t file FILE | iosum"
    refuses 'iosum <$DATA/timeline.json' "try: wperf2csv FILE | iosum"
    refuses 'printf "Pid,Bytes\n1,2\n" | iosum' 'no column "Size" (found Pid, Bytes)'
}

@test "-o never destroys an input, and treats a descriptor or a dangling link as the shell does" {
    cp "$CRAFTED/three_reads.etl" t.etl
    refuses 'etl2csv -o t.etl t.etl' "also an input"
    cmp t.etl "$CRAFTED/three_reads.etl"
}

# bats test_tags=native
@test "-o follows links, and appends to a descriptor" {
    echo before >log
    gives 'iosum -c Count $DATA/wpa.csv -o /dev/stdout >>log; head -n 2 log' before Count
    ln -s target link
    gives 'iosum -c Count $DATA/wpa.csv -o link; readlink link; head -n 1 target' target Count
}
