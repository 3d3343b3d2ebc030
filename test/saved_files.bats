#!/usr/bin/env bats
# Files as they arrive by way of a spreadsheet, a terminal, an archiver or git.
# shellcheck disable=SC2016
load helpers/common

# export_of FILE ROW...: an export of Process Monitor. Each row is TIME,NAME,PID,OPERATION and perhaps a length.
export_of() {
    printf '%s\n' "${@:2}" | awk -F , 'NR == 1 { print "Time of Day,Process Name,PID,Operation,Path,Result,Detail" }
        { print $1 "," $2 "," $3 "," $4 ",C:\\a,SUCCESS,\"" ($4 == "Process Start" ? "Parent PID: " : "Offset: 0, Length: ") $5 "\"" }' >"$1"
}

@test "an archive of runs is not added up as one run, and what a desktop leaves in it is no table" {
    need bsdtar
    mkdir runs && table runs/1.csv FileName,Size a,100 && cp runs/{1,2}.csv && table new.csv FileName,Size a,150
    printf '\0\5\26\7' >runs/._1.csv && table runs/desktop.ini '[.ShellClassInfo]' x=1
    bsdtar -cf runs.zip --format zip runs
    refuses 'tsdiff runs.zip new.csv --fail "Size>10%"' 'holds several tables'
    refuses 'tstrend runs.zip' 'holds several tables'
    for input in runs runs.zip; do gives "iosum --total --sum Size $input" Size,Count 200,2; done
    cp runs.zip book.xlsx
    refuses 'iosum book.xlsx' 'save its sheet as CSV'
}

@test "a total of rounded rows is left out, and a last row called Total is never counted in silence" {
    gives 'printf "FileName,Size\na,1.5 KB\nb,2.5 KB\nTotal,4.05 KB\n" | iosum --total --sum Size' Size,Count 4096,2
    gives 'printf "FileName,Duration\na,1.23\nb,2.46\nc,1.23\nTotal,4.93\n" | iosum --total --sum Duration' Duration,Count 4.9200,3
    gives 'printf "FileName,Size\na,100\nb,200\nAverage,150\nTotal,300\n" | iosum --total --sum Size' Size,Count 750,4
    says 'looks like a total'
}

@test "a terminal's spaces and a second byte order mark are no part of a table" {
    table clean.csv Size,FileName,Type 100,a.h,x
    for edit in 's/^/  /' 's/$/  /' '1s/^/\xEF\xBB\xBF\xEF\xBB\xBF/'; do
        for order in '$1,$2' '$2,$1'; do
            awk -F , -v OFS=, "{ print $order }" clean.csv | sed "$edit" >copied.csv
            gives 'iosum --by FileName --sum Size copied.csv' FileName,Size,Count a.h,100,1
        done
    done
    printf '\xEF\xBB\xBFmain;a 30\n' >one.folded
    gives 'cat one.folded one.folded | stacksum' Function,Self,Total a,60,60 main,0,60
}

@test "a file that is cut short is called so" {
    printf 'FileName,Type,Size\na,Read,1\nb,Re' >cut.csv
    run -3 --separate-stderr iosum --total cut.csv
    says 'as if the file was cut short'
    refuses 'head -c 300 $FAULTS/tables/wperf-l3.json | wperf2csv' 'cut short'
}

@test "a ninja log whose times a spreadsheet rounded is damaged" {
    sed 's/\t1700[0-9]*/\t1.7E+18/' "$FAULTS/tables/two-builds.ninja_log" >saved.ninja_log
    run -3 --separate-stderr iosum --total --sum Duration saved.ninja_log
    says 'give the log as ninja wrote it'
}

@test "rules and settings that may be something else are read as the last release read them, with a warning" {
    table t.csv Type,FileName,Size Read,a,1
    table pointer 'version https://git-lfs.github.com/spec/v1' 'size 123'
    refuses 'iosum --rules pointer t.csv' 'Git LFS pointer'
    table noted $'a\tb\ta note'
    gives 'iosum --rules noted -c FileName t.csv' FileName $'"b\ta note"'
    says 'noted:1: the replacement has a tab in it'
    for rule in $'"a{1,3}"\tb' $'"!stop"\t"x"' $'!stop\t"x{1,2}"' $'x\t"b,c"'; do
        table quoted "$rule"
        gives 'iosum --rules quoted -c FileName t.csv' FileName a
        says 'quoted:1: the quotes are part of the rule'
    done
    table t.csv.settings under=cl.exe 'made on Monday'
    gives 'tsdiff --settings t.csv | grep UNDER' UNDER=cl.exe
    says '"made on Monday" is none of UNDER, TABLE and OWN'
    for line in '"UNDER=a.exe b.exe"' 'UNDER="a.exe b.exe"' "UNDER='a.exe b.exe'"; do
        table t.csv.settings "$line"
        gives 'tsdiff --settings t.csv | grep UNDER' 'UNDER=a.exe b.exe'
    done
}

@test "a history that is named by dates is in their order, however they are written" {
    for form in %d.%m.%Y %d-%m-%Y %m-%d-%Y; do
        mkdir "$form"
        for day in $(seq 14); do table "$form/$(date -d "2026-12-23 +$day day" "+$form").csv" FileName,Size "a,$((day > 7 ? 190 : 120))"; done
        gives "tstrend $form -c Run,Delta" Run,Delta "$(date -d 2026-12-31 "+$form"),70"
    done
}

@test "an export of Process Monitor that was sorted is refused, and one with rounded times is warned of" {
    export_of sorted.csv 13:00:05.0000000,a.exe,4,ReadFile,1 13:00:01.0000000,b.exe,8,ReadFile,1
    refuses 'procmon2csv -o out.csv sorted.csv' 'sort them by time'
    export_of rounded.csv 13:00:01,a.exe,4,ReadFile,1
    run -3 --separate-stderr csvreport --strict rounded.csv -o page.html
    says 'lost their decimals'
}

@test "--under has a gap where an export lacks the parents, and none for another process's unknown operation" {
    export_of t.csv 13:00:01.0,old.exe,4,ReadFile,1 13:00:02.0,other.exe,8,ReadFile,2 '13:00:03.0,new.exe,12,Process Start,4' \
        13:00:04.0,new.exe,12,ReadFile,4 '13:00:05.0,other.exe,8,<Unknown>,0'
    gives 'procmon2csv --under new -c Size t.csv' Size 4
    gives 'procmon2csv --under old -c Type,Size t.csv' Type,Size Read,1 Read,4 '(gap: the export has no Parent PID),'
    gives 'procmon2csv --image other -c Type t.csv' Type Read '(gap: 1 operation of an unknown kind)'
}

@test "the report says that it does not read another program's export" {
    table export.csv Time,ImageName,Type,FileName,Size,IODuration 1,a,Read,x,1,1
    refuses 'csvreport export.csv -o page.html' 'give the trace itself'
}

@test "IDs that were saved with a decimal point are the same IDs" {
    table plain.csv Time,Pid,Tid,ImageName,Type,IODuration 1,4,8,a,Read,1
    same 'csv2trace plain.csv' 'sed s/,4,8,/,4.0,8.0,/ plain.csv | csv2trace'
}

@test "a last line with no end is counted, and said to be so if a cut could have changed it" {
    gives 'printf "FileName,Size\na,1\nb,23" | iosum --total --sum Size' Size,Count 24,2
    says ':3: the last line has no line end'
    gives 'printf "main;a 1\nmain;b 23" | stacksum -c Total' Total 23 1 24
    says ':2: the last line has no line end'
    for whole in 'b,"23"' 'b,23\r' 'b,23\n'; do
        gives "printf 'FileName,Size\na,1\n$whole' | iosum --total --sum Size" Size,Count 24,2
        says_nothing
    done
}

@test "a name with a space at one end is said to be another name, wherever it stands" {
    for rows in 1 50000; do
        { echo FileName,Type,Size && seq -f a.h,Read,%g $rows && printf '%s\n' 'a.h ,Read,1' ' a.h,Read,1'; } >t.csv
        gives 'iosum --by FileName -c FileName t.csv | LC_ALL=C sort' ' a.h' FileName a.h 'a.h '
        says "t.csv:$((rows + 2)): \"a.h \" in column FileName has a space at one end"
        run -0 iosum --by FileName -o sums.csv t.csv
        assert_equal "${#lines[@]}" 1
    done
    gives 'printf "CommandLine,Size\ncl ,1\n" | iosum --by CommandLine --sum Size' CommandLine,Size,Count 'cl ,1,1'
    says_nothing
}

@test "iodeps has no verdict if it does not know what a step did with a file" {
    table processes.csv Pid,ParentPid,ImageName,Start,End,Instance,ParentInstance,CommandLine 1,0,make,0,90,1,,make 2,1,gen,1,10,2,1,gen
    table files.csv Time,Pid,Tid,ImageName,Instance,Type,FileName,Size,IODuration 2,2,2,gen,2,{Write,Wirte},/w/a,1,0
    run -3 --separate-stderr iodeps --processes processes.csv files.csv -t problems --account account.csv
    says 'files.csv:3: "Wirte" is no Type'
    run -0 grep -Fx 'lost,an operation that etwpipe does not know,1' account.csv
}

@test "a sum that a spreadsheet put under our own table is left out, or if it could be a row is named" {
    table rows.csv ImageName,Type,FileName,Size,Count,Mapped,JobSize,Output a,Read,x,10,1,,, a,Read,y,6,2,,, b,Read,y,5,1,,,
    for total in ',,,21,,,,' ',,,21,4,,,' Total,,,21,,,,3; do
        gives "{ cat rows.csv && echo $total; } | iosum --total --sum Size" Size,Count 21,4
        says 'taking this row as a total'
    done
    gives 'printf "FileName,Size,Count\na,10,1\nb,6,1\n,16,\n" | iosum --total --sum Size' Size,Count 16,2
    gives 'printf "FileName,Size,Count\na,10,1\nb,6,1\n,16,3\n" | iosum --total --sum Size' Size,Count 32,5
    says 'has no name and equals the sum of the rows'
    gives 'printf "FileName,Size\r\na,10\r\nb,6\r\n,16\r\n" | iosum --total --sum Size' Size,Count 16,2
}

# sorted_by COLUMN FILE
sorted_by() {
    head -1 "$2" && sed 1d "$2" | sort -st , -k "$1,$1"
}

@test "a recording that was sorted has no verdict" {
    table events.csv Time,Event,Pid,ParentPid,ImageName 0,Start,1,0,make 10,Start,2,1,sh 50,Start,3,1,mv 70,Start,4,1,cc 9000,Exit,{4,3,2,1},,
    echo Time,Pid,Tid,ImageName,Instance,Type,FileName,Size,IODuration >files.csv
    for at in {10..19}; do
        printf '%s\n' "${at}20,2,2,sh,2,Write,/w/$at.tmp,1,0" "${at}55,3,3,mv,3,Read,/w/z,1,0" "${at}60,3,3,mv,3,"{"Rename,/w/$at.tmp","NewName,/w/$at.h"},,0 \
            "${at}80,4,4,cc,4,"{"Read,/w/$at.h","Write,/w/a.o"},1,0
    done >>files.csv
    run -0 iodeps --processes events.csv files.csv -t problems
    gives 'cat files.csv files.csv | iosum --gate files.csv - | grep -c gap || true' 0
    for column in 4 6 7; do
        sorted_by $column files.csv >sorted.csv
        run -3 --separate-stderr iodeps --processes events.csv sorted.csv -t problems
        says 'as if the table was sorted'
        run -0 iosum -q --gate sorted.csv
        assert_output --partial '(gap: the rows are not in their order)'
    done
    sed -i '/Exit/d' events.csv
    sorted_by 5 events.csv >sorted.csv
    refuses 'iodeps --processes sorted.csv files.csv' 'as if they were sorted'
    run -3 --separate-stderr proclife --strict sorted.csv
    says 'sort the rows by Time'
}

@test "an editor's copies are no tables of a folder, and an archive that would be misread is refused" {
    need bsdtar
    mkdir d && table d/a.csv FileName,Size a,10 && table d/b.csv FileName,Size b,5
    for copy in a.csv{\~,.bak,.orig}; do cp d/a.csv "d/$copy"; done
    table d/a.csv:Zone.Identifier '[ZoneTransfer]' ZoneId=3 && table d/.gitattributes '* text'
    table d/b.csv.settings UNDER=cl.exe
    bsdtar -cf d.tar d
    for input in d d.tar; do gives "iosum --total --sum Size $input" Size,Count 15,2; done
    bsdtar -rf d.tar d/a.csv
    refuses 'iosum --total d.tar' 'holds this file twice'
    ln d/a.csv d/c.csv && bsdtar -cf linked.tar d/[ac].csv
    refuses 'iosum --total linked.tar' 'hard link'
    gzip d/b.csv && bsdtar -cf nested.tar d/b.csv.gz
    refuses 'iosum --total nested.tar' 'is packed again'
    gives 'tsdiff --settings d/b.csv.gz | grep UNDER' UNDER=cl.exe
}

@test "rules and settings that were pasted or joined still apply" {
    table t.csv Type,FileName,Size Read,a,1
    for rule in 'a\xC2\xA0 b' '# x\n\xEF\xBB\xBFa\tb'; do
        printf '%b\n' "$rule" >rules
        gives 'iosum --rules rules -c FileName t.csv' FileName b
    done
    printf '# x\n\xEF\xBB\xBFUNDER=a.exe\n' >t.csv.settings
    gives 'tsdiff --settings t.csv | grep UNDER' UNDER=a.exe
}

@test "what a spreadsheet rounded or guarded is named" {
    gives 'printf "FileName,Size\na,3.23007E+11\n" | iosum --total --sum Size' Size,Count 323007000000,1
    says 'a spreadsheet has rounded'
    table t.csv FileName,Size "'@angular/x.js,5"
    gives 'iosum --by FileName -c FileName t.csv' FileName "'@angular/x.js"
    says 'starts with an apostrophe'
    export_of t.csv 13:00:01.25,a.exe,4,ReadFile,1
    run -0 --separate-stderr procmon2csv t.csv
    says 'have only 2 decimals'
}

@test "the tools' own tables and Process Monitor's get no note on spaces or on Instance" {
    export_of t.csv '13:00:01.0000000,a.exe,4,ReadFile,1, '
    run -0 --separate-stderr procmon2csv t.csv
    says_nothing
    table threads.csv Pid,Tid,ImageName,Start,End,Instance 4,{8,12},a.exe,0,1,1
    run -0 csvplot --strict threads.csv
}

@test "a file of another kind or encoding is read, or called by its name" {
    gives 'printf "FileName,Size\na,1\n" | iconv -t UTF-32 | iosum --total --sum Size' Size,Count 1,1
    refuses 'printf "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0" | iosum' 'save its sheet as CSV'
    table one.csv '"FileName,Size"' '"a,10"'
    refuses 'iosum --by FileName one.csv' 'each row is one cell'
    table quoted.folded '"main;a(x, y) 3"' 'main;b 5'
    refuses 'stacksum quoted.folded' spreadsheet
    refuses "echo '{\"sampling\":{\"events\":[\"@{type=ld_spec}\"]}}' | wperf2csv" 'ConvertTo-Json'
    printf '<a b="gr\xF6\xDFe"/>' >ansi.man
    run -0 --separate-stderr etl2csv -t counts --manifest ansi.man "$FAULTS/builds/base.etl"
    says 'save it as UTF-8'
}

@test "two tables that give one Instance to different processes are refused" {
    table events.csv Time,Event,Pid,ParentPid,ImageName,CpuTime 0,Start,1,0,make, 10,Start,3,1,ld, 11,Start,2,1,cc, 90,Exit,{3,2,1},,,5
    table files.csv Time,Pid,Tid,ImageName,Instance,Type,FileName,Size,IODuration,Paging 5,1,1,make,1,Read,/w/Makefile,1,0,0 20,2,2,cc,2,Write,/w/a.o,1,0,0
    refuses 'iodeps --processes events.csv files.csv' 'was sorted or filtered'
    refuses 'iosum --gate --processes events.csv files.csv' 'was sorted or filtered'
    refuses 'proclife events.csv | csvtree --join files.csv' 'was sorted or filtered'
    sed -i 's/,2,Write/,3,Write/' files.csv
    gives 'proclife events.csv | csvtree --join files.csv -c ImageName,Size -f csv | grep cc' cc,1
}

@test "starts and exits are no processes, and a report names them if they were sorted" {
    table files.events.csv Time,Event,Pid,ParentPid,ImageName 10,Start,2,1,cc 20,Exit,2,1,cc 0,Start,1,0,make 90,Exit,1,0,make
    run -0 --separate-stderr csvtree files.events.csv
    says 'through proclife'
    run csvreport files.events.csv -o page.html
    grep -q 'not in their order' page.html
}

@test "sums under a table of operations are left out, whatever follows them" {
    table rows.csv ImageName,Type,FileName,Size,Count a,Read,x,10,1 a,Read,y,6,2 b,Read,y,5,1
    for below in ',,,21,\n,,,7,' ',,,21,\n,,,,\nchecked,,,,' 'Average,,,7,' 'Total,,,16,'; do
        gives "{ cat rows.csv && printf '$below\n'; } | iosum --total --sum Size" Size,Count 21,4
    done
    gives 'printf "FileName;Size\na;10\nb;6\n;16\n;8\n" | iosum --total --sum Size' Size,Count 40,4
    says 'has no name and equals the sum of the rows'
}

@test "a sum of rows with no name and no Type is written plainly, and read back" {
    table t.csv FileName,Size a,5 ,7
    gives 'iosum -q --sum Size t.csv' ImageName,Pid,Type,FileName,Size,Count ,,,,7,1 ,,,a,5,1
    table saved.csv ImageName,Pid,Type,FileName,Size,Count ,,,,7,1 ,,,a,5,1
    gives 'iosum --total --sum Size saved.csv' Size,Count 12,2
}

@test "a folder's copies and subfolders are named, and its compressed tables are tables" {
    mkdir -p d/older && table d/a.csv FileName,Size a,10
    for copy in '#a.csv#' a.csv.{save,old} '~$a.xlsx'; do cp d/a.csv "d/$copy"; done
    gives 'iosum --total --sum Size d' Size,Count 10,1
    says 'd/older: a subfolder is not read'
    for copy in 'a (1).csv' 'a - Copy.csv' 'a copy.csv' a_BACKUP_12.csv a.csv.gz; do
        cp d/a.csv "d/$copy"
        gives 'iosum --total --sum Size d' Size,Count 20,2
        says "$copy: this looks like a copy"
        rm "d/$copy"
    done
    mkdir run && etl2csv -t file,processes --into run/ "$FAULTS/builds/base.etl"
    csvreport run -o plain.html && gzip run/* && csvreport run -o packed.html
    assert_equal "$(grep -c . plain.html)" "$(grep -c . packed.html)"
}

@test "the runs of a history are in one order in any case" {
    mkdir nights
    for night in $(seq 14); do table "nights/$([ "$night" -gt 10 ] && echo N || echo n)-$night.csv" FileName,Size "a,$((night > 7 ? 190 : 120))"; done
    gives 'tstrend nights -c Run,Delta' Run,Delta n-8,70
}

@test "a sum under every column of a recording is left out, however long that is" {
    for rows in 3 50000; do
        { echo Time,Pid,Tid,ImageName,Type,FileName,Size,IODuration && seq -f %g,4,8,a,Read,x,2,0 $rows; } >t.csv
        echo "$((rows * (rows + 1) / 2)),$((rows * 4)),$((rows * 8)),,,,$((rows * 2)),0" >>t.csv
        gives 'iosum --total --sum Size t.csv' Size,Count "$((rows * 2)),$rows"
    done
}

@test "a baseline that was filtered is called so" {
    etl2csv -t file "$FAULTS/builds/base.etl" | iosum -q --gate >whole.csv
    run -0 --separate-stderr tsdiff whole.csv whole.csv --where Type=Write
    says_nothing
    run -0 tsdiff --strict whole.csv whole.csv
    grep -v ,Read, whole.csv >filtered.csv
    run --separate-stderr tsdiff filtered.csv whole.csv
    says 'filtered.csv: its jobs and its files do not add up to the same Size'
}
