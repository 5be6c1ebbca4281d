"""A sentence-transformers model behind OpenAI's embeddings route, on loopback.

    python benchmarks/embedding_service.py PORT CACHE_FILE

It needs torch and transformers, and nothing of LongMemory. A request's `model` names a model on
Hugging Face that takes the mean of its tokens. Vectors are kept in the cache, by model and text.
"""

import json
import sqlite3
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

BATCH = 8


@cache
def load(name: str) -> tuple[Any, Any, int]:
    """The tokenizer, the model, and the tokens that its makers cut a text to."""
    config = json.loads(Path(hf_hub_download(name, "sentence_bert_config.json")).read_text())
    model = AutoModel.from_pretrained(name, dtype=torch.bfloat16)
    return AutoTokenizer.from_pretrained(name), model.eval(), config["max_seq_length"]


@torch.inference_mode()
def encode(name: str, texts: list[str]) -> np.ndarray:
    tokenizer, model, limit = load(name)
    tokens = tokenizer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")
    states = model(**tokens).last_hidden_state.float() * tokens["attention_mask"][..., None]
    return torch.nn.functional.normalize(states.sum(dim=1)).numpy()


class Vectors:
    def __init__(self, file: str) -> None:
        self.lock = threading.Lock()
        self.db = sqlite3.connect(file, timeout=60, check_same_thread=False)
        self.db.execute("CREATE TABLE IF NOT EXISTS v (model, text, v, PRIMARY KEY (model, text))")

    def of(self, name: str, texts: list[str]) -> list[np.ndarray]:
        with self.lock:
            missing = sorted({text for text in texts if self.kept(name, text) is None}, key=len)
            for at in range(0, len(missing), BATCH):
                some = missing[at : at + BATCH]
                rows = zip(some, map(np.ndarray.tobytes, encode(name, some)), strict=True)
                with self.db:
                    insert = "INSERT OR IGNORE INTO v VALUES (?, ?, ?)"
                    self.db.executemany(insert, [(name, *row) for row in rows])
            return [self.kept(name, text) for text in texts]

    def kept(self, name: str, text: str) -> Any:
        select = "SELECT v FROM v WHERE model = ? AND text = ?"
        row = self.db.execute(select, (name, text)).fetchone()
        return row and np.frombuffer(row[0], np.float32)


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        found = self.server.vectors.of(request["model"], request["input"])
        data = [{"index": n, "embedding": vector.tolist()} for n, vector in enumerate(found)]
        body = json.dumps({"object": "list", "model": request["model"], "data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        pass


if __name__ == "__main__":
    torch.set_num_threads(1)
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
        server.vectors = Vectors(sys.argv[2])
        print("Ready", flush=True)
        server.serve_forever()
