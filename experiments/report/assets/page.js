// Puts the page together, for one traffic at a time.

const MOST_CHARTS = 12; // of a figure that has one for each curve
const FIRST_LISTED = 200; // rows of the ranking or names of a legend, until the reader asks for all
const MOST_OFFERED = 1000; // curves in the list to choose from

const byId = id => document.getElementById(id);
const study = JSON.parse(byId('study').textContent);
const view = {traffic: 0, rankBy: null, hidden: new Set(), words: []};
const traffic = () => study.traffics[view.traffic];
const matches = name => view.words.every(word => name.toLowerCase().includes(word));

function options(select, names, chosen = 0) {
  select.replaceChildren();
  fill(select, {}, names.map(name => html('option', {}, name)));
  select.selectedIndex = chosen;
}

// list fills a node with the first items, and a button, in what wrap makes, that adds the others.
function list(node, items, make, wrap = button => button) {
  const more = wrap(html('button', {class: 'more', onclick: () => {
    more.remove();
    fill(node, {}, items.slice(FIRST_LISTED).map((item, i) => make(item, FIRST_LISTED + i)));
  }}, `… and ${items.length - FIRST_LISTED} more`));
  return fill(node, {}, items.slice(0, FIRST_LISTED).map(make).concat(items.length > FIRST_LISTED ? [more] : []));
}

function showRanking() {
  const {rows: all, deciding, shown, notes} = study.ranking.tables[view.traffic], rows = all.filter(row => matches(row.label));
  const columns = shown.map(i => ({...study.ranking.columns[i], i}));
  const by = columns.find(column => column.key === view.rankBy);
  if (by) {
    const badness = ({cells}) => cells[by.i] ? (by.highest ? -1 : 1) * cells[by.i][0] : by.key === 'lost' ? 0 : Number.MAX_VALUE;
    rows.sort((a, b) => by.earned && a.undone - b.undone || badness(a) - badness(b) || 0);
  }
  const first = columns.find(column => deciding.includes(column.i));
  const heading = column => html('th', column === (by ?? first) ? {'aria-sort': column.highest ? 'descending' : 'ascending'} : {},
    html('button', {title: column.help, onclick: () => { view.rankBy = column.key; showRanking(); }}, column.title));
  const cell = (row, {key, i}) => {
    const sign = row.sign && (['throughput', 'gbps_per_port'].includes(key) || i === deciding[1]) ? row.sign + ' ' : '';
    if (!row.cells[i]) return html('td', {}, sign.trim() || '–');
    const [value, below, above] = row.cells[i], error = Math.max(below, above);
    return html('td', {}, sign + format(value, digitsFor(value, error)), html('small', {}, interval(value, below, above, error.toExponential()[0] < '3' ? 2 : 1)));
  };
  const name = row => html('td', {title: row.spec}, html('div', {class: 'name'}, row.name));
  const line = (row, i) => html('tr', {}, html('td', {}, i + 1), name(row), columns.map(column => cell(row, column)));
  byId('basis').textContent = (notes ?? []).join(' ');
  byId('ranking').querySelector('table').replaceChildren(
    html('thead', {}, html('tr', {}, html('th', {}, '#'), html('th', {}, 'Curve'), columns.map(heading))),
    list(html('tbody'), rows, line, button => html('tr', {}, html('td'), html('td', {}, button))));
}

function legendButton({label, style}, labels) {
  const toggle = event => {
    if (event.shiftKey) view.hidden = new Set(labels.filter(other => other !== label));
    else if (!view.hidden.delete(label)) view.hidden.add(label);
    redraw();
  };
  const key = svg('svg', {width: 36, height: 14}, stroke('M0 7H36', style.colour, 1.6, style.dashes), marker(style, 18, 7));
  return Object.assign(html('button', {onclick: toggle, 'aria-pressed': !view.hidden.has(label)}, key, label), {entry: label});
}

// FigureView is a figure's section. It is drawn only when it comes near the window.
class FigureView {
  constructor(figure) {
    this.figure = figure;
    this.byCurve = Boolean(figure.charts[0].title); // a chart for each curve, and a legend of something else
    this.charts = html('div', {class: 'charts'});
    this.legend = html('div', {class: 'legend'});
    this.more = html('p', {class: 'note'});
    const logarithmic = axis => html('label', {}, Object.assign(html('input', {type: 'checkbox', onchange: event => {
      for (const chart of figure.charts) chart[axis].log = event.target.checked;
      this.draw();
    }}), {checked: Boolean(figure.charts[0][axis].log)}), ` log ${axis}`);
    const showAll = html('button', {onclick: () => { view.hidden.clear(); redraw(); }}, 'Show all');
    this.node = html('section', {'data-kind': figure.kind}, html('h2', {}, figure.title), this.charts, this.more, this.legend,
      html('p', {class: 'note'}, figure.charts[0].bars ? [] : ['x', 'y'].map(logarithmic), showAll, ' Click a name to hide or show it; with Shift, to show it alone.'),
      html('p', {class: 'note'}, (figure.notes ?? []).join(' ')));
  }

  draw() {
    const {legend, charts} = this.figure, listed = entry => this.byCurve || matches(entry.label);
    if (!this.drawn) {
      const labels = legend.map(entry => entry.label);
      list(this.legend, legend.filter(listed), entry => legendButton(entry, labels));
    }
    this.drawn = true;
    for (const button of this.legend.querySelectorAll('[aria-pressed]')) button.setAttribute('aria-pressed', !view.hidden.has(button.entry));
    const wanted = charts.filter(chart => !this.byCurve || matches(chart.title) && !view.hidden.has(chart.title));
    const visible = trace => listed(legend[trace.entry]) && !view.hidden.has(legend[trace.entry].label);
    const plots = wanted.slice(0, MOST_CHARTS).map(chart => new Plot(chart, chart.traces.filter(visible), legend, charts.length === 1));
    this.charts.replaceChildren(...plots.map(plot => plot.draw()));
    this.more.textContent = wanted.length > MOST_CHARTS ? `The first ${MOST_CHARTS} of ${wanted.length} curves. Type in the Curves box to see others.`
      : plots.some(plot => plot.bare && !plot.chart.bars) ? 'With so many points, curves have no error bars or marks on the edges, and lines are ringed only where unconverged. Type in the Curves box to see fewer.' : '';
  }
}

let figures = [];
const redraw = () => figures.filter(figure => figure.drawn).forEach(figure => figure.draw());
const drawAll = () => figures.filter(figure => !figure.drawn).forEach(figure => figure.draw());
const nearWindow = new IntersectionObserver(changes => {
  for (const {target, isIntersecting} of changes) if (isIntersecting) figures.find(figure => figure.node === target && !figure.drawn)?.draw();
}, {rootMargin: '600px'});

function showFigures() {
  nearWindow.disconnect();
  figures = traffic().figures.map(figure => new FigureView(figure));
  byId('figures').replaceChildren(...figures.map(figure => figure.node));
  if (traffic().curves.length <= 50) drawAll();
  figures.forEach(figure => nearWindow.observe(figure.node));
}

let curves = []; // that the Curve box offers
const chosenCurve = () => curves[byId('curve').selectedIndex];

// showCurves offers all curves or, if they are very many, the first that match the filter.
function showCurves() {
  const all = traffic().curves, matching = all.filter(curve => matches(curve.label));
  const offered = all.length <= MOST_OFFERED ? all : (matching.length ? matching : all).slice(0, MOST_OFFERED);
  if (offered === curves) return;
  curves = offered;
  options(byId('curve'), curves.map(curve => curve.label));
  if (curves !== all) byId('curve').append(html('option', {disabled: ''}, 'Type in the Curves box to find others'));
  showCurve();
}

function showPoint() {
  const point = chosenCurve().points[byId('load').selectedIndex];
  byId('detail').replaceChildren(...(point ? pointDetail(chosenCurve(), point) : []));
}

function showCurve() {
  const {points, busiest} = chosenCurve();
  options(byId('load'), points.map(point => `${point.load ? format(point.load) : 'none'} (${point.status})`), busiest);
  showPoint();
}

function showTraffic() {
  view.traffic = byId('traffic').selectedIndex;
  showRanking();
  showFigures();
  showCurves();
}

function downloadLink({name, data}) {
  const link = html('a', {href: '#data', download: name}, name);
  link.addEventListener('click', () => { link.href = URL.createObjectURL(new Blob([bytes(data)])); }, {once: true});
  return link;
}

byId('traffic').onchange = showTraffic;
byId('curve').onchange = showCurve;
byId('load').onchange = showPoint;
byId('filter').oninput = event => {
  view.words = event.target.value.toLowerCase().split(/[\s,]+/);
  showRanking();
  showFigures();
  showCurves();
};
addEventListener('beforeprint', drawAll);
fill(byId('downloads'), {}, study.downloads.map(downloadLink));
if (study.traffics.length) {
  options(byId('traffic'), study.traffics.map(t => t.name));
  showTraffic();
}
