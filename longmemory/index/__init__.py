"""The tables of the search index. The code that fills and reads them is in `longmemory.search`."""
