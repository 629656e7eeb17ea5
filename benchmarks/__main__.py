"""`python -m benchmarks [NAME]...` runs benchmarks, and writes what they print into docs/.

A page asks for a benchmark's tables with `<!-- benchmarks.NAME -->` and `<!-- end -->`.
"""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import DATA

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"<!-- benchmarks\.(\w+) -->\n.*?<!-- end -->", re.DOTALL)
UNTIMED = (
    *("oscar_requests", "matching", "discovery", "freshness", "url_rules", "url_classes"),
    *("forms", "pagination", "price_index"),
)
"""These report no time or memory, so two run at once."""


def pages(docs: Path) -> dict[str, Path]:
    return {name: page for page in docs.rglob("*.md") for name in BLOCK.findall(page.read_text())}


def write(page: Path, name: str, tables: str) -> None:
    def fill(block: re.Match[str]) -> str:
        new = f"<!-- benchmarks.{name} -->\n{tables.strip()}\n<!-- end -->"
        return new if block[1] == name else block[0]

    page.write_text(BLOCK.sub(fill, page.read_text()))


def run(name: str) -> subprocess.CompletedProcess[str]:
    print(f"Running {name}", file=sys.stderr)
    began, line = time.monotonic(), [sys.executable, "-m", f"benchmarks.{name}"]
    done = subprocess.run(line, stdout=subprocess.PIPE, text=True)
    print(f"{done.stdout}\n{name} took {time.monotonic() - began:.0f} s", flush=True)
    return done


def main() -> str | None:
    known = pages(DOCS)
    if unknown := set(sys.argv[1:]) - known.keys():
        return f"There is no benchmark {min(unknown)}. There are: {', '.join(sorted(known))}."
    wanted, failed = sys.argv[1:] or sorted(known), []
    untimed = [name for name in UNTIMED if name in wanted]
    for names, at_once in ((untimed, 2), ([name for name in wanted if name not in UNTIMED], 1)):
        with ThreadPoolExecutor(at_once) as pool:
            for name, done in zip(names, pool.map(run, names), strict=True):
                if done.returncode:
                    failed.append(name)
                else:
                    write(known[name], name, done.stdout)
    hint = "" if DATA.exists() else f" The public data sets are not at {DATA}: set PRICELAKE_DATA."
    return f"These failed, and keep their figures: {', '.join(failed)}.{hint}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
