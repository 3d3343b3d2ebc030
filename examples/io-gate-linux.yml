# A GitHub Actions workflow for a project whose Makefile has the lines of io-gate.mk.
# It has not been run on GitHub. It expects etwpipe's sources in tools/etwpipe. System headers are part of the baseline,
# so make that in the same image.
name: I/O gate
on: pull_request

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: make -C tools/etwpipe -j 4 setup && sudo make -C tools/etwpipe -j 4 install
      - run: make io-check
        env:
          POST: tee -a "$GITHUB_STEP_SUMMARY"
