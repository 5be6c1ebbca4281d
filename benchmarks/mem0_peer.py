"""Serve mem0 on loopback, with no LLM, behind routes shaped like LongMemory's.

Install (Python 3.11):
    python -m venv v && v/bin/pip install torch==2.13.0
    v/bin/pip install 'mem0ai[nlp]==2.2.1' sentence-transformers fastembed fastapi uvicorn
    micromamba create -y -p ./sm -c conda-forge --no-deps spacy-model-en_core_web_sm
    cp -r sm/en_core_web_sm* v/lib/python3.11/site-packages/
Run:
    v/bin/python benchmarks/mem0_peer.py PORT DATA_DIR [--bm25-dir DIR] [--rerank]
    MEM0_PORT=PORT make bench DATA=folder ARGS='context recall speed'
"""

import argparse
import os
from pathlib import Path
from threading import Lock
from typing import Any

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


class Note(BaseModel):
    text: str
    occurred_at: str | None = None


class Save(BaseModel):
    user_id: str
    memories: list[Note]


class Search(BaseModel):
    user_id: str
    query: str
    memories: int = 20


def open_memory(data: Path, bm25_dir: Path | None, rerank: bool) -> Any:
    """Open mem0 with hybrid search on; stop rather than measure a weakened peer."""
    data.mkdir(parents=True, exist_ok=True)
    # mem0 and onnxruntime read these on import, hence the late imports.
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(data))
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
    import spacy
    from fastembed import SparseTextEmbedding
    from mem0 import Memory

    if not spacy.util.is_package("en_core_web_sm"):  # mem0 would download it
        raise SystemExit("Install spaCy's en_core_web_sm first (see --help).")
    store = {"path": str(data / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
    config: dict[str, Any] = {
        "embedder": {"provider": "huggingface", "config": {"model": EMBEDDER}},
        "vector_store": {"provider": "qdrant", "config": store},
        # mem0 always builds an LLM client; with infer=False it never calls it.
        "llm": {"provider": "openai", "config": {"api_key": "unused"}},
        "history_db_path": str(data / "history.db"),
    }
    if rerank:
        config["reranker"] = {"provider": "sentence_transformer", "config": {"model": RERANKER}}
    memory = Memory.from_config(config)
    # The encoder mem0 loads lazily, loaded here because mem0 only warns if that fails.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(bm25_dir) if bm25_dir else None
    )
    return memory


def build_app(memory: Any, rerank: bool) -> FastAPI:
    app = FastAPI()
    lock = Lock()  # embedded Qdrant is not thread-safe

    @app.post("/v1/memories")
    def save(body: Save) -> dict[str, list[dict[str, str]]]:
        stored = []
        for note in body.memories:
            metadata = {"created_at": note.occurred_at} if note.occurred_at else None
            with lock:
                added = memory.add(note.text, user_id=body.user_id, metadata=metadata, infer=False)
            stored.append({"path": added["results"][0]["id"]})
        return {"stored": stored}

    @app.post("/v1/search")
    def search(body: Search) -> dict[str, Any]:
        filters = {"user_id": body.user_id}
        with lock:
            found = memory.search(
                body.query, filters=filters, top_k=body.memories, threshold=0.0, rerank=rerank
            )
        results = found["results"]
        return {
            "memories": [{"path": m["id"], "text": m["memory"]} for m in results],
            "context": "\n".join(f"- [{m['created_at'][:10]}] {m['memory']}" for m in results),
        }

    return app


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("port", type=int)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--bm25-dir", type=Path, help="folder with stop words (english.txt), instead of the hub's"
    )
    parser.add_argument("--rerank", action="store_true", help="use mem0's cross-encoder reranker")
    args = parser.parse_args()
    app = build_app(open_memory(args.data, args.bm25_dir, args.rerank), args.rerank)
    uvicorn.run(app, host="127.0.0.1", port=args.port, log_level="warning")


if __name__ == "__main__":
    main()
