"""Holds the gate against the clean build of random projects whose steps are no compiles.

Usage: step_oracle.py FIRST_SEED COUNT. An edit is built both from clean and incrementally. The truth is the clean
build's bytes, which are added up here.
"""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

LIMIT = 10
# A skipped step's share of a row is an estimate, so a rise this close to the limit may go either way.
MARGIN = 3
KINDS = ('stamp', 'test', 'pipe', 'generator', 'script')


def processes(kind, name, inputs, files):
    """Each is a program and its operations."""
    reads = [('Read', path, files[path]) for path in inputs]
    size = sum(files[path] for path in inputs)
    libc = ('Read', '/usr/lib/libc.so', 100)
    if kind == 'stamp':
        return [('sh', [libc]), ('grep', [libc, *reads]), ('touch', [libc])]
    if kind == 'test':
        return [('sh', [libc]), ('python', [('Read', '/usr/lib/os.py', 4000), *reads]), ('touch', [libc])]
    if kind == 'pipe':
        return [('sh', [libc]), ('cat', [libc, *reads]), ('gzip', [libc, ('Write', f'/w/out/{name}.gz', size // 4)])]
    return [('gen', [libc, *reads, ('Write', f'/w/out/{name}.txt', size)])]


def build(steps, files, wanted):
    """The steps of the kind "script" are one process, which runs in every build."""
    result, of_script = [('make', [('Read', '/w/Makefile', 100)])], []
    for name, (kind, inputs) in steps.items():
        if name in wanted and kind == 'script':
            of_script += processes(kind, name, inputs, files)[0][1][1:]
        elif name in wanted:
            result += processes(kind, name, inputs, files)
    return [*result, ('node', [('Read', '/usr/lib/libc.so', 100), *of_script])]


def total(build_processes):
    return sum(size for _, operations in build_processes for _, _, size in operations)


def summary(build_processes, path):
    rows = ['Time,Pid,Tid,ImageName,Instance,Type,FileName,Offset,Size,IODuration,Paging']
    for number, (program, operations) in enumerate(build_processes, 1):
        rows += [f'{number},{number},{number},{program},{number},{kind},{file},0,{size},0,0' for kind, file, size in operations]
    subprocess.run(['iosum', '-q', '--gate', '-o', path], input='\n'.join(rows) + '\n', text=True, check=True)
    return path


def add_step(rng, steps, files, kind):
    name = f's{len(files)}'
    files[f'/w/in/{name}.dat'] = rng.randrange(1000, 20000)
    steps[name] = (kind, [f'/w/in/{name}.dat'] + (['/w/in/common.dat'] if rng.random() < 0.5 else []))


def edit(rng, steps, files):
    steps, files = dict(steps), dict(files)
    name = rng.choice(sorted(steps))
    kind, inputs = steps[name]
    what = rng.choice(('none', 'grow', 'grow common', 'add steps', 'add input', 'remove step', 'read common'))
    if what == 'grow':
        files[inputs[0]] += rng.randrange(1, 40000)
    elif what == 'grow common':
        files['/w/in/common.dat'] += rng.randrange(1, 9000)
    elif what == 'add steps':
        for _ in range(rng.randrange(1, 5)):
            add_step(rng, steps, files, kind)
    elif what == 'add input':
        files['/w/in/new.dat'] = rng.randrange(1000, 40000)
        steps[name] = (kind, [*inputs, '/w/in/new.dat'])
    elif what == 'read common':
        steps[name] = (kind, [*inputs, '/w/in/common.dat'])
    elif what == 'remove step':
        del steps[name]
    return what, steps, files


def faults_of(seed, folder):
    rng = random.Random(seed)
    steps, files = {}, {'/w/in/common.dat': rng.randrange(1000, 20000)}
    kinds = rng.sample(KINDS, rng.randrange(1, 4))
    for _ in range(rng.randrange(3, 12)):
        add_step(rng, steps, files, rng.choice(kinds))
    what, new_steps, new_files = edit(rng, steps, files)
    stale = {name for name, step in new_steps.items()
             if step != steps.get(name) or any(new_files[path] != files.get(path) for path in step[1])}
    old, clean = build(steps, files, steps), build(new_steps, new_files, new_steps)
    rise = 100 * (total(clean) - total(old)) / total(old)
    baseline = summary(old, folder / 'old.csv')
    for way, new in ('clean', clean), ('incremental', build(new_steps, new_files, stale)):
        command = ['tsdiff', '-q', '--partial', f'--fail=Size>{LIMIT}%', baseline, summary(new, folder / 'new.csv')]
        status = subprocess.run(command, capture_output=True, check=False).returncode
        # A removed step looks like a skipped one, so it may have no verdict.
        if what == 'none' or (way == 'clean' and what != 'remove step'):
            is_right = status == (rise > LIMIT)
        else:
            is_right = (status != 0 or rise < LIMIT + MARGIN) and (status != 1 or rise > LIMIT)
        if not is_right:
            yield f'seed {seed}: {what} in {kinds} rises by {rise:.1f}%, and the {way} build exits {status}'


def main():
    first, count = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        faults = [fault for seed in range(first, first + count) for fault in faults_of(seed, Path(folder))]
    print(*faults, f'{len(faults)} wrong verdicts on {count} projects', sep='\n')
    sys.exit(bool(faults))


main()
