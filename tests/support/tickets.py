"""Made-up support tickets, a scripted judge of them, and ways to save and read them as a user would."""

import csv
from pathlib import Path

from support.server import asked

POLITE = "It is polite."
USEFUL = "It says what to do next."


def ticket(number, polite=True, useful=True, **columns):
    greeting = "Thank you for writing." if polite else "Stop bothering us."
    advice = f"Open order {number} and press Return." if useful else f"Order {number} is what it is."
    return {"question": f"How do I return order {number}?", "response": f"{greeting} {advice}", **columns}


def fair(body):
    """Judge the criterion that the prompt names. A reply that mumbles gets no verdict."""
    prompt = asked(body)
    if "mumble" in prompt:
        return "Hard to say."
    is_met = "press Return" in prompt if USEFUL in prompt else "Thank you" in prompt
    return "Pass" if is_met else "Fail"


def save(path, rows, delimiter=",", above=""):
    with open(path, "w", newline="", encoding="utf-8") as file:
        file.write(above)
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


def load(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
