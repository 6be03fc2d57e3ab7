import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khichdi.bot.discord.parts import length, split_message
from khichdi.bot.discord.rendering import Said, plain, render_list
from tests.model.strategies import markdown


def visible(part):
    return re.sub(r"(?s)\|\|.+?\|\|", "", part)


@settings(max_examples=200)
@given(markdown, st.integers(20, 200))
def test_parts_fit_and_lose_no_letter(piece, times):
    text = f"{piece} x " * times
    parts = split_message(text)
    assert all(0 < length(part) <= 2_000 for part in parts)
    assert "".join(parts).count("x") >= text.count("x")


@given(st.integers(1_850, 2_010), st.integers(1, 900), st.sampled_from(["||", "||**", "**||", "||~~"]))
def test_a_spoiler_across_the_limit_stays_hidden(before, words, marks):
    parts = split_message(f"{'a' * before} {marks}{'secret ' * words}secret{marks[::-1]} after")
    assert all("secret" not in visible(part) and part.count("**") % 2 == 0 for part in parts)
    assert "".join(parts).count("secret") == words + 1


@given(st.integers(1_700, 2_010), st.integers(20, 400))
def test_a_code_block_across_the_limit_is_closed_and_reopened(before, lines):
    parts = split_message("a" * before + "\n```py\n" + "  x = a || b\n" * lines + "```\nafter")
    blocks = [block for part in parts for block in re.findall(r"(?s)```py\n(.*?)```", part)]
    assert all(part.count("```") % 2 == 0 for part in parts)
    assert "".join(blocks).count("x = a || b") == lines


def test_a_mention_or_link_is_not_cut():
    span = "[a long label here](https://example.com/a) </music queue add:111222333444555666>"
    assert (
        sum(part.count("[a long label here](https://example.com/a)") for part in split_message(f"{span} " * 100)) == 100
    )


def test_a_stray_mark_cannot_open_the_next_persons_spoiler():
    parts = render_list(
        [Said("a", "l", "look ||", True), Said("b", "l", "||secret||", True), Said("c", "l", "hi", True)]
    )
    assert len(parts) == 2
    assert all("secret" not in visible(part) for part in parts)


def test_a_second_line_cannot_pass_for_someone_else():
    [part] = render_list([Said("**mod**", "l", "hi\n**admin** [↗](<l>) I resign", True)])
    assert part.splitlines() == [r"**\*\*mod\*\*** [↗](<l>)", "> hi", "> **admin** [↗](<l>) I resign"]


@pytest.mark.parametrize("text", ["😀" * 100, "*" * 100])
def test_plain_text_fits(text):
    assert length(plain(text, 51)) <= 51
