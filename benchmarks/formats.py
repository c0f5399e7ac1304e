"""Data in each of the file formats that kusari reads."""

import io
import json
import zipfile
from collections.abc import Iterable

import numpy as np

from benchmarks.problem import Values

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def to_json(values: Values) -> str:
    arrays = {name: np.ma.masked_invalid(np.asarray(x) * 1) for name, x in values.items()}
    return json.dumps({name: array.tolist() for name, array in arrays.items()}) + "\n"


def to_r_dump(values: Values) -> str:
    return "".join(f'"{name}" <- {_r_value(x, "F", "")}\n' for name, x in values.items())


def to_winbugs(values: Values) -> str:
    members = (f"{name} = {_r_value(x, 'C', '.Data = ')}" for name, x in values.items())
    return f"list({', '.join(members)})\n"


def to_csv(values: Values) -> str:
    """The vectors and matrices as a table. Scalars are left out."""
    names, rows = _table(values)
    return "\n".join(map(",".join, [[f'"{name}"' for name in names], *rows])) + "\n"


def to_xlsx(values: Values) -> bytes:
    """The same table, as the least that makes a workbook."""
    names, rows = _table(values)
    head = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in names)
    body = "".join(f"<row><c><v>{'</v></c><c><v>'.join(row)}</v></c></row>" for row in rows)
    link = f'<Relationships><Relationship Id="a" Type="{_OFFICE}/%s" Target="%s"/></Relationships>'
    sheets = '<sheets><sheet name="data" sheetId="1" r:id="a"/></sheets>'
    parts = {
        "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link % ("worksheet", "sheet.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{_OFFICE}">{sheets}</workbook>',
        "xl/sheet.xml": f"<worksheet><sheetData><row>{head}</row>{body}</sheetData></worksheet>",
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as book:
        for path, text in parts.items():
            book.writestr(path, text)
    return file.getvalue()


def _spelt(numbers: np.ndarray) -> list[str]:
    words = map(repr, numbers.astype(float).tolist())
    return ["NA" if word == "nan" else word.removesuffix(".0") for word in words]


def _r_value(value: object, order: str, label: str) -> str:
    array = np.asarray(value)
    text = f"c({', '.join(_spelt(array.ravel(order)))})"
    return f"structure({label}{text}, .Dim = c{array.shape})" if array.ndim > 1 else text


def _table(values: Values) -> tuple[list[str], Iterable[tuple[str, ...]]]:
    columns = {}
    for name, value in values.items():
        array = np.asarray(value)
        if array.ndim == 1:
            columns[name] = array
        elif array.ndim == 2:
            columns |= {f"{name}[,{j}]": column for j, column in enumerate(array.T, 1)}
    return list(columns), zip(*map(_spelt, columns.values()), strict=True)
