PYTHON ?= python3

.PHONY: demo test test-kernels test-installs lint bench docs

demo: .venv-demo/ready
	.venv-demo/bin/python examples/fashion_mnist.py

test: .venv-test/ready
	.venv-test/bin/python -m pytest -n 2 --dist worksteal

# Every kernel test with every load and store checked: for this CPU, then for a generic one.
test-kernels: .venv-test/ready
	NUMBA_BOUNDSCHECK=1 .venv-test/bin/python -m pytest -n 2 tests/test_kernels.py
	NUMBA_BOUNDSCHECK=1 NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES= .venv-test/bin/python -m pytest -n 2 tests/test_kernels.py

# A wheel and a git URL, each in a clean environment. PYTHON= chooses the interpreter.
test-installs:
	$(PYTHON) tests/check_installs.py

lint: .venv-lint/ready
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy

bench: .venv-bench/ready
	.venv-bench/bin/python -m benchmarks $(ARGS)

docs: .venv-docs/ready
	.venv-docs/bin/mkdocs build --strict

# Each job has an environment with only the extra of its own name.
.PRECIOUS: .venv-%/ready
.venv-%/ready: setup.cfg
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --editable ".$(if $(filter demo,$*),,[$*])"
	touch $@
