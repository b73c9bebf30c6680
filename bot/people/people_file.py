"""Reads the optional `people` file, which ties one person's accounts together."""

import logging
import re
import unicodedata
from dataclasses import dataclass

from config.base import Platform, platform_settings
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.document import Unreadable
from knowledge.readers.tables import Sheet, read_sheets

log = logging.getLogger(__name__)

# What a column may be called, once its spaces and marks are gone.
_COLUMNS = {
    "email": r"(work|company|business|primary|user|employee)?e?mail(address)?"
    r"|(工作|企业|公司|电子)?(邮箱|邮件)(地址)?",
    **{str(name): platform.column_pattern for name, platform in platform_settings().items()},
    "employee_number": r"(employee|emp|staff|personnel|worker)(number|num|no|id|code)|employee"
    r"|(员工)?工号|员工(编号|号|id)",
    "office": r"office(location)?|(work)?location|site|办公(室|地点|地)|工作(地点|地|城市)",
}
_NO_VALUE = re.compile(r"\W*|#?n\.?/?a\.?|none|null|tb[ad]|unknown|无|暂无|没有|待定", re.I)
_ADDRESS = re.compile(r"[^\s<>()\[\],;:\"，；]+@[^\s<>()\[\],;:\"，；]+")
_IDS: dict[str, str] = {name: p.id_pattern for name, p in platform_settings().items()}


@dataclass(frozen=True)
class PeopleFileRow:
    email: str = ""
    employee_number: str = ""
    office: str = ""
    accounts: frozenset[tuple[str, str]] = frozenset()
    """Each is a platform, and the person's id there."""

    @property
    def names(self) -> frozenset[str]:
        return frozenset(filter(None, (self.email, *map(":".join, self.accounts))))

    def account(self, platform: Platform) -> str:
        return dict(self.accounts).get(platform, "")


def read_people(workspace: Workspace) -> list[PeopleFileRow]:
    if not (name := workspace.settings.people):
        return []
    try:
        sheets = read_sheets(name, workspace.path(name).read_bytes())
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SetupError(f"people: {name} cannot be read: {cause}.") from None
    listing = [(sheet, columns) for sheet in sheets if (columns := _columns(sheet, name))]
    if not listing:
        raise SetupError(f"people: {name} needs a column called email, {' or '.join(_IDS)}.")
    records: dict[PeopleFileRow, None] = {}
    first_seen: dict[str, tuple[str, PeopleFileRow]] = {}
    for sheet, columns in listing:
        for number, cells in sheet.rows:
            values = {field: _value(field, cells[at]) for field, at in columns.items()}
            ids = frozenset((name, id) for name in _IDS if (id := values.pop(name, "")))
            record = PeopleFileRow(**values, accounts=ids)
            row = f"{number} ({sheet.name})" if len(listing) > 1 else str(number)
            for who in record.names:
                first, other = first_seen.setdefault(who, (row, record))
                if other != record:
                    raise SetupError(
                        f"people: {who} is in rows {first} and {row} of {name}. Keep one."
                    )
            records[record] = None
    return [record for record in records if record.names]


def _columns(sheet: Sheet, file: str) -> dict[str, int]:
    """Nothing for a sheet that names no accounts."""
    columns: dict[str, int] = {}
    titles = [unicodedata.normalize("NFKC", title).lower() for title in sheet.header]
    for field, pattern in _COLUMNS.items():
        found = [at for at, title in enumerate(titles) if _is_called(pattern, title)]
        if found:
            # Of "Location" and "Office", the one that has the field's own name counts.
            columns[field] = min(found, key=lambda at: re.sub(r"[\s-]", "_", titles[at]) != field)
    if not columns.keys() & {"email", *_IDS}:
        return {}
    if unused := [
        at + 1 for at, title in enumerate(titles) if title and at not in columns.values()
    ]:
        log.info("people: of %s, these columns are not used: %s", file, unused)
    return columns


def _is_called(pattern: str, title: str) -> bool:
    """A title may add a hint, or its translation: "Email (required)", "Email / 邮箱"."""
    names = (title, *re.split(r"[(/|·\n]", title.replace("#", "no"))[:1], title.rpartition("/")[2])
    return any(re.fullmatch(pattern, re.sub(r"[\W_]", "", name)) for name in names)


def _value(field: str, cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).strip().lstrip("'").removeprefix(f"{field}:").strip()
    if _NO_VALUE.fullmatch(text):
        return ""
    if field == "email":
        addresses = _ADDRESS.findall(unicodedata.normalize("NFKC", text).lower())
        return str(addresses[-1 if text.endswith(">") else 0]) if addresses else ""
    if field in _IDS and (found := re.search(_IDS[field], text)):
        return found[0]
    return text.removeprefix("@")
