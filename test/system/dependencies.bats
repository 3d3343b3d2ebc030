#!/usr/bin/env bats
# iodeps on real builds. Each expected problem can be seen with the build tool, as deps_oracle.py does.
# shellcheck disable=SC2016
load ../helpers/common

# makefile FILE LINE...: a line that starts with > is one of a recipe.
makefile() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" | sed 's/^>/\t/' >"$1"
}

sources() {
    echo '#define N 0' >x.h
    table main.c '#include "x.h"' "${1:-}" 'int main(void) { return N; }'
}

record() {
    procwatch -t file --events events.csv -o files.csv -- "$@" >/dev/null
}

make_afresh() {
    LC_ALL=C make -pn "$@" >rules 2>/dev/null || true
    record make "$@"
}

# finds [-STATUS] ROW...: each row is Problem,FileName from the test's folder on.
finds() {
    local status=-$(($# > 0))
    [[ ${1:-} != -* ]] || { status=$1 && shift; }
    gives "$status" 'iodeps --processes events.csv files.csv -t problems --declared rules -c Problem,FileName | sed "s|$(pwd -P)/||"' Problem,FileName "$@"
}

@test "iodeps agrees with make on generated projects" {
    helper deps_oracle make 1 8
}

@test "iodeps agrees with ninja on generated projects" {
    need ninja
    helper deps_oracle ninja 1 8
}

@test "a generated header that only a depfile names is unordered, with make's rules from before the build or after it" {
    sources '#include "gen.h"'
    makefile Makefile 'all: gen.h main.o' 'CFLAGS = -MMD' 'gen.h: ; echo >$@' '-include main.d'
    make_afresh
    finds unordered,gen.h
    LC_ALL=C make -pq >rules
    finds unordered,gen.h
    for rule in 'main.o: gen.h' 'main.o: | gen.h'; do
        makefile Makefile 'all: main.o' 'CFLAGS = -MMD' 'gen.h: ; echo >$@' '-include main.d' "$rule"
        rm main.[od] gen.h
        make_afresh
        finds
        LC_ALL=C make -pq >rules
        finds
    done
}

@test "a depfile counts only if make reads it, and a doubt of that is no verdict" {
    sources
    makefile Makefile 'all: main.o' 'CFLAGS = -MMD'
    make_afresh
    finds undeclared,x.h
    rm main.[od]
    makefile Makefile 'all: main.o' 'CFLAGS = -MMD' 'DEPFILES := $(wildcard *.d)' 'ifneq ($(DEPFILES),)' 'include $(DEPFILES)' endif
    make_afresh
    finds -3
    says 'after the build'
    LC_ALL=C make -pn >>rules
    finds
}

@test "the second of two sub-makes is checked, or else there is no verdict" {
    for folder in one two; do
        mkdir $folder && (cd $folder && sources)
    done
    makefile Makefile 'all:' '>$(MAKE) -C one' '>$(MAKE) -C two'
    makefile one/Makefile 'main.o: x.h'
    makefile two/Makefile 'main.o:'
    LC_ALL=C make -pq >stopped || true
    make_afresh
    finds undeclared,two/x.h
    mv stopped rules
    finds -3
    says 'NO VERDICT: no problems were found, but 1 of 2 steps could not be checked'
}

@test "a sub-make that its parent would not start again hides nothing" {
    mkdir sub && (cd sub && sources)
    makefile Makefile 'sub/main.o: sub/main.c' '>$(MAKE) -C sub'
    makefile sub/Makefile 'main.o: x.h'
    make_afresh
    finds undeclared,sub/x.h
}

@test "a forgotten header is found beside a build folder, and before a touch" {
    mkdir src build && (cd src && sources)
    makefile Makefile 'all: build/main.o build/lint' 'build/%.o: src/%.c ; cc -c $< -o $@' 'build/lint: src/main.c' '>cc -fsyntax-only $<' '>touch $@'
    make_afresh
    finds undeclared,src/x.h undeclared,src/x.h
}

@test "a recipe that runs twice races, also with the rules" {
    echo 1 >a.in
    makefile Makefile 'all: p.c p.h' 'p.c p.h: a.in ; sleep 0.2; cat a.in >p.c; cat a.in >p.h'
    make_afresh -j2
    finds race,p.c race,p.h
}

@test "CMake's makefiles are checked also if the build calls make by another name" {
    need cmake
    sources && ln -s "$(command -v make)" gmake
    table CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(p C)' 'add_library(a main.c)' 'add_executable(b main.c)' 'target_link_libraries(b a)'
    cmake . >/dev/null
    LC_ALL=C make -pnik >rules 2>/dev/null
    record "$PWD/gmake"
    finds
}

@test "a build with nothing to do has no verdict" {
    makefile Makefile 'x: ; echo >$@'
    touch x
    make_afresh
    finds -3
}

@test "FORCE, an archive's members, links, a space in a name and make's own commands are no problem" {
    mkdir real && ln -s real linked && echo 1 | tee VERSION >data
    touch 'my header.h' real/y.h z.h && ln z.h hard.h
    sources $'#include "my header.h"\n#include "linked/y.h"\n#include "hard.h"'
    echo 'int other;' >other.c
    makefile Makefile '.PHONY: all' 'V := $(shell cat VERSION)' 'all: lib.a(main.o) lib.a(other.o) copy' 'FORCE:' '%.o: %.c ; cc -c $<' \
        'main.o: x.h my\ header.h linked/y.h z.h' 'copy: FORCE ; cat data >$@'
    make_afresh
    finds
}

@test "a CMake project has no problems with either generator, until it forgets to order a generated header" {
    need cmake
    need ninja
    sources '#include "gen.h"'
    echo 'int other;' | tee other.c >gen.in
    project() {
        table CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)' 'project(p C)' 'include_directories(${CMAKE_BINARY_DIR})' \
            'add_custom_command(OUTPUT gen.h COMMAND cp ${CMAKE_SOURCE_DIR}/gen.in gen.h DEPENDS gen.in)' 'add_custom_target(gen ALL DEPENDS gen.h)' \
            'add_library(other other.c)' 'add_executable(app main.c)' 'target_link_libraries(app other)' "$@"
    }
    project 'add_dependencies(app gen)'
    cmake -B make >/dev/null && cmake -B ninja -G Ninja >/dev/null
    make_afresh -C make
    finds
    record ninja -C ninja
    { ninja -C ninja -t graph && ninja -C ninja -t deps; } >rules
    finds
    project
    rm -r ninja && cmake -B ninja -G Ninja >/dev/null
    ninja -C ninja gen >/dev/null && sleep 0.02 && touch gen.in
    record ninja -C ninja -j1
    { ninja -C ninja -t graph && ninja -C ninja -t deps; } >rules
    run -3 ninja -C ninja -t missingdeps
    finds unordered,ninja/gen.h
}

@test "a command of ninja's that makes no file is checked by its compdb" {
    need ninja
    echo 1 >data
    table build.ninja 'rule run' '  command = $line' 'build made: run' '  line = cp data made' 'build test: run' '  line = cat made'
    ninja -t graph >rules
    record ninja -j1
    finds undeclared,data
    says 'ninja -t compdb'
    ninja -t compdb >>rules
    gives -1 'iodeps --processes events.csv files.csv -t problems --declared rules -c Problem,Job' Problem,Job 'undeclared,cp data made' 'unordered,cat made'
}

@test "independent compiles through ccache do not need each other" {
    need ccache
    for i in 1 2 3 4 5 6; do echo "int x$i;" >u$i.c; done
    makefile Makefile 'all: u1.o u2.o u3.o u4.o u5.o u6.o' 'CC = ccache cc'
    CCACHE_DIR=$PWD/cache make_afresh
    finds
    gives 'iodeps --processes events.csv files.csv -t edges' From,To,FromJob,ToJob,FileName
}

@test "a step needs the one that made a symbolic link on its way" {
    sources
    mkdir real && mv x.h real && cp /bin/true real/tool
    makefile Makefile 'all: main.o ran' 'CFLAGS = -Ilinked' 'main.o: | linked' 'linked: ; ln -s real $@' 'ran: | linked ; linked/tool'
    record make
    gives 'iodeps --processes events.csv files.csv -t edges -c FromJob,ToJob' FromJob,ToJob 'ln -s real linked,main.c' 'ln -s real linked,linked/tool'
}

@test "of two rules with the same line, a command belongs to the one that make came to" {
    makefile Makefile 'release app:' '>cp made app' 'release: made' 'made: ; echo >$@'
    make_afresh
    finds
}

@test "a header without a recipe passes no edit on, and an include under a false condition reads no depfile" {
    sources '#include "y.h"'
    touch y.h
    makefile Makefile 'main.o: x.h' 'x.h: y.h' 'CFLAGS = -MMD' 'ifeq ($(MAKECMDGOALS),clean)' '-include $(wildcard *.d)' endif
    make_afresh
    finds undeclared,y.h
    rm main.[od] && sed -i s/ifeq/ifneq/ Makefile
    make_afresh
    finds
}

@test "a Python module counts when only its compiled copy is read" {
    echo 'N = 1' >helper.py && echo 'import helper' >gen.py
    python3 -m compileall -q helper.py
    makefile Makefile 'out: gen.py ; python3 gen.py >$@'
    make_afresh
    finds undeclared,helper.py
}

@test "two rules race for one temporary name even in a serial build, but not for a log or make's own response file" {
    makefile Makefile 'all: a b' 'a b:' '>$(file >$@.rsp,1)' '>cat $@.rsp >tmp; mv tmp $@; echo $@ >>build.log'
    make_afresh
    finds race,tmp
}

@test "rules that parallel makes printed are refused, and another build tool is one command of its rule" {
    mkdir sub bin && cp "$(command -v make)" redo
    table bin/redo '#!/bin/sh' "exec $PWD/redo \"\$@\"" && chmod +x bin/redo && PATH=$PWD/bin:$PATH
    makefile Makefile '.PHONY: all one two' 'all: one two' 'one: ; $(MAKE) -C sub' 'two: ; redo -C sub other'
    makefile sub/Makefile 'made other: ; cat Makefile >$@'
    LC_ALL=C make -pn -j2 >parallel
    make_afresh
    finds undeclared,sub/Makefile
    says_nothing
    refuses 'iodeps --processes events.csv files.csv -t problems --declared parallel' -j1
}

@test "a header that the depfile leaves out is undeclared" {
    sources $'#include "my header.h"\n#include <Core>'
    mkdir third && mv x.h third && touch 'my header.h' third/Core
    makefile Makefile 'main.o:' 'CFLAGS = -MMD -isystem third' '-include main.d'
    make_afresh
    finds undeclared,third/Core undeclared,third/x.h
    gives -1 'cd / && iodeps --processes "$OLDPWD"/{events,files}.csv -t problems --declared "$OLDPWD/rules" -c Problem' Problem undeclared undeclared
    rm main.[od] && sed -i s/-MMD/-MD/ Makefile
    make_afresh
    finds
}

@test "the rules that CMake writes during a build are not taken for missing" {
    sources
    touch depend.make
    makefile Makefile 'all:' '>echo main.o: x.h >depend.make' '>$(MAKE) main.o' 'include depend.make'
    make_afresh
    finds -3
    says 'after the build'
    LC_ALL=C make -pn >>rules
    finds
}

@test "an include counts under ifdef if the variable is set, and != is make's own command" {
    sources && echo 1 >VERSION
    for case in CFLAGS: UNSET:undeclared,x.h; do
        rm -f main.[od]
        makefile Makefile 'main.o:' 'V != cat VERSION' 'CFLAGS = -MMD' "ifdef ${case%:*}" '-include $(wildcard *.d)' endif
        make_afresh
        read -ra rows <<<"${case#*:}"
        finds "${rows[@]}"
        says_nothing
    done
}

@test "a sub-make that replaces its shell is known by its folder" {
    for folder in one two; do
        mkdir $folder && (cd $folder && sources) && makefile $folder/Makefile 'main.o: x.h'
    done
    makefile Makefile 'SHELL = /bin/bash' '.PHONY: one' 'all: one two/main.o' 'one: ; cd one && $(MAKE)' 'two/main.o: two/main.c ; cd two && $(MAKE)'
    make_afresh
    finds undeclared,two/x.h
}

@test "make sees that a by-product has changed" {
    echo 1 | tee a.in >side
    makefile Makefile 'all: stamp out' 'stamp: a.in ; cp a.in side; touch $@' 'out: side | stamp ; cat a.in >$@'
    make_afresh
    finds
    sleep 0.02 && echo 2 >a.in && make -s
    cmp a.in out
}

@test "a forced rule runs those that need it, unless it first looks at its target" {
    echo 1 | tee data >version
    makefile Makefile 'out: stamp ; cat data >$@' 'stamp: FORCE ; cat version >$@' FORCE:
    make_afresh
    finds
    rm out stamp && sed -i 's/cat version/cmp -s version $@ || &/' Makefile
    make_afresh
    finds undeclared,data
}

@test "a file that touch makes must be waited for" {
    makefile Makefile 'all: stamp out' 'stamp: ; touch $@' 'out: ; cat stamp >$@'
    make_afresh
    finds undeclared,stamp unordered,stamp
}

@test "rules from after the build cannot show the order of an included file that is no header" {
    sources '#include "gen.txt"'
    makefile Makefile 'all: gen.txt main.o' 'CFLAGS = -MMD' 'gen.txt: ; echo >$@' '-include main.d'
    record make
    LC_ALL=C make -pn >rules
    finds -3
    says 'in a fresh checkout'
}

@test "a file behind a linked folder is known after it is gone" {
    mkdir real && ln -s real linked && echo 1 >real/data
    makefile Makefile 'out: linked/data ; cat $< >$@'
    make_afresh
    rm real/data
    finds
}

# ninja_afresh FILE LINE...: the rule `run` runs $line.
ninja_afresh() {
    table "$1" 'rule run' '  command = $line' "${@:2}"
    record ninja -f "$1"
    for tool in graph deps compdb; do ninja -f "$1" -t $tool; done >rules
}

@test "an alias of ninja's hides nothing, and its logged headers and a command with no output are checked" {
    need ninja
    echo 1 | tee data x.h >y.h
    ninja_afresh build.ninja 'build alias: phony x.h' 'build made: run alias' '  line = cat x.h data >made' \
        'build noted: run' '  deps = msvc' '  line = cat y.h >noted && echo "Note: including file: y.h"' 'build test: run made' '  line = wc made'
    finds undeclared,data
    says_nothing
}

@test "ninja's folder is that of its outputs, or else that of its file" {
    need ninja
    mkdir elsewhere && echo 1 >data
    ninja_afresh elsewhere/build.ninja 'build made: run data' '  line = cp data made'
    finds
    ninja_afresh build.ninja "build $(pwd -P)/other: run data" '  line = cp data other'
    finds
}

@test "a depfile that names another target is not trusted" {
    mkdir sub && (cd sub && sources)
    makefile Makefile 'sub/main.o: sub/main.c ; cd sub && cc -MMD -c main.c' '-include sub/main.d'
    make_afresh
    finds -3
    LC_ALL=C make -pnk >>rules || true
    finds undeclared,sub/x.h
}

@test "a real recording that was sorted by Type, FileName or Size does not pass" {
    sources '#include "gen.h"'
    makefile Makefile 'all: gen.h main.o' 'CFLAGS = -MMD' 'gen.h: ; echo >$@.tmp && mv $@.tmp $@' '-include main.d'
    make_afresh
    finds unordered,gen.h
    mv files.csv recorded.csv
    for column in 6 7 9; do
        { head -1 recorded.csv && sed 1d recorded.csv | sort -st , -k $column,$column; } >files.csv
        run ! --separate-stderr iodeps --processes events.csv files.csv -t problems --declared rules
        says 'as if the table was sorted'
    done
}
