"""mutate.py FOLDER [PATTERN]: flips each `if` of the code that gives verdicts, and lists those that no test misses.

The code is built once, with every condition behind a switch that the environment sets. A first round notes which tests
reach which conditions, so a flipped one needs only those tests, quickest first, until one fails. PATTERN chooses among
places like lib/build/jobs.c:12. A place in FOLDER/caught.txt is not tried again; delete the folder after changing lib.
A condition that only saves time or memory has the comment /* changes no result */, and is not tried.
"""
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["lib/filter/diff", "lib/filter/deps", "lib/build"]
TESTS = ["tsdiff", "gate", "gaps", "verdicts", "steps", "saved_files", "causes", "data_flow", "release", "report", "iosum", "system/dependencies"]
SWITCH = r"""
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
bool mutate(int place, bool condition);
bool mutate(int place, bool condition)
{
    static int flipped;
    static bool is_noted[4096];
    if (!flipped)
        flipped = atoi(getenv("MUTANT"));
    FILE *log = flipped < 0 && !is_noted[place] ? fopen(getenv("MUTANT_LOG"), "a") : NULL;
    if (log) {
        is_noted[place] = true;
        fprintf(log, "%d\n", place);
        fclose(log);
    }
    return condition != (place == flipped);
}
"""


def with_switches(source, places):
    text, pieces, done, depths = source.read_text(), ["_Bool mutate(int, _Bool);\n"], 0, []
    for token in re.finditer(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\bif \(|[()]""", text, re.S):
        addition = ""
        if token[0] == "if (":
            line = text.count("\n", 0, token.start())
            places.append((f"{source.relative_to(ROOT)}:{line + 1}", text.split("\n")[line].strip()))
            addition = f"mutate({len(places)}, "
        if token[0] in ("if (", "("):
            depths.append(bool(addition))
        elif token[0] == ")" and depths.pop():
            addition = ")"
        pieces += [text[done:token.end()], addition]
        done = token.end()
    return "".join(pieces) + text[done:]


def build(work):
    places, texts = [], {}
    for source in sorted(path for folder in FOLDERS for path in (ROOT / folder).glob("*.c")):
        texts[source.relative_to(ROOT)] = with_switches(source, places)
    if not (work / "build/examples/mktrace").exists():
        for part in "lib", "bin", "share", "examples", "man":
            shutil.copytree(ROOT / part, work / part, dirs_exist_ok=True)
        shutil.copy(ROOT / "Makefile", work)
        for path, text in {**texts, "lib/base/mutate.c": SWITCH}.items():
            (work / path).write_text(text)
        subprocess.run(["make", "-sC", work, f"-j{os.cpu_count()}", "CFLAGS=-O0 -w"], check=True, stdout=subprocess.DEVNULL)
    return places


def passes(work, test, limit, **variables):
    file, name = test
    environment = {**os.environ, **variables, "BUILD_DIR": f"{work}/build", "ETWPIPE_TEST_CACHE": str(work),
                   "PATH": f"{work}/build/bin:{work}/build/examples:{os.environ['PATH']}"}
    pattern = re.sub(r"[^\w ]", ".", name)
    with subprocess.Popen(["prlimit", "--as=4000000000", "--fsize=500000000", "bats", "-f", f"^{pattern}$", file], env=environment,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True) as run:
        try:
            return run.wait(limit) == 0
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)
            return False


def survey(work, test):
    """How long a test takes, and the places that it reaches."""
    log = work / "reached" / re.sub(r"\W", "_", test[1])[:200]
    if not log.exists():
        draft, began = log.with_suffix(".draft"), time.monotonic()
        draft.write_text("")
        assert passes(work, test, 600, MUTANT="-1", MUTANT_LOG=str(draft)), f"fails with nothing flipped: {test}"
        log.write_text(f"{time.monotonic() - began}\n" + draft.read_text())
    seconds, *reached = log.read_text().split()
    return float(seconds), test, set(map(int, reached))


def main():
    work = Path(sys.argv[1]).resolve()
    (work / "reached").mkdir(parents=True, exist_ok=True)
    places = build(work)
    files = [ROOT / "test" / f"{name}.bats" for name in TESTS]
    tests = [(file, name) for file in files for name in re.findall(r'^@test "(.*)" \{', file.read_text(), re.M)]
    subprocess.run([sys.executable, "-B", ROOT / "test/helpers/scenarios.py", work / "crafted"], check=False, stderr=subprocess.DEVNULL)
    caught = work / "caught.txt"
    known = set(caught.read_text().split()) if caught.exists() else set()
    chosen = [number for number, (place, line) in enumerate(places, 1)
              if re.search("".join(sys.argv[2:]), place) and "/* changes no result */" not in line]

    def survives(number):
        place, line = places[number - 1]
        if place in known:
            return False
        reaching = [(seconds, test) for seconds, test, reached in surveyed if number in reached]
        if all(passes(work, test, 5 + 4 * seconds, MUTANT=str(number)) for seconds, test in reaching):
            print(f"{place}: {'survives' if reaching else 'is never reached'}: {line}", flush=True)
            return True
        with caught.open("a") as file:
            print(place, file=file)
        return False

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        surveyed = sorted(pool.map(lambda test: survey(work, test), tests), key=lambda entry: entry[0])
        survivors = sum(pool.map(survives, chosen))
    print(f"{survivors} of {len(chosen)} conditions survive")
    sys.exit(survivors > 0)


if __name__ == "__main__":
    main()
