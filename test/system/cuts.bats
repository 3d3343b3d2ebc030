#!/usr/bin/env bats
load ../helpers/common

@test "for every real trace and random scopes, each table of the cut equals that of the whole" {
    need_shared
    RANDOM=15
    for trace in "$TRACES"/*.etl; do
        length=$(etl2csv -q -t info "$trace" | sed -n 's/^Length,\([0-9]*\).*/\1/p')
        from=$((length * (RANDOM % 90) / 100))
        window=(--from "$from" --to $((from + length * (RANDOM % 20) / 100 + 1)))
        "$HELPERS/same_cut.sh" "$trace" "${window[@]}"
        mapfile -t busy < <(etl2csv -q -c Pid "$trace" | grep -x '[0-9]\+' | uniq | head -n 20000 | sort -u)
        [ ${#busy[@]} -eq 0 ] || "$HELPERS/same_cut.sh" "$trace" --under "${busy[RANDOM % ${#busy[@]}]}" "${window[@]:0:2*(RANDOM % 2)}"
    done
}
