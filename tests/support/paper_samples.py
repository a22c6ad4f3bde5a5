"""Made-up papers, as LaTeX, HTML and PDF."""

import io
import tarfile

ABSTRACT = (
    "We introduce RiverQuiz, a benchmark of questions about river navigation for language models. "
    "RiverQuiz contains 900 multiple-choice questions with four options, written by ferry pilots from licensing exams. "
    "Each question describes a stretch of water and asks which manoeuvre the rules require. "
    "Even the best model struggles, and Okonkwo shows that it is far from pilots."
)
SCORES = {"GPT-4o": (61.2, 48.0), "Llama-3.1-8B-Instruct": (40.5, 31.9)}


def tabular(*rows):
    lines = "\n".join(row if row.startswith("\\midrule") else row + r" \\" for row in rows)
    return f"\\begin{{tabular}}{{lcccc}}\n\\toprule\n{lines}\n\\bottomrule\n\\end{{tabular}}"


def table(*rows, caption=r"Accuracy (\%) on RiverQuiz, 5-shot."):
    return f"\\begin{{table}}\\caption{{{caption}}}\\label{{tab:main}}\n{tabular(*rows)}\n\\end{{table}}"


def results(scores=SCORES):
    return table("Model & Rules & Signals", r"\midrule", *(f"{m} & {a} & {b}" for m, (a, b) in scores.items()))


def latex(body=None, preamble="", abstract=ABSTRACT):
    return (
        f"\\documentclass{{article}}\n{preamble}\n\\title{{RiverQuiz: A Benchmark of River Navigation}}\n"
        f"\\author{{Ada Okonkwo}}\n\\begin{{document}}\n\\begin{{abstract}}{abstract}\\end{{abstract}}\n"
        f"\\section{{Results}}\n{results() if body is None else body}\n\\end{{document}}\n"
    )


def html(rows):
    return (
        '<!DOCTYPE html><html><body><article><h1 class="ltx_title_document">RiverQuiz: A Benchmark</h1>'
        f'<div class="ltx_abstract"><p>{ABSTRACT}</p></div><figure id="S1.T1"><figcaption>Table 1: Accuracy on '
        f'RiverQuiz.</figcaption><span class="ltx_tabular">{rows}</span></figure></article></body></html>'
    )


def markdown(table):
    return f"# RiverQuiz: A Benchmark\n\nAda Okonkwo\n\n## Abstract\n\n{ABSTRACT}\n\n## 1 Results\n\n{table}\n"


def pdf(with_text=True, deviation_gap=None):
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 11))
    content = io.BytesIO()
    lines = [["RiverQuiz: A Benchmark"], ["Abstract"], *([f"{part}."] for part in ABSTRACT.rstrip(".").split(". "))]
    lines += [["1 Results"], ["Table 1: Accuracy on RiverQuiz."], ["Model", "Rules", "Signals"]]
    lines += [[model, *map(str, scores)] for model, scores in SCORES.items()]
    for row, cells in enumerate(lines if with_text else []):
        for column, text in enumerate(cells):
            figure.text(0.05 + 0.25 * column, 0.9 - 0.018 * row, text, size=8 if row else 12)
            if deviation_gap is not None and text.replace(".", "").isdigit():
                # Helvetica's digits are 0.556 of its size wide, and its point half that; the page has 612 points.
                width = (len(text) - text.count(".") / 2) * 0.556 * 8 / 612
                figure.text(0.05 + 0.25 * column + width + deviation_gap, 0.9 - 0.018 * row, "1.4", size=5)
    with matplotlib.rc_context({"pdf.use14corefonts": True}):
        figure.savefig(content, format="pdf")
    return content.getvalue()


def archive(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()
