"""Read a quiz file, and mark answers, by the rules of Moodle's and Canvas's importers."""

import html
import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree


class Box(NamedTuple):
    """A box of a cloze question. Each alternative is (is right, answer, feedback)."""

    weight: int
    kind: str
    alternatives: list

    def mark(self, typed):
        """The first alternative that fits decides."""
        for is_right, answer, feedback in self.alternatives:
            if self.kind == "NUMERICAL":
                value, margin = map(float, answer.split(":"))
                if abs(float(typed) - value) <= margin:
                    return is_right, feedback
            elif answer.lower() == typed.lower():
                return is_right, feedback
        return False, ""


def boxes(text):
    """A box ends at the first brace with no backslash before it, and likewise its pieces."""

    def unquoted(piece):
        return html.unescape(piece.replace("&sim;", "~")).replace(r"\}", "}").replace(r"\#", "#")

    found = []
    for weight, kind, body in re.findall(r"\{(\d+):(\w+):(.*?)(?<!\\)\}", text, re.DOTALL):
        alternatives = []
        for alternative in re.split(r"(?<!\\)~", body):
            answer, feedback, *_ = [*re.split(r"(?<!\\)#", alternative, maxsplit=1), ""]
            bare = re.sub("^(=|%0%)", "", answer)
            alternatives.append((answer.startswith("="), unquoted(bare), unquoted(feedback)))
        found.append(Box(int(weight), kind, alternatives))
    return found


def moodle_categories(path):
    """The questions under each category's path."""
    categories = {}
    for question in ElementTree.parse(path).getroot():
        if question.get("type") == "category":
            current = categories[question.findtext("category/text")] = []
        else:
            current.append(question)
    return categories


def canvas_quiz(path):
    """The root section of the file that the manifest names, without namespaces."""
    with zipfile.ZipFile(path) as archive:
        name = (
            ElementTree.fromstring(archive.read("imsmanifest.xml")).find(".//{*}file").get("href")
        )
        text = re.sub(r' xmlns="[^"]*"', "", archive.read(name).decode())
    return ElementTree.fromstring(text).find("assessment/section")


def canvas_accepts(item, typed):
    """Every number or text that a scoring rule lists is right. A number is first rounded."""
    (rule,) = item.findall("resprocessing/respcondition[setvar]/conditionvar")
    if rule.find("vargte") is not None:
        low, high = (float(rule.findtext(end)) for end in ("vargte", "varlte"))
        return low <= round(float(typed), 4) <= high
    return typed.lower() in [answer.text.lower() for answer in rule]


def canvas_kind(item):
    return item.findtext(".//fieldentry").removesuffix("_question")


def canvas_boxes(item):
    """For each blank or drop-down, in the order of the text, the answers that earn its points.

    All that a blank lists is right. Canvas compares texts once they are stripped and in lower case.
    """
    text, found = item.findtext("presentation/material/mattext"), {}
    for response in item.iter("response_lid"):
        ident = response.get("ident")
        listed = {o.get("ident"): o.findtext(".//mattext") for o in response.iter("response_label")}
        if canvas_kind(item) == "multiple_dropdowns":
            scored = item.findall(f".//respcondition[setvar]//varequal[@respident='{ident}']")
            listed = {answer.text: listed[answer.text] for answer in scored}
        place = text.index(f"[{ident.removeprefix('response_')}]")
        found[place] = {answer.strip().lower() for answer in listed.values()}
    return [found[place] for place in sorted(found)]


def canvas_points(quiz):
    """What one student can earn: a question from each group, and each that is in no group."""
    drawn = (
        int(group.findtext(".//selection_number")) * float(group.findtext(".//points_per_item"))
        for group in quiz.findall("section")
    )
    alone = (item.findall(".//fieldentry")[1].text for item in quiz.findall("item"))
    return sum(drawn) + sum(map(float, alone))


def canvas_feedback(item):
    return {f.get("ident"): f.findtext(".//mattext") for f in item.findall("itemfeedback")}
