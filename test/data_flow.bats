#!/usr/bin/env bats
# The gate's sums, blame and iodeps, on constructed tables and a simulated build. Real builds are in system/linux_builds.bats.
# shellcheck disable=SC2016
load helpers/common

FILES=Time,Pid,Tid,ImageName,Instance,Type,FileName,Offset,Size,RequestedSize,IODuration,Status,Paging

# operations FILE ROW...: each row is TIME,PID,TYPE,PATH,SIZE and perhaps a status.
operations() {
    printf '%s\n' "${@:2}" | awk -F , -v header=$FILES 'NR == 1 { print header }
        { print $1 "," $2 "," $2 ",cc," $2 "," $3 "," $4 ",," $5 "," $5 ",0.1," ($6 ? $6 : "0x00000000") ",0" }' >"$1"
}

build() {
    table processes.csv Pid,ParentPid,ImageName,Start,End,Instance,ParentInstance,CommandLine 1,0,make,0,1100,1,,make \
        '2,1,cc,0,1000,2,1,cc -c a.c' '3,1,cc,0,260,3,1,cc -c b.c' '4,1,ld,1000,1100,4,1,ld -o app a.o b.o'
    operations files.csv 1,2,Read,/w/a.c,10 2,2,Read,/w/x.h,20 3,3,Read,/w/b.c,30 4,3,Read,/w/x.h,20 250,3,Write,/w/b.o,5 \
        900,2,Write,/w/a.o,7 1001,4,Read,/w/a.o,7 1002,4,Read,/w/b.o,5 1003,4,Write,/w/app,12 "$@"
}

# database RULE RECIPE...: as make -p prints it.
database() {
    table declared '# Variables' 'CURDIR := /w' '# variable set hash-table stats:' '# Files' ''
    printf '%s\n#  recipe to execute:\n\t%s\n\n' "$@" >>declared
    echo '# files hash-table stats:' >>declared
}

@test "--gate keeps the case of Linux's paths, and --stable says that it leaves mappings out" {
    operations t.csv 1,2,Map,/w/big.h,5000 5,2,Read,/w/xt_MARK.h,1 6,2,Read,/w/xt_mark.h,2
    gives 'iosum --gate t.csv | grep -o "xt_.*h"' xt_MARK.h xt_mark.h
    iosum -q --stable --own t.csv | grep -q 'gap: .*--gate'
}

@test "--gate knows a temporary file by its fate, not by its name" {
    for name in stABCdef stQwErTy; do
        operations $name.csv "1,2,Create,/w/$name," "2,2,Write,/w/$name,5" "3,2,Delete,/w/$name," 4,2,Write,/w/standard,6 5,2,Write,/w/stdlib.a,7
    done
    same 'iosum --gate stABCdef.csv' 'iosum --gate stQwErTy.csv'
    gives 'iosum --gate stABCdef.csv | grep -c "Write,/w/standard\|Write,/w/stdlib.a"' 2
}

@test "a FAIL names the edit, and not the system header that came with it" {
    operations old.csv 1,2,Read,/w/util.h,100 2,2,Read,/w/a.c,100
    operations new.csv 1,2,Read,/w/util.h,117 2,2,Read,/w/a.c,100 3,2,Read,/usr/include/regex.h,9000 4,2,Write,/w/a.o,9000
    iosum --gate -o base.csv old.csv
    run -1 eval "iosum --gate new.csv | tsdiff base.csv --fail 'Size>10%' -qf table"
    assert_line --index 1 --regexp '^util.h changed, from 100 to 117 bytes, [^/]*; regex.h is newly read.$'
}

@test "iodeps gives roles, the cost of an edit, edges and slack" {
    build
    gives 'iodeps --processes processes.csv files.csv -c FileName,Role,Writer,Readers,RebuildDuration' FileName,Role,Writer,Readers,RebuildDuration \
        /w/a.c,source,,1,1100.0000 /w/a.o,intermediate,a.c,1,100.0000 /w/app,output,app,0,0.0000 /w/b.c,source,,1,360.0000 \
        /w/b.o,intermediate,b.c,1,100.0000 /w/x.h,source,,2,1360.0000
    gives 'iodeps --processes processes.csv files.csv -t edges | sort' 2,4,a.c,app,/w/a.o 3,4,b.c,app,/w/b.o From,To,FromJob,ToJob,FileName
    gives 'iodeps --processes processes.csv files.csv -t steps -c Job,Slack' Job,Slack b.c,740.0000 a.c,0.0000 app,0.0000
    gives 'iodeps --processes processes.csv files.csv -f dot | grep -c -e "->"' 2
}

@test "iodeps finds what is undeclared and what races, and with a gap has no verdict" {
    build
    database 'app: a.o b.o' 'ld -o $@ $^' 'a.o: a.c x.h' 'cc -c $<' 'b.o: b.c' 'cc -c $<'
    gives -1 'iodeps --processes processes.csv files.csv -t problems --declared declared' Problem,FileName,Job,OtherJob undeclared,/w/x.h,b.c,
    sed 's/$/  \r/' declared >padded
    gives -1 'iodeps --processes processes.csv files.csv -t problems --declared padded' Problem,FileName,Job,OtherJob undeclared,/w/x.h,b.c,
    gives 'iodeps --processes processes.csv files.csv -t problems' Problem,FileName,Job,OtherJob
    echo ',,,(gap: 3 events lost),,(gap: 3 events lost),(gap: 3 events lost),,,,,,' >>files.csv
    run -3 iodeps --processes processes.csv files.csv -t problems
    assert_output --partial 'NO VERDICT'
    build 10,2,Write,/w/gen.h,1 20,3,Read,/w/gen.h,1 30,2,Write,/w/gen.h,1
    gives -1 'iodeps --processes processes.csv files.csv -t problems' Problem,FileName,Job,OtherJob race,/w/gen.h,b.c,a.c
}

@test "what an earlier line of a step's own recipe wrote needs no declaring" {
    build
    database 'app: a.c b.c x.h' $'cc -c a.c\n\tcc -c b.c\n\tld -o $@ a.o b.o'
    gives 'iodeps --processes processes.csv files.csv -t problems --declared declared' Problem,FileName,Job,OtherJob
}

@test "the linker of the simulated build needs each of its 40 compilers" {
    need_shared
    etl2csv -t processes,file --into ./ "$TRACES/old.etl"
    gives 'iodeps --processes processes.csv file.csv -t edges --where "FileName=*.obj" -c From,To | sed 1d | sort -u | cut -d , -f 2 | uniq -c | awk "{ print \$1 }"' 40
}

@test "a step that renames a file needs the one that wrote it" {
    build 200,3,Write,/w/b.Tpo,1 1050,4,Rename,/w/b.Tpo, 1050,4,NewName,/w/b.Po,
    gives 'iodeps --processes processes.csv files.csv -t edges --where "FileName=*Po"' From,To,FromJob,ToJob,FileName 3,4,b.c,app,/w/b.Po
    gives 'iodeps --processes processes.csv files.csv --where "FileName=*Po" -c Readers,RebuildDuration' Readers,RebuildDuration 1,100.0000
}

@test "a build in which no step made a file has no verdict" {
    build
    echo $FILES >none.csv
    gives -3 'iodeps --processes processes.csv none.csv -t problems' Problem,FileName,Job,OtherJob
    says 'NO VERDICT'
}

@test "rules that are empty are read, and those in another language or of another build are refused" {
    build
    database 'app: a.o b.o' 'ld -o $@ $^' 'a.o: a.c x.h' 'cc -c $<' 'b.o: b.c x.h' 'cc -c $<'
    gives 'iodeps --processes processes.csv files.csv -t problems --declared declared --declared /dev/null' Problem,FileName,Job,OtherJob
    table german '# GNU Make 4.3' '# Variablen' 'CURDIR := /w' '# Dateien' 'app: a.o b.o'
    refuses 'iodeps --processes processes.csv files.csv -t problems --declared german' 'is not in English; print it with LC_ALL=C'
    database 'other: other.o' 'ld -o $@ $^'
    refuses 'iodeps --processes processes.csv files.csv -t problems --declared declared' 'not the rules of the recorded build'
}

@test "paging, bookkeeping and a server make no edges and no races" {
    table processes.csv Pid,ParentPid,ImageName,Start,End,Instance,ParentInstance,CommandLine 1,0,MSBuild.exe,0,90,1,,msbuild \
        '2,1,cl.exe,0,40,2,1,cl a.c' 3,2,mspdbsrv.exe,1,,3,2,mspdbsrv '4,1,cl.exe,0,50,4,1,cl b.c' '5,1,link.exe,60,70,5,1,link /out:b.exe b.obj'
    table files.csv Time,Pid,Instance,Type,FileName,Size,Paging '1,2,2,Write,D:\$LogFile,1,0' '2,4,4,Write,D:\$LogFile,1,0' \
        '3,2,2,Write,D:\b.obj,1,1' '4,4,4,Write,D:\b.obj,1,0' '5,2,2,Write,D:\b.obj,1,1' '6,3,3,Write,D:\b.pdb,1,0' \
        '61,5,5,Read,D:\b.pdb,1,0' '62,5,5,Read,D:\b.obj,1,0'
    gives 'iodeps --processes processes.csv files.csv -t edges -c FromJob,ToJob' FromJob,ToJob b.c,b.exe
    gives 'iodeps --processes processes.csv files.csv -t problems' Problem,FileName,Job,OtherJob
}

@test "a file is the same through the build tool's hard link, and when its folder is renamed" {
    build 100,3,Write,/w/tool-1,1 300,1,Link,/w/tool-1, 300,1,NewName,/w/tool, 1004,4,Exec,/w/tool, \
        200,2,Write,/w/tmp/sub/x,1 201,2,Rename,/w/tmp, 201,2,NewName,/w/gen, 1005,4,Read,/w/gen/sub/x,1
    gives 'iodeps --processes processes.csv files.csv -t edges --where "FileName!=*.o" -c FromJob,FileName' FromJob,FileName b.c,/w/tool-1 a.c,/w/gen/sub/x
}

@test "the commands of an npm script are steps" {
    table processes.csv Pid,ParentPid,ImageName,Start,End,Instance,ParentInstance,CommandLine '1,0,node,0,90,1,,"""npm run build"""' \
        '2,1,sh,1,80,2,1,sh -c x' 3,2,node,2,40,3,2,tsc 4,2,esbuild,41,70,4,2,esbuild
    operations files.csv 3,3,Write,/w/a.js,1 42,4,Read,/w/a.js,1
    gives 'iodeps --processes processes.csv files.csv -t edges -c FromJob,ToJob' FromJob,ToJob tsc,esbuild
}

@test "what an edit costs is unknown if a step downstream has no Duration" {
    build 5,3,Read,/w/alone.c,1
    sed -i 's/^2,1,cc,0,/2,1,cc,,/' processes.csv
    gives 'iodeps --processes processes.csv files.csv --where Role=source -c FileName,RebuildDuration' FileName,RebuildDuration \
        /w/a.c, /w/alone.c,360.0000 /w/b.c,360.0000 /w/x.h,
}

@test "what an edit costs is right in chains that span many blocks of steps" {
    # Step N reads the output of step N - 1 or, in the second case, N - 3. Each takes 1 ms.
    for stride in 1 3; do
        seq 2 1801 | awk 'BEGIN { print "Pid,ParentPid,ImageName,Start,End,CommandLine\n1,0,make,0,9000,make" } { print $1 ",1,cc," 2 * $1 "," 2 * $1 + 1 ",cc" }' >processes.csv
        seq 2 1801 | awk -v stride=$stride 'BEGIN { print "Time,Pid,Type,FileName" } { print 2 * $1 "," $1 ",Read,/w/" $1 - stride "\n" 2 * $1 "," $1 ",Write,/w/" $1 }' >files.csv
        same 'iodeps --processes processes.csv files.csv -c FileName,RebuildDuration | sed 1d | sort' \
            "seq $((2 - stride)) 1801 | awk '{ printf \"/w/%d,%d.0000\\n\", \$1, (1801 - \$1) / $stride }' | sort"
    done
}

@test "Project marks the project's own files, and Trigger the file that made a step run" {
    build 5,2,Read,/usr/include/stdio.h,1 6,2,Read,/etc/ld.so.cache,1 7,2,Read,/opt/sdk/sdk.h,1 8,2,Write,/tmp/stray.log,1
    gives 'iodeps --processes processes.csv files.csv --where Project=1 --where Role=source -c FileName' FileName /w/a.c /w/b.c /w/x.h
    gives 'iodeps --processes processes.csv files.csv --root /opt/sdk --where Project=1 -c FileName' FileName /opt/sdk/sdk.h
    gives 'iodeps --processes processes.csv files.csv -t steps -c Job,Trigger' Job,Trigger b.c, a.c, app,/w/a.o
}

@test "iodeps adds up bytes, marks the longest chain, and counts the files of an arrow" {
    build 251,3,Write,/w/b.dwo,1 1004,4,Read,/w/b.dwo,1
    gives 'iodeps --processes processes.csv files.csv --where FileName=/w/x.h -c ReadBytes' ReadBytes 40
    gives 'iodeps --processes processes.csv files.csv -t steps -c Job,Critical' Job,Critical b.c,0 a.c,1 app,1
    gives 'iodeps --processes processes.csv files.csv -f dot | grep -e "->" | cut -d \" -f 2 | sort' a.o 'b.dwo and 1 more'
    cut -d , -f 1-6 files.csv >nameless.csv
    refuses 'iodeps --processes processes.csv nameless.csv' FileName
}

@test "a file that is replaced by a rename is one file, and a step that renames a folder needs what is in it" {
    build 1010,4,Write,/w/b.new,1 1011,4,Rename,/w/b.new, 1011,4,NewName,/w/b.o,
    gives 'iodeps --processes processes.csv files.csv -c FileName | grep -c b.o' 1
    build 200,3,Write,/w/draft/x,1 1050,4,Rename,/w/draft, 1050,4,NewName,/w/done,
    gives 'iodeps --processes processes.csv files.csv -t edges --where "FileName=*/x" -c FromJob,ToJob,FileName' FromJob,ToJob,FileName b.c,app,/w/done/x
}

@test "a step that reads a compiled Python module needs its source" {
    build 1010,4,Read,/w/__pycache__/tool.cpython-311.pyc,9
    gives 'iodeps --processes processes.csv files.csv --where "FileName=*.py" -c FileName,Readers' FileName,Readers /w/tool.py,1
}

@test "two steps that use one name for their temporary files can race" {
    build
    operations files.csv 1,2,Create,/w/scratch, 1,2,Write,/w/scratch,1 2,2,Delete,/w/scratch, 3,3,Create,/w/scratch, 3,3,Write,/w/scratch,1 \
        4,3,Delete,/w/scratch, 5,3,Write,/w/b.o,5 6,2,Write,/w/a.o,7 1001,4,Write,/w/app,12
    database 'app: a.o b.o' 'ld -o $@ $^' 'a.o: a.c' 'cc -c $<' 'b.o: b.c' 'cc -c $<'
    gives -1 'iodeps --processes processes.csv files.csv -t problems --declared declared -c Problem,FileName' Problem,FileName race,/w/scratch
}

@test "a project has the headers beside its sources and beside its outputs" {
    build
    operations files.csv 1,2,Read,/srv/p/code/a.c,1 2,2,Read,/srv/p/include/x.h,1 3,2,Read,/tmp/out/config.h,1 4,2,Read,/opt/sdk/y.h,1 5,2,Write,/tmp/out/a.o,1
    gives 'iodeps --processes processes.csv files.csv --where "FileName=*.h" -c FileName,Project' FileName,Project /opt/sdk/y.h,0 /srv/p/include/x.h,1 /tmp/out/config.h,1
}

@test "sccache is a step while it is a client" {
    build
    sed -i 's/^3,1,cc,\(.*\),cc /3,1,sccache,\1,sccache cc /' processes.csv
    gives 'iodeps --processes processes.csv files.csv -t edges --where FileName=/w/b.o -c From,To' From,To 3,4
}

@test "a recipe is known by its command, with make's variables and functions filled in" {
    for case in '$@ $<=all b.o' '$(NAMES:.c=.o)=a.o b.h' '$(NAMES:%.c=o/%.o)=o/a.o b.h' '$(patsubst %.c,x,$(NAMES))=x b.h' '$(call TWICE,a)=a a' '=x'; do
        database 'all: b.o' "gen ${case%=*}" 'b.o: b.c x.h' 'cc -c b.c' 'a.o: a.c x.h' 'cc -c a.c' 'app: a.o b.o' 'ld -o $@ $^'
        sed -i 's/^CURDIR.*/&\nNAMES = a.c b.h\nTWICE = $(1) $(1)/' declared
        for command in "0:${case##*=}" '3:something else'; do
            build 1104,5,Read,/w/b.o,5 1105,5,Write,/w/result,1
            echo "5,1,gen,1100,1110,5,1,gen ${command#*:}" >>processes.csv
            run "-${command%%:*}" iodeps --processes processes.csv files.csv -t problems --declared declared
        done
    done
}

@test "what only git reads needs no declaring, but git hides no other reader" {
    build 5,5,Read,/w/README,1 5,5,Read,/w/y.h,1 6,3,Read,/w/y.h,1
    echo '5,3,git,4,6,5,3,git describe --dirty' >>processes.csv
    database 'app: a.o b.o' 'ld -o $@ $^' 'a.o: a.c x.h' 'cc -c $<' 'b.o: b.c x.h' 'cc -c $<'
    gives -1 'iodeps --processes processes.csv files.csv -t problems --declared declared -c Problem,FileName' Problem,FileName undeclared,/w/y.h
}

@test "an order that only .WAIT gives is not known" {
    build
    database 'all: a.o b.o .WAIT app' '' 'app:' 'ld -o app a.o b.o' 'a.o: a.c x.h' 'cc -c $<' 'b.o: b.c x.h' 'cc -c $<'
    gives -1 'iodeps --processes processes.csv files.csv -t problems --declared declared -c Problem,FileName' Problem,FileName undeclared,/w/{a,b}.o
    says .WAIT
}

@test "the project reaches up to its makefile, and a root on Windows may have either slash" {
    build
    operations files.csv 0,1,Create,/w/Makefile, 1,2,Read,/w/a/a.c,1 2,2,Read,/w/data.txt,1 3,2,Write,/w/a/a.o,1
    gives 'iodeps --processes processes.csv files.csv --where "FileName=*.txt" -c Project' Project 1
    operations files.csv '1,2,Read,C:\W\a.c,1' '2,2,Read,C:\Wide\b.c,1'
    gives 'iodeps --processes processes.csv files.csv --root c:/w -c FileName,Project' FileName,Project 'C:\W\a.c,1' 'C:\Wide\b.c,0'
}

@test "a file is bookkeeping by the program that wrote it, whichever used it first" {
    for rows in 'T1,P,Read,/w/stats,1 T2,C,Write,/w/stats,1' 'T1,P,Read,/w/stats,1 T2,C,Write,/w/P.new,1 T3,C,Rename,/w/P.new, T3,C,NewName,/w/stats,'; do
        read -ra both <<<"$(sed 's/T/1/g; s/P/2/g; s/C,/5,/g' <<<"$rows") $(sed 's/T/2/g; s/P/3/g; s/C,/6,/g' <<<"$rows")"
        build "${both[@]}"
        printf '%s\n' 5,2,ccache,11,19,5,2,ccache 6,3,ccache,21,29,6,3,ccache >>processes.csv
        gives 'iodeps --processes processes.csv files.csv -t edges --where "FileName!=*.o" -q' From,To,FromJob,ToJob,FileName
    done
}
