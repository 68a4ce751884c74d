"""Coverage-guided fuzzing, outside CI: `python tests/fuzz.py TARGET -max_total_time=600`, with atheris installed.

Each byte picks a fragment of syntax, so that the fuzzer spends its time on structure.
"""

import sys

import atheris

with atheris.instrument_imports(include=["planctl"]):
    from fuzz_targets import TARGETS

if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
