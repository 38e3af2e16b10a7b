# `mkdocs build --strict` writes the manual to site/, and `mkdocs serve` shows it as you edit.
site_name: relenv
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another host
extra_css: [docs/tables.css]

# Paths are from the repository's root; see the first hook.
nav:
  - Home: README.md
  - docs/tutorial.md
  - Train agents:
      - docs/environments.md
      - docs/lecture-games.md
      - docs/training.md
      - docs/own-adversary.md
      - docs/pipelines.md
  - Test a learner or data:
      - docs/own-learner.md
      - docs/relation-files.md
      - docs/adversaries.md
      - docs/search.md
      - docs/sweeps.md
      - docs/notebooks.md
  - Study the theory:
      - docs/theory.md
      - docs/results.md
      - docs/records.md
  - Reference:
      - docs/api.md
      - docs/command-line.md
      - docs/rendering.md
      - docs/file-formats.md
      - docs/performance.md
      - docs/architecture.md
      - CHANGELOG.md

hooks: [docs/hooks/repository.py, docs/hooks/reference.py]
exclude_docs: hooks/
watch: [README.md, CHANGELOG.md, agents, relenv]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            allow_inspection: false  # read the source, and import nothing
            docstring_options: {returns_multiple_items: false, returns_named_value: false}
            docstring_section_style: list
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_source: false
