"""Write the shipped word vectors from an unpacked WordLlama 0.4.0.post1 wheel.

    python -m training.word_vectors FOLDER

The package has no wheels for some of our platforms, and we need only these two files of it.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from longmemory.search.text.vectors import FILES


def main(package: Path) -> None:
    table = load_file(package / "weights/l2_supercat_256.safetensors")["embedding.weight"]
    scales = np.abs(table, dtype=np.float32).max(axis=1, keepdims=True) / 127
    rows = np.rint(table / scales).astype(np.int8)
    np.savez_compressed(FILES / "vectors.npz", rows=rows, scales=scales)
    tokenizer = (package / "tokenizers/l2_supercat_tokenizer_config.json").read_bytes()
    (FILES / "tokenizer.json.gz").write_bytes(gzip.compress(tokenizer, mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1], "wordllama"))
