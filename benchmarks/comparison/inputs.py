"""What the rows are measured on: the folders that were given, or else invented ones."""

import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from benchmarks.comparison import invented
from benchmarks.comparison.corpus import Corpus, built_once


@dataclass
class Inputs:
    sets: list[Path]
    documents: Path | None
    keep: Path
    earlier: Path | None = None
    _corpus: Corpus | None = None

    async def corpus(self):
        if self._corpus is None:
            sets = [folder.resolve() for folder in self.sets] or [await self._invented_set()]
            name = sha256(repr(sets).encode()).hexdigest()[:8]
            self._corpus = Corpus(sets, self.keep.resolve() / name)
            await self._corpus.prepare()
        return self._corpus

    def copy_documents(self, target):
        if self.documents:
            shutil.copytree(self.documents, target)
        else:
            invented.write_folder(target)

    async def _invented_set(self):
        async with built_once(folder := self.keep.resolve() / "invented") as draft:
            if draft:
                invented.write_set(draft)
        return folder
