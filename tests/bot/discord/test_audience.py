"""The shortcut that judges audiences, against discord.py's own answer for every possible member."""

from itertools import combinations

import discord
from hypothesis import given, settings
from hypothesis import strategies as st

from khichdi.bot.discord.audience import is_within_audience

SERVER, BOT, PERSON, STRANGER = 1, 50, 60, 61
ROLES = (11, 12, 13)
VIEW, HISTORY = discord.Permissions.view_channel.flag, discord.Permissions.read_message_history.flag
overwrites = st.dictionaries(st.sampled_from([SERVER, *ROLES, PERSON]), st.booleans())


def user(user_id):
    return {"id": user_id, "username": "x", "discriminator": "0", "avatar": None}


def channel(channel_id, views):
    listed = [
        {"id": target, "type": int(target == PERSON), "allow": VIEW * may, "deny": VIEW * (not may)}
        for target, may in views.items()
    ]
    return {"id": channel_id, "type": 0, "name": "x", "position": 0, "permission_overwrites": listed}


@settings(max_examples=400)
@given(st.sets(st.sampled_from([SERVER, *ROLES])), overwrites, overwrites)
def test_it_finds_every_leak_and_no_other(viewers, source_views, mirror_views):
    state = discord.Client(intents=discord.Intents(guilds=True))._connection
    state.user = discord.ClientUser(state=state, data=user(BOT))
    roles = [
        {"id": role, "name": "x", "position": role, "permissions": HISTORY | VIEW * (role in viewers)}
        for role in (SERVER, *ROLES)
    ]
    data = {
        "id": SERVER,
        "owner_id": 2,
        "roles": roles,
        "channels": [channel(21, source_views), channel(22, mirror_views)],
    }
    guild = discord.Guild(data=data | {"members": [{"user": user(BOT), "roles": [], "flags": 0}]}, state=state)
    source, mirror = guild.get_channel(21), guild.get_channel(22)
    members = [
        discord.Member(data={"user": user(person), "roles": held, "flags": 0}, guild=guild, state=state)
        for person in (PERSON, STRANGER)
        for count in range(len(ROLES) + 1)
        for held in combinations(ROLES, count)
    ]
    leaks = any(
        mirror.permissions_for(each).view_channel and not source.permissions_for(each).view_channel for each in members
    )
    assert is_within_audience(mirror, source) == (not leaks)
