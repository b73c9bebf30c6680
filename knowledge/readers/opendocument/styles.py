"""OpenDocument's styles, which hold all that says how text looks and how lists count."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from knowledge.readers.counting import spelt
from knowledge.readers.inline import Run, shift_by
from knowledge.readers.symbols import bullet


class OpenDocumentStyles:
    def __init__(self, roots: Iterable[Element]) -> None:
        self._styles: dict[str, Element] = {}
        self._lists: dict[str, Element] = {}
        self._fonts: dict[str | None, str] = {}
        self._masters: dict[str | None, Element] = {}
        self._sizes: dict[str | None, dict[str, str]] = {}
        for element in (element for root in roots for element in root.iterfind("*/*")):
            if element.tag == "style":
                self._styles[element.get("name", "")] = element
            elif element.tag == "font-face":
                self._fonts[element.get("name")] = element.get("font-family", "")
            elif element.tag == "page-layout":
                self._sizes[element.get("name")] = dict(
                    p for group in element for p in group.items()
                )
            elif element.tag == "master-page":
                self._masters[element.get("name")] = element
            elif element.tag in {"list-style", "outline-style"}:
                self._lists[element.get("name", "") if element.tag == "list-style" else ""] = (
                    element
                )
        self._properties: dict[str, dict[str, str]] = {}

    def of(self, element: Element) -> dict[str, str]:
        return self._named(element.get("style-name", ""))

    def font(self, element: Element, inherited: str) -> str:
        """A style names a declaration, such as "Symbol1", and that names the font."""
        name = (found := self.of(element)).get("font-name")
        return self._fonts.get(name) or name or found.get("font-family", inherited)

    def master(self, page: Element) -> Element:
        return self._masters.get(page.get("master-page-name"), Element("none"))

    def layout(self, page: Element) -> dict[str, str]:
        return self._sizes.get(self.master(page).get("page-layout-name"), {})

    def run(self, element: Element, inherited: Run) -> Run:
        """The style of what an element holds."""
        found, (_, shift, struck, link) = self.of(element), inherited
        if position := found.get("text-position"):
            shift = _shift(*position.replace("%", "").split())
        if stroke := found.get("text-line-through-style"):
            struck = stroke != "none"
        return Run("", shift, struck, element.get("href", "") if element.tag == "a" else link)

    def strikes(self, shown_name: str) -> bool:
        names = (n for n, one in self._styles.items() if one.get("display-name", n) == shown_name)
        return any(self._named(n).get("text-line-through-style", "none") != "none" for n in names)

    def label(self, name: str, counts: list[int]) -> str:
        """Of an item, from how far each level has counted. The headings' list has no name."""
        style = self._lists.get(name, Element("none"))
        levels = {int(level.get("level", 0)): level for level in style}
        rule = levels.get(len(counts), Element("none"))
        if not rule.get("num-format"):
            return bullet(rule.get("bullet-char", "")) if name else ""
        numbers = [
            spelt(count + int(level.get("start-value", 1)) - 1, level.get("num-format", "1")[:1])
            for depth, count in enumerate(counts, 1)
            for level in [levels.get(depth, rule)]
        ][-int(rule.get("display-levels", 1)) :]
        return rule.get("num-prefix", "") + ".".join(numbers) + rule.get("num-suffix", "")

    def _named(self, name: str) -> dict[str, str]:
        if name not in self._properties:
            self._properties[name] = {}  # a style may be its own ancestor
            if (style := self._styles.get(name)) is not None:
                own = {key: value for group in style for key, value in group.items()}
                self._properties[name] = self._named(style.get("parent-style-name", "")) | own
        return self._properties[name]


def _shift(position: str, size: str = "100") -> float:
    """Both are hundredths of the font's height, which is taken to be 12 points."""
    height = {"super": 100, "sub": -100}.get(position) or float(position)
    return (height > 0) - (height < 0) if float(size) < 100 else shift_by(height * 0.12)
