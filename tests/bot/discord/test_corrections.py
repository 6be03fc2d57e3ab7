import json
import time

import pytest

from khichdi.worker.scheduling import Scheduler
from khichdi.worker.store.tables import OPERATOR, State
from tests.bot.discord.conftest import World, answer, said

SOURCE, MODELS, BETTER = "mujhe bhookh lagi hai", "I'm hungry.", "I could eat a horse."


@pytest.fixture
async def posted(world):
    await world.automatic()
    await world.asha.send(world.general, SOURCE)
    return world


async def correct(member, message, **fields):
    return said(await member.submit_modal(await member.click(message, label="Correct"), fields))


async def review(world, label):
    return await world.admin.click((await world.admin.slash(world.general, "review")).response, label=label)


async def translated(world, text):
    return said(await world.ravi.slash(world.general, "translate", text=text, private=True))


async def test_the_form_is_prefilled_after_a_restart(posted):
    await posted.restart()
    form = (await posted.ravi.click(posted.posts()[0], label="Correct")).modal
    fields = {label["component"]["custom_id"]: label["component"].get("value") for label in form["components"]}
    assert fields == {"target": MODELS, "word": None, "meaning": None, "example": None, "example_translation": None}


async def test_an_approved_correction_updates_the_post_and_applies_in_that_server_alone(posted):
    receipt = await correct(posted.ravi, posted.posts()[0], target=BETTER)
    assert "moderator will review" in receipt
    assert "will not train" in receipt
    assert posted.texts() == [MODELS]
    await review(posted, "Approve")
    await posted.ravi.send(posted.general, "Mujhe BHOOKH, lagi hai!!")
    assert posted.texts() == [BETTER, BETTER]
    elsewhere = World(posted.env, "Elsewhere")
    assert await translated(elsewhere, SOURCE) == MODELS
    assert "No correction" in said(await elsewhere.admin.slash(elsewhere.general, "review"))
    await posted.admin.slash(posted.general, "unteach", text=SOURCE)
    assert await translated(posted, SOURCE) == MODELS


async def test_a_rejected_correction_changes_nothing(posted):
    await correct(posted.ravi, posted.posts()[0], target=BETTER)
    await review(posted, "Reject")
    assert [*posted.texts(), await translated(posted, SOURCE)] == [MODELS, MODELS]


async def test_a_card_is_for_moderators_who_may_edit_it(posted):
    mods = posted.guild.create_text_channel("mods")
    await posted.set_up("review", mods)
    await correct(posted.ravi, posted.posts()[0], target="I could eat a hrose.")
    await posted.restart()
    [card] = posted.posts(mods)
    assert [field.value for field in card.embeds[0].fields] == [SOURCE, "I could eat a hrose."]
    assert "You need" in said(await posted.ravi.click(card, label="Approve"))
    await posted.admin.submit_modal(await posted.admin.click(card, label="Edit"), {"target": BETTER})
    [card] = posted.posts(mods)
    assert (card.embeds[0].title, card.components, posted.texts()) == ("Correction 1: approved", [], [BETTER])


async def test_a_private_channels_text_reaches_neither_a_wider_card_nor_an_outside_moderator(world):
    manager = world.member("manager", manage_channels=True, manage_messages=True)
    secret = world.private_channel("secret", manager)
    await world.set_up("review", world.general)
    await manager.slash(secret, "auto on")
    await manager.send(secret, SOURCE)
    await correct(manager, world.posts(secret)[0], target=BETTER)
    [card] = world.posts()
    assert "bhookh" not in str(card.embeds[0].to_dict())
    assert "No correction" in said(await world.admin.slash(world.general, "review"))
    assert (await manager.slash(world.general, "review")).response.embeds[0].fields[0].value == SOURCE


async def test_an_author_fixes_their_own_post_at_once_but_not_everyones(posted):
    assert "Your translation is updated" in await correct(posted.asha, posted.posts()[0], target=BETTER)
    assert [*posted.texts(), await translated(posted, SOURCE)] == [BETTER, MODELS]


async def test_a_chosen_role_needs_no_approval(posted):
    role = posted.guild.create_role("helpers")
    await posted.set_up("role", role)
    assert "from now on" in await correct(posted.member("helper", role), posted.posts()[0], target=BETTER)
    assert posted.texts() == [BETTER]


async def test_already_english_can_be_corrected(world):
    result = answer(await world.asha.slash(world.general, "translate", text="big scene"))
    await world.restart()
    await correct(world.asha, result, target="There is trouble.")
    await review(world, "Approve")
    assert await translated(world, "Big scene!") == "There is trouble."


async def test_a_shared_result_asks_which_line(world, store):
    for text in ("kal milte hain", SOURCE):
        await world.asha.send(world.general, text)
    question = await world.ravi.click(answer(await world.ravi.slash(world.general, "catchup")), label="Correct")
    await world.ravi.submit_modal(await world.ravi.select(question.response, ["1"]), {"target": BETTER})
    assert [(each.source, each.target) for each in store.corrections.pending(world.guild.id)] == [(SOURCE, BETTER)]


async def test_a_form_with_nothing_or_half_a_word_says_so(posted):
    assert "Nothing was changed" in await correct(posted.ravi, posted.posts()[0], target=MODELS)
    assert "no meaning" in await correct(posted.ravi, posted.posts()[0], target=MODELS, word="bhookh")


async def test_a_taught_word_applies_in_new_sentences_before_any_retraining(world):
    await world.asha.slash(world.general, "teach", word="zorbak", meaning="an umbrella")
    await review(world, "Approve")
    assert "umbrella" in await translated(world, "mera zorbak kahan hai")


async def test_the_glossary(world):
    await world.admin.slash(world.general, "glossary add", term="Toofan")
    await world.admin.slash(world.general, "glossary add", term="addaa", translation="voice lounge")
    result = await translated(world, "toofan adda me baitha hai")
    assert "toofan" in result
    assert "voice lounge" in result
    assert "voice lounge" not in await translated(World(world.env, "Elsewhere"), "wo adda me baitha hai")
    await world.admin.slash(world.general, "glossary remove", term="ADDA")
    assert said(await world.asha.slash(world.general, "glossary list")) == "Toofan stays as it is"


async def test_status_says_why_corrections_cannot_train_and_the_owner_can_trust(posted, store):
    await correct(posted.ravi, posted.posts()[0], target=BETTER)
    for word in ("zorbak", "flimpu"):
        await posted.ravi.slash(posted.general, "teach", word=word, meaning="kite")
    await review(posted, "Approve")
    await review(posted, "Approve")
    status = said(await posted.ravi.slash(posted.general, "status"))
    for line in ("Can train the model: 0", "Awaiting review: 1", "let bots train on: 1", "has not trusted: 1"):
        assert line in status
    assert "Only the bot's owner" in said(await posted.admin.slash(posted.general, "trust", trusted=True))
    owner = posted.env.create_user("owner")
    posted.bot.operator_ids = {owner.id}
    await owner.slash("trust", trusted=True, server_id=str(posted.guild.id))
    assert [each.word for each in store.corrections.trainable(includes_chat=False)] == ["zorbak"]


async def test_a_server_that_the_owner_manages_is_trusted_from_the_start(world):
    world.bot.operator_ids = {world.admin.id}
    assert "also train the model" in said(await world.ravi.slash(world.general, "teach", word="zorbak", meaning="kite"))


async def test_outside_servers_the_operator_reviews(world, store):
    await world.env.create_user("stranger").slash("teach", sentence=SOURCE, translation=BETTER)
    assert [(each.server_id, each.state) for each in store.corrections.pending(None)] == [(OPERATOR, State.PENDING)]


async def test_a_person_exports_and_deletes_their_data(posted, store):
    mods = posted.guild.create_text_channel("mods")
    await posted.set_up("review", mods)
    await correct(posted.ravi, posted.posts()[0], target=BETTER)
    await posted.ravi.slash(posted.general, "teach", word="zorbak", meaning="kite")
    [file] = answer(await posted.asha.slash(posted.general, "privacy export")).attachments
    data = json.loads(await file.read())
    assert ([each["target"] for each in data["corrections"]], [each["text"] for each in data["messages"]]) == (
        [BETTER],
        [SOURCE],
    )
    await posted.asha.slash(posted.general, "privacy delete")
    assert [each.word for each in store.corrections.pending(None)] == ["zorbak"]
    assert (posted.posts(), len(posted.posts(mods)), store.outbox.results_by(posted.asha.id)) == ([], 1, [])


async def test_a_servers_data_goes_after_the_grace_time(posted, store, settings):
    await correct(posted.ravi, posted.posts()[0], target=BETTER)
    await posted.bot.get_guild(posted.guild.id).leave()
    await posted.env.settle()
    Scheduler(settings, store).tidy()
    assert store.servers.get(posted.guild.id).left_at == pytest.approx(time.time(), abs=60)
    assert len(store.corrections.pending(None)) == 1
    Scheduler(settings.model_copy(update={"removal_grace_days": 0}), store).tidy()
    assert store.corrections.pending(None) == store.servers.channels() == store.outbox.results_by(posted.asha.id) == []
