"""Invented documents, for when none are given: the starter workspace's words, drawn at random."""

import io
import json
import random
import re
from functools import cache
from pathlib import Path

import docx
from reportlab.platypus import Paragraph, SimpleDocTemplate

import config
from knowledge.evaluation.question_sets import CORPUS, QUESTIONS
from tests.knowledge.readers.files import saved, workbook

RANDOM = random.Random(1)


@cache
def _vocabulary():
    files = sorted(Path(config.__file__).with_name("starter").rglob("*.md"))
    return re.findall(r"[a-z]{2,}", " ".join(file.read_text("utf-8") for file in files))


def words(count):
    return " ".join(RANDOM.choices(_vocabulary(), k=count))


def paragraphs(count):
    """Each fills most of a passage."""
    return [". ".join(words(15).capitalize() for _ in range(7)) + "." for _ in range(count)]


def markdown(texts):
    return "".join(f"## {words(3)}\n\n{text}\n\n" for text in texts).encode()


def html(texts):
    return "".join(f"<h2>{words(3)}</h2><p>{text}</p>" for text in texts).encode()


def word(texts):
    document = docx.Document()
    for text in texts:
        document.add_heading(words(3), 2)
        document.add_paragraph(text)
    return saved(document)


def pdf(texts):
    SimpleDocTemplate(buffer := io.BytesIO()).build(list(map(Paragraph, texts)))
    return buffer.getvalue()


def excel(texts):
    rows = [[number, *text.split(". ")] for number, text in enumerate(texts)]
    return saved(workbook([["Number", *words(7).split()], *rows]))


FORMATS = {"md": markdown, "html": html, "docx": word, "pdf": pdf, "xlsx": excel}


def write_folder(folder, files=50):
    folder.mkdir(parents=True)
    for number in range(files):
        suffix = list(FORMATS)[number % len(FORMATS)]
        (folder / f"{number}.{suffix}").write_bytes(FORMATS[suffix](paragraphs(20)))


def write_set(folder, documents=1000):
    """As `askdesk eval` takes it. A question is most of one sentence."""
    with (folder / CORPUS).open("w") as corpus, (folder / QUESTIONS).open("w") as questions:
        for id in map(str, range(documents)):
            texts = paragraphs(10)
            question = " ".join(RANDOM.choice(texts).split()[:12]) + "?"
            print(json.dumps({"id": id, "text": markdown(texts).decode()}), file=corpus)
            print(json.dumps({"question": question, "relevant": [id]}), file=questions)
