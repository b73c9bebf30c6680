"""No library writes these formats, so the samples were saved by LibreOffice.

All that says SECRET in them is hidden, deleted, a comment, a note or off the slide.
"""

import lzma
import random
import struct
from contextlib import suppress
from pathlib import Path

import pptx
import pytest

from knowledge.document import Unreadable
from knowledge.readers import read_document
from knowledge.readers.office97.word_art import inline_word_art
from tests.knowledge.readers.files import brief, compound_file, saved, text_of, zipped


def sample(name):
    return lzma.decompress((Path(__file__).with_name("samples") / f"{name}.xz").read_bytes())


def test_word():
    assert brief(text_of("a.doc", sample("policy.doc"))) == (
        "# Travel policy/The limit is $200¹ a night. Notice is ~~14~~ 30 days./Tracked: 200/"
        "Store at ≤ 25. 员工每年享有十天年假。[portal](https://forms.example.com/claim)/"
        "1. One/2. Two/Item,Manager,Staff=Hotel,,220/Meals,60,60/End."
    )


def test_word_with_styles_forms_symbols_and_a_list_that_goes_on():
    document = read_document("a.rtf", sample("fleet.doc"))
    assert not document.warnings
    assert brief(document.parts[0].text) == (
        "# Fleet rules/Fuel cap 75² and raised 40³ CO₂ lowered 12₇/Deposit ~~900~~ 650/Mileage 45/"
        "Styled 10⁴~~ 88~~/Commented./☒ Diesel ☐ Petrol/Fuel: Hydrogen/"
        "Vans ✓ Bikes ✗ Cars ✓ Load ≤ heavy; typed ☑ box ☐/Share 3 days, 8-10 seats, 12 34/"
        "1. Book/2. Drive/Between./3. Return/"
        "Class,Day Peak,Day Off=Van,80,60/Car,55,55/Bike e 11; f 22,9,7/End."
    )


def test_slides_in_the_order_of_their_places_with_tables_and_numbers():
    document = read_document("a.ppt", sample("deck.ppt"))
    assert [(part.slide, brief(part.text)) for part in document.parts] == [
        (1, "# Plans/Basic/$10/Pro/$30"),
        (3, "# Rooms/Room,Day,Night=Oak,,25/Elm,40,40/Ash,5,6/Prices per hour"),
        (4, "# Steps/Limit 200¹/150 210 ✓ [form](https://example.com/f)/1. First/2. Second"),
        (5, "# Chart/upper/lower"),
    ]
    assert document.warnings[0].startswith("embedded objects are not read (slide 5)")


def record(kind, *parts):
    """Numbers make an atom, and other records a container."""
    is_atom = not isinstance(parts[0], bytes)
    body = b"".join(
        struct.pack("<I", p) if isinstance(p, int) else p.encode() if is_atom else p for p in parts
    )
    return struct.pack("<HHI", 0 if is_atom else 15, kind, len(body)) + body


def test_only_the_last_save_counts_and_a_placeholder_has_its_text_in_the_outline():
    """As PowerPoint itself saves: it appends what has changed."""
    shape = record(0xF004, record(0xF00D, record(0x0F9E, 0)))
    content, edit = record(0x03EE, record(0xF003, shape)), 0
    for text, places in (("SECRET", [1 << 20 | 2, 0]), ("Fee 25", [])):
        outline = record(0x03F3, 2, 0, 1, 256, 0), record(0x0F9F, 1), record(0x0FA8, text)
        listing = record(0x1772, 1 << 20 | 1, len(content), *places)
        content += record(0x03E8, record(0x03E9, 5760, 4320), record(0x0FF0, *outline))
        last = record(0x0FF5, 0, 0, edit, len(content), 1)
        content, edit = content + listing + last, len(content + listing)
    streams = {"Current User": record(0x0FF6, 20, 0, edit), "PowerPoint Document": content}
    assert text_of("a.ppt", compound_file(streams)) == "Fee 25"


def deck(*contents, folder="", **others):
    """Of one slide with one shape."""
    content = record(0x03EE, record(0xF003, record(0xF004, *contents)))
    listing = record(0x1772, 2 << 20 | 1, len(content), 0)
    outline = record(0x0FF0, record(0x03F3, 2, 0, 0, 256, 0))
    content += record(0x03E8, record(0x03E9, 5760, 4320), outline)
    streams = {
        "Current User": record(0x0FF6, 20, 0, len(content + listing)),
        "PowerPoint Document": content + listing + record(0x0FF5, 0, 0, 0, len(content), 1),
    }
    outer = {folder: streams, "PowerPoint Document": b"x"} if folder else streams
    return compound_file(outer | others)


def long_option(code, content):
    return (
        struct.pack("<HHIHI", 0x13, 0xF122, 6 + len(content), 0x8000 | code, len(content)) + content
    )


def newer(first, second, part="drs/shapexml.xml"):
    runs = f'<r><t>{first}</t></r><r><rPr strike="sngStrike"/><t>{second}</t></r>'
    return long_option(0x3A9, zipped({part: f"<sp><p>{runs}</p></sp>"}))


FEE = record(0x0FA8, "Fee 150")
STYLED = struct.pack("<HHIIHIIIIIH", 0, 0x0FA1, 28, 8, 0, 0, 4, 0, 4, 0x100, 0x100)


@pytest.mark.parametrize(
    ("content", "text", "warning"),
    [
        (deck(newer(" __ ", " __"), record(0xF00D, FEE)), "Fee ~~150~~", ""),
        (deck(newer(" __ ", " ___"), record(0xF00D, FEE)), "Fee 150", "as current (slide 1)"),
        (deck(record(0xF00D, FEE, STYLED)), "Fee ~~150~~", ""),
        (deck(newer("Fee ", "150")), "Fee ~~150~~", ""),
        (deck(newer("Fee ", "150", "drs/diagrams/data1.xml")), "Fee ~~150~~", ""),
        (deck(long_option(0xC0, "Sale\0".encode("utf-16-le"))), "Sale", ""),
        (deck(record(0xF00D, FEE), folder="PP97_DUALSTORAGE", Header=b"x"), "Fee 150", ""),
    ],
    ids=["struck", "edited since", "by a style", "picture", "SmartArt", "WordArt", "95 and 97"],
)
def test_what_a_deck_keeps_beside_its_text(content, text, warning):
    document = read_document("a.ppt", content)
    assert document.parts[0].text == text
    assert [warning in one for one in document.warnings] == [True] * bool(warning)


def test_a_deck_of_powerpoint_95_is_named_as_that():
    with pytest.raises(Unreadable, match="PowerPoint 95"):
        read_document("a.ppt", deck(FEE, Header=b"x"))


def test_text_boxes_and_tick_boxes_in_a_workbook():
    first, second = (part.text for part in read_document("a.xls", sample("stock.xls")).parts)
    assert "| Pen | 4 | ☒ In stock | ☐ Lent |" in first and first.endswith("Prices exclude VAT")
    assert brief(second) == "Item,Cost=Pen,4/含税价格 2026"
    assert "SECRET" not in first


def test_struck_cells_in_a_workbook_are_marked_and_a_rule_that_strikes_is_named():
    document = read_document("a.xls", sample("formats.xls"))
    assert "rich,200¹~~ 150~~/old,~~99~~" in brief(document.parts[0].text)
    assert document.warnings == ("cells that a rule strikes out read as current (sheet Sheet1)",)


@pytest.mark.parametrize("name", ["fleet.doc", "stock.xls"])
def test_damage_anywhere_is_never_another_error(name):
    chance, content, read = random.Random(3), sample(name), 0
    used = [at for at, byte in enumerate(content) if byte]
    for _ in range(40):
        damaged = bytearray(content)
        for at in chance.sample(used, 6):
            damaged[at] = chance.choice([0, 127, 255])
        with suppress(Unreadable):
            read += bool(read_document(name, bytes(damaged)))
    assert 0 < read < 40


def test_word_art_is_read_where_it_stands_but_no_watermark():
    assert brief(text_of("a.doc", sample("art.doc"))) == (
        "Notice/Save 15% 优惠/Room 12 30 seats/End."
    )
    art = rb"{\sp{\sn fillColor}{\sv 255}}{\sp{\sn gtextUNICODE}{\sv %s}}"
    rtf = rb"{\rtf1{\header{\shp{\*\shpinst%s}}}12{\shp{\*\shpinst%s}}4{\pict{\*\picprop%s}ff00}}"
    assert text_of("a.rtf", rtf % (art % b"SECRET", art % b"30", art % b"5")) == "12 30 4 5"


def test_word_art_in_the_line_is_kept_like_a_picture():
    shape = record(0xF004, long_option(0xC0, "Sale\0".encode("utf-16-le")))
    data = b"xx" + struct.pack("<IH62x", 68 + len(shape), 68) + shape
    assert [art.get("string") for art in inline_word_art(data, 2)] == ["Sale"]


def test_what_a_master_draws_is_read_with_the_first_slide_that_shows_it():
    deck = pptx.Presentation()
    slides = [deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (5, 5, 0)]
    for slide, title in zip(slides, ("Cover", "Prices", "End"), strict=True):
        slide.shapes.title.text = title
    slides[0].element.set("showMasterSp", "0")
    for template, text, left in (
        (deck.slide_master, "Prices exclude 19% VAT", 0),
        (deck.slide_master, "SECRET", -9000),
        (deck.slide_layouts[0], "Call 555 0100", 0),
        (deck.slide_layouts[3], "SECRET", 0),
    ):
        (box := slides[0].shapes.add_textbox(left, 0, 4000, 400)).text = text
        template.shapes._spTree.append(box.element)
    for name, content in {"a.pptx": saved(deck), "a.ppt": sample("master.ppt")}.items():
        assert [brief(part.text) for part in read_document(name, content).parts] == [
            "# Cover",
            "# Prices/Prices exclude 19% VAT",
            "# End/Call 555 0100",
        ]
