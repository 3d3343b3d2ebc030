#!/usr/bin/env bats
# procwatch and procsnap on this machine.
# shellcheck disable=SC2016
load helpers/common

is_gone() {
    [[ ! -e /proc/$1 || $(cut -d ' ' -f 3 "/proc/$1/stat") == Z ]]
}

@test "an ordinary user sees all of 1000 short processes, with their parents and exit codes" {
    user=()
    [ "$(id -u)" -ne 0 ] || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    cd /
    # Through a descriptor, since that user may not be allowed into the build folder.
    seq 1000 | "${user[@]}" /proc/self/fd/9 -- xargs -P 8 -n 1 sh -c 'sleep 0.005; exit $(($0 % 7))' 9<"$(command -v procwatch)" 2>/dev/null |
        proclife -f json >"$BATS_TEST_TMPDIR/lives.json" || [ $? -eq 123 ]
    cd "$BATS_TEST_TMPDIR"
    gives 'jq -c "(map({key: (.Instance | tostring), value: .ImageName}) | from_entries) as \$names |
        [(map(select(.ImageName == \"sleep\" and \$names[.ParentInstance | tostring] == \"sh\" and .Duration >= 5)) | length),
         (map(select(.ImageName == \"sh\" and \$names[.ParentInstance | tostring] == \"xargs\" and .ExitCode == (.CommandLine | split(\" \") | last | tonumber) % 7)) | length),
         (map(select(.Pid)) | length)]" lives.json' '[1000,1000,2001]'
}

@test "a 200 ms sleep lives at least 200 ms, and not 2000" {
    gives 'procwatch -- sleep 0.2 | proclife -f json | jq ".[0].Duration | . >= 200 and . < 2000"' true
}

@test "threads are not processes, and each process has its own I/O" {
    echo 'import threading, subprocess
thread = threading.Thread(target=lambda: subprocess.run(["dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=50", "status=none"]))
thread.start()
thread.join()' >threads.py
    python=$(python3 -c 'import sys; print(sys.executable)')
    gives "procwatch -f json -- $python"' threads.py | jq -c "map(select(.Event == \"Exit\") | [.WriteBytes == 52428800, .PeakMemory > 1e6, .CpuTime > 0])"' '[[true,true,true],[false,true,true]]'
}

@test "the exit status is passed on, and the command's output stays out of the table" {
    gives -7 'procwatch -c Event,ExitCode -- sh -c "echo hello; exit 7"' Event,ExitCode Start, Exit,7 '(gap: the command failed with status 7),'
    says hello
    gives 'procwatch -o t.csv -- echo hello' hello
    gives -143 'procwatch -c Event,ExitCode -- sh -c "kill \$\$"' Event,ExitCode Start, Exit,143 '(gap: the command was ended by signal 15),'
    run -127 --separate-stderr procwatch -- no-such-command
    says "cannot run"
}

@test "signals and job control behave as without it" {
    gives 'procwatch -o t.csv -- bash -c "trap \"echo caught\" USR1; kill -USR1 \$\$; sleep 60 & kill -STOP \$!
        for _ in {1..400}; do grep -q \"^State:.[tT]\" /proc/\$!/status && echo stopped && break; sleep 0.05; done; kill -CONT \$!; kill \$!; wait \$!; echo \$?"' caught stopped 143
}

@test "an orphan is followed to its end, and a daemon is not waited for" {
    gives 'procwatch --linger 30 -- sh -c "sleep 0.3 &" | proclife | grep -c "sleep,[0-9.]*,[0-9]"' 1
    procwatch --linger 0.2 -o t.csv -- sh -c 'sleep 60 >/dev/null 2>&1 3>&- &' 2>message
    gives 'grep -c "outlives the command" message; proclife -c ImageName,End t.csv | tail -n 2' 1 sleep, '(gap: 1 process outlives the command),'
    kill "$(proclife --tolerate 100 -c Pid t.csv | tail -n 1)"
}

@test "rows are flushed as they happen, and an interrupt leaves whole rows and nothing running" {
    env --default-signal=INT procwatch -- sh -c 'trap "" INT; sleep 60 & exec env --default-signal=INT sleep 61' >t.csv 2>/dev/null 3>&- &
    eventually grep -qs 'sleep 60' t.csv
    eventually grep -qsa '^sleep.61.$' "/proc/$(sed -n 2p t.csv | cut -d , -f 3)/cmdline"
    kill -INT $!
    wait $! || [ $? -eq 130 ]
    gives 'proclife --strict --tolerate 100 -c ExitCode t.csv' ExitCode 130 143
    for pid in $(proclife --tolerate 100 -c Pid t.csv | tail -n +2); do is_gone "$pid"; done
}

@test "alone it watches the machine, by events or by snapshots" {
    cp "$(command -v sleep)" a-rather-long-program-name
    for options in "" "--interval 0.05"; do
        # shellcheck disable=SC2086
        procwatch $options >t.csv 2>message 3>&- &
        watcher=$!
        for _ in $(seq 40); do
            ./a-rather-long-program-name 0.4
            if grep -q 'Start.*program-name 0.4' t.csv; then break; fi
        done
        eventually grep -qs 'Exit.*,a-rather-long-program-name,' t.csv
        kill $watcher
        wait $watcher
    done
    gives 'grep -c "can miss" message' 1
}

@test "procsnap lists a process with its parent, owner, pool and command line" {
    cp "$(command -v bash)" w3wp.exe
    mkfifo fifo
    ./w3wp.exe -c 'echo up; read -r <>fifo' $'"q" \\b\nn' -ap "My Pool" >up 3>&- &
    worker=$!
    eventually grep -qs up up
    procsnap --iis --include w3wp -f json >snap.json
    procsnap --iis -f prom --command-lines -o metrics.prom
    procsnap --iis -f prom -o public.prom
    procsnap --include 'w3.*' --exclude w3wp >none.csv
    kill $worker
    gives 'jq -r ".[] | select(.Pid == $worker) | .ImageName, .Owner, .AppPool, .Threads, .WorkingSet > 0" snap.json' w3wp "$(id -un)" 'My Pool' 1 true
    gives 'wc -l <none.csv' 1
    gives 'grep -o "cmdline=\"[^\"]*\"\|owner=\"[^\"]*\"" public.prom | sort -u' 'cmdline=""' 'owner=""'
    grep -F '\"q\" \\b\nn' metrics.prom | grep -F "process=\"w3wp_My Pool\",process_id=\"$worker\"} 1"
}

@test "procsnap makes a series, and a tree" {
    gives 'procsnap -i 0.05 -n 3 -c Time | uniq | wc -l' 4
    gives 'procsnap | csvtree --ancestors procsnap -c Pid | grep -c " $$, "' 1
    refuses 'procsnap -f prom -n 2' "give a series -o FILE"
}

@test "proclife writes a row as soon as it can, also from JSON Lines" {
    mkfifo fifo
    proclife -c Pid,Duration <fifo >t.csv 3>&- &
    exec 8>fifo
    printf '%s\n' '{"Time":0,"Event":"Start","Pid":7}' '{"Time":5,"Event":"Exit","Pid":7}' >&8
    eventually grep -q '^7,5.0000$' t.csv
    exec 8>&-
    wait $!
}

@test "a reader that goes away does not end the command" {
    procwatch -- sh -c 'for step in 1 2 3 4 5; do sleep 0.05; done; touch finished' | head -n 2 >/dev/null
    [ -f finished ]
}

@test "procsnap counts a process's own I/O, and not its children's" {
    gives 'sh -c "head -c 50M /dev/zero >/dev/null; procsnap -f json | jq \".[] | select(.Pid == \$\$) | .ReadBytes < 1e6\"; :"' true
}

@test "the file table of a command that fails, is killed or leaves a child behind has a gap" {
    gives -2 'procwatch -t file -c Type -- sh -c "cat /etc/passwd; exit 2" | tail -n 1' '(gap: the command failed with status 2)'
    gives -137 'procwatch -t file -c Type -- sh -c "kill -9 \$\$" | tail -n 1' '(gap: the command was ended by signal 9)'
    gives 'procwatch -t file -c Type --linger 0.1 -- sh -c "exec sleep 1 >/dev/null 2>&1 3>&- &" | tail -n 1' '(gap: 1 process outlives the command)'
    refuses 'procwatch -t file --events x.csv -o ./x.csv -- true' "another output goes there"
}

@test "a tracer that lingers keeps none of the caller's pipes open" {
    timeout 20 bash -c 'procwatch -q -t file --linger 0.1 -o t.csv -- sh -c "sleep 40 >/dev/null 2>&1 3>&- 7>&- & echo \$! >pid" 7>&1 >/dev/null 2>&1 3>&- | cat'
    kill "$(cat pid)"
}

@test "jobs that run side by side keep their bytes, exit codes and signals" {
    head -c 1000 /dev/zero >in
    cat >jobs.sh <<'EOF'
for job in $(seq 60); do
    sh -c 'trap "cat in >out$1; exit 7" USR1; kill -USR1 $$; exit 1' sh "$job" &
    (cat in >/dev/null &) &
done
wait
EOF
    procwatch -t file --events events.csv -o files.csv -- sh jobs.sh
    gives 'iosum -q --by Type --where "FileName~/(in|out[0-9]+)\$" -c Type,Size files.csv' Type,Size Read,120000 Write,60000
    gives 'proclife -c ExitCode events.csv | grep -cx 7' 60
}

@test "a worker with no pool on its command line is asked of WMI, and a warning says if that does not answer" {
    cp "$(command -v sleep)" w3wp.exe
    ./w3wp.exe 60 3>&- &
    eventually grep -q w3wp "/proc/$!/comm"
    run --separate-stderr procsnap --iis --where "Pid=$!" -c ImageName,AppPool
    kill $!
    assert_line w3wp,
    says 'WMI does not answer'
}

@test "the build's log counts no more in a file than in a pipe" {
    procwatch -t file -- sh -c 'echo log; echo log >&2; echo data >out' 2>log.txt >files.csv
    gives 'iosum --where Type=Write --by FileName -c FileName,Size files.csv' FileName,Size "$(pwd -P)/out,5"
    gives 'cat log.txt' log log
}
