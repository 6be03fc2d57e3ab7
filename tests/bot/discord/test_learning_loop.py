"""From a mistranslation in one server to a right translation in another, with every part real."""

import asyncio
import re
import time
from contextlib import closing

from khichdi.bot.bench.installation import until
from khichdi.model.messages import Request
from khichdi.settings import Settings
from khichdi.worker.service import Service
from tests.bot.discord.conftest import World, said, simulated

NEW_SENTENCE = "kisi ne uska zorbak chura liya"


async def test_a_corrected_word_is_learnt_for_every_server(installation):
    await installation.start_service()
    names = ("data_dir", "redis_url", "secret_key")
    settings = Settings(**{name: installation.environment[f"KHICHDI_{name.upper()}"] for name in names})
    async with Service.running(settings) as service, simulated(service) as home:
        away = World(home.env, "Elsewhere")
        home.bot.operator_ids = {home.admin.id}
        reports = {world: world.guild.create_text_channel("reports") for world in (home, away)}
        for world, channel in reports.items():
            await world.set_up("report", channel)
            await world.automatic()

        await home.asha.send(home.general, "mera zorbak ghar pe reh gaya")
        [post] = home.posts()
        assert "umbrella" not in post.content
        form = await home.ravi.click(post, label="Correct")
        fields = {"word": "zorbak", "meaning": "umbrella", "example": "baarish me zorbak le jana"}
        await home.ravi.submit_modal(form, {"target": "My umbrella got left at home.", **fields})
        await home.admin.click((await home.admin.slash(home.general, "review")).response, label="Approve")
        assert home.texts() == ["My umbrella got left at home."]
        assert "umbrella" not in said(await away.asha.slash(away.general, "translate", text=NEW_SENTENCE, private=True))

        # The default schedule is nightly, and last fired a day ago.
        with closing(installation.open_store()) as store:
            store.facts.set("schedule last fired", str(time.time() - 86_400))
        installation.start("scheduler")
        async with asyncio.timeout(300):
            while [worker["model"] for worker in (await service.snapshot()).workers.values()] != ["v1"]:
                assert (await service.translate([Request("mujhe bhookh lagi hai")]))[0].text == "I'm hungry."
                assert not re.search("Skipped|refused|failed", installation.log)
                await asyncio.sleep(0.2)
        await until(service.store.runs.latest_finished)
        for _ in range(2):
            await home.bot.upkeep()

        [ours], [theirs] = (world.posts(channel) for world, channel in reports.items())
        assert ours.embeds[0].description.startswith("It has learnt:\n- **zorbak** means umbrella")
        assert (await ours.attachments[0].read()).startswith(b"\x89PNG")
        assert "1 word" in theirs.embeds[0].description
        assert "zorbak" not in str(theirs.embeds[0].to_dict())
        assert (await home.asha.slash(home.general, "report")).response.embeds[0].description == ours.embeds[
            0
        ].description

        await away.asha.send(away.general, NEW_SENTENCE)
        assert "umbrella" in away.texts()[0]
        service.store.versions.roll_back()
        await until(lambda: "Now serving base" in installation.log)
