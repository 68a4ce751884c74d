PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := -m pip install --quiet --disable-pip-version-check
# A strict editable install is a tree of links, so it is made again when a file is added or removed.
SOURCE_FOLDERS := $(shell find src/planctl grammars parsers writers -type d -not -name __pycache__)

.PHONY: demo test test-hosts lint bench golden

demo: $(VENV)/.installed
	@rm -rf build/demo && git init -q build/demo && while read -r path dialect; do \
		mkdir -p "build/demo/$${path%/*}" && cp "fixtures/dialects/$$dialect.md" "build/demo/$$path"; done < fixtures/demo.txt
	@cd build/demo && git add . && git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false commit -qm Plans
	@cp fixtures/overnight.md build/demo/.kiro/specs/checkout/tasks.md && echo "An agent has worked on the checkout plan overnight."
	@cd build/demo && for command in "diff" "use checkout" "undo 2.2 3 --to HEAD" "plans" "next" "done 2.2 --dry-run" "lint --all"; do \
		printf '\n$$ planctl %s\n' "$$command"; "$(abspath $(BIN))/planctl" $$command || exit; done

test: $(VENV)/.installed
	$(BIN)/python -m pytest -q -n auto

# Needs Claude Code on the PATH. Codex, Gemini CLI and Copilot CLI are tried if they are there too.
test-hosts: $(VENV)/.installed
	$(BIN)/python -m pytest -q tests/hosts/try_*.py

golden: $(VENV)/.installed
	$(BIN)/python -m pytest -q --regen-all

lint: $(VENV)/.installed
	$(BIN)/python $(PIP) --config-settings editable_mode=strict -e '.[test,lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# From a wheel, in an environment of its own: the test tools make `import lark` slower.
bench:
	$(PYTHON) -m venv .venv-bench
	rm -rf build/lib
	.venv-bench/bin/python $(PIP) '.[mcp]' markdown-it-py
	.venv-bench/bin/python benchmarks/run.py $(ARGS)

$(VENV)/.installed: pyproject.toml $(SOURCE_FOLDERS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(PIP) --config-settings editable_mode=strict -e '.[test]'
	@touch $@
