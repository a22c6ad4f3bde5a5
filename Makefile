PYTHON ?= python3
BIN := .venv/bin
# pip prefers a CPU build of this release where its indexes or links offer one.
TORCH := torch==2.13.0
# One thread for each of the two processes, or they fight over the cores.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

.PHONY: forecast test test-slow lint data

forecast: .venv/base.stamp
	$(BIN)/precog forecast examples/korean-law.txt

test: .venv/extras.stamp
	$(PYTEST)

test-slow: .venv/extras.stamp
	$(PYTEST) -m slow

lint: .venv/extras.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p precog
	$(BIN)/lint-imports

# make data SCORES=path/to/scores OFFERS=path/to/models
data: .venv/base.stamp
	$(BIN)/python scripts/build_corpus.py "$(SCORES)" "$(OFFERS)"
	$(BIN)/precog fit --shipped-only --output data/forecaster.npz --force
	$(BIN)/python scripts/fit_judges.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/extras.stamp: .venv/base.stamp
	$(BIN)/python -m pip install --quiet $(TORCH) || echo "No $(TORCH) for this machine; taking the newest PyTorch."
	$(BIN)/python -m pip install --quiet -e '.[local,judge,agent,papers,ray,dev]'
	touch $@
