#!/usr/bin/env bash
# Sums many traces on several machines, each of which has etwpipe on its PATH. On one machine, etl2csv --each does it.
#
#   many-machines.sh LOGIN[,LOGIN]... TRACE... > total.csv
#
# A login is what GNU parallel's --sshlogin takes: a host, user@host, or a whole ssh command.
set -euo pipefail

logins=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Links with plain, relative names keep the copies inside parallel's own folder on each worker.
# An absolute path would be copied to the same path there, and removed afterwards.
links=()
for trace in "$@"; do
    links+=("${#links[@]}.trace")
    ln -s "$(realpath -e -- "$trace")" "$work/${links[-1]}"
done
cd "$work"
export PARALLEL_RSYNC_OPTS=-rLzR

# Each worker gets its share of the traces, and only their summary comes back.
# A job that fails, at either end of its pipe, stops everything: a total without one of its parts would look like an improvement.
job="etl2csv --each -t file --combine --under $(printf %q "${UNDER:-msbuild.exe}") \"\$@\" | iosum --stable --by ImageName,Type,FileName"
parallel --sshlogin "$logins" --halt now,fail=1 --workdir ... --transferfile '{}' --cleanup -X \
    "bash -o pipefail -c $(printf %q "$job") job {}" ::: "${links[@]}" >parts.csv

iosum --stable parts.csv
