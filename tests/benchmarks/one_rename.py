"""Gives the processor time and the peak memory of `cascade fix` on any project, for one release or several.

    python tests/benchmarks/one_rename.py path/to/project --command cascade --command old/bin/cascade \\
        -- --table raw.orders --rename user_id=customer_id --dialect trino

What follows `--` goes to `fix`. No file is changed.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile

from cascade_action.cli import NEEDS_PERSON

_MEGABYTE = 1024 * (1024 if sys.platform == "darwin" else 1)  # in the unit of `ru_maxrss`


def measure(command):
    with tempfile.TemporaryFile() as output, subprocess.Popen(command, stdout=output) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, NEEDS_PERSON):
            sys.exit(f"{shlex.join(command)} failed")
        output.seek(0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // _MEGABYTE, json.load(output)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project")
    parser.add_argument("--command", action="append", help="default: cascade")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, change = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    for command in options.command or ["cascade"]:
        seconds, megabytes, result = measure([*shlex.split(command), "fix", options.project, *change, "--json"])
        outcome = f"{len(result['changed'])} files edited, {len(result['manual'])} leftovers"
        print(f"{command}: {seconds:.1f} s, {megabytes} MB; {outcome}", flush=True)


if __name__ == "__main__":
    main()
