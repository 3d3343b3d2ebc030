#!/usr/bin/env bats
# Names, stacks, stacksum and flame graphs.
# shellcheck disable=SC2016
load helpers/common

@test "samples per managed method equal the independent reader's" {
    need_shared
    etl2csv -q -t samples -c +Function "$TRACES/net452-x64.etl" | iosum -q --by Pid,Function -c Pid,Function,Count | grep -v ',,' >ours.csv
    same 'sort ours.csv' 'sort "$SHARED/answers/net452-x64.functions.csv"'
}

@test "the user half is joined to every kernel half that waits for it" {
    need_shared
    lacking='etl2csv -q -t samples -c Pid,Stack $TRACES/net45-win7.etl | grep -vE "^(0|4)," | grep -cE "^[0-9]+,(nt[a-z]*.exe|hal.dll|[a-z0-9]*.sys)[+]"'
    # Of all events' kernel halves, 79 are followed by no user half of their thread. By timestamp alone, over 230 lack it.
    assert [ "$(eval "$lacking")" -le 79 ]
    gives 'etl2csv -t file -c Size,Stack $CRAFTED/managed.etl' Size,Stack \
        '10,app.dll!App.Main;app.dll!App.Load;ntoskrnl.exe+0x10' '30,app.dll!App.Main;app.dll!App.Load;ntoskrnl.exe+0x20' 5,
    gives 'etl2csv -t disk -c Stack $CRAFTED/managed.etl' Stack 'ntoskrnl.exe+0x30'
    gives 'etl2csv --event "*/GCStart*" -c Stack $CRAFTED/managed.etl' Stack 'app.dll!App.Main;app.dll!App.Main;app.dll!App.Load'
    gives 'etl2csv -t file -c +Stack $CRAFTED/managed.etl | stacksum --weight Size --modules' Function,Self,Total ntoskrnl.exe,40,40 '(no stack),5,5' app.dll,0,40
}

@test "an address is named by the method that had it at the time" {
    gives 'etl2csv -t samples -c Function,Duration $CRAFTED/managed.etl' Function,Duration App.Load,0.5000 ,0.5000 App.Save,0.5000
}

@test "a reordered image, thunks and x86 names" {
    helper tiny_pdb old.pdb
    gives 'etl2csv -t images -c SymbolKey $CRAFTED/reordered.etl' SymbolKey old.pdb/030201000504070608090A0B0C0D0E0F3/old.pdb
    gives 'etl2csv -t samples -c Offset,Function --symbols . $CRAFTED/reordered.etl' Offset,Function \
        20484,second 20516,first 20548, 20625,second 20641,first 20740,third
    head -c 2000 old.pdb >short
    # The module's first record is longer than its stream.
    { head -c 2565 old.pdb && printf '\x7F' && tail -c +2567 old.pdb; } >overlong
    for damaged in short overlong; do
        mv $damaged old.pdb
        gives 'etl2csv -t samples -c Function --symbols . $CRAFTED/reordered.etl | grep -c [a-z]' 1
        says "old.pdb: damaged"
    done
    refuses 'etl2csv -t samples --symbols nowhere $CRAFTED/reordered.etl -o out.csv' "give --symbols a local folder"
}

@test "stacksum counts recursion once, looks one level away, and leaves Idle out" {
    table folded 'main;a!f;a!f;b!g 5' 'main;a!f 3' 'main;b!g 1.5' 'Idle;halt 99'
    gives 'stacksum folded' Function,Self,Total 'b!g,6.5,6.5' 'a!f,3,8' main,0,9.5
    gives 'stacksum --callers g folded' Function,Self,Total 'a!f,5,5' main,1.5,1.5
    gives 'stacksum --callees main folded' Function,Self,Total 'a!f,3,8' 'b!g,1.5,1.5'
    gives 'stacksum --modules -f folded --idle folded' 'main;a;b 5' 'main;a 3' 'main;b 1.5' 'Idle;halt 99'
    gives 'sed "s/$/\r/" folded | iconv -t UTF-16 | stacksum --top 1' Function,Self,Total 'b!g,6.5,6.5' '(other),3,'
    gives '(cat folded; echo "(gap: 3 buffers lost) 0") | stacksum | tail -n 1' '(gap: 3 buffers lost),,'
    refuses 'etl2csv -t file $CRAFTED/managed.etl | stacksum' "-c +Stack"
}

@test "a planted slow function fails the gate, and is named first" {
    printf '%s\n' 'main;parse 1000' 'main;emit 2000' | stacksum >old.csv
    run -1 --separate-stderr eval "printf '%s\n' 'main;parse 1500' 'main;emit 2010' | stacksum | tsdiff old.csv --fail-row 'Self>20%,100' -c Function"
    assert_line -n 1 parse
}

@test "a flame graph is as wide as its weights, and shows what grew" {
    table old 'main;a 1' 'main;<b> 3'
    table new 'main;a 3' 'main;<b> 1'
    csvplot flame old >old.svg
    gives 'xmllint --xpath "string(//*[starts-with(*, \"<b>\")][@width]/@width)" old.svg' 684.000
    csvplot flame --baseline old new >change.svg
    gives 'xmllint --xpath "string(//*[@class=\"c5\"])" change.svg' 'a: 1 to 3 (+200.0%)'
}

@test "built-in .NET layouts decode as the manifest does, and few records stay in hex" {
    need_shared
    xz -dcf "$SAMPLES"/manifests/* >runtime.man
    for name in net45-win7 net452-x64; do
        same 'etl2csv -q --manifest runtime.man "$TRACES/$name.etl"' 'etl2csv -q "$TRACES/$name.etl"'
    done
    for name in net45-win7 diaghub-paged diaghub-user filtrace-cswitch tx-process; do
        etl2csv -q -t counts -c Count,Decoded "$TRACES/$name.etl" | awk -F, '{ all += $1; named += $2 } END { exit named < 0.98 * all }'
    done
    gives 'etl2csv -q -t processes -c ImageName,Services $TRACES/net452-x64.etl | grep -c "^svchost.exe,.*Dnscache"' 1
}

@test "a trace lends its schemas, also to a later version of an event" {
    gives 'etl2csv --manifest $CRAFTED/lender.etl --event "*/7" -c Fields $CRAFTED/borrower.etl' Fields '"{""Rows"":42}"'
}
