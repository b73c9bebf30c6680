"""Reads a folder of labelled questions, and the corpus that may come with them."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from config.collections import Collection
from config.errors import SetupError
from config.retrieval import RetrievalSettings
from config.settings import Settings
from config.workspace import Workspace

CORPUS = "corpus.jsonl"
QUESTIONS = "questions.jsonl"
LONGEST_NAME = 240


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Question(_Line):
    id: str = ""
    question: str
    relevant: list[str]
    """The sources that answer it. Empty if it should be declined."""
    history: list[str] = []
    evidence: list[str] = []
    """Texts of the documents that a full answer needs, all of them. In `a|b`, either will do."""
    pages: list[int] = []
    """Those of the relevant documents that hold the answer."""

    @field_validator("history", mode="before")
    @classmethod
    def _turns_may_be_objects(cls, turns: Any) -> Any:
        if not isinstance(turns, list):
            return turns
        return [t.get("text", t.get("content")) if isinstance(t, dict) else t for t in turns]


class _Article(_Line):
    id: str
    title: str = ""
    text: str


L = TypeVar("L", bound=_Line)


def read_questions(folder: Path) -> list[Question]:
    questions = list(read_lines(folder / QUESTIONS, Question))
    if not questions:
        raise SetupError(f"{folder / QUESTIONS} holds no questions.")
    if (folder / CORPUS).is_file():
        for question in questions:
            question.relevant = list(map(_source, question.relevant))
    return questions


def corpus_workspace(folder: Path, root: Path, like: Workspace | None) -> Workspace:
    """A workspace in `root` whose one collection, `corpus`, has a file for each article."""
    (root / "corpus").mkdir(parents=True, exist_ok=True)
    for article in read_lines(folder / CORPUS, _Article):
        heading = f"# {' '.join(article.title.split())}\n\n" if article.title else ""
        (root / _source(article.id)).write_text(heading + article.text, encoding="utf-8")
    return _workspace(root, ["corpus"], like)


def workspace_for(folder: Path, scratch: Path, given: Workspace | None) -> Workspace:
    """The workspace that the questions are about: the given one, unless the set has documents."""
    if (folder / CORPUS).is_file():
        return corpus_workspace(folder, scratch, given)
    sources = {source for question in read_questions(folder) for source in question.relevant}
    inside = [s for s in sources if not {"/", ".."} & {*Path(s).parts} and (folder / s).is_file()]
    if given and (not inside or any(given.path(source).exists() for source in inside)):
        return given
    if not inside:
        raise SetupError(
            f"{folder} has no {CORPUS} and none of the documents that its questions name, "
            "so they must be about a workspace. Name one with -C."
        )
    tops = sorted({Path(source).parts[0] for source in inside})
    scratch.mkdir(parents=True, exist_ok=True)
    for top in tops:
        (scratch / top).unlink(missing_ok=True)
        (scratch / top).symlink_to((folder / top).resolve())
    return _workspace(scratch, tops, given)


def _workspace(root: Path, sources: list[str], like: Workspace | None) -> Workspace:
    retrieval = like.settings.retrieval if like else RetrievalSettings()
    folders = {
        key: model.model_copy(update={"name": str(like.path(model.name))})
        for key, model in (("embeddings", retrieval.embeddings), ("reranker", retrieval.reranker))
        if like and like.path(model.name).is_dir()
    }
    settings = Settings(
        collections={"corpus": Collection(access="open", sources=sources)},
        glossary=like.settings.glossary if like else {},
        retrieval=retrieval.model_copy(update=folders),
    )
    return Workspace(root.resolve(), settings, like.secrets if like else dict(os.environ))


def _source(id: str) -> str:
    """Any id gives a file that is neither hidden nor outside the folder."""
    name = re.sub(r"^[.~]", lambda start: f"%{ord(start[0]):X}", quote(id, safe=""))
    if len(name) > LONGEST_NAME:
        name = f"{name[:100]}-{sha256(name.encode()).hexdigest()[:16]}"
    return f"corpus/{name}.md"


def read_lines(file: Path, shape: type[L]) -> Iterator[L]:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise SetupError(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeError as error:
        raise SetupError(f"{file} cannot be read as UTF-8 text: {error}") from None
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield shape.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"{part}: " for part in problem["loc"])
            raise SetupError(f"{file}, line {number}: {where}{problem['msg']}.") from None
