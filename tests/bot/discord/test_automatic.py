import re

import discord
import pytest

from khichdi.bot.discord.parts import length
from khichdi.model.confidence import Calibration
from tests.bot.discord.conftest import said


@pytest.fixture
async def auto(world):
    await world.automatic()
    return world


def sent(world, method):
    return [entry.json for entry in world.env.http_requests if entry.method == method and "/channels/" in entry.path]


async def test_nothing_happens_until_it_is_turned_on_or_after_it_is_turned_off(world):
    await world.asha.send(world.general, "mujhe bhookh lagi hai")
    await world.automatic()
    await world.admin.slash(world.general, "auto off")
    await world.asha.send(world.general, "mujhe bhookh lagi hai")
    assert world.posts() == []


async def test_a_reply_is_compact_and_silent(auto):
    message = await auto.asha.send(auto.general, "mujhe bhookh lagi hai")
    [reply] = auto.posts()
    assert (reply.content, reply.reference.message_id) == ("I'm hungry.", message.id)
    assert discord.MessageFlags._from_value(sent(auto, "POST")[0]["flags"]).silent


async def test_one_reply_follows_an_edit_and_a_delete_across_restarts(auto):
    message = await auto.asha.send(auto.general, "5 baje aana")
    [first] = auto.posts()
    assert "5" in first.content
    await auto.restart()
    await auto.asha.edit(message, "7 baje aana")
    [second] = auto.posts()
    assert second.id == first.id
    assert "7" in second.content
    await auto.restart()
    await auto.asha.delete(message)
    assert auto.posts() == []


async def test_an_edit_into_english_takes_the_reply_away_and_an_edit_into_hindi_brings_one(auto):
    hindi, english = await auto.asha.send(auto.general, "5 baje aana"), await auto.asha.send(auto.general, "see you")
    await auto.asha.edit(hindi, "come at five please")
    await auto.asha.edit(english, "kal milte hain")
    assert [post.reference.message_id for post in auto.posts()] == [english.id]


async def test_english_filler_bots_and_webhooks_get_nothing_and_are_not_stored(auto, store):
    await auto.asha.send(auto.general, "I couldn't join, sorry")
    await auto.asha.send(auto.general, "haan bhai")
    await auto.guild.add_member(auto.env.create_user("other", bot=True)).send(auto.general, "mujhe bhookh lagi hai")
    await auto.guild.create_webhook(auto.general).send("mujhe bhookh lagi hai")
    assert auto.posts() == []
    assert store.outbox.results_by(auto.asha.id) == []


@pytest.mark.parametrize("kind", ["thread", "forum post"])
async def test_the_reply_is_in_the_thread(world, kind):
    if kind == "thread":
        parent = world.general
        await world.bot.get_channel(parent.id).create_thread(name="side", type=discord.ChannelType.public_thread)
    else:
        parent = world.guild.create_forum_channel("help")
        await world.bot.get_channel(parent.id).create_thread(name="side", content="Welcome")
    [thread] = parent.threads
    await world.automatic(thread)
    await world.asha.send(thread, "koi hai?")
    assert re.search("anyone|someone|anybody", world.texts(thread)[-1])
    assert world.posts(parent) == []


@pytest.mark.parametrize("text", ["@everyone utho", "@he@herere utho sab"])
async def test_nobody_is_pinged(auto, text):
    message = await auto.asha.send(auto.general, f"{text} jaldi aao")
    await auto.asha.edit(message, f"{text} {auto.ravi.mention} jaldi aao")
    [created], [edited] = sent(auto, "POST"), sent(auto, "PATCH")
    assert created["allowed_mentions"] == edited["allowed_mentions"] == {"parse": []}


async def test_text_that_grows_is_sent_in_parts_which_follow_an_edit(auto):
    message = await auto.asha.send(auto.general, "\n".join(f"{number}. m kl nhi aa skta" for number in range(1, 96)))
    parts = auto.texts()
    assert len(parts) == 2
    assert all(length(part) <= 2_000 for part in parts)
    assert [int(line.partition(".")[0]) for line in "\n".join(parts).splitlines()] == list(range(1, 96))
    await auto.asha.edit(message, "mujhe bhookh lagi hai")
    assert auto.texts() == ["I'm hungry."]


async def test_only_the_author_removes_a_translation_and_it_stays_removed(auto):
    message = await auto.asha.send(auto.general, "mujhe bhookh lagi hai")
    await auto.restart()
    await auto.ravi.click(auto.posts()[0], label="Remove")
    assert len(auto.posts()) == 1
    await auto.asha.click(auto.posts()[0], label="Remove")
    await auto.admin.slash(auto.general, "flags on")
    await auto.asha.edit(message, "mujhe pyaas lagi hai")
    await auto.ravi.react(message, "🇬🇧")
    assert auto.posts() == []


async def test_swearing_is_masked_unless_the_server_keeps_it(auto):
    await auto.asha.send(auto.general, "This is shit. mujhe ghar jana hai")
    await auto.set_up("swearing")
    await auto.asha.send(auto.general, "This is shit. mujhe ghar jana hai")
    assert [text.split(".")[0] for text in auto.texts()] == ["This is s•••", "This is shit"]


async def test_a_flag_posts_once_and_only_where_turned_on(world):
    message = await world.asha.send(world.general, "mujhe bhookh lagi hai")
    await world.ravi.react(message, "🇦🇺")
    await world.admin.slash(world.general, "flags on")
    await world.ravi.react(message, "🇮🇳")
    assert world.posts() == []
    await world.ravi.react(message, "🇬🇧")
    await world.restart()
    await world.admin.react(message, "🇺🇸")
    assert world.texts() == ["I'm hungry."]


async def test_a_flag_does_not_repeat_an_automatic_reply(auto):
    await auto.admin.slash(auto.general, "flags on")
    await auto.ravi.react(await auto.asha.send(auto.general, "mujhe bhookh lagi hai"), "🇬🇧")
    assert len(auto.posts()) == 1


async def test_a_mirror_names_and_links_and_shows_what_a_reply_withholds(world, model, monkeypatch):
    mirror, other = world.guild.create_text_channel("english"), world.guild.create_text_channel("other")
    await world.automatic(mirror=mirror)
    await world.automatic(other)
    monkeypatch.setattr(model.translator, "calibrations", {"en": Calibration(threshold=1)})
    message = await world.asha.send(world.general, "mujhe bhookh lagi hai")
    await world.asha.send(other, "mujhe bhookh lagi hai")
    assert world.texts(mirror) == [f"**asha** [↗](<{message.jump_url}>) *(unsure)* I'm hungry."]
    assert world.posts() == world.posts(other) == []


async def test_a_private_channel_cannot_be_mirrored_in_public(world):
    secret = world.private_channel("secret", world.admin)
    assert "cannot read" in await world.automatic(secret, mirror=world.general)
    await world.admin.send(secret, "mujhe bhookh lagi hai")
    assert world.posts() == world.posts(secret) == []


async def test_the_audience_is_checked_for_each_post(world):
    staff = world.guild.create_role("staff")
    secret, mirror = (world.private_channel(name, staff, world.admin) for name in ("secret", "mirror"))
    await world.automatic(secret, mirror=mirror)
    await world.admin.send(secret, "mujhe bhookh lagi hai")
    await world.bot.get_channel(mirror.id).set_permissions(
        world.bot.get_guild(world.guild.id).default_role, view_channel=True
    )
    await world.admin.send(secret, "mujhe pyaas lagi hai")
    assert len(world.posts(mirror)) == 1
    assert "cannot read" in (await world.admin.slash(secret, "auto status")).response.content


async def test_a_private_thread_is_never_mirrored(world):
    mirror = world.guild.create_text_channel("english")
    await world.automatic(mirror=mirror)
    thread = await world.bot.get_channel(world.general.id).create_thread(
        name="aside", type=discord.ChannelType.private_thread
    )
    await thread.add_user(world.asha)
    await world.asha.send(world.general.threads[0], "mujhe bhookh lagi hai")
    assert world.posts(mirror) == []


async def test_opting_out_stops_every_translation_of_ones_messages(auto):
    await auto.asha.slash(auto.general, "privacy opt-out")
    await auto.admin.slash(auto.general, "flags on")
    message = await auto.asha.send(auto.general, "mujhe bhookh lagi hai")
    await auto.ravi.react(message, "🇬🇧")
    assert "not be translated" in (await auto.ravi.context_menu(auto.general, "Translate", message)).response.content
    assert "hungry" not in said(await auto.ravi.slash(auto.general, "catchup"))
    assert auto.posts() == []
    await auto.asha.slash(auto.general, "privacy opt-in")
    await auto.asha.send(auto.general, "mujhe bhookh lagi hai")
    assert len(auto.posts()) == 1


async def test_a_post_that_a_moderator_deleted_does_not_come_back(auto):
    message = await auto.asha.send(auto.general, "5 baje aana")
    await auto.admin.delete(auto.posts()[0])
    await auto.asha.edit(message, "7 baje aana")
    await auto.asha.edit(message, "8 baje aana")
    assert auto.posts() == []
