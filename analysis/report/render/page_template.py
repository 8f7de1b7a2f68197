"""The markup, styles and script of report.html."""

DRAW = """
for (const holder of document.querySelectorAll("figure")) {
  const { name, data, layout } = JSON.parse(holder.querySelector("script").textContent);
  Plotly.newPlot(holder.querySelector(".chart"), data, layout, {
    displaylogo: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { filename: name, scale: 3 },
  });
}
"""

PAGE = """\
{% macro figure(chart) %}
<figure aria-label="{{ chart.title }}" style="--print-scale: {{ chart.scale }}">
<noscript><p>{{ chart.title }}. (The chart needs JavaScript.)</p></noscript>
<div class="chart" style="width: {{ chart.width }}px; --height: {{ chart.height }}px"></div>
<script type="application/json">{{ chart.json }}</script>
</figure>
{% endmacro %}
{% macro body(section) %}
{% for kind, blocks in runs(section) %}
{% if kind == "statement" %}
<ul>
{% for block in blocks %}<li>{{ block.text }}</li>{% endfor %}
</ul>
{% elif kind == "narrow" %}
{% for pair in blocks | batch(2) %}
<div class="pair">{% for block in pair %}{{ figure(drawn(block, section.footer)) }}{% endfor %}</div>
{% endfor %}
{% else %}
{% if kind == "finding" %}<h3 id="findings">Findings</h3>{% endif %}
{% for block in blocks %}
{% if kind == "wide" %}
{{ figure(drawn(block, section.footer)) }}
{% elif kind == "finding" %}
<p class="finding {{ block.finding.severity }}">
<b>{{ block.finding.severity | capitalize }}: {{ block.finding.title }}</b><br>{{ block.text }}</p>
{% elif kind == "aside" %}
<p class="quiet">{{ block.text }}</p>
{% else %}
{% set names = block.table.columns | list %}
<div class="scrolls"><table>
<thead><tr>
{% for name in names %}<th class="{{ 'number' if name in block.formats else '' }}">{{ name }}</th>{% endfor %}
</tr></thead>
<tbody>
{% for row in block.texts() %}
<tr><th scope="row">{{ row[0] }}</th>{% for text in row[1:] %}
<td class="{{ 'number' if names[loop.index] in block.formats else 'short' if text | length < 14 else '' }}">
{{- text }}</td>
{% endfor %}</tr>
{% endfor %}
</tbody>
</table></div>
<p class="quiet">{{ block.key }}</p>
{% endif %}
{% endfor %}
{% endif %}
{% endfor %}
{% endmacro %}
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {{ allowed_scripts }}; \
style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{{ briefing.headline }}</title>
<style>
html { background: {{ look.PAPER }}; color: {{ look.INK }}; font: 16px/1.5 {{ font }}; color-scheme: light; }
body { margin: 0; border-top: 6px solid {{ look.BLUE }}; }
main { max-width: {{ width }}px; margin: 0 auto; padding: 36px 20px 72px; overflow-wrap: anywhere; }
h1 { font-size: 2.1em; line-height: 1.2; margin: 4px 0 10px; }
h2 { font-size: 1.4em; margin: 44px 0 10px; padding-top: 14px; border-top: 2px solid {{ look.GRID }}; }
h3 { font-size: 1.1em; margin: 26px 0 8px; }
p, ul { margin: 8px 0; }
li { margin: 5px 0; }
.quiet { color: {{ look.MUTED }}; font-size: 0.9em; }
a { color: {{ look.BLUE }}; }
.lead { font-size: 1.15em; }
.finding { margin: 10px 0; padding: 8px 16px; border-left: 4px solid {{ look.GREY }}; background: {{ look.BAND }}; }
.finding.warning { border-color: {{ look.ORANGE }}; }
figure { margin: 14px 0; max-width: 100%; overflow: auto hidden; }
@media (scripting: enabled) { .chart { height: var(--height); } }
.pair { display: flex; flex-wrap: wrap; }
.scrolls { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.92em; }
th, td { padding: 5px 10px; text-align: left; vertical-align: top; border-bottom: 1px solid {{ look.GRID }}; }
thead th { background: {{ look.BAND }}; white-space: nowrap; }
tbody th { width: 22%; min-width: 9em; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.number, .short { white-space: nowrap; }
@page { margin: 12mm; }
@media print {
  html { font-size: 20px; print-color-adjust: exact; }
  body { border: 0; }
  main { width: {{ width }}px; padding: 0; zoom: 0.605; }
  figure { zoom: var(--print-scale); }
  figure, .scrolls { overflow: visible; }
  figure, tr, li, .pair, .finding { break-inside: avoid; }
  h1, h2, h3 { break-after: avoid; }
  .modebar-container { display: none; }
}
</style>
</head>
<body>
<main>
<header>
<p class="quiet">What Matters · {{ briefing.footer }}</p>
<h1>{{ briefing.headline }}</h1>
<p class="lead">{{ briefing.overall_claim.text }} {{ briefing.skill_sentence }}</p>
{% if briefing.plain_warnings %}
<p class="finding warning"><b>Caution:</b> {{ briefing.plain_warnings | map(attribute="title") | join("; ") }}.
See <a href="#findings">the findings</a>.</p>
{% endif %}
</header>
{{ body(answer) }}
{% for appendix, level in ((false, 2), (true, 3)) %}
{% if appendix %}<h2>Appendix</h2>{% endif %}
{% for section in sections if section.appendix == appendix %}
<h{{ level }}>{{ section.title }}</h{{ level }}>
{% if section.lead %}<p class="lead">{{ section.lead }}</p>{% endif %}
{{ body(section) }}
{% endfor %}
{% endfor %}
</main>
{% for script in scripts %}
<script>{{ script }}</script>
{% endfor %}
</body>
</html>
"""
