"""Results as a page: a plain summary first, then templates.

`evaluation_page` and `comparison_page` reduce results to aggregates, `charts` makes Vega-Lite
specs of them, and `page` renders both with the files in `templates`, `static` and `vendor`.
"""

from leastcost.report.page import Chart, Report, check_report_path

__all__ = ["Chart", "Report", "check_report_path"]
