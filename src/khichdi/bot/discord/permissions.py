"""What the bot must be allowed to do, and the sentence that says what it lacks."""

import discord

from khichdi.bot.discord.audience import ServerChannel, is_within_audience
from khichdi.errors import KhichdiError

LEAST = discord.Permissions(
    view_channel=True,
    read_message_history=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)
NO_INTENT = (
    "The bot cannot read messages: its owner should turn on Message Content Intent under Bot in the Discord"
    " Developer Portal and restart it, and until then /translate and the message menu still work."
)


def invite_link(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=LEAST, scopes=("bot", "applications.commands"))


def lacking(channel: ServerChannel, *names: str) -> str | None:
    held = channel.permissions_for(channel.guild.me)
    if not (missing := [name for name in names if not getattr(held, name)]):
        return None
    listed = " and ".join(name.replace("_", " ").title().replace(" In ", " in ") for name in missing)
    return f"Give the bot {listed} in {channel.mention}."


def cannot_post(channel: ServerChannel, *also: str) -> str | None:
    is_threaded = isinstance(channel, discord.Thread | discord.ForumChannel)
    return lacking(
        channel, "view_channel", "read_message_history", "send_messages" + "_in_threads" * is_threaded, *also
    )


def cannot_translate(channel: ServerChannel, mirror_id: int | None) -> str | None:
    """What stands in the way of automatic translation, by reply or into a mirror."""
    if mirror_id is None:
        return cannot_post(channel)
    if not (mirror := channel.guild.get_channel(mirror_id)):
        return f"The mirror of {channel.mention} is gone: choose another with `/auto on`."
    if mirror == channel:
        return "A channel cannot be its own mirror: choose another, or none for replies."
    if not is_within_audience(mirror, channel):
        return f"Some who can read {mirror.mention} cannot read {channel.mention}: make the mirror at least as private."
    return lacking(channel, "view_channel") or cannot_post(mirror)


def require(member: discord.User | discord.Member, permission: str, channel: ServerChannel | None = None) -> None:
    """Checked at every use: a server can show a command to anyone, and a role can be lost meanwhile."""
    held = discord.Permissions.none()
    if isinstance(member, discord.Member):
        held = channel.permissions_for(member) if channel else member.guild_permissions
    if not getattr(held, permission):
        name = permission.replace("guild", "server").replace("_", " ").title()
        raise KhichdiError(f"You need the {name} permission{f' in {channel.mention}' if channel else ''} for that.")


def refuse_if(problem: str | None) -> None:
    if problem:
        raise KhichdiError(problem)
