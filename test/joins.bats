#!/usr/bin/env bats
# Events that the first release joined wrongly, or left out.
# shellcheck disable=SC2016,SC2094,SC2154
load helpers/common

setup_file() {
    [ -d "$CRAFTED" ] || helper scenarios "$CRAFTED"
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$FAULTS"/traces/* .
}

@test "every kind of file operation has a row" {
    gives 'etl2csv -t file -c Type kernelfile.etl | xargs' 'Type Create SetInfo SetLink SetSecurity QuerySecurity SetEA QueryEA'
    gives 'etl2csv -t file -c Type setlink.etl | xargs' 'Type Create SetLink'
    gives 'etl2csv -t file -c Type,FileName,NewFileName,Status $CRAFTED/path_events.etl' Type,FileName,NewFileName,Status 'Create,C:\a,,0x00000000' \
        'Rename,C:\a,C:\b,0x00000000' 'Rename,C:\b,C:\c,0x00000000' 'Delete,C:\c,,0x00000000'
    gives 'etl2csv -t file -c Type,Offset append.etl | grep Write' Write,
}

@test "a short name is shown in full where the trace ties the two" {
    gives 'etl2csv -t file -c FileName $CRAFTED/short_names.etl | uniq' FileName 'C:\User Name\a.txt' 'C:\OTHERN~1\b.txt'
}

@test "disk I/O is named by its open, and belongs to the thread that issued it" {
    gives 'etl2csv -t disk -c FileName name-by-create.etl' FileName 'C:\src\a.c'
    gives 'etl2csv -t disk -c Pid,ImageName win7-no-ids.etl' Pid,ImageName 100,cl.exe
}

@test "a name that was cut is completed, and a process ends at Terminate" {
    gives 'etl2csv -t processes --image ShaderCompileWorker -c ImageName cut-name.etl' ImageName ShaderCompileWorker.exe
    gives 'etl2csv -t processes -c Pid,End $CRAFTED/terminated.etl' Pid,End 100,5.0000 200,7.0000
    need_shared
    gives 'etl2csv -t processes --image "Search*Host" -c ImageName $TRACES/tx-process.etl | sort -u' ImageName Search{Filter,Protocol}Host.exe
}

@test "what exited before the recording is alive in no picture or share" {
    table t.csv Pid,ParentPid,ImageName,Start,End,ExitCode 1,0,gone.exe,,,0 2,0,stays.exe,,, 3,2,brief.exe,2,10,0
    gives 'proclife --stats -c ImageName,Share t.csv' ImageName,Share brief.exe,80.00 gone.exe,0.00 stays.exe,100.00
    gives '{ csvplot t.csv; csv2trace t.csv; } | grep -c gone || true' 0
    need_shared
    gives 'etl2csv -t processes --from 0 $TRACES/vs124.etl | tail -n +2 | wc -l' $((876 - 356))
}

@test "images and faults spell a path alike" {
    need_shared
    etl2csv -t images --image Test.x64 -c FileName "$TRACES/net452-x64.etl" | tail -n +2 >images
    gives 'etl2csv -t faults --image Test.x64 -c FileName $TRACES/net452-x64.etl | grep -cFxf images' 98
}

@test "kernel events under event headers, and those of Kernel-Registry, make rows" {
    gives 'for kind in net registry; do etl2csv -t $kind -c Type event-headers.etl; done' Type Recv Type Create
    gives 'etl2csv -t samples -c Address event-headers.etl' Address 0x1000
    gives 'etl2csv -t registry -c ImageName,Type,KeyName,ValueName $CRAFTED/kernel_registry.etl' ImageName,Type,KeyName,ValueName \
        'a.exe,Open,\REGISTRY\MACHINE,' 'a.exe,Create,\REGISTRY\MACHINE\Soft,' 'a.exe,SetValue,\REGISTRY\MACHINE\Soft,Size'
}

@test "a library loaded 10,000 times at one address has every sample, and a semicolon makes no frame" {
    gives 'etl2csv -t samples $CRAFTED/reloaded.etl | iosum --by Module' Module,Count 'a;b.dll,10000'
    gives 'etl2csv -f folded $CRAFTED/reloaded.etl' 'a.exe;a:b.dll+0x10 10000'
}

@test "tar files are read, and what cannot be unpacked is refused with the command that can" {
    tar -cf plain.tar sparse-plain.etl
    etl2csv -t processes sparse-plain.etl >right.csv
    for archive in plain.tar sparse.tar.gz; do etl2csv -t processes $archive | cmp - right.csv; done
    refuses 'etl2csv deflate64.zip' "7z x deflate64.zip"
    [[ $stderr != *"record it again"* ]]
    { printf '\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1' && head -c 600 /dev/zero; } >a.diagsession
    refuses 'etl2csv a.diagsession' "directory is damaged or cut off"
}

@test "a trace viewer is given no time below 0" {
    gives 'etl2csv -t disk early.etl | csv2trace | jq -c ".traceEvents[] | select(.ph == \"X\") | [.ts, .dur]"' '[0,1000]'
}
