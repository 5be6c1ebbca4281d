"""Whether a customer's own wording finds the right help article, and an unrelated message none.

The handbooks in `handbooks/` are model-written and model-labelled: each article is followed by
messages that it answers. More come from `DATA/help/*.json.gz`.
"""

from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import Client, load, serving

HANDBOOKS = Path(__file__).with_name("handbooks")


def run(data: Path) -> None:
    with serving(LM_WORKERS="1") as server:
        client = Client(server.port)
        for name, handbook in handbooks(data).items():
            for document in handbook["documents"]:
                client.post("/v1/documents", document | {"knowledge_base": name})
            print(f"{name}: {judge(client, [name], handbook)}", flush=True)


def handbooks(data: Path) -> dict[str, Any]:
    others = {path.name.split(".")[0]: load(path) for path in data.glob("help/*.json.gz")}
    return others | {name: read_handbook(name) for name in ("staff", "shop", "broadband")}


def read_handbook(name: str) -> dict[str, Any]:
    documents, questions = [], []
    for number, article in enumerate((HANDBOOKS / f"{name}.txt").read_text().split("# ")[1:]):
        text, *messages = article.strip().split("\n? ")
        documents.append({"name": f"article-{number}.md", "text": f"# {text}"})
        questions += [{"text": each, "document": f"article-{number}.md"} for each in messages]
    unrelated = (HANDBOOKS / "unrelated.txt").read_text().splitlines()
    return {"documents": documents, "questions": questions, "unrelated": unrelated}


def judge(client: Client, knowledge_bases: list[str], handbook: Any) -> str:
    def names(query: str) -> list[str]:
        answer = client.post("/v1/search", {"query": query, "knowledge_bases": knowledge_bases})
        return [passage["name"] for passage in answer["documents"]]

    found = [(each["document"], names(each["text"])) for each in handbook["questions"]]
    first = mean(got[:1] == [right] for right, got in found)
    top = mean(right in got for right, got in found)
    quiet = mean(not names(text) for text in handbook["unrelated"])
    return f"first {first:.1%}, top 5 {top:.1%}, quiet {quiet:.1%}"
