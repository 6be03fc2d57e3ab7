from hypothesis import strategies as st

ids = st.integers(10**17, 10**18)
words = st.text("abcdefghijklmnopqrstuvwxyz", min_size=2, max_size=8)
spans = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(["@", "@!", "@&", "#"]), ids),
    st.builds("<{}:{}:{}>".format, st.sampled_from(["", "a"]), words, ids),
    st.builds("</{} {}:{}>".format, words, words, ids),
    st.builds("<t:{}:{}>".format, st.integers(0, 2**31), st.sampled_from("tTdDfFsSR")),
    st.builds("https://{}.example/{}_{}?q={}".format, words, words, words, ids),
    st.builds("<https://{}.example>".format, words),
    st.builds("`{} || *{}*`".format, words, words),
    st.builds("```py\n{} = 'kya hai'\n```".format, words),
    st.builds("{}@example.org".format, words),
    st.builds("₹{}.{}".format, st.integers(1, 999), st.integers(10, 99)),
    st.sampled_from(
        ["😂", "👍🏽", "👨‍👩‍👧", "🇮🇳", "1️⃣", "❤️", "@everyone", "<id:browse>", "</3", ":)", "Çağla", "東京", "\\*"]
    ),
)
_HINDI = [
    "kal",
    "main",
    "nahi aaunga",
    "ko bhej do",
    "ye dekho",
    "bahut accha hai",
    "मुझे चाहिए",
    "kya hua?",
    "aur",
    "\n",
]


@st.composite
def hinglish_with_spans(draw):
    protected = draw(st.lists(spans, min_size=1, max_size=12))
    prose = draw(st.lists(st.sampled_from(_HINDI), min_size=2, max_size=14))
    return " ".join(draw(st.permutations(protected + prose))), protected


markdown = st.lists(
    st.sampled_from(
        [
            "*",
            "**",
            "_",
            "__",
            "~~",
            "||",
            "`",
            "```",
            "\n",
            "> ",
            "- ",
            "[",
            "](",
            ")",
            " ",
            " ",
            ". ",
            "\\",
            "kya hai",
        ]
    )
    | spans
    | st.text(max_size=4),
    max_size=30,
).map("".join)
