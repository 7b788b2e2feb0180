# Settings for Jupyter Book. `mahaedu book` and `jupyter-book build book` both use them.
title: Mahalanobis Distance
author: the mahaedu authors
logo: _static/logo.svg
only_build_toc_files: true

execute:
  execute_notebooks: "off" # the extension below runs the pages, several at a time

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: _static/logo.svg

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.githubpages
    - sphinx.ext.napoleon
    - sphinx_proof
    - sphinxcontrib.bibtex # it reads every file of references/
    - mahaedu.publish.site.extension
  config:
    language: en
    project: Mahalanobis Distance
    bibtex_reference_style: round # author and year, defined in the extension
    bibtex_default_style: plain
    html_domain_indices: false
    html_copy_source: false
    html_show_copyright: false
    templates_path: [_templates]
    html_context: {default_mode: auto}
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, sbt-sidebar-nav.html, index-link.html]
    html_theme_options:
      logo: {text: Mahalanobis Distance, alt_text: Home}
      article_header_end: [other-forms.html, article-header-buttons.html]
      footer_content_items: []
      toc_title: On this page
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
      home_page_in_toc: true
      navbar_persistent: [] # otherwise the sidebar and the mobile menu are dead
      search_bar_text: Search the book
      use_download_button: false
      use_fullscreen_button: false
    suppress_warnings: [myst.domains, myst.mathjax]
    myst_heading_anchors: 3
    myst_dmath_double_inline: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    nb_render_markdown_format: myst
    # A widget's HTML form is live without a kernel, so the widget manager is never loaded.
    nb_mime_priority_overrides: [[html, application/vnd.jupyter.widget-view+json, null]]
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    default_role: literal
    autodoc_default_options: {members: true}
    autodoc_preserve_defaults: true # a default's value may be a path on the builder's computer
    autodoc_typehints: none
    autodoc_member_order: bysource
    toc_object_entries_show_parents: hide
