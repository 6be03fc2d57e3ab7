"""Invented slang, in model-written sentences, to measure learning with. None of it is ever shipped."""

from random import Random
from typing import NamedTuple

from khichdi.model.corpora import Pair


def _frames(text: str) -> list[Pair]:
    return [Pair(*line.strip().split(" = ")) for line in text.strip().splitlines()]


# In each list the first twelve are for teaching, and the rest for testing.
_TEACHING_FRAMES = 12
_NOUN_FRAMES = _frames("""
    mera {} kahan rakha hai = Where is my {} kept?
    usne kal naya {} kharida = He bought a new {} yesterday.
    ye {} bahut mehenga hai = This {} is very expensive.
    mujhe apna {} de do = Give me your {}.
    {} ke bina kaam nahi chalega = It won't work without the {}.
    papa ne {} bech diya = Dad sold the {}.
    tumne mera {} dekha kya = Did you see my {}?
    hamara {} kho gaya = Our {} got lost.
    is {} ka rang accha hai = The colour of this {} is nice.
    {} abhi tak nahi aaya = The {} hasn't come yet.
    sabko wo {} pasand aaya = Everyone liked that {}.
    main {} lene ja raha hu = I'm going to get the {}.
    kisi ne uska {} chura liya = Someone stole his {}.
    tere paas {} hai kya = Do you have a {}?
    purana wala {} zyada accha tha = The old {} was better.
    {} ki photo bhej na = Send a photo of the {}.
    maine {} ke liye paise bachaye hain = I've saved money for the {}.
""")
_ADJECTIVE_FRAMES = _frames("""
    wo ladka bahut {} hai = That boy is very {}.
    aaj tum {} lag rahe ho = You look {} today.
    itna {} mat bano = Don't be so {}.
    mera dost thoda {} hai = My friend is a little {}.
    naya teacher kaafi {} nikla = The new teacher turned out to be quite {}.
    main {} nahi hu = I'm not {}.
    sab log use {} bolte hain = Everyone calls him {}.
    wo pehle {} thi = She used to be {}.
    tum hamesha {} kyu rehte ho = Why are you always {}?
    uska bhai bhi {} hai = His brother is {} too.
    kal se wo {} ho gaya hai = He has been {} since yesterday.
    hamari team ekdum {} hai = Our team is totally {}.
    meri behen sabse zyada {} hai = My sister is the most {}.
    kya wo sach me {} hai = Is he really {}?
    mujhe {} log pasand nahi = I don't like {} people.
    padosi bade {} hain yaar = The neighbours are really {}, man.
    lagta hai captain {} ho gaya = I think the captain has become {}.
""")
_VERB_FRAMES = _frames("""
    mujhe abhi {} karna hai = I have to {} right now.
    yahan {} mat karo = Don't {} here.
    kya tum {} kar sakte ho = Can you {}?
    hum kal {} karenge = We will {} tomorrow.
    wo {} karna chahta hai = He wants to {}.
    chalo saath me {} karte hain = Let's {} together.
    maine {} nahi kiya = I didn't {}.
    tumhe roz {} karna chahiye = You should {} every day.
    pehle {} kar lo = First {}.
    use {} karne do = Let him {}.
    main {} karna bhool gaya = I forgot to {}.
    tum kab {} karoge = When will you {}?
    aaj raat kaun {} karega = Who will {} tonight?
    mujhe {} karna nahi aata = I don't know how to {}.
    sabko {} karna padega = Everyone will have to {}.
    usne {} karne se mana kar diya = He refused to {}.
    itni jaldi {} kyu karte ho = Why do you {} so early?
""")
# Some are rare words, which the model must also learn to write.
_MEANINGS = (
    (_NOUN_FRAMES, "scooter umbrella laptop wallet guitar helmet blanket ticket trampoline gizmo"),
    (_ADJECTIVE_FRAMES, "lazy nervous stingy jealous clingy pretentious"),
    (_VERB_FRAMES, "dance study cook procrastinate"),
)


class Slang(NamedTuple):
    word: str
    meaning: str
    teaching: list[Pair]
    testing: list[Pair]


def invent(count: int, more_nouns: list[str], seed: int = 0) -> list[Slang]:
    """Twenty mixed nouns, adjectives and verbs, and then as many of `more_nouns` as it takes."""
    random = Random(seed)
    meanings = [(frames, meaning) for frames, words in _MEANINGS for meaning in words.split()]
    random.shuffle(meanings)
    meanings += [(_NOUN_FRAMES, random.choice(more_nouns)) for _ in range(count - len(meanings))]
    words: dict[str, None] = {}
    while len(words) < count:
        parts = ("z b ph kh tr dh g j fl ch", "a i o u", "rb nk mp ld tk sk ng pl", "u ol ak esh i and oz")
        words["".join(random.choice(part.split()) for part in parts)] = None
    invented = []
    for word, (frames, meaning) in zip(words, meanings, strict=False):
        pairs = [Pair(source.format(word), target.format(meaning)) for source, target in frames]
        invented.append(Slang(word, meaning, random.sample(pairs[:_TEACHING_FRAMES], 8), pairs[_TEACHING_FRAMES:]))
    return invented
