import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.markdown.prose import code_lines
from knowledge.document import Document, Part
from knowledge.passages.cutting import cells_of, cut, size_of


def cuts(text, size=200):
    return list(cut(Document("Title", (Part(text),)), size))


def test_passages_carry_their_heading_path():
    text = "Intro\n# A\none\n## B\ntwo\n### C\nthree\n## D\nfour\n"
    assert [(c.section, c.text.strip()) for c in cuts(text)] == [
        ("", "Intro"),
        ("A", "one"),
        ("A › B", "two"),
        ("A › B › C", "three"),
        ("A › D", "four"),
    ]


def test_chinese_chapters_and_articles_are_headings():
    text = "第一章 总则\n第一条 为了规范管理，制定本办法。\n"
    text += "第二章 年假\n**第二条** 年假为十天。\n第一条规定的除外。\n"
    assert [(c.section, c.text) for c in cuts(text)] == [
        ("第一章 总则 › 第一条", "第一条 为了规范管理，制定本办法。\n"),
        ("第二章 年假 › 第二条", "**第二条** 年假为十天。\n第一条规定的除外。\n"),
    ]


def test_a_comment_in_code_is_no_heading():
    [passage] = cuts("# Setup\n```sh\n# install\nmake\n```\n")
    assert (passage.section, passage.text) == ("Setup", "```sh\n# install\nmake\n```\n")


def test_table_rows_stay_whole_and_keep_their_header():
    header = "| City | Limit |\n| --- | --- |\n"
    passages = cuts(header + "".join(f"| Town {n} | {n} |\n" for n in range(60)))
    assert len(passages) > 3
    assert all((c.header + c.text).startswith(header) for c in passages)
    assert all(c.text.startswith("|") and c.text.endswith("|\n") for c in passages)


def test_a_table_s_head_is_never_cut_from_its_rule():
    header = "| City | Limit |\n| --- | --- |\n"
    for length in range(200):
        passages = cuts(f"{'x' * length}\n{header}" + "| Town | 1 |\n" * 9)
        assert all(header in c.header + c.text for c in passages if "Town" in c.text)


@pytest.mark.parametrize(
    ("before", "introduction", "item"),
    [
        ("Read this. ", "**You may not:**", "- do thing {}"),
        ("", "You may not:", "{}. do a thing\n   that is wrapped\n"),
        ("", "You may not:", "({}) do a thing\r"),
        ("第九条 适用本条。", "有下列情形之一的，不得录用：", "（一）第{}种情形；\n"),
    ],
)
def test_a_list_keeps_its_introduction_and_what_follows_it_does_not(before, introduction, item):
    items = "".join(f"{item.format(n)}\n" for n in range(1, 60))
    first, *rest = cuts(f"{before}{introduction}\n\n{items}\n" + "All else is fine.\n" * 40)
    in_list = [c for c in rest if not c.text.startswith("All else")]
    assert first.header == "" and len(in_list) > 1
    assert {c.header for c in in_list} == {f"{introduction} …\n"}
    assert {c.header for c in rest if c not in in_list} == {""}


@pytest.mark.parametrize(
    ("forbidden", "between", "allowed", "header"),
    [
        ("No:\n- alcohol or tobacco that is bought on a trip", "Yes:", "- trains", "Yes: …\n"),
        ("No:\n- alcohol or tobacco that is bought on a trip", "yes:", "- trains", "yes: …\n"),
        ("No:\n- alcohol or tobacco that is bought on a trip", "Allowed", "- trains", ""),
        ("不报销：\n1、出差期间购买的烟酒和个人用品", "可报销：", "1、火车票", "可报销： …\n"),
        ("予以辞退：\n\n1. 严重违纪。\n", "二、奖励\n", "1. 提出建议。", ""),
        ("3.1 You may not:\n- smoke", "4. Allowed", "- trains", ""),
        ("一、不报销：\n（1）烟酒", "二、可报销：", "（1）火车票", "二、可报销： …\n"),
        ("No:\n- smoke", f"{'长' * 900}：", "- trains", ""),
    ],
)
def test_a_list_never_gets_the_introduction_of_another(forbidden, between, allowed, header):
    passages = cuts(f"{forbidden}\n{between}\n" + f"{allowed}\n" * 200)
    assert passages[-1].header == header


def test_a_fence_deep_in_a_list_is_not_repeated():
    passages = cuts("1. Run\n\n    ```\n" + "    make all\n" * 90 + "    ```\n\nThen rest.\n")
    assert {c.header for c in passages} == {""}


def test_wrapped_text_is_cut_between_sentences_and_code_between_lines():
    rule = "If you leave within {} months of the end of a course, you repay half of what it cost."
    wrapped = textwrap.fill(" ".join(map(rule.format, range(30))), 60)
    passages = cuts(wrapped)
    assert len(passages) > 2 and all(c.text.rstrip().endswith("cost.") for c in passages)
    code = "docker run --rm --volume /srv/documents:/documents askdesk\n"
    assert all(set(c.text.splitlines(keepends=True)) == {code} for c in cuts(code * 30))


@pytest.mark.parametrize("fence", ["```", "~~~~"])
def test_code_stays_code_in_each_passage_and_prose_stays_prose(fence):
    passages = cuts(f"{fence}sh\n" + "rm *_old_*\n" * 90 + f"{fence}\n" + "Then rest.\n" * 90)
    assert len(passages) > 4
    for text in (c.header + c.text for c in passages):
        code = code_lines(text)
        for at, line in enumerate(text.splitlines()):
            assert (at in code) == (line != "Then rest.")


def test_an_item_introduces_only_what_is_nested_in_it():
    text = "At work:\n- You may not:\n" + "  - smoke\n" * 90 + "- have lunch\n" * 90
    headers = {c.text.split()[1]: c.header for c in cuts(text)[1:]}
    assert headers == {"smoke": "At work: …\n- You may not: …\n", "have": "At work: …\n"}


def test_a_section_runs_over_a_page_but_not_into_the_next_slide():
    pages = Document("", (Part("# A\none", page=1), Part("two", page=2)))
    slides = Document("", (Part("# A\none", slide=1), Part("two", slide=2)))
    assert [(c.section, c.page) for c in cut(pages, 200)] == [("A", 1), ("A", 2)]
    assert [(c.section, c.slide) for c in cut(slides, 200)] == [("A", 1), ("", 2)]


def test_a_heading_with_nothing_under_it_can_be_found():
    assert [c.text.strip() for c in cuts("# A\n## Closed on Sunday\n## B\ntext")] == [
        "Closed on Sunday",
        "text",
    ]


def test_all_of_a_very_long_heading_is_kept():
    heading = "word " * 60 + "ending"
    assert "ending" in "".join(c.text for c in cuts(f"# {heading}\nbody"))


@pytest.mark.parametrize("sentence", ["This is one sentence. ", "这是一个完整的句子。"])
def test_long_paragraphs_are_cut_between_sentences(sentence):
    passages = cuts(sentence * 40)
    assert len(passages) > 3
    assert all(c.text == sentence * c.text.count(sentence) for c in passages)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"a字。 \n|-😀", "word. ", "x" * 150, "| a | b |\n", "\n" * 120])))
def test_nothing_is_lost_and_nothing_is_too_long(pieces):
    text = "".join(pieces)
    passages = cuts(text, 100)
    assert "".join("".join(c.text for c in passages).split()) == "".join(text.split())
    assert all(c.text.strip() and size_of(c.text.strip()) <= 100 for c in passages)


@pytest.mark.parametrize(
    ("line", "section"),
    [
        ("##第九章 附则", "第九章 附则"),
        ("#\u3000总则", "总则"),
        ("#总则", "总则"),
        ("###2.1 Leave ###", "2.1 Leave"),
        ("#Annual leave", "Annual leave"),
        ("## C#", "C#"),
        ("第九章附则", "第九章附则"),
        ("#general is for news", ""),
        ("#1 in the market", ""),
        ("#HR answers within a day.", ""),
        ("#年会# 报名", ""),
        ("########", ""),
    ],
)
def test_headings_without_a_space(line, section):
    assert cuts(f"{line}\ntext")[-1].section == section


WIDE_HEADER = f"| Plan | Terms {'and more ' * 60}| Fee |\n| --- | --- | --- |\n"


def test_a_row_longer_than_a_passage_stays_whole():
    rows = [f"| Plan {n} | {'Covers one thing. ' * 60}| {n}0 |\n" for n in range(3)]
    passages = cuts(WIDE_HEADER + "".join(rows))
    assert [c.header + c.text for c in passages] == [WIDE_HEADER + row for row in rows]


def test_a_huge_row_goes_on_under_its_own_label_and_columns():
    terms = "Covers a \\| b. " * 900
    passages = cuts(f"{WIDE_HEADER}| Gold | {terms}| 75 |\n")
    assert all((c.header + c.text).startswith(WIDE_HEADER) for c in passages)
    rows = [c.text.removeprefix(WIDE_HEADER)[2:-3].split(" | ") for c in passages]
    labels, terms, fees = zip(*rows, strict=True)
    assert len(rows) > 3 and set(labels) == {"Gold"} and "".join(fees) == "75"
    assert "".join(terms).count("Covers a \\| b.") == 900


def test_a_row_is_never_parted_from_the_banners_above_it():
    header = "| City | Rate |\n| --- | --- |\n"
    groups = [("2025", "Europe"), ("", "Asia"), ("2026", "Europe"), ("", "Asia")]
    lines, year = [], ""
    for banners in groups:
        year = banners[0] or year
        lines += [f"| {name} |  |\n" for name in banners if name]
        lines += [f"| Town {n} | {year}-{banners[1]} |\n" for n in range(12)]
    pages = [Part(header + "".join(lines[at : at + 20]), page=1 + at) for at in (0, 20, 40)]
    passages = list(cut(Document("", (*pages, Part(f"Fees\n\n{header}| Spa | 5 |", page=99))), 150))
    seen = 0
    for passage in passages[:-1]:
        above = {}
        for label, rate in map(cells_of, (passage.header + passage.text).splitlines()[2:]):
            if rate:
                assert rate == f"{above[True]}-{above[False]}"
                seen += 1
            else:
                above[label.isdigit()] = label
    assert seen == 48 and "Asia" not in passages[-1].shown


def test_a_year_that_is_merged_over_the_figures_is_a_banner_too():
    top = "| City | Hotel | Meals |\n| --- | --- | --- |\n|  | 2025 | 2025 |\n"
    passages = cuts(top + "| Lyon | 90 | 20 |\n|  | 60 | 60 |\n" * 20)
    assert len(passages) > 2 and {passage.header for passage in passages[1:]} == {top}
