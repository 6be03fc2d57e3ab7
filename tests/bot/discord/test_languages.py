import json

from tests.bot.discord.conftest import answer, said

ENGLISH = "I am very hungry"


async def test_translate_takes_a_language(world):
    assert "भूक" in said(await world.asha.slash(world.general, "translate", text=ENGLISH, to="mr"))
    assert (
        said(await world.asha.slash(world.general, "translate", text="मुझे भूख लगी है", to="hi"))
        == "That is already Hindi."
    )


async def test_a_persons_language_is_followed_kept_and_theirs_to_delete(world):
    message = await world.ravi.send(world.general, ENGLISH)
    assert "Hindi" in said(await world.asha.slash(world.general, "language", language="hi"))
    await world.restart()
    assert "भूख" in said(await world.asha.context_menu(world.general, "Translate", message))
    assert "भूख" in said(await world.asha.slash(world.general, "catchup"))
    assert "भूख" in said(await world.asha.slash(world.general, "translate", text=ENGLISH, private=True))
    assert "hungry" in said(await world.asha.slash(world.general, "translate", text="मुझे भूख लगी है", private=True))
    assert said(await world.admin.context_menu(world.general, "Translate", message)) == "That is already English."

    [export] = answer(await world.asha.slash(world.general, "privacy export")).attachments
    assert json.loads(await export.read())["language"] == "hi"
    await world.asha.slash(world.general, "privacy delete")
    assert "English" in said(await world.asha.slash(world.general, "language"))


async def test_marathi_in_an_automatic_channel_and_the_indian_flag(world):
    await world.automatic()
    await world.admin.slash(world.general, "flags on")
    await world.asha.send(world.general, "मला खूप भूक लागली आहे")
    await world.ravi.react(await world.asha.send(world.general, ENGLISH), "🇮🇳")
    english, hindi = world.texts()
    assert "hungry" in english
    assert "भूख" in hindi


async def test_a_correction_applies_in_its_own_direction_only(world):
    async def translated(text, to):
        return answer(await world.asha.slash(world.general, "translate", text=text, to=to))

    form = await world.asha.click(await translated(ENGLISH, "hi"), label="Correct")
    await world.asha.submit_modal(form, {"target": "पेट में चूहे कूद रहे हैं", "word": "zorbak", "meaning": "छाता"})
    await world.admin.click((await world.admin.slash(world.general, "review")).response, label="Approve")
    assert (await translated(ENGLISH.lower(), "hi")).content == "पेट में चूहे कूद रहे हैं"
    assert "छाता" in (await translated("where is my zorbak", "hi")).content
    assert "भूक" in (await translated(ENGLISH, "mr")).content
    assert "छाता" not in (await translated("mera zorbak kahan hai", "en")).content


async def test_a_meaning_in_the_wrong_script_is_refused(world):
    assert "needs Devanagari" in said(
        await world.asha.slash(world.general, "teach", word="kite", meaning="patang", to="hi")
    )
