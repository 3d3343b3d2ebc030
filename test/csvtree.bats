#!/usr/bin/env bats
# shellcheck disable=SC2016
load helpers/common

family() {
    table family.csv Pid,ParentPid,ImageName,Start,CommandLine 8,4,late.exe,30, 4,1,old.exe,,old 12,8,child.exe,20,'a b' \
        8,4,early.exe,10, 16,8,second.exe,40, 20,99,orphan.exe,5, 0,0,Idle,,
    csvtree "$@" family.csv
}

@test "a reused PID's children go to the holder at their start, in order of start" {
    gives family '1 (missing process),' '    4, old.exe,old' '        8, early.exe,' '            12, child.exe,a b' '        8, late.exe,' \
        '            16, second.exe,' '0, Idle,' '99 (missing process),' '    20, orphan.exe,'
    says_nothing
}

@test "ParentInstance outranks the PIDs" {
    table t.csv Pid,ParentPid,ImageName,Instance,ParentInstance 8,,a,1, 8,,b,2, 9,8,c,3,1 10,8,d,4,
    gives 'csvtree t.csv' '8, a' '    9, c' '8, b' '8 (missing process),' '    10, d'
}

@test "a loop is cut at its oldest member, with a warning" {
    table t.csv Pid,ParentPid,ImageName 1,3,a 2,1,b 3,2,c 4,3,d
    gives 'csvtree t.csv' '1, a' '    2, b' '        3, c' '            4, d'
    says "the loop is cut"
}

@test "--under and --ancestors" {
    gives 'family --under 8 -c ImageName' '8, early.exe' '    12, child.exe' '8, late.exe' '    16, second.exe'
    gives 'family --ancestors SECOND -f csv -c ImageName,Depth' ImageName,Depth old.exe,0 late.exe,1 second.exe,2
    gives 'family --under nothing'
    says "no row matches"
}

@test "JSON nests, and reads back" {
    gives 'family -f json | jq -c "[.[].Pid], [.[0].Children[].Children[].ImageName]"' '[4,0,20]' '["child.exe","second.exe"]'
    gives 'family -f json | csvtree -f csv -c Pid | wc -l' 8
}

@test "--id and --parent, which may be text" {
    table t.csv Part,Within,Weight wheel,car,9 car,,900
    gives 'csvtree --id Part --parent Within t.csv' 'car, 900' '    wheel, 9'
    refuses 'csvtree t.csv' 'no column "Pid"'
}

@test "--join totals each subtree, by Instance or by Pid and name" {
    etl2csv -t processes "$CRAFTED/reuse.etl" >processes.csv
    etl2csv -t disk "$CRAFTED/reuse.etl" >disk.csv
    gives 'csvtree --join disk.csv -f csv -c ImageName,Size processes.csv' ImageName,Size first.exe,10 second.exe,30 third.exe,0
    table io.csv ImageName,Pid,Size early.exe,8,1 late.exe,8,2 second.exe,16,4 old.exe,4,8
    gives 'family --join io.csv --under 4 -c Size,TotalSize' '4, 8,15' '    8, 1,1' '        12, 0,0' '    8, 2,6' '        16, 4,4'
    table vague.csv Pid,Size 8,1
    refuses 'family --join vague.csv' 'the ID 8 belongs to several processes'
}

@test "depth is not limited by the stack" {
    awk 'BEGIN { print "Pid,ParentPid"; for (i = 300000; i > 0; i--) print i "," i - 1 }' >chain.csv
    gives 'csvtree -f csv chain.csv | tail -n 1' 300000,299999,299999
    gives 'csvtree chain.csv | tail -n 1' '    [depth 300000] 300000,'
    gives 'csvtree -f json chain.csv | csvtree -f csv | wc -l' 300001
}
