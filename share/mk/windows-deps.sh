#!/usr/bin/env bash
# Cross-builds the libraries that the Windows tools link statically, from Debian's source packages.
# Usage: windows-deps.sh PREFIX
set -euo pipefail

mkdir -p "$1"
prefix=$(cd "$1" && pwd)
host=x86_64-w64-mingw32
work=$prefix/work
rm -rf "$work"
mkdir -p "$work"/{lists/partial,sources,cache} "$prefix"/{include,lib,licenses}
cd "$work"

# A private copy of the machine's package sources, turned into source-package sources,
# needs no root and leaves the machine's configuration alone.
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.list; do
    [ -f "$file" ] && sed -nE '/debian|ubuntu/s/^deb /deb-src /p' "$file"
done >sources/all.list || true
for file in /etc/apt/sources.list.d/{debian,ubuntu}*.sources; do
    [ -f "$file" ] && sed 's/^Types:.*/Types: deb-src/' "$file" >"sources/${file##*/}"
done
apt=(-qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources"
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)")
apt-get "${apt[@]}" update

# A mirror can list a version that it does not have yet, so older ones are tried in turn.
download() {
    local version
    for version in $(apt-cache "${apt[@]}" showsrc --only-source "$1" | sed -n 's/^Version: //p' | sort -urV); do
        apt-get "${apt[@]}" source --download-only --only-source "$1=$version" >download.log 2>&1 && return
        rm -f "$1"_*
    done
    cat download.log >&2
    echo "cannot download the source package $1" >&2
    return 1
}
for package in libcsv jansson yajl utf8proc expat pcre2 bzip2 xz-utils libzstd libarchive; do
    download "$package"
    dpkg-source -q --no-check -x "$package"_*.dsc "$package" >/dev/null
    cp "$package/debian/copyright" "$prefix/licenses/$package.txt"
done
cp /usr/share/doc/libz-mingw-w64-dev/copyright "$prefix/licenses/zlib.txt"
cp /usr/share/doc/libxxhash-dev/copyright "$prefix/licenses/xxhash.txt"
cp /usr/include/xxhash.h "$prefix/include"

# compile NAME FLAGS SOURCE...: for libraries so plain that their build system is the slow part.
compile() {
    local name=$1 flags
    read -ra flags <<<"$2"
    shift 2
    mkdir "objects-$name"
    realpath "$@" | (cd "objects-$name" && xargs -P "$(nproc)" -n 4 "$host-gcc" -O2 -w "${flags[@]}" -c)
    "$host-ar" rcs "$prefix/lib/lib$name.a" "objects-$name"/*.o
}

# cmake_build DIRECTORY TARGET OPTION...: leaves the result in build-TARGET.
cmake_build() {
    cmake -S "$1" -B "build-$2" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER="$host-gcc" \
        -DCMAKE_RC_COMPILER="$host-windres" -DCMAKE_BUILD_TYPE=MinSizeRel -DBUILD_SHARED_LIBS=OFF \
        -DCMAKE_FIND_ROOT_PATH="/usr/$host" \
        -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY \
        -DCMAKE_C_FLAGS=-w "${@:3}" >"$2.log" 2>&1 &&
        cmake --build "build-$2" --target "$2" -j "$(nproc)" >>"$2.log" 2>&1 && return
    tail -n 30 "$2.log" >&2
    return 1
}

text_libraries() {
    compile csv "" libcsv/libcsv.c
    cp libcsv/csv.h "$prefix/include"
    compile utf8proc -DUTF8PROC_STATIC utf8proc/utf8proc.c
    cp utf8proc/utf8proc.h "$prefix/include"
    mkdir -p "$prefix/include/yajl"
    cp yajl/src/api/yajl_{common,parse,gen}.h "$prefix/include/yajl"
    compile yajl "-I$prefix/include" yajl/src/yajl{,_alloc,_buf,_encode,_lex,_parser}.c
    cmake_build jansson jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_WITHOUT_TESTS=ON -DJANSSON_EXAMPLES=OFF
    cp build-jansson/lib/libjansson.a "$prefix/lib"
    cp build-jansson/include/jansson{,_config}.h "$prefix/include"
    local expat
    expat=$(dirname "$(find expat -name expat_config.h.cmake -not -path '*/.pc/*' | head -n 1)")
    mkdir expat-config
    printf '#define %s\n' "BYTEORDER 1234" "XML_CONTEXT_BYTES 1024" "XML_GE 1" "XML_DTD 1" "XML_NS 1" XML_STATIC \
        >expat-config/expat_config.h
    rm -f "$expat/expat_config.h"
    local random
    random=$(find "$expat/lib" -name random_rand_s.c)
    compile expat "-I$work/expat-config" "$expat"/lib/xml{parse,role,tok}.c ${random:+"$random"}
    cp "$expat"/lib/expat{,_external}.h "$prefix/include"
    cmake_build pcre2 pcre2-8-static -DPCRE2_BUILD_{PCRE2GREP,TESTS}=OFF
    cp build-pcre2-8-static/libpcre2-8.a "$prefix/lib"
    cp build-pcre2-8-static/pcre2.h "$prefix/include"
}

archive_libraries() {
    compile bz2 "" bzip2/{blocksort,huffman,crctable,randtable,compress,decompress,bzlib}.c
    compile zstd -DZSTD_DISABLE_ASM libzstd/lib/{common,decompress}/*.c
    cmake_build xz-utils liblzma
    cp build-liblzma/liblzma.a "$prefix/lib"
    cp -r bzip2/bzlib.h libzstd/lib/zstd{,_errors}.h xz-utils/src/liblzma/api/lzma{,.h} "$prefix/include"
    # libarchive's own configuration takes minutes to find out what is always true of mingw.
    local newer
    newer=$(find libarchive/libarchive -name archive_time.c)
    mkdir archive-config
    {
        printf '#define HAVE_%s 1\n' {ERRNO,STDLIB,STRING,STDINT,INTTYPES,LIMITS,WCHAR,TIME,FCNTL,IO,STDARG,CTYPE}_H \
            {SYS_TYPES,SYS_STAT,UNISTD,LOCALE,PROCESS,DIRECT,WINCRYPT,ZLIB,BZLIB,LZMA,ZSTD}_H LIB{Z,BZ2,LZMA,ZSTD} \
            DECL_{SIZE_MAX,SSIZE_MAX,{,U}INT{32,64,MAX}_MAX,INT{32,64,MAX}_MIN} {,U}INTMAX_T WCHAR_T SETLOCALE MEMMOVE \
            STR{CHR,RCHR,DUP,ERROR} WCS{CMP,CPY,LEN} WMEM{CMP,CPY,MOVE} WCRTOMB MBRTOWC _MKGMTIME{,64} EILSEQ
        printf '#define %s\n' "__LIBARCHIVE_CONFIG_H_INCLUDED 1" "uid_t short" "gid_t short" "id_t short" "SIZEOF_WCHAR_T 2"
    } >archive-config/config.h
    compile archive "-DHAVE_CONFIG_H -DLIBARCHIVE_STATIC -DLZMA_API_STATIC -I$work/archive-config -I$prefix/include" \
        libarchive/libarchive/archive_{acl,check_magic,cryptor,digest,hmac,options,ppmd7,ppmd8,random,rb,util,virtual,windows}.c \
        libarchive/libarchive/archive_{entry{,_sparse,_xattr},string{,_sprintf},read{,_add_passphrase,_set_options}}.c \
        libarchive/libarchive/archive_read_support_{filter_{gzip,bzip2,xz,zstd},format_{zip,cab,7zip,tar,raw,empty}}.c \
        ${newer:+"$newer"}
    cp libarchive/libarchive/archive{,_entry}.h "$prefix/include"
}

text_libraries &
archive_libraries
wait $!
cd "$prefix"
rm -rf "$work"
touch "$prefix/done"
