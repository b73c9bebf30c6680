import io
import random
import re
import signal

import pypdfium2 as pdfium
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from config.workspace import Workspace
from knowledge.document import Unreadable
from knowledge.readers import HAS_OCR, pdf, pdf_passwords, read_document
from tests.knowledge.readers.files import brief, text_of

STYLES = getSampleStyleSheet()
PROSE = "Everyone may book a hotel near the office for each night of an approved trip. " * 3
SPANS = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (1, 2), (2, 2))]
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")


def typeset(*story):
    def furniture(canvas, document):
        canvas.drawString(72, 800, "Example Ltd")
        canvas.drawString(280, 30, f"Page {document.page} of 3")

    buffer = io.BytesIO()
    SimpleDocTemplate(buffer).build(list(story), onFirstPage=furniture, onLaterPages=furniture)
    return buffer.getvalue()


def drawn(*pages, **options):
    """Each page is its lines, or a picture."""
    canvas = Canvas(io.BytesIO(), **options)
    for page in pages:
        if isinstance(page, ImageReader):
            canvas.drawImage(page, 0, 0, *canvas._pagesize)
        else:
            for number, line in enumerate(page):
                canvas.drawString(72, 750 - 14 * number, line)
        canvas.showPage()
    return canvas.getpdfdata()


def scan_of(*lines):
    return ImageReader(pdfium.PdfDocument(drawn(lines))[0].render(scale=2).to_pil())


def test_headings_paragraphs_and_pages_without_their_furniture():
    story = [Paragraph("Travel policy", STYLES["Title"])]
    for name in ("Hotels", "Meals", "Trains"):
        story += [Paragraph(name, STYLES["Heading2"]), Paragraph(PROSE), PageBreak()]
    document = read_document("a.PDF", typeset(*story))
    assert document.title == "Travel policy"
    assert [(part.page, part.text) for part in document.parts] == [
        (1, f"Example Ltd\n\n# Travel policy\n\n## Hotels\n\n{PROSE.strip()}"),
        (2, f"## Meals\n\n{PROSE.strip()}"),
        (3, f"## Trains\n\n{PROSE.strip()}"),
    ]


def test_a_ruled_table_keeps_wrapped_and_merged_cells_together():
    rows = [["City", "Rate"], ["Lyon", Paragraph("ninety euros a night")], ["", "120"]]
    table = Table(rows, colWidths=60, style=[GRID, ("SPAN", (0, 1), (0, 2))])
    expected = "| City | Rate |\n| --- | --- |\n| Lyon | ninety euros a night |\n| Lyon | 120 |"
    assert expected in text_of("a.pdf", typeset(table))


@pytest.mark.parametrize(
    "rules",
    [
        [GRID],
        [],
        [("BOX", *GRID[1:]), ("LINEAFTER", *GRID[1:]), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
    ],
    ids=["ruled", "aligned", "only columns ruled"],
)
def test_a_long_table_has_its_header_on_every_page(rules):
    rows = [[f"Part {n}", f"Shelf {n}", str(n * 3)] for n in range(100)]
    content = typeset(Table([["Name", "Place", "Stock"], *rows], colWidths=90, style=rules))
    pages = text_of("a.pdf", content).split("\f")
    assert len(pages) == 3
    assert all("| Name | Place | Stock |\n| --- |" in page for page in pages)
    assert all(f"| {' | '.join(row)} |" in "".join(pages) for row in rows)


@pytest.mark.parametrize(
    ("lines", "word"),
    [
        (["Ask about part-", "time work."], "part-time"),
        (["An effi-", "cient efficient"], "efficient e"),
    ],
)
def test_words_broken_at_the_end_of_a_line(lines, word):
    assert word in text_of("a.pdf", drawn(lines))


def test_passwords(tmp_path):
    content = drawn(["Pay bands"], encrypt=StandardEncryption("sesame", strength=128))
    with pytest.raises(Unreadable, match="set PDF_PASSWORD"):
        read_document("a.pdf", content)
    with pytest.raises(Unreadable, match="no PDF_PASSWORD opens it"):
        read_document("a.pdf", content, passwords=["wrong"])
    secrets = {"PDF_PASSWORD": "wrong", "PDF_PASSWORD_HR": "sesame", "PDF_PASSWORDLESS": "no"}
    passwords = pdf_passwords(Workspace(tmp_path, None, secrets))
    assert passwords == ["wrong", "sesame"]
    assert read_document("a.pdf", content, passwords=passwords).parts[0].text == "Pay bands"


def test_a_ban_on_copying_needs_no_password():
    content = drawn(["Pay bands"], encrypt=StandardEncryption("", "owner", canCopy=0))
    assert text_of("served-without-extension.html", content) == "Pay bands"


def test_scans_are_named_without_ocr(monkeypatch):
    monkeypatch.setattr(pdf, "HAS_OCR", False)
    with pytest.raises(Unreadable, match=r"no text; page 1 is scanned; install .* ocr extra"):
        read_document("a.pdf", drawn(scan_of("Signed")))
    document = read_document("a.pdf", drawn(["Typed"], [], scan_of("Signed")))
    assert [part.text for part in document.parts] == ["Typed"]
    assert document.warnings[0].startswith("page 3 is scanned")


@pytest.mark.skipif(not HAS_OCR, reason="needs the ocr extra")
def test_scans_are_read_with_ocr():
    document = read_document("a.pdf", drawn(["Typed"], scan_of("Refunds take 14 days")))
    assert [part.text for part in document.parts] == ["Typed", "Refunds take 14 days"]
    assert document.warnings == ()


def painted(paint, turn=0):
    canvas = Canvas(io.BytesIO(), pagesize=(600, 600))
    canvas.translate(300, 300), canvas.rotate(turn), canvas.translate(-300, -300)
    canvas.setFont("Helvetica", 10)
    paint(canvas)
    return canvas.getpdfdata()


def ruled(rows, *style):
    return Table([row.split(",") for row in rows], colWidths=70, style=[GRID, *style])


def statement(canvas):
    """As annual reports set it: no grid, groups over the years, and currency signs apart."""
    canvas.drawString(40, 560, "Sales grew in every region, as the table below shows. " * 2)
    for left, name in ((200, "First quarter"), (380, "Half year")):
        canvas.drawCentredString(left + 80, 530, name)
        canvas.line(left, 526, left + 160, 526)
    rows = [
        ("(in millions)", "2026", "2025", "2026", "2025"),
        ("Sales:",),
        ("Europe", "1,204", "(98)", "2,310", "1,877"),
        ("Asia, without the",),
        ("joint ventures", "", "12", "—", "40"),
        ("Total", "1,204", "(86)", "2,310", "1,917"),
    ]
    for number, (label, *figures) in enumerate(rows):
        canvas.drawString(40, y := 514 - 13 * number, label)
        for at, figure in enumerate(figures):
            if label == "Europe":
                canvas.drawString(200 + 90 * at, y, "$")
            canvas.drawRightString(270 + 90 * at, y, figure)


@pytest.mark.parametrize("turn", [0, 90, 270])
def test_figures_without_rules_stand_under_their_own_labels(turn):
    assert text_of("a.pdf", painted(statement, turn)).splitlines()[-6:] == [
        "| (in millions) | First quarter 2026 | First quarter 2025 | Half year 2026 | Half year 2025 |",  # noqa: E501
        "| --- | --- | --- | --- | --- |",
        "| Sales: |  |  |  |  |",
        "| Europe | $1,204 | $(98) | $2,310 | $1,877 |",
        "| Asia, without the joint ventures |  | 12 | — | 40 |",
        "| Total | 1,204 | (86) | 2,310 | 1,917 |",
    ]


@pytest.mark.parametrize(
    ("story", "read"),
    [
        (
            [ruled(["Item,Limit,", ",2026,2025", "Meals,60,"], *SPANS)],
            "Item,Limit 2026,Limit 2025=Meals,60,60",
        ),
        (
            [ruled(["Year,Hotel", "2025\n2026,170\n210", "Mean,190"])],
            "Year,Hotel=2025,170/2026,210/Mean,190",
        ),
        (
            [ruled(["Loan,Rate", "Fixed,4%"]), Paragraph("Abroad"), ruled(["Fixed,5%", "Open,6%"])],
            "Loan,Rate=Fixed,4%/Abroad,/Fixed,5%/Open,6%",
        ),
        (
            [ruled(["City,Hotel", "Lyon,9"]), PageBreak(), ruled(["Grade,Days", "A,25"])],
            "City,Hotel=Lyon,9/Grade,Days=A,25",
        ),
        (
            [ruled(["Name,Team", "Ann,HR"]), PageBreak(), ruled(["Room,Use", "Oak,Calls"])],
            "Name,Team=Ann,HR/Room,Use=Oak,Calls",
        ),
        (
            [ruled(["Name,Team", "Ann\nBob,HR\nIT", "Cy\n(acting),Tax\nLaw"])],
            "Name,Team=Ann,HR/Bob,IT/Cy (acting),Tax Law",
        ),
        (
            [ruled(["Staff\nName,Home\nTeam", "Alexandra\nPetrova,Customer\nSupport"])],
            "Staff Name,Home Team=Alexandra Petrova,Customer Support",
        ),
    ],
    ids=[
        "merged",
        "two rows in a band",
        "banner",
        "next page",
        "next page, in words",
        "two rows of words",
        "wrapped words",
    ],
)
def test_figures_within_rules_stand_under_their_own_labels(story, read):
    SimpleDocTemplate(buffer := io.BytesIO()).build(story)
    assert brief(text_of("a.pdf", buffer.getvalue())) == read


def test_marks_within_a_line():
    text = (
        "$200<super>1</super>, 10<super>4</super> and CO<sub>2</sub>; $<strike>150</strike>210; "
        "<u>5</u> <font name='ZapfDingbats'>✓</font> <a href='https://example.com/f'>the form</a>"
    )
    assert "$200¹, 10⁴ and CO₂; $~~150~~ 210; 5 ✓ [the form](https://example.com/f)" in text_of(
        "a.pdf", typeset(Paragraph(text))
    )


def test_a_watermark_stays_out_of_the_text():
    def paint(canvas):
        statement(canvas)
        canvas.rotate(30)
        for at in range(60):
            canvas.drawString(200 + 110 * (at % 5), 100 + 25 * (at // 5), "Eve 4821")

    assert text_of("a.pdf", painted(paint)) == text_of("a.pdf", painted(statement))


def test_a_filled_form():
    def paint(canvas):
        canvas.drawString(40, 500, "Amount:")
        canvas.acroForm.textfield(value="1,284.50", x=90, y=495, width=80, height=16)
        for x, name in ((60, "Cash"), (160, "Card")):
            canvas.drawString(x, 470, name)
            canvas.acroForm.checkbox(checked=name == "Card", x=x - 14, y=468, size=10)
        for x, name in ((60, "Cash"), (160, "Card")):
            canvas.drawString(x, 440, name)
            canvas.rect(x - 14, 439, 9, 9)
        canvas.line(46, 439, 55, 448)
        canvas.showPage()

    assert text_of("a.pdf", painted(paint)).split() == (
        "Amount: 1,284.50 ☐ Cash ☒ Card ☒ Cash ☐ Card".split()  # noqa: SIM905
    )


def stamped(turn):
    def paint(canvas):
        canvas.drawString(20, 580, "Signature envelope 3F2A9C10-77B4-4E1D-9A52-0C6D8E41B7F3")
        canvas.translate(300, 300), canvas.rotate(turn)
        canvas.drawImage(
            scan_of("The notice period is", "45 days for all staff"), -200, -280, 400, 560
        )

    return painted(paint)


def test_stamped_scans_and_broken_fonts_are_named_without_ocr(monkeypatch):
    monkeypatch.setattr(pdf, "HAS_OCR", False)
    assert read_document("a.pdf", stamped(0)).warnings[0].startswith("page 1 is scanned")
    document = read_document("a.pdf", drawn([PROSE[:70]], ['9:;< "#;C$% <=?!@= >/0 :*+ <!@=']))
    assert [part.page for part in document.parts] == [1]
    assert document.warnings[0].startswith("page 2 is set in fonts whose text is broken")


@pytest.mark.skipif(not HAS_OCR, reason="needs the ocr extra")
@pytest.mark.parametrize("turn", [90, 180])
def test_scans_are_read_whichever_way_up(turn):
    text = " ".join(text_of("a.pdf", stamped(turn)).split())
    assert "The notice period is 45 days for all staff" in text


def test_a_header_is_carried_although_its_page_draws_the_title_last():
    def paint(canvas):
        for rows in (["City,Hotel", "Lyon,9"], ["Oslo,8", "Rome,7"]):
            table = ruled(rows)
            table.wrapOn(canvas, 0, 0), table.drawOn(canvas, 40, 400)
            if "City" in rows[0]:
                canvas.drawString(40, 438, "Rates")
            canvas.showPage()

    assert brief(text_of("a.pdf", painted(paint))).endswith("City,Hotel=Oslo,8/Rome,7")


def test_no_arrangement_of_words_and_rules_loses_or_invents_a_number():
    for seed in range(60):
        chance, written = random.Random(seed), set()

        def paint(canvas, chance=chance, written=written):
            places = [(40 + 70 * x, 560 - 13 * y) for y in range(14) for x in range(7)]
            places = [place for place in places if chance.random() < 0.6]
            for number, (x, y) in enumerate(chance.choice([places, sorted(places)]), 101):
                text = chance.choice([f"{number}", f"({number})", f"${number}", "Sales of", "—"])
                written.update(re.findall(r"\d+", text))
                canvas.setFontSize(chance.choice([10, 10, 10, 12]))
                canvas.drawString(
                    x + chance.choice([0, 0, 9]), y + chance.choice([0, 0, 0, 1]), text
                )
            for _ in range(chance.choice([0, 4, 30])):
                x, y = 35 + 70 * chance.randrange(7), 570 - 13 * chance.randrange(15)
                canvas.rect(x, y, 70 * chance.randrange(4), -13 * chance.randrange(5))

        assert set(re.findall(r"\d+", text_of("a.pdf", painted(paint)))) == written, seed


def test_a_stacked_fraction_and_amounts_that_look_like_years():
    def paint(canvas):
        canvas.drawString(40, 500, "The rate is 1")
        canvas.setFontSize(7)
        canvas.drawString(98, 504, "1"), canvas.line(97, 503, 103, 503)
        canvas.drawString(98, 496, "2")
        canvas.setFontSize(10)
        canvas.drawString(106, 500, "times pay")
        table = Table([["Item", 2026, 2025], ["Seats", 2000, 1950], ["Desks", 12, 14]], 60)
        table.wrapOn(canvas, 0, 0), table.drawOn(canvas, 40, 300)

    assert brief(text_of("a.pdf", painted(paint))) == (
        "The rate is 1 1/2 times pay/Item,2026,2025=Seats,2000,1950/Desks,12,14"
    )


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 2, 0, 3), (0, 3, 2, 1)])
@pytest.mark.parametrize(("rise", "drop"), [(7, 7), (5, 6)])
@pytest.mark.parametrize(
    ("above", "below", "read"), [("5", "12", "5/12"), ("days - 2", "365", "(days - 2)/365")]
)
def test_a_fraction_in_full_size(order, rise, drop, above, below, read):
    def paint(canvas):
        width = max(map(canvas.stringWidth, (above, below))) + 2
        canvas.drawString(40, 530, PROSE[:77])
        steps = [
            lambda: canvas.drawRightString(98, 500, "You earn 3"),
            lambda: canvas.drawCentredString(100 + width / 2, 500 + rise, above),
            lambda: canvas.drawCentredString(100 + width / 2, 500 - drop, below),
            lambda: canvas.drawString(103 + width, 500, "days a month."),
        ]
        for step in order:
            steps[step]()
        canvas.line(100, 503, 100 + width, 503)

    assert f"You earn 3 {read} days a month." in text_of("a.pdf", painted(paint))


def test_the_line_over_a_sum_is_no_fraction():
    def paint(canvas):
        for y, label, amount in ((500, "Tax", "12"), (486, "Sum", "40")):
            canvas.drawString(75, y, label), canvas.drawString(100, y, amount)
        canvas.line(99, 497, 112, 497)

    assert "/" not in text_of("a.pdf", painted(paint))


def test_ocr_keeps_what_it_has_read_when_time_runs_out(monkeypatch):
    left = [300]

    def recognised(scans, page, text):
        left[0] -= 70
        return pdf.read_text(pdfium.PdfDocument(drawn([f"Seen at {left[0]} seconds."]))[0])

    monkeypatch.setattr(pdf, "HAS_OCR", True)
    monkeypatch.setattr(pdf._Scans, "_recognised", recognised)
    monkeypatch.setattr(signal, "getitimer", lambda _: (left[0], 0))
    document = read_document("a.pdf", drawn(*[scan_of("Signed")] * 14, ["Typed"]))
    assert [part.page for part in document.parts] == [1, 2, 15]
    assert document.warnings[0].startswith("pages 3–14 are scanned, and the time for one file")


def test_the_first_of_several_years_is_no_part_of_the_header():
    rows = [["City", "Hotel", "Meals"]]
    for year in ("2025", "2026"):
        rows += [["", year, ""], ["Lyon", "90", "20"], ["Oslo", "140", "35"]]
    assert brief(text_of("a.pdf", typeset(Table(rows, colWidths=90)))).endswith(
        "City,Hotel,Meals=2025,,/Lyon,90,20/Oslo,140,35/2026,,/Lyon,90,20/Oslo,140,35"
    )


def test_a_title_a_group_and_a_wrapped_label_each_keep_to_their_own():
    def paint(canvas):
        canvas.drawString(135, 558, "Changes in the capital of Example Ltd")
        for centre, name in ((243, "Common"), (411, "Treasury")):
            canvas.drawCentredString(centre, 544, name)
        rows = {
            528: ("", "Shares", "Par", "Premium", "Shares", "Cost", "Profits", "Total"),
            512: ("Balance at the start of the year", "900", "45", "310", "70", "820", "640", "1"),
            496: ("Shares issued to plans and for",),
            476: ("option exercises", "5", "3", "1", "2", "4", "6", "2"),
            460: ("Net change",),
            450: ("ESOP", "7", "8", "9", "1", "2", "3", "3"),
            434: ("Balance at the end of the year", "912", "56", "320", "73", "826", "649", "6"),
        }
        for y, (label, *figures) in rows.items():
            canvas.drawString(20, y, label)
            for at, figure in enumerate(figures):
                canvas.drawRightString(230 + 56 * at, y, figure)

    assert brief(text_of("a.pdf", painted(paint))) == (
        "Changes in the capital of Example Ltd/"
        ",Common Shares,Common Par,Premium,Treasury Shares,Treasury Cost,Profits,Total="
        "Balance at the start of the year,900,45,310,70,820,640,1/"
        "Shares issued to plans and for option exercises,5,3,1,2,4,6,2/"
        "Net change ESOP,7,8,9,1,2,3,3/"
        "Balance at the end of the year,912,56,320,73,826,649,6"
    )


def test_a_number_stays_whole_although_its_fonts_claim_far_too_much_room():
    digits, point = TTFont("Squares", "Vera.ttf"), TTFont("Tall", "VeraIt.ttf")
    digits.face.charWidths.update(dict.fromkeys(b"0123456789", 1000))
    point.face.ascent, point.face.descent, point.face.bbox = 1300, -1000, [0, -1000, 1000, 1300]
    pdfmetrics.registerFont(digits), pdfmetrics.registerFont(point)

    def paint(canvas):
        for x, sign in zip((100, 106, 112, 115, 121), "20.16", strict=True):
            canvas.setFont("Tall" if sign == "." else "Squares", 10)
            canvas.drawString(x, 500, sign)

    assert text_of("a.pdf", painted(paint)) == "20.16"
