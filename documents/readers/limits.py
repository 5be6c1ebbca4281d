"""What one file may cost."""

MB = 1024 * 1024

FILE_BYTES = 25 * MB
UNPACKED_BYTES = 100 * MB
TEXT_CHARS = 100_000_000
PASSAGES = 200_000
PAGES = 5_000
READING_SECONDS = 60
READING_MEMORY = 1024 * MB

HEADING_CHARS = 200
LABEL_CHARS = 100  # a column name or a key is repeated with each of its values
