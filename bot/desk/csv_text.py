"""CSV that a spreadsheet opens without running any of it."""

import csv
from collections.abc import Iterable
from io import StringIO

BYTE_ORDER_MARK = "\ufeff"
"""Starts a file. Without it, Excel misreads Chinese."""


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    lines = StringIO()
    csv.writer(lines, quoting=csv.QUOTE_ALL).writerows(map(_inert, row) for row in rows)
    return lines.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, tuple):
        cell = ", ".join(cell)
    if not isinstance(cell, str):
        return cell
    formula = cell.lstrip().startswith((*"=+-@＝＋－＠",)) or cell[:1] in ("\t", "\r")
    return f"'{cell}" if formula else cell
