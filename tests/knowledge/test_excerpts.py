import pickle

import pytest

from knowledge.passages.excerpts import KEPT_BYTES, read_excerpt
from knowledge.worker_process import WorkerProcess

HEADINGS = "".join(f"{'#' * level} {'h' * 120}\n" for level in range(1, 6))


@pytest.mark.parametrize(
    "text", ["1\n\n" * 6_500_000, HEADINGS + "###### a\n1\n" * 100_000], ids=["lines", "headings"]
)
async def test_only_what_is_kept_of_an_attachment_leaves_the_worker(text):
    async with WorkerProcess(megabytes=400) as worker:
        excerpt = await worker.call(read_excerpt, "a.txt", text.encode())
    assert excerpt.passages and not excerpt.whole
    assert len(pickle.dumps(excerpt)) < 2 * KEPT_BYTES


def test_an_attached_list_keeps_its_introduction_and_shows_no_gap():
    steps = "Steps:\n\n" + "".join(f"- Pack parcel {n} with plenty of care.\n" for n in range(70))
    passages = read_excerpt("steps.md", steps.encode()).passages
    assert len(passages) > 1 and all(p.text.startswith("Steps:\n") for p in passages)
