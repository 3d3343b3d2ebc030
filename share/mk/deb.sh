#!/usr/bin/env bash
# Usage: deb.sh STAGED_FILES VERSION OUTPUT_FOLDER
set -euo pipefail
umask 022

stage=$(realpath "$1") version=$2
architecture=$(dpkg --print-architecture)
programs=("$stage"/usr/bin/* "$stage"/usr/lib/*/libetl.so."$version")
strip --strip-unneeded "${programs[@]}"
strip --strip-debug "$stage"/usr/lib/*/libetl.a
gzip -9n "$stage"/usr/share/man/man*/*
install -Dm 644 LICENSE "$stage/usr/share/doc/etwpipe/copyright"

# dpkg-shlibdeps works only in what looks like a source package.
mkdir -p "$stage"/{debian,DEBIAN}
touch "$stage/debian/control"
libraries=$(cd "$stage" && dpkg-shlibdeps -O "${programs[@]}" 2>/dev/null | sed 's/^shlibs:Depends=//')
rm -r "$stage/debian"

cat >"$stage/DEBIAN/control" <<END
Package: etwpipe
Version: $version
Architecture: $architecture
Maintainer: The etwpipe project
Depends: $libraries
Suggests: make
Section: devel
Priority: optional
Description: filters that read Windows ETW traces
 Who started what, how long it lived, who read and wrote which file, and
 what changed between two builds, as CSV in a shell pipeline.
END
echo "activate-noawait ldconfig" >"$stage/DEBIAN/triggers"
chmod -R u=rwX,go=rX "$stage"
dpkg-deb --root-owner-group -Zgzip --build "$stage" "$3/etwpipe_${version}_$architecture.deb"
