"""Sums the bytes read and written in a trace, by file, through libetl. Usage: bytes_by_file.py TRACE..."""
import collections
import ctypes
import os
import sys
from ctypes import c_char_p, c_int64, c_size_t, c_void_p

etl = ctypes.CDLL("libetl.so.0")
etl.etl_table_open.restype = c_void_p
etl.etl_cell_integer.restype = c_int64
etl.etl_cell_text.restype = etl.etl_table_message.restype = etl.etl_table_gap.restype = c_char_p


def strings(*texts: str) -> ctypes.Array:
    return (c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))


error = ctypes.create_string_buffer(256)
table = c_void_p(etl.etl_table_open(b"file", strings(*sys.argv[1:]), strings("columns=FileName,Size"), error, c_size_t(len(error))))
if not table:
    sys.exit(error.value.decode(errors="replace"))
sums: collections.Counter[bytes] = collections.Counter()
while etl.etl_table_next(table):
    if size := etl.etl_cell_integer(table, c_size_t(1)):
        sums[etl.etl_cell_text(table, c_size_t(0))] += size
for name, size in sorted(sums.items()):
    print(size, name.decode())
ETL_DAMAGED = 2
if etl.etl_table_status(table) >= ETL_DAMAGED or etl.etl_table_gap(table, c_size_t(0)):
    sys.exit(etl.etl_table_message(table).decode(errors="replace"))
etl.etl_table_close(table)
