import discord
import pytest

from khichdi.bot.discord.parts import length
from khichdi.bot.discord.permissions import NO_INTENT
from khichdi.worker.queue.client import NO_WORKER
from tests.bot.discord.conftest import answer, said, simulated


@pytest.mark.parametrize("private", [False, True])
async def test_translate(world, private):
    result = answer(
        await world.asha.slash(world.general, "translate", text="Oh shit. mujhe bhookh lagi hai", private=private)
    )
    assert (result.content, result.ephemeral) == (f"Oh {'shit' if private else 's•••'}. I'm hungry.", private)


async def test_english_is_told_so_in_private(world):
    result = answer(await world.asha.slash(world.general, "translate", text="see you tomorrow"))
    assert (result.content, result.ephemeral) == ("That is already English.", True)


async def test_eighty_numbered_lines_come_in_order(world):
    text = "\n".join(f"{number}. mujhe kal subah jaldi office jana padega" for number in range(1, 81))
    result = await world.asha.slash(world.general, "translate", text=text)
    parts = [each.content for each in (result.response, *result.followups)]
    assert len(text) > 3_500
    assert all(length(part) <= 2_000 for part in parts)
    assert [int(line.partition(".")[0]) for line in "\n".join(parts).splitlines()] == list(range(1, 81))


async def test_translating_needs_no_message_content_intent(service):
    async with simulated(service, reads_messages=False) as world:
        message = await world.asha.send(world.general, "mujhe bhookh lagi hai")
        result = answer(await world.ravi.context_menu(world.general, "Translate", message))
        assert (result.content, result.ephemeral) == ("I'm hungry.", True)
        assert await world.automatic() == said(await world.ravi.slash(world.general, "catchup")) == NO_INTENT


async def test_translating_works_as_a_user_install(world):
    assert (
        said(await world.env.create_user("stranger").slash("translate", text="mujhe bhookh lagi hai")) == "I'm hungry."
    )
    [synced] = [entry.json for entry in world.env.http_requests if entry.method == "PUT"]
    assert {command["name"] for command in synced if 1 in command["integration_types"]} == {
        *("translate", "Translate", "language", "teach", "privacy", "status", "help", "trust")
    }


async def test_catchup_privately_translates_the_last_messages(world):
    for text in ("mujhe neend aa rahi hai", "mujhe bhookh lagi hai", "same here", "kal milte hain"):
        await world.asha.send(world.general, text)
    result = answer(await world.ravi.slash(world.general, "catchup", count=3))
    assert result.ephemeral
    assert [line.rpartition(") ")[2] for line in result.content.splitlines()] == ["I'm hungry.", "See you tomorrow."]


async def test_catchup_gives_no_history_to_one_who_may_not_read_it(world):
    channel = world.guild.create_text_channel(
        "new", overwrites={world.ravi: discord.PermissionOverwrite(read_message_history=False)}
    )
    await world.asha.send(channel, "mujhe bhookh lagi hai")
    assert "Read Message History" in said(await world.ravi.slash(channel, "catchup"))


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("auto on", {}),
        ("auto off", {}),
        ("flags on", {}),
        ("setup", {}),
        ("review", {}),
        ("unteach", {"text": "x"}),
        ("glossary add", {"term": "x"}),
        ("glossary remove", {"term": "x"}),
    ],
)
async def test_permissions_are_checked_even_where_a_server_shows_a_command_to_all(world, command, options):
    [synced] = [each for each in await world.bot.tree.fetch_commands() if each.name == command.split()[0]]
    world.guild.set_command_permissions(synced, {world.guild.default_role: True})
    assert said(await world.asha.slash(world.general, command, **options)).startswith("You need the Manage")


async def test_a_missing_permission_is_named(world):
    muted = world.guild.create_text_channel(
        "muted", overwrites={world.bot.user: discord.PermissionOverwrite(send_messages=False)}
    )
    assert await world.automatic(muted) == f"Give the bot Send Messages in {muted.mention}."


async def test_no_worker_is_one_private_sentence(idle_service):
    async with simulated(idle_service) as world:
        result = answer(await world.asha.slash(world.general, "translate", text="mujhe bhookh lagi hai"))
        assert (result.content, result.ephemeral) == (NO_WORKER, True)
        assert NO_WORKER in said(await world.asha.slash(world.general, "status"))


async def test_a_users_rate_limit_spares_others(world):
    for _ in range(40):
        await world.asha.slash(world.general, "help")
    assert said(await world.asha.slash(world.general, "help")).startswith("Too many requests from you")
    assert "/catchup" in said(await world.ravi.slash(world.general, "help"))


async def test_help_names_every_command_for_members(world):
    text = said(await world.asha.slash(world.general, "help"))
    assert {command.name for command in world.bot.tree.get_commands() if command.name not in text} == {"help", "trust"}


async def test_status_and_policy(world):
    assert "Workers: 1. Model: base (CTranslate2" in said(await world.asha.slash(world.general, "status"))
    assert "encrypted for 7 days" in said(await world.asha.slash(world.general, "privacy policy"))


async def test_the_setup_panel_sets_everything(world, store):
    mirror, mods, helpers = (
        world.guild.create_text_channel("english"),
        world.guild.create_text_channel("mods"),
        world.guild.create_role("helpers"),
    )
    await world.set_up("mirror", mirror)
    await world.set_up("flags")
    await world.set_up("review", mods)
    await world.set_up("report", mirror)
    await world.set_up("role", helpers)
    other = await world.set_up("channel", mods)
    await world.admin.click(other.response, custom_id="setup:automatic")
    server = store.servers.get(world.guild.id)
    assert (server.review_channel_id, server.report_channel_id, server.trusted_role_id) == (
        mods.id,
        mirror.id,
        helpers.id,
    )
    assert {(each.id, each.is_automatic, each.mirror_id, each.answers_flags) for each in store.servers.channels()} == {
        (world.general.id, True, mirror.id, True),
        (mods.id, True, None, False),
    }
