#!/usr/bin/env bats
# The promises of the releases. The first, commit 7989c54, wrote everything in release/ but corrections.sed and replay.sh:
# the traces, the saved baselines, the rule file, the C example and the transcript. The second, 4a1413f, wrote
# release/second: a transcript, and what its report and ci-gate.sh saved. Never make them again.
load helpers/common

@test "the first release's pipelines, baselines, rule file and C example give what they gave" {
    cp -r "$ROOT"/test/release/* .
    "${CC:-cc}" ${SANITIZED:+-fsanitize=address,undefined} -I"$ROOT/lib" list-events.c -o list-events \
        -L"$BUILD_DIR/lib" -Wl,-rpath,"$BUILD_DIR/lib" -letl
    sed -Ef corrections.sed transcript.txt >expected.txt
    ./replay.sh expected.txt >actual.txt
    diff expected.txt actual.txt
}

@test "the second release's tools, baselines, settings and history give what they gave" {
    cp -r "$ROOT"/test/release/{*.xz,second/*} "$DATA"/* "$FAULTS"/gate/{lost,base} .
    SHARE=$ROOT/share "$ROOT/test/release/replay.sh" transcript.txt >actual.txt
    diff transcript.txt actual.txt
}
