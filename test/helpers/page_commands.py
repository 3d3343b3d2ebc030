"""page_commands.py PAGE...: runs each command that a page shows, and compares its output with what stands under it."""
import html
import re
import subprocess
import sys


def cells(fragment):
    return re.findall(r"<t[dh][^>]*>[^<]*", fragment)


for page in sys.argv[1:]:
    shown = re.findall(r'<pre>(.*?)</pre><div class="result">\n(.*?)</div>\n(?=<(?:pre|h\d|div class="result"|p[ >]|/details>\n(?:<h2|<script|<details class)|script))',
                       open(page, encoding="utf-8").read(), re.S)
    assert len(shown) > 5, page
    for command, result in shown:
        command = re.sub(" -f table$", " -f page", html.unescape(command))
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, encoding="utf-8", check=False)
        assert done.returncode in (0, command.startswith("tsdiff")), (command, done.stderr)
        if result.startswith("<svg"):
            assert done.stdout.startswith(result[:result.index("</svg>")]), command
        elif result.startswith('<div class="tree">'):
            assert done.stdout.split("</summary>")[:-1] == result.split("</summary>")[:-1], command
        else:
            assert cells(done.stdout) == cells(result) != [], (command, cells(done.stdout)[:12], cells(result)[:12])
