from datetime import date

import docx
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part as PackagePart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from knowledge.document import Part
from knowledge.readers import read_document
from tests.knowledge.readers.files import brief, saved, text_of


def element(xml):
    tag, _, rest = xml.partition(">")
    return parse_xml(f"{tag} {nsdecls('w', 'm', 'r')}>{rest}")


def test_word_structure():
    file = docx.Document()
    file.add_heading("Travel policy", 0)
    file.add_heading("Hotels", 1)
    file.add_paragraph("R&D books early.", "List Bullet")
    file.add_paragraph().add_run("Rates").bold = True
    table = file.add_table(4, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "In euros"
    table.cell(2, 0).merge(table.cell(3, 0)).text = "Lyon"
    for (row, column), text in {
        (1, 0): "City",
        (1, 1): "Rate",
        (2, 1): "90",
        (3, 1): "120",
    }.items():
        table.cell(row, column).text = text
    assert read_document("a.DOCX", saved(file)).title == "Travel policy"
    assert text_of("a.docx", saved(file)).split("\n\n") == [
        "# Travel policy",
        "## Hotels",
        "- R&D books early.",
        "###### Rates",
        "In euros",
        "| City | Rate |\n| --- | --- |\n| Lyon | 90 |\n| Lyon | 120 |",
    ]


def test_word_gives_only_what_a_reader_sees():
    file = docx.Document()
    line = file.add_paragraph("The limit is ")
    line._p.append(element("<w:del><w:r><w:delText>100</w:delText></w:r></w:del>"))
    line._p.append(element("<w:ins><w:r><w:t>200</w:t></w:r></w:ins>"))
    line.add_run(" for now").font.hidden = True
    line.add_run(" a day").font.strike = True
    file.add_comment(line.runs[0], text="Do not tell anyone yet")
    box = "<w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent>"
    line._p.append(element(f"<w:r><w:pict>{box}</w:pict></w:r>"))
    assert text_of("a.docx", saved(file)) == "The limit is 200~~ a day~~\n\nIn a box"


@pytest.mark.parametrize(
    ("style", "pattern", "start", "labels"),
    [
        ("chineseCounting", "第%1条", 10, ["第十条", "10.1", "10.2", "第十一条", "11.1"]),
        (
            "chineseCountingThousand",
            "%1、",
            109,
            ["一百零九、", "109.1", "109.2", "一百一十、", "110.1"],
        ),
        ("lowerRoman", "(%1)", 3, ["(iii)", "3.1", "3.2", "(iv)", "4.1"]),
        ("upperLetter", "%1.", 26, ["Z.", "26.1", "26.2", "AA.", "27.1"]),
    ],
)
def test_word_clauses_get_their_numbers(style, pattern, start, labels):
    file = docx.Document()
    scheme = f"""<w:abstractNum w:abstractNumId="90">
        <w:lvl w:ilvl="0"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>
            <w:lvlText w:val="{pattern}"/></w:lvl>
        <w:lvl w:ilvl="1"><w:start w:val="1"/><w:isLgl/><w:lvlText w:val="%1.%2"/></w:lvl>
    </w:abstractNum>"""
    numbering = file.part.numbering_part.element
    numbering.insert(0, element(scheme))
    numbering.append(element('<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
    for depth in (0, 1, 1, 0, 1):
        item = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr>'
        file.add_paragraph("x")._p.get_or_add_pPr().append(element(item))
    assert text_of("a.docx", saved(file)).split("\n\n") == [f"{label} x" for label in labels]


def test_word_art_does_not_join_the_number_before_it():
    file = docx.Document()
    file.add_paragraph("Room 12").add_run()._r.append(parse_xml('<textpath string="30 seats"/>'))
    assert text_of("a.docx", saved(file)) == "Room 12 30 seats"


def test_slides():
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text, hidden.shapes.title.text = "Onboarding", "Backup"
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Bring ID\nBe early"
    first.notes_slide.notes_text_frame.text = "Do not mention the merger"
    hidden.element.set("show", "0")
    table = last.shapes.add_table(2, 2, 0, 0, 9, 9).table
    for cell, text in zip(table.iter_cells(), ["Day", "Room", "1", "Oak"], strict=True):
        cell.text = text
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Hires", [4])
    last.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, figures)
    document = read_document("a.pptx", saved(deck))
    assert document.title == "Onboarding"
    assert document.parts == (
        Part("# Onboarding\n\nBring ID\nBe early", slide=1),
        Part(
            "| Day | Room |\n| --- | --- |\n| 1 | Oak |\n\n"
            "| Category | Hires |\n| --- | --- |\n| May | 4 |",
            slide=3,
        ),
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result="", data=""):
    begin, middle, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'
        for kind, inner in (("begin", data), ("separate", ""), ("end", ""))
    )
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return begin + code + (result and middle + run(result)) + end


def math(tag, **parts):
    inner = "".join(f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in parts.items())
    return f"<m:oMath><m:{tag}>{inner}</m:{tag}></m:oMath>"


RAISED = '<w:vertAlign w:val="superscript"/>'
TICKED = "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"
CHOICE = '<w:ffData><w:ddList><w:result w:val="1"/>%s</w:ddList></w:ffData>'
WORD_LINES = {
    "$200¹², 1st": run("$200")
    + run("1", RAISED)
    + run("2", RAISED)
    + run(", 1")
    + run("st", RAISED),
    "10⁴": run("10") + run("4", '<w:rStyle w:val="Power"/>'),
    "~~14~~ 30": run("1", "<w:strike/>") + run("4", "<w:dstrike/>") + run("30"),
    "1 23/12": run("1") + math("f", num=23, den=12),
    "(a+b)/2": math("f", num="a+b", den=2),
    "2¹⁰": math("sSup", e=2, sup=10),
    "≤✗☑": '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>'
    + run("û", '<w:rFonts w:ascii="Wingdings"/>')
    + '<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>',
    "☒ No": field("FORMCHECKBOX", data=TICKED) + run(" No"),
    "B": field("FORMDROPDOWN", data=CHOICE % '<w:listEntry w:val="A"/><w:listEntry w:val="B"/>'),
    "[here](https://example.com/a).": field('HYPERLINK "https://example.com/a"', "here") + run("."),
    "2 1/2": run("2") + field(r"EQ \f(1,2)"),
}


def test_word_keeps_what_marks_mean():
    file = docx.Document()
    file.styles.add_style("Power", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.superscript = True
    for xml in WORD_LINES.values():
        file.element.body.append(element(f"<w:p>{xml}</w:p>"))
    assert text_of("a.docx", saved(file)).split("\n\n") == list(WORD_LINES)


def test_word_reads_charts_and_inserted_pages():
    figures = CategoryChartData(number_format="0%")
    figures.categories = [date(2026, 1, 1)]
    figures.add_series("Kept", [0.912])
    file = docx.Document()

    def related(name, content):
        part = PackagePart(PackURI(f"/word/{name}"), "text/plain", content, file.part.package)
        return file.part.relate_to(part, f"https://example.com/{name}")

    chart = related("chart.xml", figures.xml_bytes(XL_CHART_TYPE.LINE))
    page = related("chunk.html", b"<p>Every 36 months</p>")
    drawing = f'<w:drawing><chart r:id="{chart}"/></w:drawing>'
    file.element.body.append(element(f"<w:p><w:r>{drawing}</w:r></w:p>"))
    file.element.body.append(element(f'<w:sdt><w:altChunk r:id="{page}"/></w:sdt>'))
    assert brief(text_of("a.docx", saved(file))) == "Category,Kept=2026-01-01,91%/Every 36 months"


def test_merged_cells_in_word_and_on_slides():
    rows = ["Item,Limit,", ",2026,2025", "Meals,60,", "Abroad,,", "Hotel,9,8"]
    file, deck = docx.Document(), pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for table in (file.add_table(5, 3), slide.shapes.add_table(5, 3, 0, 0, 90, 90).table):
        for start, end in ((0, 3), (1, 2), (7, 8), (9, 11)):
            table.cell(*divmod(start, 3)).merge(table.cell(*divmod(end, 3)))
        for at, text in enumerate(",".join(rows).split(",")):
            if text:
                table.cell(*divmod(at, 3)).text = text
    expected = "Item,Limit 2026,Limit 2025=Meals,60,60/Abroad,,/Hotel,9,8"
    assert (
        brief(text_of("a.docx", saved(file))) == brief(text_of("a.pptx", saved(deck))) == expected
    )


@pytest.mark.parametrize(
    ("rows", "read"),
    [
        (["Managers,Staff", "$300,$180"], "Managers/$300/Staff/$180"),
        (["Managers,$300", "Staff,$180"], "Managers/$300/Staff/$180"),
        ([",2026,2025", "Hotel,9,8", "Meals,7,6"], ",2026,2025=Hotel,9,8/Meals,7,6"),
    ],
)
def test_a_slide_is_read_by_where_its_boxes_stand(rows, read):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for y, row in reversed(list(enumerate(rows))):
        for x, text in enumerate(row.split(",")):
            shapes.add_textbox(x * 3000, y * 1000, 2000, 800).text = text
    shapes.add_textbox(-9000, 0, 2000, 800).text = "Off the slide"
    assert brief(text_of("a.pptx", saved(deck))) == read


def test_marks_and_numbers_on_a_slide():
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame
    frame.text = "$200\n14"
    first, second = frame.paragraphs
    first.add_run().text = "1"
    first.runs[1].font._element.set("baseline", "30000")
    second.runs[0].font._element.set("strike", "sngStrike")
    for line in frame.paragraphs:
        rule = '<buAutoNum type="alphaLcParenR" startAt="2"/>'
        line._p.get_or_add_pPr().append(parse_xml(rule))
    assert text_of("a.pptx", saved(deck)) == "b) $200¹\nc) ~~14~~"
