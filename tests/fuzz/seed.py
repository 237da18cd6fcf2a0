"""Writes the script of every end-to-end case to a folder, as the fuzzer's first corpus: seed.py FOLDER"""

import re
import sys
from pathlib import Path

SCRIPT = re.compile(r"^-- script.*\n((?:(?!-- |## ).*\n)*)", re.MULTILINE)
# The fuzzer's data root has none of the cases' files. A pattern compiles whatever it matches.
INPUT = re.compile(r'FROM "[^"{]*"')


def main() -> None:
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for path in sorted((Path(__file__).parents[1] / "e2e" / "cases").glob("*.txt")):
        shared, *cases = path.read_text("utf-8").split("\n## ")
        for number, case in enumerate(cases):
            script = "".join(SCRIPT.findall(f"{shared}\n{case}\n"))
            if "\n-- flow\n" in f"\n{shared}\n{case}":
                script = f"--DataXQuery--\n{script}"
            (corpus / f"{path.stem}-{number}.usql").write_text(INPUT.sub('FROM "{*}"', script), "utf-8")


main()
