from tqdm import tqdm

tqdm.monitor_interval = 0  # Its thread would outlive the bar, and the server forks afterwards.


def progress_bar(task: str, total: int, unit: str) -> tqdm:
    return tqdm(desc=task, total=total, unit=f" {unit}", mininterval=1)
