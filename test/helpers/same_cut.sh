#!/usr/bin/env bash
# same_cut.sh TRACE SCOPE...: each table of the cut equals that of the whole, under that scope.
set -euo pipefail
trace=$1
shift
etlcut -q "$@" "$trace" -o cut.etl
tables=$(etl2csv -q -t info -f tsv "$trace" | sed -n 's/^Tables\t//p')
for table in $tables events spans; do
    case $table in
    file | disk | faults | registry | cpu | events) more=(-c +Stack) ;;
    waits) more=(-c '+Stack,ReadyStack') ;;
    samples) more=(-c '+Function,Duration') ;;
    processes) more=(-c '+CpuTime,PeakMemory,ImagePath') ;;
    *) more=() ;;
    esac
    # The logfile header counts the file's own buffers.
    etl2csv -q -t "$table" "${more[@]}" "$@" "$trace" | grep -av ,EventTrace,Header, >whole.csv
    etl2csv -q -t "$table" "${more[@]}" "$@" cut.etl | grep -av ,EventTrace,Header, >cut.csv
    diff whole.csv cut.csv >difference ||
        { echo "$trace -t $table $*: $(head -n 4 difference | cut -c 1-300)" && exit 1; }
done
