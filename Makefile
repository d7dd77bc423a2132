# make          the notebooks, figures/, the check of the printed claims, and paper/paper.pdf
# make test     lint, types, tests, and every notebook against its stored output
# make report DATA=FILE ARGS='--scale 1 5'     a report on your own judgments, in report/
# make paper DATA=FILE ARGS='--scale 1 5'      a paper on your own judgments, in build/paper/
# make lab      JupyterLab on the walkthrough
# make public   download three public judge runs, say which findings recur, and report on each
# make bench    time judgelab against scripts built from other tools

.PHONY: all test test-floors report paper lab public bench
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules

all: build/paper.done

# The environment: the active conda one if environment.yml made it, else .venv.

PYTHON ?= python3
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/judgelab)),)
BIN := $(CONDA_PREFIX)/bin
else
BIN := .venv/bin
READY := .venv/installed
endif
RUN := "$(BIN)/python"
export JUPYTER_PREFER_ENV_PATH := 1

.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("judgelab needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | .venv/bin/python
	$(RUN) -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	$(RUN) -m compileall -q src tool
	@touch $@

# The notebooks. One that is stale is marked in build/due, and one kernel then runs all the marked.

NOTEBOOKS := $(sort $(filter notebooks/%.ipynb,$(wildcard notebooks/[0-9][0-9]_*.ipynb)))
DUE := $(NOTEBOOKS:notebooks/%.ipynb=build/due/%)
SOURCE := $(filter-out tool/judgelab/cli/% tool/judgelab/collect/%, \
	$(shell find src tool -name '*.py' -o -name '*.toml'))
RECORDS := $(filter-out %.md %.py %/__pycache__,$(wildcard data/reconstructed/* data/simulated/*)) \
	$(wildcard data/published/*.csv data/public/*.csv)

# What the last run wrote. If any of it has been deleted or edited, everything runs again.
WRITTEN := $(filter-out figures/claims.csv,$(shell cat build/figures.txt 2>/dev/null))
$(WRITTEN): ;

$(DUE): build/due/%: notebooks/%.ipynb $(wildcard notebooks/*.py) $(RECORDS) $(SOURCE) $(WRITTEN) $(READY)
	@mkdir -p $(@D) && touch $@

build/figures.txt: $(DUE)
	$(RUN) notebooks/build.py $(?:build/due/%=notebooks/%.ipynb)
	@touch $(DUE) && ls figures/* > $@

# The claims and the paper. Both are committed, so their own dates prove nothing in a fresh clone.

figures/claims.csv paper/paper.pdf: ;

build/claims.done: figures/claims.csv $(wildcard paper/*.py) $(RECORDS) $(SOURCE) $(READY)
	$(RUN) paper/check_claims.py
	@mkdir -p $(@D) && touch $@

build/paper.done: paper/paper.pdf build/figures.txt build/claims.done $(wildcard paper/*.typ paper/*.bib paper/*.csl)
	$(RUN) paper/build.py
	@touch $@

# Everything else.

test: $(READY)
	$(RUN) -m ruff check
	$(RUN) -m ruff format --check
	$(RUN) -m mypy
	$(RUN) -m pytest --numprocesses auto --dist loadfile --nbval --nbval-current-env \
		--doctest-modules tests src tool notebooks

# The lowest version of each library that pyproject.toml allows. Stored outputs hold for the pins alone.
test-floors: $(READY)
	"$(BIN)/uv" venv --quiet --clear --python "$(BIN)/python" build/floors
	"$(BIN)/uv" pip install --quiet --compile-bytecode --python build/floors \
		--resolution lowest-direct --all-extras -r pyproject.toml -e .
	build/floors/bin/python -m pytest --numprocesses auto --dist loadfile --doctest-modules tests src tool \
		-k "not test_a_committed_table_and_its_figure"

# DATA is one path, which may hold spaces, or else several paths or a pattern.
FILES = $(if $(DATA),,$(error Name your judgments: make $@ DATA=FILE ARGS='--scale 1 5')) \
	$(if $(shell test -e "$(DATA)" && echo one),"$(DATA)",$(DATA))

report: $(READY)
	"$(BIN)/judgelab" report $(FILES) --out report --execute $(ARGS)

paper: $(READY)
	"$(BIN)/judgelab" paper $(FILES) --out build/paper $(ARGS)

# JupyterLab hides the stored figures of a notebook that it does not trust.
# Its terminals find judgelab on PATH, which a login shell would reset.
lab: $(READY)
	"$(BIN)/jupyter-trust" $(NOTEBOOKS) >/dev/null
	PATH="$$(cd "$(BIN)" && pwd):$$PATH" "$(BIN)/jupyter-lab" notebooks/00_walkthrough.ipynb \
		--ServerApp.root_dir=. $(ARGS) \
		--ServerApp.terminado_settings="{'shell_command': ['$${SHELL:-sh}']}"

public: $(READY)
	$(RUN) data/public/fetch.py --out build/public
	$(RUN) data/public/recurrence.py build/public --csv data/public/recurrence.csv
	for records in build/public/*/judgments.jsonl; do \
		"$(BIN)/judgelab" report $$records --out $$(dirname $$records)/report || exit; done

bench: $(READY)
	$(RUN) -m pip install --quiet --disable-pip-version-check --no-deps -r benchmarks/requirements.txt
	$(RUN) -m pip install --quiet --disable-pip-version-check -c requirements.txt -r benchmarks/systems_requirements.txt
	$(RUN) benchmarks/bench.py $(ARGS)
