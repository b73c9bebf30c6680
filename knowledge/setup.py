"""Everything that follows from one version of the settings."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from config.workspace import Workspace
from knowledge.index.records import Version
from knowledge.models import Models
from knowledge.permissions.enquiries import Enquiries
from knowledge.sources import Catalog


@dataclass(frozen=True)
class Setup:
    workspace: Workspace
    catalog: Catalog
    models: Models

    @property
    def quote_only(self) -> set[str]:
        """The collections whose text no hosted model may see."""
        return {name for name, c in self.workspace.settings.collections.items() if c.quote_only}

    @property
    def unembedded(self) -> set[str]:
        """The collections that are searched by keyword alone."""
        return self.quote_only if self.models.embedder.hosted else set()

    @cached_property
    def lifetimes(self) -> dict[str, float]:
        """For each collection with `access: source`, the seconds that a confirmation lasts."""
        collections = self.workspace.settings.collections.items()
        return {name: c.permissions_minutes * 60 for name, c in collections if c.per_document}

    @cached_property
    def enquiries(self) -> Enquiries:
        return Enquiries(self.catalog)

    def places_of(self, documents: Collection[Version]) -> dict[Version, str | None]:
        """The collection to which each belongs now, whatever it was indexed as. Blocks."""
        places = self.catalog.collections_of([(d.source, d.collection) for d in documents])
        return dict(zip(documents, places, strict=True))

    def is_saved_answer(self, document: Version) -> bool:
        return posixpath.dirname(document.source) in self._saved_answer_folders

    @cached_property
    def _saved_answer_folders(self) -> set[str]:
        workspace = self.workspace
        folders = map(workspace.saved_answers, workspace.settings.collections)
        return {posixpath.relpath(folder, workspace.root) for folder in folders}
