site_name: nns-rs
# Plain file names, so that the site also opens from a folder.
use_directory_urls: false
extra_css: [manual.css]
hooks: [scripts/manual_pages.py]

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.top]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 2 }

validation:
  anchors: warn
  omitted_files: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            line_length: 100
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - which-method.md
  - Guides:
      - guides/tour.md
      - guides/downside-risk.md
      - guides/breaks-and-smoothers.md
      - guides/nonlinearity.md
  - Methods:
      - moments.md
      - dependence.md
      - comparison.md
      - bootstrap.md
      - regression.md
      - derivatives.md
      - ensembles.md
      - forecast.md
      - breaks.md
      - smoothers.md
      - local-smoothers.md
      - series.md
      - surrogates.md
      - dynamics.md
  - In use:
      - inputs.md
      - pipelines.md
      - coming-from-nns.md
      - accuracy.md
      - performance.md
      - architecture.md
  - Reference:
      - reference/moments.md
      - reference/dependence.md
      - reference/comparison.md
      - reference/bootstrap.md
      - reference/regression.md
      - reference/derivatives.md
      - reference/ensembles.md
      - reference/forecast.md
      - reference/breaks.md
      - reference/smoothers.md
      - reference/series.md
      - reference/surrogates.md
      - reference/dynamics.md
      - reference/base.md
      - reference/sklearn.md
      - reference/dask.md
