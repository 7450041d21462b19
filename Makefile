# Each target sets up what it needs in a virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The ROS wheels set this in a running Python; another environment's Python must not inherit it.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo rehearse test quick lint bench docs model

demo: $(VENV)/.ros
	$(BIN)/saliency demo $(ARGS)

rehearse: $(VENV)/.sim
	$(BIN)/saliency rehearse $(ARGS)

test: $(VENV)/.all
	$(BIN)/pytest $(ARGS)

quick: $(VENV)/.all
	$(BIN)/pytest -m "not slow and not live" $(ARGS)

lint: $(VENV)/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.all
	$(BIN)/saliency bench $(ARGS)

# Rewrites what is generated from the parameter definitions.
docs: $(VENV)/.ros
	$(BIN)/python test/generated.py

# Trains the shipped networks, and resumes from build/training. See docs/network.md.
# The allocator is told to keep its memory, since every step frees and needs the same again.
model: $(VENV)-training/.done
	MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=1000000000 \
		$(VENV)-training/bin/python -m training "$(DATA)" "$(CHECKOUTS)" $(ARGS)

# Only MediaPipe's model files are used, and its own requirements clash with the others.
$(VENV)-training/.done: training/requirements.txt
	$(PYTHON) -m venv $(VENV)-training
	$(VENV)-training/bin/pip install --quiet --requirement $<
	$(VENV)-training/bin/pip install --quiet --no-deps mediapipe==0.10.21
	touch $@

$(VENV)/.ros: setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --editable ".[ros]"
	touch $@

$(VENV)/.sim: $(VENV)/.ros
	$(BIN)/pip install --quiet --editable ".[ros,sim]"
	touch $@

# The contrib wheel holds the benchmark's two peers. It shares its files with the plain wheel,
# so it goes in last and at the same version.
$(VENV)/.all: $(VENV)/.ros
	$(BIN)/pip install --quiet --editable ".[ros,eval,test]" ruff mypy types-PyYAML types-tqdm
	$(BIN)/pip install --quiet --force-reinstall --no-deps \
		"$$($(BIN)/pip freeze | sed -n 's/^opencv-python-headless/opencv-contrib-python-headless/p')"
	touch $@
