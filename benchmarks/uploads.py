"""Large uploads, and saves during twenty of them."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from benchmarks.documents import Prose
from benchmarks.harness import Client, load, serving

MB = 1_000_000
AT_ONCE = 20


def run(data: Path) -> None:
    prose = Prose(load(data / "passages/xquad-en.json.gz"))
    for name, text in {"25 MB.txt": prose.write(25 * MB), "20 MB.csv": orders(prose)}.items():
        with serving() as server:
            seconds = Client(server.port).seconds(
                "POST", "/v1/documents", {"name": name, "text": text}
            )
            print(f"Upload of {name}: {seconds:.1f} s", flush=True)
    with serving() as server:
        save_during_uploads(server.port, [prose.write(MB) for _ in range(AT_ONCE)])


def orders(prose: Prose) -> str:
    """A table in which most numbers occur once."""
    pick, words = random.Random(0), [w for w in prose.write(MB).split() if w.isalpha()]
    rows, size = ["order,date,customer,product,quantity,price,note"], 0
    while size < 20 * MB:
        day = f"2025-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}"
        customer, product, note = (" ".join(pick.choices(words, k=k)) for k in (2, 2, 4))
        amounts = f"{pick.randint(1, 40)},{pick.random() * 500:.2f}"
        rows.append(f"ORD-{len(rows):07},{day},{customer},{product},{amounts},{note}")
        size += len(rows[-1]) + 1
    return "\n".join(rows)


def save_during_uploads(port: int, texts: list[str]) -> None:
    client, times = Client(port), []

    def save() -> float:
        memory = {"user_id": "bob", "memories": [f"Drank tea {time.monotonic()} times"]}
        return client.seconds("POST", "/v1/memories", memory) * 1e3

    alone = median(save() for _ in range(50))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        bodies = ({"name": f"{number}.txt", "text": text} for number, text in enumerate(texts))
        uploads = [pool.submit(Client(port).post, "/v1/documents", body) for body in bodies]
        while not all(upload.done() for upload in uploads):
            times.append(save())
            time.sleep(0.05)
    passages = sum(upload.result()["documents"][0]["passages"] for upload in uploads)
    print(
        f"A save during {AT_ONCE} uploads of {passages:,} passages in all: {median(times):.0f} ms, "
        f"p95 {quantiles(times, n=20)[-1]:.0f} ms (alone {alone:.0f} ms)"
    )
