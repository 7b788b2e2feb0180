"""A Canvas quiz as a QTI 1.2 package, with a group of variants from which Canvas draws one.

A Canvas question has boxes of one kind, so each part becomes a group.
See ``lib/cc/qti`` in Canvas's source for the dialect, and its ``qti_exporter`` for what is read.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from xml.etree.ElementTree import Element

from mahaedu._tools.zips import zipped
from mahaedu.course.assigning.plan import Assignment
from mahaedu.course.files import points_text
from mahaedu.practice import Part, Question
from mahaedu.practice.material import File, files_in, relink

from . import blanks, carrying
from .answers import decimal, ranges, share
from .carrying import Group, add, html_of

SUFFIX = ".zip"
NEXT_STEP = "In Canvas, choose Settings > Import Course Content > QTI .zip file."
_TYPES = {
    "number": "numerical",
    "choice": "multiple_choice",
    "ordering": "multiple_dropdowns",
    "vector": "fill_in_multiple_blanks",
    "matrix": "fill_in_multiple_blanks",
}
# Canvas rounds what a student types as a number to this many decimal places.
_PLACES = 4
# Canvas throws away a question's text if its HTML, with links rewritten, is over 16,384 characters.
_LONGEST_TEXT = 15_000


def obstacle(part: Part) -> str:
    """Why Canvas cannot mark this part as we do. Empty if it can."""
    if part.kind == "number":
        ((value, margin),) = ranges(part, part.answer)
        if margin < 0.5 * 10**-_PLACES and not carrying.fits(value, _PLACES):
            return f"it rounds answers to {_PLACES} decimal places, and this one needs more"
    return carrying.obstacle(part)


def changes(group: Group) -> list[str]:
    """How Canvas sets this question otherwise than we do."""
    counts = {len(variant.letters) for variant in group.variants}
    found = {
        "each part is a separate question, with its own numbers": max(counts, default=0) > 1,
        "a student may get parts of different exercises of the pool": (
            min(counts, default=0) > 1 and len(group.item.pool) > 1
        ),
        "each student gets only as many parts as the shortest variant has": len(counts) > 1,
        "there is no place for a rubric that only the marker sees, so it is left out": bool(
            group.item.rubric
        ),
    }
    return [change for change, holds in found.items() if holds]


def write(plan: Assignment, groups: Sequence[Group]) -> bytes:
    """The zip to import."""
    # Canvas replaces an earlier import with the same identifier, so another quiz needs another.
    asked = [plan.title, *((g.item, [v.question.markdown() for v in g.variants]) for g in groups)]
    name = "quiz" + hashlib.sha256(repr(asked).encode()).hexdigest()[:16]
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    assessment = add(root, "assessment", ident=name, title=plan.title)
    quiz = add(assessment, "section", ident="root_section")
    if plan.instructions:
        _item(quiz, f"{name}_intro", "Instructions", "text_only", 0, html_of(plan.instructions))
    for group in groups:
        ident, text = f"{name}_{group.number}", html_of(group.item.written)
        if group.variants:
            _groups(quiz, ident, group)
        elif group.item.upload:
            _item(quiz, ident, group.title, "file_upload", group.points, text)
        else:
            _text_box(_item(quiz, ident, group.title, "essay", group.points, text))
    text = carrying.xml_text(root)
    files = {_place(file): file.content for file in files_in(text)}
    text = relink(text, lambda file: f"%24IMS-CC-FILEBASE%24/{_place(file)}")
    members = {f"{name}/{name}.xml": text.encode(), "imsmanifest.xml": _manifest(name, [*files])}
    return zipped(members | files)


def _place(file: File) -> str:
    """Canvas's importer unquotes a path more than once, and passes over three kinds of file."""
    name = re.sub(r"[^\w.-]", "_", file.name, flags=re.ASCII)
    return f"files/{file.key}/{name}{'.txt' * name.lower().endswith(('.xml', '.dat', '.qti'))}"


def _manifest(name: str, files: Sequence[str]) -> bytes:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    manifest = Element("manifest", identifier=f"{name}_manifest", xmlns=namespace)
    metadata = add(manifest, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(manifest, "organizations")
    resources = add(manifest, "resources")
    resource = add(resources, "resource", identifier=name, type="imsqti_xmlv1p2")
    add(resource, "file", href=f"{name}/{name}.xml")
    for number, path in enumerate(files, start=1):
        about = {"identifier": f"{name}_file{number}", "type": "webcontent", "href": path}
        add(add(resources, "resource", **about), "file", href=path)
    return carrying.xml_text(manifest).encode()


def _groups(quiz: Element, ident: str, group: Group) -> None:
    """A group for each part. Every student must get the same number of parts and of points.

    So there are as many groups as the shortest variant has parts. Those of a longer variant are
    dealt among the groups in order, and take turns where two share a group.
    """
    size = min(len(variant.letters) for variant in group.variants)
    members: list[list[tuple[Question, str]]] = [[] for _ in range(size)]
    weights = [0.0] * size
    for turn, variant in enumerate(group.variants):
        letters, whole = variant.letters, sum(part.weight for part in variant.parts.values())
        for place in range(size):
            dealt = letters[place * len(letters) // size : (place + 1) * len(letters) // size]
            members[place].append((variant.question, dealt[turn % len(dealt)]))
            weights[place] += sum(variant.parts[letter].weight for letter in dealt) / whole
    first = group.variants[0]
    weighted = {
        letter: replace(first.parts[letter], weight=weight)
        for letter, weight in zip(first.letters, weights, strict=False)
    }
    for (letter, points), drawn in zip(share(group.points, weighted).items(), members, strict=True):
        title = group.title + (f" ({letter})" if size > 1 else "")
        section = add(quiz, "section", ident=ident + letter, title=title)
        selection = add(section, "selection_ordering/selection")
        add(selection, "selection_number", 1)
        add(selection, "selection_extension/points_per_item", points_text(points))
        for number, (question, own) in enumerate(drawn, start=1):
            kind, text = _TYPES[question.parts[own].kind], _standing_alone(question, own)
            name = f"{title}, variant {number}"
            item = _item(section, f"{ident}{letter}_{number}", name, kind, points, text)
            _marking(item, question, own)


def _standing_alone(question: Question, letter: str) -> str:
    """One part as HTML, after the earlier parts on which its wording may lean."""
    part = question.parts[letter]
    rule = blanks.instruction(part.tolerance) if part.shape else ""
    blocks = [question.prompt, carrying.asked(question, letter, rule)]
    if earlier := [question.asked(other) for other in question.parts if other < letter]:
        lead = f"*This question has its own numbers and wording. Answer only part ({letter}).*"
        quoted = "\n".join(f"> {line}" for line in "\n\n".join(earlier).splitlines())
        blocks = [lead, blocks[0], quoted, blocks[1]]
    boxes = [f"[{name}]" for name in _boxes(part)]
    return html_of("\n\n".join(blocks)) + (carrying.laid_out(part, boxes) if boxes else "")


def _boxes(part: Part) -> dict[str, tuple[list[str], str]]:
    """For a part with several boxes: each one's name, what it lists, and its right answer.

    A drop-down lists what can be chosen, and a blank lists all that counts as right.
    """
    if part.kind == "ordering":
        boxes = [(part.labels, label) for label in carrying.order_of(part)]
    else:
        entries = ranges(part, part.answer) if part.shape else []
        taken = (blanks.spellings(entry, part.tolerance) for entry in entries)
        boxes = [(texts, texts[0]) for texts in taken]
    return {f"mahaedu{number}": box for number, box in enumerate(boxes, start=1)}


def _item(parent: Element, ident: str, title: str, kind: str, points: float, html: str) -> Element:
    if len(html) > _LONGEST_TEXT:
        raise ValueError(
            f"“{title}” is too long for Canvas, which would throw its text away. Its HTML has "
            f"{len(html):,} characters, and the limit is {_LONGEST_TEXT:,}. Shorten it, or put a "
            "long table in a file and link to that."
        )
    item = add(parent, "item", ident=ident, title=title)
    metadata = add(item, "itemmetadata/qtimetadata")
    fields = {"question_type": f"{kind}_question", "points_possible": points_text(points)}
    for label, entry in fields.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    _html(add(item, "presentation"), html)
    return item


def _html(parent: Element, html: str) -> None:
    """Canvas typesets a page on which it finds ``\\(`` or ``$$``."""
    html = html.replace('display">\\[', 'display">$$').replace("\\]</span>", "$$</span>")
    add(parent, "material/mattext", html, texttype="text/html")


def _response(item: Element, tag: str, ident: str = "response1") -> Element:
    presentation = item.find("presentation")
    assert presentation is not None
    return add(presentation, tag, ident=ident, rcardinality="Single")


def _text_box(item: Element, **kind: str) -> None:
    add(
        add(_response(item, "response_str"), "render_fib", **kind),
        "response_label",
        ident="answer1",
    )


def _marking(item: Element, question: Question, letter: str) -> None:
    """The box, the right answer and the feedback.

    Canvas counts every number or text that is listed as right. So only a choice has feedback for
    each mistake; the other mistakes are listed in the feedback for any wrong answer.
    """
    part = question.parts[letter]
    feedback = {"general_fb": html_of(question.working)}
    rules = add(item, "resprocessing")
    limits = {"maxvalue": "100", "minvalue": "0", "varname": "SCORE", "vartype": "Decimal"}
    add(rules, "outcomes/decvar", **limits)
    add(_rule(rules, "general_fb"), "other")
    if part.kind == "choice":
        choices = add(_response(item, "response_lid"), "render_choice")
        said = carrying.feedback_by_label(part)
        for place, (label, option) in enumerate(zip(part.labels, part.options, strict=True), 1):
            _html(add(choices, "response_label", ident=str(place)), html_of(option, inline=True))
            if label in said:
                feedback[f"{place}_fb"] = said[label]
                add(_rule(rules, f"{place}_fb"), "varequal", place, respident="response1")
        right = part.labels.index(part.answer) + 1
        add(_scoring(rules, "Set", 100), "varequal", right, respident="response1")
    elif part.kind == "number":
        _text_box(item, fibtype="Decimal")
        condition, (entry,) = _scoring(rules, "Set", 100), ranges(part, part.answer)
        for tag, end in zip(("vargte", "varlte"), entry.ends, strict=True):
            add(condition, tag, decimal(end), respident="response1")
    else:
        _several_boxes(item, rules, part)
    if part.kind != "choice" and part.mistakes:
        feedback["general_incorrect_fb"] = html_of(carrying.known_mistakes(question, [letter]))
        add(_rule(rules, "general_incorrect_fb"), "other")
    for ident, html in feedback.items():
        _html(add(add(item, "itemfeedback", ident=ident), "flow_mat"), html)


def _rule(rules: Element, feedback: str) -> Element:
    """Add a rule that shows some feedback, and return the place for its condition."""
    rule = add(rules, "respcondition", **{"continue": "Yes"})
    condition = add(rule, "conditionvar")
    add(rule, "displayfeedback", feedbacktype="Response", linkrefid=feedback)
    return condition


def _scoring(rules: Element, action: str, percent: float) -> Element:
    """Add a rule that sets the score or adds to it, and return the place for its condition."""
    rule = add(rules, "respcondition", **{"continue": "No" if action == "Set" else "Yes"})
    condition = add(rule, "conditionvar")
    add(rule, "setvar", f"{percent:.4g}", action=action, varname="SCORE")
    return condition


def _several_boxes(item: Element, rules: Element, part: Part) -> None:
    boxes, idents = _boxes(part), count(1)
    for name, (listed, right) in boxes.items():
        response = _response(item, "response_lid", f"response_{name}")
        add(response, "material/mattext", name)
        choices = add(response, "render_choice")
        for text, ident in zip(listed, idents, strict=False):
            label = add(choices, "response_label", ident=str(ident))
            add(label, "material/mattext", text, texttype="text/plain")
            if text == right:
                condition = _scoring(rules, "Add", 100 / len(boxes))
                add(condition, "varequal", ident, respident=f"response_{name}")
