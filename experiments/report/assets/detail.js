// One point's histograms, per-source results and link loads.

const bytes = base64 => Uint8Array.from(atob(base64 ?? ''), c => c.charCodeAt(0));
const floats = base64 => new Float32Array(bytes(base64).buffer);

function triples(base64) {
  const values = floats(base64);
  return Array.from({length: values.length / 3}, (_, i) => values.subarray(3 * i, 3 * i + 3));
}

// lines charts each [label, points] as a bare line.
function lines(title, x, y, ...series) {
  const legend = series.map(([label], i) => ({label, style: {colour: ['#0072b2', '#d55e00'][i], dashes: [[], [3, 2]][i]}}));
  const traces = series.map(([, points], entry) => ({entry, points: points.map(([x, y]) => [x, y, 0, 0, ''])}));
  return new Plot({title, x, y}, traces, legend, false).draw();
}

// histogram divides each bar by its width, since bars widen with their values.
function histogram(title, label, bars) {
  const total = bars.reduce((sum, bar) => sum + bar[2], 0);
  const outline = bars.flatMap(([from, to, count], i) => {
    const share = count / total / (to - from + 1);
    const rise = bars[i - 1]?.[1] === from - 1 ? [] : [[from - 0.5, 0]], fall = bars[i + 1]?.[0] === to + 1 ? [] : [[to + 0.5, 0]];
    return [...rise, [from - 0.5, share], [to + 0.5, share], ...fall];
  });
  return lines(title, {label, whole: true}, {label: 'Share of packets at each value'}, ['', outline]);
}

function sourceCharts(sources) {
  const column = c => sources.map((source, i) => [i, source[c]]);
  const x = {label: 'Source', whole: true}, latencies = column(2).filter(p => p[1] > 0);
  return [
    lines('Accepted (solid) and offered (dashed), by source', x, {label: 'Flits a tick'}, ['Accepted', column(1)], ['Offered', column(0)]),
    latencies.length ? lines('Latency by source', x, {label: 'Mean latency (ticks)'}, ['', latencies]) : '',
  ];
}

function outputName({topology, radices}, output) {
  const dimension = 'xyz'[output >> 1] ?? `dimension ${output >> 1}`;
  if (topology !== 'mesh' && topology !== 'torus') return `Output ${output}`;
  return `Output ${output}: ` + (output < 2 * radices.length ? '+−'[output & 1] + dimension : 'port');
}

// heatBlocks lays the channels out: a map of the grid for each output if the routers are on
// one, and otherwise a block for each stage, with a column for each router.
function heatBlocks(curve) {
  const routers = [];
  let first = 0;
  for (const run of curve.routers) {
    for (let i = 0; i < run.Count; i++, first += run.Outputs) routers.push({name: curve.names?.[routers.length] ?? routers.length, stage: run.Stage, outputs: run.Outputs, first});
  }
  const widest = list => list.reduce((most, router) => Math.max(most, router.outputs), 0);
  const radices = curve.radices ?? [], outputs = widest(routers);
  if (radices.length > 1 && outputs <= 16 && radices.reduce((a, b) => a * b) === routers.length) {
    let columns = 1;
    for (const radix of radices) if (columns * columns < routers.length && columns * radix < routers.length) columns *= radix;
    return Array.from({length: outputs}, (_, output) =>
      ({title: outputName(curve, output), columns, rows: routers.length / columns, cell: (x, y) => [routers[y * columns + x], output]}));
  }
  const stages = [];
  for (const router of routers) (stages[router.stage] ??= []).push(router);
  return stages.flatMap((members, stage) => {
    const height = widest(members), title = `Routers ${members[0].name} to ${members.at(-1).name}` + (stages.length > 1 ? ` (stage ${stage + 1})` : '');
    if (members.length === 1) {
      const columns = Math.min(height, 64);
      return [{title: 'Outputs of router ' + members[0].name, columns, rows: Math.ceil(height / columns), cell: (x, y) => [members[0], y * columns + x]}];
    }
    const columns = Math.min(members.length, 256), rows = height * Math.ceil(members.length / columns);
    return [{title, columns, rows, cell: (x, y) => [members[Math.floor(y / height) * columns + x], y % height]}];
  });
}

// From pale to dark, so that it also reads in grey.
const RAMP = [[255, 252, 225], [254, 196, 79], [217, 72, 20], [70, 10, 50]];

function heatColour(share) {
  const at = Math.min(share * (RAMP.length - 1), RAMP.length - 1.001), step = Math.floor(at);
  return RAMP[step].map((value, i) => value + (at - step) * (RAMP[step + 1][i] - value));
}

function heatMap(curve, loads) {
  const busiest = loads.reduce((a, b) => Math.max(a, b), 0);
  const loadAt = ([router, output]) => router && output < router.outputs ? loads[router.first + output] : undefined;
  const blocks = heatBlocks(curve).filter(block => block.columns && block.rows).map(({title, columns, rows, cell}) => {
    const image = new ImageData(columns, rows);
    for (let i = 0; i < columns * rows; i++) {
      const load = loadAt(cell(i % columns, Math.floor(i / columns)));
      if (load !== undefined) image.data.set([...heatColour(load / (busiest || 1)), 255], 4 * i);
    }
    const size = Math.max(2, Math.min(22, Math.floor(1080 / columns), Math.floor(260 / rows)));
    const canvas = html('canvas', {width: columns, height: rows, style: `width: ${size * columns}px`, onpointerleave: event => showTip(event, '')});
    canvas.getContext('2d').putImageData(image, 0, 0);
    canvas.onpointermove = event => {
      const at = cell(Math.floor(columns * event.offsetX / canvas.clientWidth), Math.floor(rows * event.offsetY / canvas.clientHeight));
      showTip(event, loadAt(at) === undefined ? '' : `Router ${at[0].name}, output ${at[1]}\n${format(loadAt(at))} flits a tick`);
    };
    return html('div', {}, title, canvas);
  });
  const ramp = html('span', {class: 'ramp', style: `background: linear-gradient(to right, ${RAMP.map(c => `rgb(${c})`)})`});
  return [html('h3', {}, 'Link loads'), html('p', {class: 'note'}, '0', ramp, `${format(busiest)} flits a tick, on the busiest output`), html('div', {class: 'heat'}, blocks)];
}

function pointDetail(curve, point) {
  const latencies = triples(point.latencies), attempts = triples(point.attempts), sources = triples(point.sources), loads = floats(point.channels);
  const charts = [
    latencies.length ? histogram('Latency', 'Latency (ticks)', latencies) : '',
    attempts.at(-1)?.[1] > 1 ? histogram('Attempts', 'Attempts', attempts) : '',
    ...(sources.length ? sourceCharts(sources) : []),
  ];
  const note = text => html('p', {class: 'note'}, text);
  return [
    note(`Seed ${curve.seed}: ${point.status}` + (point.reason ? `: ${point.reason}` : '')),
    point.omitted ? note('The study is too large for the report to hold the details of this point.') : '',
    html('div', {class: 'charts'}, charts),
    ...(loads.length && curve.routers ? heatMap(curve, loads) : [point.omitted ? '' : note('Link loads were not kept for this point.')]),
  ];
}
