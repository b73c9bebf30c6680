def owners(scan):
    assert len({entry.source for entry in scan.entries}) == len(scan.entries)
    return {entry.source: entry.collection for entry in scan.entries}


def reasons(scan):
    return {problem.source: problem.reason for problem in scan.problems}


def left_out(scan):
    """The addresses that are named after the count of what an open collection did not take."""
    counts = (problem.reason for problem in scan.problems if "left out" in problem.reason)
    return {url for reason in counts for url in reason.rpartition(": ")[2].split()}
