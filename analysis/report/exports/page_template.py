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
<figure aria-label="{{ chart.title }}" style="--print-scale: {{ chart.print_scale }}">
<noscript><p>{{ chart.title }}. (The chart needs JavaScript.)</p></noscript>
<div class="chart" style="width: {{ chart.width }}px; --height: {{ chart.height }}px"></div>
<script type="application/json">{{ chart.json }}</script>
</figure>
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
html { background: {{ look.PAPER }}; color: {{ look.INK }}; font: 16px/1.5 {{ look.FONT }}; color-scheme: light; }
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
.number, .tier { white-space: nowrap; }
.members { min-width: 12em; }
@page { margin: 12mm; }
@media print {
  html { font-size: 20px; print-color-adjust: exact; }
  body { border: 0; }
  main { width: {{ width }}px; padding: 0; zoom: 0.605; }
  figure { zoom: var(--print-scale); }
  figure, .scrolls { overflow: visible; }
  figure, tr, li, .pair, .finding, .together { break-inside: avoid; }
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
<p class="lead">{{ briefing.skill_sentence }}</p>
{% if briefing.warnings %}
<p class="finding warning"><b>Caution:</b> {{ briefing.warnings | map(attribute="title") | join("; ") }}.
See <a href="#findings">the findings</a>.</p>
{% endif %}
</header>
{{ figure(tiers) }}
{% if priorities %}
<h2>What to fix first</h2>
{{ figure(priorities) }}
{% endif %}
{% if effects %}
<h2>Which way each driver goes</h2>
{% for pair in effects | batch(2) %}
<div class="pair">
{% for chart in pair %}{{ figure(chart) }}{% endfor %}
</div>
{% endfor %}
{% endif %}
{% for section, charts in answers %}
<h2>{{ section.question }}</h2>
<p class="lead">{{ section.sentence }}</p>
<div class="pair">
{% for chart in charts %}{{ figure(chart) }}{% endfor %}
</div>
<ul>
{% for sentence in section.details %}
<li>{{ sentence }}</li>
{% endfor %}
</ul>
{% endfor %}
{% if briefing.reasons %}
<h2>Why not this column?</h2>
<ul>
{% for sentence in briefing.reasons %}
<li>{{ sentence }}</li>
{% endfor %}
</ul>
{% endif %}
<h2>How far to trust it</h2>
<ul>
{% for sentence in briefing.trust %}
<li>{{ sentence }}</li>
{% endfor %}
</ul>
<h3 id="findings">Findings</h3>
{% for finding in briefing.findings %}
<p class="finding {{ finding.severity }}"><b>{{ finding.severity | capitalize }}: {{ finding.title }}</b><br>
{{ finding.message }}</p>
{% else %}
<p>The checks found nothing to report.</p>
{% endfor %}
<h2>Appendix</h2>
{% for chart in appendix %}{{ figure(chart) }}{% endfor %}
<h3>The whole ranking</h3>
<div class="scrolls">
<table id="ranking">
<thead><tr><th>Driver</th><th>Tier</th><th class="number">Share</th><th class="number">Importance</th>
<th class="number">Interval</th><th class="number">Of its own</th><th class="number">Tier held</th>
<th>Notes</th></tr></thead>
<tbody>
{% for driver, tier, share, importance, low, high, own, held, note, columns in ranking %}
<tr><th scope="row">{{ driver }}</th><td class="tier">{{ tier }}</td>
{% for figure in (share, importance, low and low ~ " to " ~ high, own, held) %}
<td class="number">{{ figure }}</td>
{% endfor %}
<td class="members quiet">{{ note }} {{ columns if columns != driver else "" }}</td></tr>
{% endfor %}
</tbody>
</table>
</div>
<p class="quiet">{{ ranking_key }}</p>
<div class="together">
<h3>Settings</h3>
<table id="settings">
<tbody>
{% for name, value in settings %}
<tr><th scope="row">{{ name }}</th><td>{{ value }}</td></tr>
{% endfor %}
</tbody>
</table>
</div>
</main>
{% for script in scripts %}
<script>{{ script }}</script>
{% endfor %}
</body>
</html>
"""
