# A GitHub Actions workflow: record the build on Windows, gate it on Linux, and post the verdict.
# It has not been run on GitHub. It expects etwpipe's sources in tools/etwpipe, and a baseline from ci-gate.sh accept.
name: I/O gate
on: pull_request

jobs:
  record:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - uses: microsoft/setup-msbuild@v2
      - run: wpr -start tools\etwpipe\share\etwpipe.wprp -filemode
      - run: msbuild -m -nodeReuse:false
      - run: wpr -stop build.etl
      - uses: actions/upload-artifact@v4
        with: {name: trace, path: build.etl}

  gate:
    needs: record
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: trace}
      - run: make -C tools/etwpipe -j 4 setup install PREFIX="$HOME/.local"
      - run: PATH="$HOME/.local/bin:$PATH" "$HOME/.local/share/etwpipe/ci-gate.sh" check io-baseline.csv build.etl
        env:
          UNDER: msbuild.exe
          FAIL: Size>10%,1MiB Size<50%
          FAIL_ROW: Size>50%,5MiB
          POST: gh pr comment ${{ github.event.number }} --body-file -
          GH_TOKEN: ${{ github.token }}
