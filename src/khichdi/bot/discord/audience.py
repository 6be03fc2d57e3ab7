"""Whether everyone who can read one channel can read another.

The bot does not know the server's members, so it reasons about every member there could be.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import discord

ServerChannel = discord.abc.GuildChannel | discord.Thread


class _Effect(NamedTuple):
    """What a role does to one permission in one channel."""

    grants: bool
    overwrite: bool | None


def is_within_audience(destination: ServerChannel | None, source: ServerChannel | None) -> bool:
    """May text from `source` be shown in `destination`? When in doubt, no."""
    if isinstance(source, discord.Thread):
        source = None if source.is_private() else source.parent
    if isinstance(destination, discord.Thread):
        destination = destination.parent
    if source is None or destination is None or source.guild.id != destination.guild.id:
        return False
    if getattr(source, "nsfw", False) and not getattr(destination, "nsfw", False):
        return False
    needs = [("view_channel", "view_channel"), ("read_message_history", "read_message_history")]
    if isinstance(source, discord.VoiceChannel | discord.StageChannel):
        needs.append(("view_channel", "connect"))
    return not any(
        has_there and not has_at_source
        for there, at_source in needs
        for has_there, has_at_source in _possible_members(destination, there, source, at_source)
    )


def _possible_members(
    destination: discord.abc.GuildChannel, there: str, source: discord.abc.GuildChannel, at_source: str
) -> Iterator[tuple[bool, bool]]:
    """Whether each kind of member has the permission `there`, and the permission `at_source`.

    Two roles are enough to find any leak: one that lets a member in here, one that shuts them out there.
    """
    guild = source.guild
    places = [
        (permission, {target.id: getattr(overwrite, permission) for target, overwrite in channel.overwrites.items()})
        for channel, permission in ((destination, there), (source, at_source))
    ]

    def effects(role: discord.Role) -> tuple[_Effect, ...]:
        return tuple(_Effect(getattr(role.permissions, permission), found.get(role.id)) for permission, found in places)

    everyone = effects(guild.default_role)
    roles = {
        effects(role) for role in guild.roles[1:] if not role.permissions.administrator and role != guild.self_role
    }
    people = {target for _, found in places for target in found if not guild.get_role(target)} - {
        guild.me.id,
        guild.owner_id,
    }
    for own in {(None, None), *(tuple(found.get(person) for _, found in places) for person in people)}:
        for held in (held for count in range(3) for held in combinations(roles, count)):
            yield (
                _has(everyone[0], [role[0] for role in held], own[0]),
                _has(everyone[1], [role[1] for role in held], own[1]),
            )


def _has(everyone: _Effect, roles: list[_Effect], own: bool | None) -> bool:
    """Discord's order: the member's overwrite, then their roles', then everyone's, then the roles themselves."""
    by_roles = max((role.overwrite for role in roles if role.overwrite is not None), default=None)
    by_default = everyone.grants or any(role.grants for role in roles)
    return next(answer for answer in (own, by_roles, everyone.overwrite, by_default) if answer is not None)


def can_read(member: discord.Member, channel_id: int) -> bool:
    """Of a private thread the bot cannot tell who is in it, only who may enter any."""
    if not (channel := member.guild.get_channel_or_thread(channel_id)):
        return member.guild_permissions.administrator
    permissions = channel.permissions_for(member)
    is_private_thread = isinstance(channel, discord.Thread) and channel.is_private()
    return (
        permissions.view_channel
        and permissions.read_message_history
        and (permissions.manage_threads or not is_private_thread)
    )
