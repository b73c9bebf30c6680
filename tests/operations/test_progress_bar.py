from bot.cli.terminal import progress_bar
from knowledge.results import Progress


def test_a_start_with_nothing_to_do_leaves_no_bar(capsys):
    with progress_bar() as show:
        show(Progress("models", 0, 1))
        show(Progress("models", 1, 1))
    assert capsys.readouterr().err == ""


def test_a_bar_ends_with_its_stage(capsys):
    with progress_bar() as show:
        show(Progress("reading", 0, 2))
        show(Progress("reading", 2, 2))
        assert "2/2" in capsys.readouterr().err
    assert capsys.readouterr().err == ""
