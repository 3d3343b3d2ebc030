#!/usr/bin/env bats
# The commands that the docs show.
# shellcheck disable=SC2016
load ../helpers/common

shell_blocks() {
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$1"
}

@test "every command in the README gives the output shown" {
    "$ROOT/examples/demo.sh" . >/dev/null
    # The figures of a real build depend on the compiler, and its paths on the folder.
    mask='/^## The gate on a real build/,$s/rose by .*/rose by/; s|,/.*/hello/|,hello/|'
    STATUSES=statuses ETWPIPE=$ROOT/share "$HELPERS/transcript.sh" "$ROOT/README.md" | sed "$mask" | diff <(sed "$mask" "$ROOT/README.md") -
    gives 'xargs <statuses' '0 0 0 1 0 1 0 0 0 1 0 0 0 0 1'
    grep -q PASS verdict.md
    # The others are run by install.bats, and `make check` is running this.
    gives 'shell_blocks $ROOT/README.md' 'make setup demo' 'make setup check' 'export PATH=$PWD/build/bin:$PATH && cd build/demo' 'make install PREFIX="$HOME/.local"'
}

@test "every recipe in examples runs, and the README's picture is the one that they draw" {
    for program in parallel sshd sqlite3 jq git ccache cmake ninja clang lld-link; do need $program; done
    need_shared
    start_sshd
    # A trace is known by its content, so the names that a user would download do for the packed ones here.
    mkdir real && xz -dc "$SAMPLES/manifests/http-service.man.xz" >real/http.man
    for pair in http.etl:traces/tx-http-server dotnet.etl.zip:traces/net452-x64 win7.etl.zip:traces/net45-win7 shutdown.etl:traces/shutdown \
        powerpoint.zip:samples/cut/powerpoint-hang; do
        cp "$SHARED/${pair#*:}.etl.xz" "real/${pair%:*}"
    done
    { shell_blocks "$ROOT/examples/README.md" && echo 'cat comment.md; cmp treemap.svg "$EXAMPLES/treemap.svg"' &&
        echo '"$EXAMPLES/../test/helpers/transcript.sh" "$EXAMPLES/README.md" | diff "$EXAMPLES/README.md" -'; } >"$PWD/recipes.sh"
    run -0 env -C "$ROOT" HOME="$PWD" TMPDIR="$PWD" WORKERS="1/$login" REAL="$PWD/real" bash -eo pipefail "$PWD/recipes.sh"
    assert_line --regexp '^[0-9.]+	cl.exe /c /O2 '
    assert_line --regexp '^> cl.exe,Read,d:.*everything.hpp,[0-9]+$'
    assert_line "blocked: exit 1"
    assert_line --regexp '^night-9,.*everything.hpp$'
    assert_line --partial 'PASS IODuration>5%'
    assert_equal "$(grep -c '^\*\*PASS .* with 2 skipped jobs' <<<"$output")" 2
    assert_line --partial '**FAIL Size&gt;10%,1MiB: total Size rose'
}

@test "each man page has every option of its tool" {
    for source in "$ROOT"/bin/*.c; do
        tool=$(basename "$source" .c)
        # Only the lines that define an option.
        sed -n '/^\.It .*Fl/{s/Fl \\-/--/g;p}' "$ROOT/man/$tool.1" "$ROOT/man/etwpipe.7" >manual.txt
        for option in $("$tool" --help | sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p'); do
            grep -qE -e "$option([^a-z-]|$)" manual.txt || fail "$tool.1 lacks $option"
        done
    done
}

@test "the column reference is the registry's" {
    awk -f "$ROOT/share/mk/columns.awk" "$ROOT/lib/table/columns.def" | diff - "$ROOT/man/etwpipe-columns.7"
}

teardown() {
    [ ! -f sshd.pid ] || kill "$(cat sshd.pid)"
}

start_sshd() {
    for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    [ "$(id -u)" -ne 0 ] || mkdir -p /run/sshd
    mkdir worker
    # Run by root, it wants an account of its own, which only installing it would make.
    { cat /etc/passwd && echo 'sshd:x:65533:65533::/:/bin/false'; } >passwd
    LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=$PWD/passwd NSS_WRAPPER_GROUP=/etc/group "$(command -v sshd)" -f /dev/null -p "$port" -h "$PWD/host" -o ListenAddress=127.0.0.1 -o AuthorizedKeysFile="$PWD/user.pub" -o StrictModes=no \
        -o UsePAM=no -o PidFile="$PWD/sshd.pid" -o "SetEnv=PATH=$PATH HOME=$PWD/worker" -E "$PWD/sshd.log" 3>&-
    eventually test -s sshd.pid
    login="ssh -F /dev/null -p $port -i $PWD/user -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR -o BatchMode=yes 127.0.0.1"
}

@test "many machines over ssh equal one machine, and a failed job fails the whole" {
    need parallel
    need sshd
    start_sshd
    for run in 1 2 3; do
        mktrace --units $((run * 3)) --seed $run -o "run $run.etl"
        etl2csv -t file --under msbuild.exe -o "$run.csv" "run $run.etl"
    done
    HOME=$PWD "$ROOT/examples/many-machines.sh" "2/$login" run*.etl >total.csv
    iosum --stable {1,2,3}.csv | cmp - total.csv
    grep -q "Accepted publickey" sshd.log
    truncate -s -65536 "run 2.etl"
    HOME=$PWD run -3 --separate-stderr "$ROOT/examples/many-machines.sh" "2/$login" run*.etl
    assert_output ""
}
