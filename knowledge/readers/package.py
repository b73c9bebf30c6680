"""The zip of XML parts that Word, Excel and PowerPoint files are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, parse

from knowledge.document import Unreadable
from knowledge.readers.limits import MAX_STREAMED_XML_BYTES, MAX_XML_BYTES, MB

OLE = b"\xd0\xcf\x11\xe0"
"""How the formats of Office 97 start, and encrypted files of any later version."""
TRUE = {"1", "true"}
PROTECTED = "it is protected by a password or a rights label; save a copy without protection"


class Relation(NamedTuple):
    kind: str
    target: str
    """The name of a part, or a URL."""


class Archive:
    """A zip file whose parts unpack within the limits."""

    def __init__(self, content: bytes) -> None:
        if is_encrypted(content):
            raise Unreadable(PROTECTED)
        if content.startswith(OLE):
            raise Unreadable("it is in the format of Office 97; save it again in a current one")
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._parts = {
            part.filename.replace("\\", "/").lower(): part for part in self._zip.filelist
        }
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        return self.open(name, MAX_XML_BYTES).read()

    def open(self, name: str, limit: int = MAX_STREAMED_XML_BYTES) -> IO[bytes]:
        # The stated size can be trusted: zipfile never unpacks more than that.
        part = self._parts[name.lower()]
        self._unpacked += part.file_size
        if part.file_size > limit or self._unpacked > MAX_STREAMED_XML_BYTES:
            raise Unreadable(f"its text unpacks to more than {limit // MB} MB; split it")
        return self._zip.open(part)

    def xml(self, name: str) -> Element:
        """A part without its namespaces, which differ between the strict and the usual format."""
        root = parse(self.open(name, MAX_XML_BYTES)).getroot()
        for element in root.iter():
            element.tag = _tag(element.tag)
            if "}" in "".join(element.keys()):
                element.attrib = {_attribute(key): value for key, value in element.items()}
        return root


class Package(Archive):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._relations: dict[str, dict[str, Relation]] = {}
        self.main = self.related("", "officeDocument")[0]

    def relations(self, name: str) -> dict[str, Relation]:
        if name not in self._relations:
            self._relations[name] = self._listed(name)
        return self._relations[name]

    def _listed(self, name: str) -> dict[str, Relation]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        relations = {}
        for relation in self.xml(listing) if listing in self else ():
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
                if target not in self:
                    continue
            kind = relation.get("Type", "").rpartition("/")[2]
            relations[relation.get("Id", "")] = Relation(kind, target)
        return relations

    def related(self, name: str, kind: str) -> list[str]:
        return [found.target for found in self.relations(name).values() if found.kind == kind]

    def find_all(self, name: str, kind: str, path: str) -> Iterator[Element]:
        """Elements of the parts of one kind that belong to the part `name`."""
        for part in self.related(name, kind):
            yield from self.xml(part).iterfind(path)


def is_encrypted(content: bytes) -> bool:
    return content.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in content


def value(element: Element | None, path: str, default: str = "") -> str:
    """The `val` of a descendant, which is where these formats keep nearly every property."""
    found = None if element is None else element.find(path)
    return default if found is None else found.get("val", "true")


@lru_cache(maxsize=1024)
def _tag(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(maxsize=1024)
def _attribute(key: str) -> str:
    namespace, _, name = key.rpartition("}")
    return f"r:{name}" if namespace.endswith("relationships") else name
