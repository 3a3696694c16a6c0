# Pass options with ARGS, as in `make run ARGS="--camera 1"` or `make test ARGS="-k referee"`.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

# .venv has ROS as wheels, which must not meet a sourced distribution.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH
unexport LAPSIM_NO_ROS RMW_IMPLEMENTATION ROS_DISTRO _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: help setup demo run web test slow lint format docs deps lock lowest

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-7s %s\n", $$1, $$2}' Makefile

setup: ## Build .venv: ROS as wheels, the libraries, the messages and the hand model
	@$(PYTHON) scripts/environment.py setup

demo: setup ## Watch the virtual operator do the task
	$(BIN)/lapsim demo $(ARGS)

run: setup ## Practise in front of the webcam
	$(BIN)/lapsim run $(ARGS)

web: setup ## Practise in a browser, with its camera
	$(BIN)/lapsim run --web $(ARGS)

test: setup ## Run the tests
	$(PYTEST) -m "not slow" $(ARGS)

slow: setup ## Run the few long tests, which `make test` leaves out and CI does not
	$(PYTEST) -m slow $(ARGS)

node_modules: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts && touch $@

lint: setup node_modules ## Check format, style, types and the import rules
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

format: setup node_modules ## Format the code
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	npm run --silent format

docs: setup ## Write docs/reference/parameters.md from the declarations
	$(BIN)/python scripts/parameter_page.py > docs/reference/parameters.md

# A distribution's rclpy is built for the system's Python, whichever one is first on PATH.
deps: PYTHON = /usr/bin/python3
deps: ## On a ROS distribution: install the libraries and the hand model for colcon
	@$(PYTHON) scripts/environment.py deps

lock: setup ## Pin requirements/*.in anew; ARGS=--upgrade takes the newest releases
	scripts/lock.sh $(ARGS)

lowest: setup ## Run the tests on the oldest libraries that the requirements allow
	scripts/lowest.sh $(or $(TMPDIR),/tmp)/lapsim-lowest-$$(id -u) $(ARGS)
