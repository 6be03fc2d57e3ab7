"""Swearing and insults: so that the model adds none, and so that public posts can mask swearing.

The lists are model-written. A word that is also innocent ("chod do", "saala") licenses rudeness in
the translation only as an insult, and is never masked.
"""

import re

from khichdi.model.romanise import DEVANAGARI_WORD, romanise
from khichdi.model.spans import map_prose


def _any_word(patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(patterns.split())})(?![a-z])", re.IGNORECASE)


_SWEARING = _any_word(
    r"""
    [a-z]{0,10}f+u+c+k+[a-z]* f+[ck]k+(?:ing|ed|er|in)?s? fuk+[a-z]{0,3}
    (?:bull|dip|horse)?shi+t+(?:s|ty|ting|head|hole|show)? bi+tch(?:es|y|ing)? bastards?
    (?:dumb|jack|smart)?(?:ass|arse)(?:es|holes?)? cunts? dick(?:s|heads?)? cock(?:s|suckers?)? puss(?:y|ies) whores?
    sluts? slutty pricks? twats? wankers? pissed douche(?:bags?)? tits boobs nigg(?:a|er)s? fag(?:got)?s?
    retard(?:s|ed)? trann(?:y|ies) (?:ma+d[ae]?r|b[ae]?h[ae]*n|bh?en|bain|beti)\s?ch?[ou]+d[a-z]* bh?o+sa?[dr][a-z]*
    bsdk[a-z]* bkl mkc tmkc ch(?:u+|oo)t(?:i+y?[aeo][a-z]*|y[ae]+)? ga+ndu+[a-z]* ga+ndoo ga+nd la[uvw]+d[aeu]+
    lod[aeu] lund ra+nd(?:i+|iy[ao]n?|wa|we) jh[a]+n?tu+ jha+nt bh?a[dr][vw][aei]+ chud(?:a+i|[vw]a[a-z]*|ne|egi|ega)
    chodu+ ba[c]?k+chod[a-z]* hara+m(?:i+|iyon?|[zj]a+d[aei]+|khor[a-z]*) kut+iya+ tatt[ie] chinaa?l
    """
)
_AMBIGUOUS_SWEARING = _any_word(r"[bm]c chod[a-z]* chud[a-z]* wtf tf stfu af lmf?ao bs ffs mf land lan+d[ou]o?")
_INSULTS = _any_word(
    r"""
    idiot(?:s|ic)? stupid(?:ity)? morons? fools? foolish dumb losers? jerks? scoundrels? rascals? scum(?:bags?)?
    imbeciles? pimps? prostitutes? eunuchs? rap(?:e|ed|es|ing|ists?) damn(?:ed|it)? crap(?:py)?
    screw(?:ed)?\s(?:you|off|him|her|them)
    """
)
_HINDI_INSULTS = _any_word(
    r"""
    pa*ga?l[a-z]* b[ei]?[vw]a?[kq](?:u+|oo)?(?:f|ph)[a-z]* gad+h[aeio][a-z]* ul+(?:u+|oo) m(?:u+|oo)ra?kh[a-z]*
    bud+h(?:u+|oo) sa+l+[aeio]+[ny]? ka?m(?:i+|ee)n[a-z]* kut+[aeio][a-z]* nala+y[ai]?[kq][a-z]* nikam+[aei]+ dhak+an
    ja+hil[a-z]* ahma[kq] badma+sh[a-z]* kamba?kh?t luch+[ae] lafang[ae] dal+(?:a+l[a-z]*|[ae]) hij[dr][aeo]n?
    chak+[ae] bala+tka+r[a-z]* dushkarm ba?k[vw]a+s ghat[i]?ya kach?a?ra lanat yed[aei] chomu namun[ae] noobd[ae]
    [vw]eshya[a-z]* ta[vw]aif ga[nw]+a+r nada+n
    """
)
_LATIN_OR_DEVANAGARI_WORD = re.compile(f"{_SWEARING.pattern}|{DEVANAGARI_WORD.pattern}", re.IGNORECASE)


def invented_abuse(source: str, translation: str) -> list[str]:
    """The rude words in `translation` that nothing in `source` accounts for."""
    swearing = [word for word in _LATIN_OR_DEVANAGARI_WORD.findall(translation) if _SWEARING.fullmatch(romanise(word))]
    insults = _INSULTS.findall(translation)
    if not swearing and not insults:
        return []
    source = romanise(source)
    if _SWEARING.search(source):
        return []
    # "bc" is as often "because", so it excuses an insult but no swear word.
    is_rude = any(words.search(source) for words in (_INSULTS, _HINDI_INSULTS, _AMBIGUOUS_SWEARING))
    return swearing if is_rude else swearing + insults


def mask_swearing(text: str) -> str:
    """Keep each swear word's first letter. Links and code stay as they are."""

    def mask(match: re.Match[str]) -> str:
        word = match[0]
        return word[0] + "•" * (len(word) - 1) if _SWEARING.fullmatch(romanise(word)) else word

    if not _SWEARING.search(romanise(text)):
        return text
    return map_prose(text, lambda prose: _LATIN_OR_DEVANAGARI_WORD.sub(mask, prose))
