#!/usr/bin/env bats
# The promises of the first release, commit 7989c54, which wrote everything in release/ but corrections.sed and
# replay.sh: the traces, the saved baselines, the rule file, the C example and the transcript. Never make them again.
load helpers/common

@test "the first release's pipelines, baselines, rule file and C example give what they gave" {
    cp "$ROOT"/test/release/* .
    "${CC:-cc}" ${SANITIZED:+-fsanitize=address,undefined} -I"$ROOT/lib" list-events.c -o list-events \
        -L"$BUILD_DIR/lib" -Wl,-rpath,"$BUILD_DIR/lib" -letl
    sed -Ef corrections.sed transcript.txt >expected.txt
    ./replay.sh expected.txt >actual.txt
    diff expected.txt actual.txt
}
