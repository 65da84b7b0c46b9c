site_name: tinygrad_edu
use_directory_urls: false  # so that the site also opens straight from the disk
theme:
  name: readthedocs
  highlightjs: false
extra_css: [style.css]
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/
markdown_extensions:
  - tables
  - pymdownx.superfences
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.arithmatex: {generic: true}
nav:
  - index.md
  - The book:
      - book/1-chain-rule.md
      - book/2-order.md
      - book/3-broadcasting.md
      - book/4-matmul.md
      - book/5-cross-entropy.md
      - book/6-convolution.md
      - book/7-optimizers.md
      - book/8-your-own-op.md
      - book/9-speed.md
  - The manual:
      - pytorch.md
      - teaching.md
      - training.md
      - files.md
      - distributed.md
      - platforms.md
      - performance.md
      - architecture.md
  - reference.md
