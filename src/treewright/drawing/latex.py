"""Scenes as TikZ, in a document with a page for each figure."""

from collections.abc import Sequence

import regex

from treewright.drawing.figures import Figure
from treewright.drawing.layout import lay_out
from treewright.drawing.scene import COLOURS, DASHED, SIZES, Label, Stroke, is_ink, showable
from treewright.errors import InputError

_POINTS = 0.6  # to a pixel
_LARGEST = 16_000 / _POINTS  # TeX's largest length, less a margin
_ESCAPES = str.maketrans(
    {each: "\\" + each for each in "#$%&_{}"}
    | {each: each + "{}" for each in "-,!?"}  # which would join the next in a ligature
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "→": r"$\to$",
    }
)
# What pdfLaTeX can set in T1.
_WESTERN = regex.compile("[ -~\xa0-\xffĀ-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž‘’“”„–—…€→]*")
_SIGNS = {
    r"(?![ -ÿ→])[\p{Sm}\p{So}]": ("NotoSansMath", "NotoSansSymbols", "NotoSansSymbols2"),
    r"\p{Emoji_Presentation}": ("NotoColorEmoji",),
}
# By script: a language of babel's that is written in it, and a font.
_SCRIPTS = {
    "Arabic": ("arabic", "Noto Sans Arabic"),
    "Armenian": ("armenian", "Noto Sans Armenian"),
    "Bengali": ("bengali", "Noto Sans Bengali"),
    "Devanagari": ("hindi", "Noto Sans Devanagari"),
    "Ethiopic": ("amharic", "Noto Sans Ethiopic"),
    "Georgian": ("georgian", "Noto Sans Georgian"),
    "Han": ("chinese", "Noto Sans CJK SC"),
    "Hangul": ("korean", "Noto Sans CJK KR"),
    "Hebrew": ("hebrew", "Noto Sans Hebrew"),
    "Hiragana": ("japanese", "Noto Sans CJK JP"),
    "Katakana": ("japanese", "Noto Sans CJK JP"),
    "Tamil": ("tamil", "Noto Sans Tamil"),
    "Telugu": ("telugu", "Noto Sans Telugu"),
    "Thai": ("thai", "Noto Sans Thai"),
}


def document(figures: Sequence[Figure]) -> str:
    cells = (each for f in figures for each in (*f.leaves, *f.above, *f.below, *(f.phrases or ())))
    characters = "".join({*"".join(map(str, cells)), *showable("".join(f.text for f in figures))})
    engine, fonts = _fonts(characters)
    lines = [
        f"% !TeX program = {engine}",
        r"\documentclass[tikz,border=2pt]{standalone}",
        *fonts,
        r"\usetikzlibrary{arrows.meta}",
        *(rf"\definecolor{{{mark}}}{{HTML}}{{{c[1:].upper()}}}" for mark, c in COLOURS.items()),
        r"\tikzset{",
        rf"  parse/.style={{x={_POINTS}pt, y=-{_POINTS}pt, anchor=base, inner sep=0pt}},",
        r"  arc/.style={rounded corners=3pt, -{Stealth[length=4pt]}},",
        *(
            rf"  {role}/.style={{font=\fontsize{{{size * _POINTS:g}}}{{12}}\sffamily}},"
            for role, size in SIZES.items()
        ),
        "}",
        r"\begin{document}",
        *(map(_picture, figures) if figures else [r"\tikz\node{};"]),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _fonts(characters: str) -> tuple[str, list[str]]:
    """The engine that can set these, and what it needs."""
    if _WESTERN.fullmatch(characters):
        return "pdflatex", [r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}"]
    spares = (fonts for kind, fonts in _SIGNS.items() if regex.search(kind, characters))
    names = ",".join(f'"{font}:mode=harf;"' for fonts in spares for font in fonts)
    lines = [
        r"\tracinglostchars=3  % a character that no font has is an error",
        r"\usepackage[english,bidi=basic]{babel}",
        rf'\directlua{{luaotfload.add_fallback("signs", {{{names}}})}}' if names else "",
        rf"\babelfont{{sf}}[{'RawFeature={fallback=signs}' * bool(names)}]{{Noto Sans}}",
    ]
    found = (each for name, each in _SCRIPTS.items() if regex.search(rf"\p{{{name}}}", characters))
    for language, font in dict(found).items():
        lines.append(rf"\babelprovide[import,onchar=ids fonts]{{{language}}}")
        lines.append(rf"\babelfont[{language}]{{sf}}[Renderer=HarfBuzz]{{{font}}}")
    return "lualatex", lines


def _picture(figure: Figure) -> str:
    scene = lay_out(figure)
    if max(scene.width, scene.height) > _LARGEST:
        raise InputError(f"{figure.text[:40]!r} is too long for a page of TeX; draw it as SVG")
    lines = [*map(_stroke, scene.strokes), *(_label(each) for each in scene.labels if each.text)]
    title = showable(f"{figure.title}: {figure.text[:200]}").replace("^^", "^ ^")
    return (
        "\n  ".join([f"% {title}\n\\begin{{tikzpicture}}[parse]", *lines]) + "\n\\end{tikzpicture}"
    )


def _stroke(stroke: Stroke) -> str:
    style = [stroke.mark, *["arc"] * stroke.is_arrow, *["densely dashed"] * (stroke.mark in DASHED)]
    route = " -- ".join(f"({x:.0f},{y:.0f})" for x, y in stroke.points)
    return rf"\draw[{', '.join(style)}] {route};"


def _label(label: Label) -> str:
    style = label.role if is_ink(label.role, label.mark) else f"{label.role}, {label.mark}"
    text = showable(label.text).translate(_ESCAPES)
    return rf"\node[{style}] at ({label.x:.0f},{label.y:.0f}) {{{text}}};"
