'use strict';
// Draws the charts of package figure. A point is [x, y, below, above, ring]. Names enter the page only as text nodes.

const MOST_MARKERS = 1500; // beyond this many points, traces are bare lines, or lone markers
const MOST_NAMED = 50; // bars
const FONT_SIZE = 13, WIDEST_NAME = 760; // pixels

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const numbers = [1, 2, 3, 4, 5, 6].map(digits => new Intl.NumberFormat('en', {maximumSignificantDigits: digits}));
const format = (value, digits = 4) => value >= 1000 ? Math.round(value).toLocaleString('en') : numbers[digits - 1].format(value);
// digitsFor returns so many, at least three, as reach the first digit of an error.
const digitsFor = (value, error) => error ? Math.min(numbers.length, Math.max(3, 1 + Math.floor(Math.log10(value)) - Math.floor(Math.log10(error)))) : 3;
// interval returns what follows a value: its bracket or, if that reaches equally far both ways, the half-width to so many digits.
function interval(value, below, above, digits = 2) {
  if (below === above) return above ? ' ± ' + format(above, digits) : '';
  return ` (${[value - below, value + above].map(end => format(end, digitsFor(value, Math.max(below, above)))).join(' to ')})`;
}
const withError = (value, below, above) => format(value) + interval(value, below, above);

function showTip(event, text) {
  const tip = document.getElementById('tip');
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20) + 'px';
  tip.style.top = Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4) + 'px';
}

// scale maps values to the pixels from..to, and chooses round ticks.
function scale(axis, values, from, to) {
  if (axis.log) values = values.filter(v => v > 0);
  let low = values.reduce((a, b) => Math.min(a, b), Infinity), high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!values.length) [low, high] = [1, 1];
  const warp = axis.log ? Math.log10 : v => v;
  const ticks = [];
  if (axis.log) {
    const margin = Math.max(2, high / low) ** 0.05;
    [low, high] = [low / margin, high * margin];
    const decades = warp(high / low);
    const digits = decades < 0.7 ? [1, 2, 3, 4, 5, 6, 7, 8, 9] : decades < 2.8 ? [1, 2, 5] : [1];
    for (let e = Math.floor(warp(low)); e <= warp(high); e++) ticks.push(...digits.map(d => d * 10 ** e).filter(v => v >= low && v <= high));
  } else {
    if (axis.tight) low = Math.min(low, 0.9 * high);
    const margin = 0.06 * (axis.tight ? high - low : high) || 1;
    [low, high] = axis.rows ? [low - 0.6, high + 0.6] : [axis.tight ? Math.max(0, low - margin) : 0, high + margin];
    const power = 10 ** Math.floor(Math.log10((high - low) / 7));
    const step = Math.max(axis.whole ? 1 : 0, power * [1, 2, 5, 10].find(d => high - low <= 7.001 * d * power));
    for (let i = Math.ceil(low / step); i * step <= high && !axis.rows; i++) ticks.push(i * step + 0);
  }
  const at = v => +(from + (to - from) * (warp(Math.min(Math.max(v, low), high)) - warp(low)) / (warp(high) - warp(low))).toFixed(1);
  return {at, low, high, ticks};
}

function marker(style, x, y, radius = 4) {
  const points = study.markers[style.shape].map(([dx, dy]) => `${(x + radius * dx).toFixed(1)},${(y - radius * dy).toFixed(1)}`).join(' ');
  return svg('polygon', {points, stroke: style.colour, fill: style.hollow ? '#fff' : style.colour});
}

const stroke = (d, colour, width = 1, dashes = []) =>
  svg('path', {d, fill: 'none', stroke: colour, 'stroke-width': width, 'stroke-dasharray': dashes.map(n => 1.6 * n).join(' ') || 'none'});
const ringAt = ([cx, cy], style, r = 8) => svg('circle', {cx, cy, r, fill: 'none', stroke: style.colour});
const through = places => places.map(([x, y], i) => `${i ? 'L' : 'M'}${x} ${y}`).join('');
const label = (x, y, anchor, text, more = {}) => svg('text', {x, y, 'text-anchor': anchor, ...more}, text);

const ruler = Object.assign(html('canvas').getContext('2d'), {font: `${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`});
const textWidth = text => ruler.measureText(text).width;

// Plot is one chart at one size, with only the traces given.
class Plot {
  constructor(chart, traces, legend, wide) {
    Object.assign(this, {chart, traces, legend, targets: [], taken: []});
    this.named = chart.bars && traces.length <= MOST_NAMED;
    const longest = this.named ? Math.max(0, ...traces.map(t => textWidth(legend[t.entry].label))) : 0, room = Math.min(longest, WIDEST_NAME);
    this.nameSize = FONT_SIZE * (room / longest || 1); // a name is never cut, since any part may be what tells two apart
    this.width = wide || room > 240 ? 1100 : 540;
    this.height = chart.bars ? 70 + Math.min(24 * traces.length, 700) : wide ? 480 : 330;
    this.frame = {left: Math.max(72, Math.ceil(1.05 * room) + 16), right: this.width - 14, top: 10, bottom: this.height - 46};
    const points = traces.flatMap(t => t.points);
    this.bare = points.length > MOST_MARKERS;
    const xs = points.map(p => p[0] + (chart.bars ? p[3] : 0)).concat(traces.map(t => t.top).filter(Boolean));
    const ys = chart.bars ? traces.map((_, i) => -i)
      : points.flatMap(p => [p[1], this.bare ? p[1] : p[1] + Math.min(p[3], p[1] / 2)]).concat(traces.map(t => t.left).filter(Boolean));
    const withBounds = (values, edge) => {
      const reach = 2.5 * values.reduce((a, b) => Math.max(a, b), 0);
      return this.bare ? values : values.concat(traces.map(t => t[edge]).filter(v => v <= reach));
    };
    this.x = scale(chart.x, withBounds(xs, 'bottom'), this.frame.left, this.frame.right);
    this.y = scale(chart.bars ? {rows: true} : chart.y, withBounds(ys, 'right'), this.frame.bottom, this.frame.top);
  }

  place(x, y) { return [this.x.at(x), this.y.at(y)]; }

  axes() {
    const {left, right, top, bottom} = this.frame, {chart, x, y} = this;
    let free = -Infinity; // from where the next label may begin
    const labelled = x.ticks.filter(v => {
      const half = 4 * format(v).length, fits = x.at(v) - half >= free;
      if (fits) free = x.at(v) + half + 4;
      return fits;
    });
    const parts = [
      stroke(x.ticks.map(v => `M${x.at(v)} ${top}V${bottom}`).join('') + y.ticks.map(v => `M${left} ${y.at(v)}H${right}`).join(''), '#e6e6e6'),
      stroke(`M${left} ${top}H${right}V${bottom}H${left}Z`, '#444'),
      ...labelled.map(v => label(x.at(v), bottom + 19, 'middle', format(v))),
      ...y.ticks.map(v => label(left - 8, y.at(v) + 4, 'end', format(v))),
      label((left + right) / 2, bottom + 39, 'middle', chart.x.label),
      label(-(top + bottom) / 2, 14, 'middle', chart.y.label, {transform: 'rotate(-90)'}),
    ];
    if (chart.diagonal) {
      parts.push(stroke(through([Math.max(x.low, y.low), Math.min(x.high, y.high)].map(v => this.place(v, v))), '#aaa'));
    }
    if (chart.front) {
      const steps = chart.front.flatMap((p, i) => [this.place(p[0], p[1]), this.place(chart.front[i + 1]?.[0] ?? Infinity, p[1])]);
      parts.push(fill(stroke(through(steps), '#bbb', 3), {class: 'front'}, []));
    }
    return parts;
  }

  // vacant moves inwards from an edge until it finds room for a marker, as package figure does.
  vacant([x, y], [dx, dy]) {
    const spacing = 9, highestStack = 6;
    const overlaps = other => Math.hypot(other[0] - x, other[1] - y) < 0.7 * spacing;
    for (let n = 1; n < highestStack && this.taken.some(overlaps); n++) [x, y] = [x + spacing * dx, y + spacing * dy];
    this.taken.push([x, y]);
    return [x, y];
  }

  // edges draws the marks on the frame.
  edges(trace, style, target) {
    const {x, y} = this, parts = [];
    const mark = (place, stem, text, dashes) => {
      parts.push(stroke(`M${place.join(' ')}${stem}`, style.colour, 1, dashes), marker(style, ...place, 3.3));
      target(place, () => text);
    };
    const bound = (value, edge, inwards) => {
      const place = this.vacant(edge, inwards), stacked = place.some((at, i) => at !== edge[i]);
      mark(place, stacked ? '' : 'l' + inwards.map(step => 14 * step), `Computed channel-load bound: ${format(value)}`);
    };
    if (trace.top) mark(this.vacant(this.place(trace.top, y.high), [0, 1]), `V${y.at(trace.points.at(-1)?.[1] ?? 0)}`, `Saturation: ${format(trace.top)}`, [1, 2]);
    if (trace.left) mark(this.place(x.low, trace.left), 'h14', `Computed zero-load latency: ${format(trace.left)}`);
    if (trace.bottom <= x.high) bound(trace.bottom, this.place(trace.bottom, y.low), [0, -1]);
    if (trace.right <= y.high) bound(trace.right, this.place(x.high, trace.right), [-1, 0]);
    return parts;
  }

  curve(trace, style, target) {
    const {chart} = this;
    const places = trace.points.map(p => this.place(p[0], p[1]));
    trace.points.forEach(([x, y, below, above, ring], i) =>
      target(places[i], () => `${chart.x.label}: ${format(x)}\n${chart.y.label}: ${withError(y, below, above)}\n${ring}`.trim()));
    const marked = 'shape' in style;
    if (!marked) return [places.length === 1 ? ringAt(places[0], style, 3) : stroke(through(places), style.colour, 1.6, style.dashes)];
    if (this.bare && places.length) {
      const rings = places.filter((_, i) => trace.points[i][4] === 'unconverged' || trace.points[i][4] && places.length === 1);
      return places.length > 1 ? [stroke(through(places), style.colour, 0.8), ...rings.map(place => ringAt(place, style, 4))]
        : [marker(style, ...places[0]), ...rings.map(place => ringAt(place, style))];
    }
    const parts = [...this.edges(trace, style, target), stroke(through(places), style.colour, 1.6, style.dashes)];
    trace.points.forEach(([, y, below, above, ring], i) => {
      const [cx, cy] = places[i];
      if (below || above) parts.push(stroke(`M${cx - 3} ${this.y.at(y - below)}h6m-3 0V${this.y.at(y + above)}m-3 0h6`, style.colour));
      if (ring) parts.push(ringAt(places[i], style));
      parts.push(marker(style, cx, cy));
    });
    return parts;
  }

  bar(trace, entry, row, target) {
    const [value, , below, above, ring] = trace.points[0], [x, y] = this.place(value, -row);
    target([x, y], () => `${this.chart.x.label}: ${withError(value, below, above)}\n${ring}`.trim());
    return [
      label(this.frame.left - 8, y + 4, 'end', this.named ? entry.label : '', {'font-size': this.nameSize}),
      stroke(`M${this.frame.left} ${y}H${x}`, entry.style.colour, 3),
      stroke(`M${this.x.at(value - below)} ${y - 4}v8m0 -4H${this.x.at(value + above)}m0 -4v8`, '#000'),
      marker(entry.style, x, y, 5),
      ...(ring ? [ringAt([x, y], entry.style, 9)] : []),
    ];
  }

  draw() {
    const groups = this.traces.map((trace, row) => {
      const entry = this.legend[trace.entry], group = svg('g', {class: 'trace'});
      const target = (place, text) => this.targets.push({place, text, group, name: entry.label});
      return fill(group, {}, this.chart.bars ? this.bar(trace, entry, row, target) : this.curve(trace, entry.style, target));
    });
    const description = [this.chart.y.label, this.chart.x.label].filter(Boolean).join(' against ');
    this.picture = svg('svg', {viewBox: `0 0 ${this.width} ${this.height}`, role: 'img', 'aria-label': description}, this.axes(), groups);
    this.node = html('div', {class: this.width > 600 ? 'chart wide' : 'chart'}, this.chart.title ? html('h3', {}, this.chart.title) : '', this.picture);
    this.picture.onpointermove = event => this.hover(event, this.nearest(event));
    this.picture.onpointerleave = event => this.hover(event, null);
    return this.node;
  }

  nearest(event) {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.picture.getScreenCTM().inverse());
    let nearest = null, least = 25;
    for (const target of this.targets) {
      const distance = Math.hypot(target.place[0] - x, target.place[1] - y);
      if (distance <= least) [nearest, least] = [target, distance];
    }
    return nearest;
  }

  hover(event, target) {
    this.node.querySelector('.lit')?.classList.remove('lit');
    target?.group.classList.add('lit');
    this.node.classList.toggle('dim', Boolean(target));
    showTip(event, target ? `${target.name}\n${target.text()}`.trim() : '');
  }
}
