"""A memory server for AI apps."""

import os

# A search's matrices are small, so BLAS threads only fight the other workers. NumPy reads these
# when it is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
