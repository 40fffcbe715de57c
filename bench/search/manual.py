"""Make a test of titles from the PostgreSQL manual, as Debian's postgresql-doc installs it.

usage: manual.py HTML_FOLDER

It writes pages.jsonl, and titles.txt and titles-qrels.txt, which ask for each SQL command's page by its title.
"""

import html
import json
import re
import sys
from pathlib import Path


def plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def main(folder: str) -> None:
    with open("pages.jsonl", "w") as pages, open("titles.txt", "w") as titles, open("titles-qrels.txt", "w") as qrels:
        for path in sorted(Path(folder).glob("*.html")):
            head, _, body = path.read_text(encoding="utf-8").partition("</head>")
            title = plain(head)
            print(json.dumps({"id": path.stem, "title": title, "text": plain(body)}), file=pages)
            if path.stem.startswith("sql-") and title.isupper():
                print(path.stem, title, sep="\t", file=titles)
                print(path.stem, 0, path.stem, 1, file=qrels)


if __name__ == "__main__":
    main(*sys.argv[1:])
