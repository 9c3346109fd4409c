"""Examples for the `physics` schema: questions written whole, and others put together from clauses."""

import random
import re
import tomllib
from pathlib import Path

from passages import as_the_reader_sees
from statements import Example, chosen, tidy

FOLDER = Path(__file__).parent / "wordings/physics"
PARTS = tomllib.loads((FOLDER / "parts.toml").read_text())
WRITTEN: list[str] = [line for path in sorted(FOLDER.glob("*.txt")) for line in path.read_text().splitlines() if line]
SENTENCES = tomllib.loads((FOLDER / "sentences.toml").read_text())
BODIES, SORTS = ([word.strip() for word in PARTS[key].split(",")] for key in ("bodies", "sorts"))
ORDERS = {"greater": "[greater/greater/larger/higher/bigger]", "smaller": "[smaller/smaller/lower/lesser]"}
EQUAL = "[the same/the same/equal/identical]"
NUMBER = re.compile(r"(?<![\w^.,/])\d+(\.\d+)?(?![\w,]|\.\d)")


def written(order: random.Random) -> Example:
    """Numbers and plain bodies are changed, so that the model copies them and does not remember them."""
    line = order.choice(WRITTEN)
    text = line.split(" => ")[0]
    new = {
        found[0]: str(order.choice([order.randint(2, 80), order.randint(1, 99) / 10]))
        for found in NUMBER.finditer(text)
    }
    line = NUMBER.sub(lambda found: found[0] if found[0] in ("0", "90") else new.get(found[0], found[0]), line)
    for body in re.findall(r"body (?:\w+ )?([a-z]+)(?: [A-Z])?;", line):
        other = order.choice(BODIES)
        if body in BODIES and other not in line and f"{body}s" not in line and f"{body}es" not in line:
            line = re.sub(rf"\b{body}\b", other, line)
    text, calls = line.split(" => ")
    return Example([], as_the_reader_sees(text), [call.strip() for call in calls.split(";")])


def bodies(order: random.Random) -> tuple[str, list[str]]:
    """How two bodies are brought in, and what each is called afterwards."""
    (body, other), (sort, second) = order.sample(BODIES, 2), order.sample(SORTS, 2)
    x, y = list(order.choice(["XY", "XY", "AB", "AB", "PQ", "MN", "12"]))
    many = body + ("es" if body.endswith("x") else "s")
    ways = [
        (f"{body} {x} and {body} {y}", [f"{body} {x}", f"{body} {y}"]),
        (f"a {body} and a {other}", [f"the {body}", f"the {other}"]),
        (f"a {sort} {body} and a {second} {body}", [f"the {sort} {body}", f"the {second} {body}"]),
        (f"two {many}", [f"the first {body}", f"the second {body}"]),
    ]
    lettered = [(f"[two {many} {x} and {y}/two {many}, {x} and {y},/{x} and {y}/{many} {x} and {y}]", [x, y])] * 2
    return order.choice(ways + (lettered if x != "1" else []))


def bare(name: str) -> str:
    return name.removeprefix("the ")


def clause(quantity: str, names: list[str], order: random.Random) -> tuple[str, list[str]]:
    a, b = order.sample(names, 2)
    noun, (more, less, alike) = PARTS["nouns"][quantity], PARTS["phrases"][quantity]
    noun = f"[{noun}/speed/velocity]" if quantity == "speed" else noun
    sort = order.random()
    if sort < 0.38:
        ways = [f"[they/both/the two] {alike}", f"{a} and {b} {alike}", f"[they/both] [have/share] {EQUAL} {noun}"]
        ways += [f"{a} has the same {noun} as {b}", f"the {noun} [is/is] {EQUAL} for [both/each]"]
        ways += [
            f"the {noun} of {a} [equals/matches/is the same as/is equal to] that of {b}",
            f"there is no difference in {noun}",
        ]
        return order.choice(ways), [f"same {quantity}"]
    if sort < 0.88:
        (one, other), size, verb = ((a, b), "greater", more) if order.random() < 0.5 else ((b, a), "smaller", less)
        word, amount = ORDERS[size], "more" if size == "greater" else "less"
        ways = [f"{one} {verb}[/ than {other}/ than {other}]"] * 2 + [
            f"{one} has [a/the] {word} {noun}[/ than {other}]"
        ]
        ways += [f"the {noun} of {one} is {word} than [that of {other}/{other}'s]", f"{one}'s {noun} is [/the ]{word}"]
        ways += [
            f"[compared with/next to/relative to] {other}, {one} {verb}",
            f"{one} has {amount} {noun} than {other}",
        ]
        ways += [
            f"the {noun} of {one} {'exceeds' if size == 'greater' else '[is below/falls short of]'} that of {other}"
        ]
        return order.choice([*ways, f"it is {one} that {verb}"]), [f"more {quantity}| {bare(a)}"]
    if sort < 0.92:
        factor = order.choice(["twice", "half", "three times", "four times", "ten times", "double"])
        return f"{a} has {factor} the {noun} of {b}", [f"times {quantity}| {bare(a)}| {factor}"]
    unit = order.choice(PARTS["units"][quantity])
    one, other = (f"{value if unit else value / 100} {unit}".strip() for value in order.sample(range(1, 70), 2))
    ways = [f"{a} has a {noun} of {one} and {b} of {other}", f"the {noun} is {one} for {a} and {other} for {b}"]
    return order.choice(ways), [f"given {bare(a)}| {quantity}| {one}", f"given {bare(b)}| {quantity}| {other}"]


def question(quantity: str, scene: str, names: list[str], order: random.Random) -> tuple[str, str]:
    a, b = order.sample(names, 2)
    size = order.choice(["greater", "smaller"])
    noun, word, verb = PARTS["nouns"][quantity], ORDERS[size], PARTS["phrases"][quantity][size == "smaller"]
    noun = f"[{noun}/{noun}/speed/velocity]" if quantity == "final speed" else noun
    if scene != "motion" and order.random() < 0.5:
        end = {
            "friction": "[stops/comes to rest/halts]",
            "incline": "[reaches the bottom/gets to the foot/arrives]",
        }.get(scene, "[lands/hits the ground/reaches the floor/touches down]")
        is_less = size == "smaller"
        if quantity == "time":
            verb = f"{end} {'[first/sooner/earlier]' if is_less else '[last/later]'}"
            noun = "time " + (
                "[to stop/to come to rest]" if scene == "friction" else "[of descent/to get down/of flight]"
            )
        if quantity == "final speed" and scene != "collision":
            verb, noun = (
                f"{end} {'[more slowly/with less speed]' if is_less else '[faster/with more speed]'}",
                "[speed on arrival/impact speed/landing speed/speed at the bottom]",
            )
        if quantity == "distance" and scene == "projection":
            verb, noun = (
                "lands " + ("[nearer/closer]" if is_less else "[farther away/further out]"),
                "[range/horizontal distance]",
            )
        if quantity == "acceleration" and scene == "friction":
            verb, noun = "slows down " + ("more gently" if is_less else "[more sharply/more quickly]"), "deceleration"
        if quantity == "force" and scene in ("friction", "collision"):
            noun = "[friction force/force of friction]" if scene == "friction" else "[impact force/force felt]"
    three = "[greater, smaller or the same/greater than, less than or equal/larger, smaller, or equal/more, less or the same]"
    which = [f"[which/which one/which of them/which of the two] [{verb}/has the {word} {noun}]?"] * 3
    which += [f"[for which is the {noun} {word}/whose {noun} is {word}]?", f"[name/identify/find] the one that {verb}."]
    compare = [f"how does [{a}'s {noun}/the {noun} of {a}] compare [with/to] [{b}'s/that of {b}]?"]
    compare += [f"[compare/relate] the {noun} of {a} [with/to] that of {b}.", f"[is/will] the {noun} of {a} {three}?"]
    compare += [f"[compared with/relative to] {b}, [is {a}'s {noun} {three}/what {noun} does {a} have]?"]
    compare += [f"[does/will] {a} have a greater, smaller or the same {noun} [as/than] {b}?"]
    whether = [
        f"[does/will] {a} have a {word} {noun} than {b}?",
        f"is [it true that {a} {verb}/{a}'s {noun} {word} than {b}'s]?",
    ]
    return order.choice(
        [(text, f"which {quantity}| {size}") for text in which]
        + [(text, f"compare {quantity}| {bare(a)}") for text in compare]
        + [(text, f"whether {quantity}| {bare(a)}| {size}") for text in whether]
        + [(f"[does/will] {a} have the same {noun} as {b}?", f"whether {quantity}| {bare(a)}| same")]
    )


def composed(order: random.Random) -> Example:
    scene = order.choice(list(PARTS["opens"]))
    subject, names = bodies(order)
    asked = order.choice(PARTS["asks"][scene])
    opening, shared = order.choice(PARTS["opens"][scene]), []
    stated = [quantity for quantity in PARTS["states"][scene] if quantity != asked]
    if "mass" in stated and "two " in subject and order.random() < 0.2:
        subject = chosen(subject, order)
        shared += ["mass"] if "two " in subject else []
        subject = subject.replace("two ", "two [identical/identical/equally heavy] ")
    for quantity, words in PARTS["sharing"][scene].items():
        if quantity in stated and order.random() < 0.22:
            opening, shared = f"{opening} {words}", [*shared, quantity]
    opening = f"[////Suppose that /In an experiment, /Imagine that ]{subject} {opening}"
    stated = [quantity for quantity in stated if quantity not in shared][:4]
    count = min(len(stated), max(1, order.choice([1, 2, 2, 2, 3, 3, 4]) - len(shared)))
    parts = [clause(quantity, names, order) for quantity in order.sample(stated, count)]
    if scene == "collision":
        elastic = "[the collision is elastic/they bounce apart elastically/no kinetic energy is lost]"
        sticking = "[they stick together/the collision is perfectly inelastic/they lock together]"
        parts.insert(
            order.randint(0, len(parts)), order.choice([(elastic, ["impact elastic"]), (sticking, ["impact sticking"])])
        )
    if scene == "incline" and order.random() < 0.4 and not any("friction" in calls[0] for _, calls in parts):
        parts.insert(
            0,
            ("[there is no friction/friction is negligible/the slopes are frictionless]", ["given both| friction| 0"]),
        )
    texts = [opening]
    for index, (text, _) in enumerate(parts):
        if order.random() < (0.45 if index else 0.1):
            texts[-1] += f"[, and/, but/ and/, while/;] {text}"
        else:
            texts.append(f"[/////We know that /It is found that ]{text}")
    last, call = question(asked, scene, names, order)
    last = f"[//////Ignoring air resistance, /In that case, /Then ]{last}"
    text = " ".join(tidy(chosen(text, order)) for text in [*(f"{text}." for text in texts), last])
    facts = [f"same {quantity}" for quantity in shared] + [call for _, calls in parts for call in calls]
    return Example([], text, [f"scene {scene}", *(f"body {bare(name)}" for name in names), *facts, call])


def assembled(order: random.Random) -> Example:
    """From whole sentences: an opening, a fact to a sentence, and a question."""
    size = order.choice(["greater", "smaller"])
    key = order.choice(list(SENTENCES[size]))
    scene, asked = key.split(": ")
    subject, names = bodies(order)
    while "two" in subject or names[0].startswith("the first"):
        subject, names = bodies(order)
    names = order.choice([names, names, order.sample("ABCDJKLMNPQRSXY", 2)])

    def said(table: str, key: str, first: int = 0) -> str:
        return tidy(chosen(order.choice(SENTENCES[table][key]), order).format(a=names[first], b=names[1 - first]))

    stated = [
        one for one in PARTS["states"][scene] if one != asked and (one in SENTENCES["same"] or one in SENTENCES["more"])
    ]
    facts = []
    for index, quantity in enumerate(order.sample(stated, min(len(stated), order.choice([2, 3, 3, 4])))):
        if quantity in SENTENCES["more"] and (index == 0 or quantity not in SENTENCES["same"] or order.random() < 0.15):
            first = order.randrange(2)
            facts.append((said("more", quantity, first), f"more {quantity}| {bare(names[first])}"))
        else:
            facts.append((said("same", quantity), f"same {quantity}"))
    if scene == "collision":
        impact = order.choice(list(SENTENCES["impact"]))
        facts.append((said("impact", impact), f"impact {impact}"))
    order.shuffle(facts)
    text = " ".join([said("opens", scene), *(text for text, _ in facts), said(size, key)])
    calls = [f"scene {scene}", *(f"body {bare(name)}" for name in names), *(call for _, call in facts)]
    return Example([], as_the_reader_sees(text), [*calls, f"which {asked}| {size}"])
