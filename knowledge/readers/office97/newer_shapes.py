"""What PowerPoint 2007 and later keep of a shape that a .ppt cannot say: a small package of XML."""

from xml.etree.ElementTree import Element

from knowledge.readers.drawings import is_struck, shape_text
from knowledge.readers.package import Archive

_SMART_ART, _SHAPE, _TABLE = "drs/diagrams/data1.xml", "drs/shapexml.xml", "drs/e2oDoc.xml"


class NewerShape:
    def __init__(self, package: bytes) -> None:
        archive = Archive(package) if package.startswith(b"PK") else None
        name = next((n for n in (_SMART_ART, _SHAPE, _TABLE) if archive and n in archive), "")
        root = archive.xml(name) if archive and name else Element("none")
        # Text that the .ppt has too is blanked out here, letter for letter.
        is_blank = not any((piece.text or "").strip("_ \t") for piece in root.iter("t"))
        self.text = "" if is_blank or name == _TABLE else shape_text(root, {})
        """Of a shape that the .ppt has only as a picture."""
        self.struck: list[range] = []
        self.length = -1
        """Of the text, as a .ppt counts. The two differ if an older program has edited it."""
        for line in root.iter("p"):
            self.length += 1
            for run in line:
                start = self.length
                self.length += _length(run)
                if is_struck(run):
                    self.struck.append(range(start, self.length))


def _length(run: Element) -> int:
    if run.tag in {"br", "fld"}:
        return 1
    return len(run.findtext("t", "").encode("utf-16-le")) // 2
