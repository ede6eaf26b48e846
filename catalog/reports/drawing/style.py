"""The one style sheet of every picture. It never varies, so a policy can allow it by its hash."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

# Each colour in the light theme, and in the dark.
COLOURS = {
    "backdrop": ("#f7f8fa", "#11151b"),
    "card": ("#ffffff", "#1c232d"),
    "pill": ("#eceff4", "#262f3b"),
    "ink": ("#1c2430", "#e3e8ef"),
    "muted": ("#566172", "#a3adbc"),
    "outline": ("#aab3c1", "#526074"),
    "rule": ("#dfe3ea", "#303a48"),
    "edge": ("#7f8a9b", "#738094"),
    "faint": ("#ccd2db", "#333d4b"),
    "accent": ("#0b5cc4", "#7db7ff"),
    "tint": ("#e3efff", "#1a3352"),
    "code": ("#0a6580", "#6cc9e6"),
    "good": ("#17703b", "#6fd394"),
    "warning": ("#855600", "#ecbb5a"),
    "bad": ("#b3261e", "#ff8f86"),
}


def _theme(selector: str, theme: int) -> str:
    colours = " ".join(f"--hw-{name}: {pair[theme]};" for name, pair in COLOURS.items())
    return f"{selector} {{ {colours} }}"


STYLE = "\n".join(
    (
        _theme(".hw-drawing", 0),
        f"@media (prefers-color-scheme: dark) {{ {_theme('.hw-drawing', 1)} }}",
        _theme('[data-theme="light"] .hw-drawing', 0),
        _theme('[data-theme="dark"] .hw-drawing', 1),
        files(__package__ or "").joinpath("drawing.css").read_text(encoding="utf-8"),
    )
)
STYLE_HASH = f"sha256-{b64encode(sha256(STYLE.encode()).digest()).decode()}"
