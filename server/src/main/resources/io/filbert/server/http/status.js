// Polls status.json and draws it. Whatever a member sends becomes text nodes, never markup.
'use strict';

const POLL_MILLIS = 1000;
const TIMEOUT_MILLIS = 10000;
const HISTORY_SECONDS = 120;
const MIN_SHOWN_SECONDS = 30;
const MAX_MAPS = 100;
const MAX_PARTITION_CELLS = 2048;

const byId = (id) => document.getElementById(id);
const colour = (index) => `var(--c${index % 8})`;
const count = (n) => Math.round(n).toLocaleString('en');
const short = (n) => n.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });
const percent = (part, whole) => (whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : '–');
const micros = (n) => (n < 1000 ? `${short(n)} µs` : n < 1e6 ? `${short(n / 1000)} ms` : `${short(n / 1e6)} s`);

function size(bytes) {
  const step = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** step).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][step]}`;
}

function age(millis) {
  const minutes = Math.floor(millis / 60000);
  return minutes < 120 ? `${minutes} min` : minutes < 2880 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

function element(tag, className, children = [], style = {}) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  Object.assign(node.style, style);
  return node;
}

function shape(tag, attributes, style = {}, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  Object.assign(node.style, style);
  node.textContent = text;
  return node;
}

const dotted = (index, text) => element('span', '', [element('i', 'dot', [], { background: colour(index) }), text]);
const segment = (share, index) => element('i', '', [], { width: `${100 * share}%`, background: colour(index) });

/** Isolated, so that a name with right-to-left marks turns nothing else around. */
function name(text) {
  const node = element('bdi', '', [text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')]);
  node.title = node.textContent;
  return node;
}

/** A heading that begins with < is for text, and one that begins with << for text that may take several lines. */
function fillTable(id, headings, rows) {
  const style = (tag, heading) => (tag === 'td' && heading.startsWith('<<') ? 'prose' : heading.startsWith('<') ? 'text' : '');
  const row = (tag, cells) => element('tr', '', cells.map((cell, i) => element(tag, style(tag, headings[i]), [cell])));
  byId(id).replaceChildren(row('th', headings.map((heading) => heading.replace(/^<+/, ''))), ...rows.map((cells) => row('td', cells)));
}

async function fetchJson(route) {
  // A page's address may carry a user name, which fetch would refuse.
  const url = new URL(route, location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MILLIS) });
  if (!response.ok) {
    throw new Error(`status ${response.status}`);
  }
  return response.json();
}

/** Bucket b holds the latencies up to 2^b microseconds. Within one, they are taken to be spread evenly. */
function quantile(buckets, share) {
  let left = share * buckets.reduce((sum, n) => sum + n, 0);
  for (let b = 0; left > 0; left -= buckets[b++]) {
    if (buckets[b] >= left) {
      return b === 0 ? 1 : 2 ** (b - 1) * (1 + left / buckets[b]);
    }
  }
  return null;
}

function loadBetween(before, now) {
  const seconds = (now.uptimeMillis - before.uptimeMillis) / 1000;
  const rate = (field) => (now.requests[field] - before.requests[field]) / seconds;
  const buckets = now.requests.latencyBuckets.map((n, b) => n - before.requests.latencyBuckets[b]);
  return {
    at: now.uptimeMillis / 1000,
    reads: rate('reads'),
    writes: rate('writes'),
    errors: rate('errors'),
    p50: quantile(buckets, 0.5),
    p99: quantile(buckets, 0.99),
  };
}

function drawChart(id, loads, series, format) {
  const svg = byId(id);
  const { width, height } = svg.getBoundingClientRect();
  const [left, top, bottom] = [54, 8, height - 18];
  const last = loads.at(-1);
  const span = Math.max(MIN_SHOWN_SECONDS, last ? Math.ceil(last.at - loads[0].at) : 0);
  const most = Math.max(4, ...loads.flatMap((load) => series.map(([field]) => load[field] ?? 0)));
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = unit * [1, 2, 2.5, 5, 10].find((factor) => 4 * factor * unit >= most);
  const y = (value) => bottom - ((bottom - top) * value) / (4 * step);
  const x = (load) => width - 2 - ((width - 2 - left) * (last.at - load.at)) / span;
  svg.replaceChildren(
    shape('text', { x: left, y: height - 2 }, {}, `${span} s ago`),
    shape('text', { x: width, y: height - 2, 'text-anchor': 'end' }, {}, 'now'),
  );
  for (let i = 0; i <= 4; i++) {
    svg.append(
      shape('line', { x1: left, x2: width, y1: y(i * step), y2: y(i * step) }),
      shape('text', { x: left - 8, y: y(i * step) + 4, 'text-anchor': 'end' }, {}, format(i * step)),
    );
  }
  for (const [field, index] of series) {
    const known = loads.filter((load) => load[field] !== null);
    const points = known.map((load) => `${x(load)},${y(load[field])}`).join(' ');
    if (known.some((load) => load[field] > 0)) {
      svg.append(
        shape('polygon', { points: `${x(known[0])},${bottom} ${points} ${x(known.at(-1))},${bottom}` }, { fill: colour(index) }),
        shape('polyline', { points }, { stroke: colour(index) }),
      );
    }
  }
  const latest = (field) => (last && last[field] !== null ? format(last[field]) : '–');
  byId(`${id}-legend`).replaceChildren(...series.map(([field, index]) => dotted(index, `${field} ${latest(field)}`)));
}

function showState(text, tone) {
  byId('state').textContent = text;
  byId('state').className = `pill ${tone}`;
}

const isRecovering = ({ persistence }) => persistence !== undefined && persistence.recovery.phase !== 'done';

function showSummary(status, load) {
  document.title = `Filbert: ${status.cluster}`;
  byId('cluster').textContent = status.cluster;
  byId('member').textContent = `${status.address} · version ${status.version} · wire level ${status.wireLevel} · up ${age(status.uptimeMillis)}`;
  Object.assign(byId('waiting'), { hidden: !status.waiting.reason, textContent: status.waiting.reason });
  if (isRecovering(status)) {
    showState('Recovering', 'wary');
  } else if (status.state !== 'ACTIVE') {
    showState(status.state === 'STARTING' ? 'Starting' : 'Leaving', 'wary');
  } else if (status.members.length === 1) {
    showState(status.safe ? 'Alone, safe to stop' : 'Alone', status.safe ? 'good' : 'wary');
  } else {
    showState(status.safe ? 'Safe' : 'Not safe', status.safe ? 'good' : 'wary');
  }
  const { memory } = status;
  const pageBytes = memory.recordBytes + memory.indexBytes + memory.fragmentedBytes;
  const tiles = [
    ['Members', count(status.members.length), `${count(status.owners.length)} partitions`],
    ['Entries here', short(status.entries), 'backups included'],
    ['Memory', size(memory.usedBytes), `of ${size(memory.capacityBytes)}`],
    ['Fragmentation', percent(memory.fragmentedBytes, pageBytes), 'of the pages in use'],
    ['Requests', load ? short(Math.round(load.reads + load.writes)) : '–', 'reads and writes per second'],
    ['Connections', count(status.connections), 'of clients'],
  ];
  byId('tiles').replaceChildren(...tiles.map(([label, figure, note]) =>
    element('div', 'tile', [element('small', '', [label]), element('b', '', [figure]), element('small', '', [note])])));
}

/** `completedAtRest` is the count of migrations when none was last waiting. */
function showCluster({ members, owners, migrations }, completedAtRest) {
  const done = migrations.completed - completedAtRest;
  const lost = migrations.partitionsLost > 0 ? `; ${count(migrations.partitionsLost)} partitions were lost` : '';
  byId('migrations').textContent = (migrations.queued > 0 ? `moving: ${done} done, ${migrations.queued} to go` : 'nothing is moving') + lost;
  Object.assign(byId('progress'), { hidden: migrations.queued === 0, max: Math.max(1, done + migrations.queued), value: done });
  byId('partitions').replaceChildren(...owners.slice(0, MAX_PARTITION_CELLS).map((owner) => element('i', '', [], { background: colour(owner) })));
  fillTable('members', ['Member', 'Zone', 'Id', 'Version', 'Wire levels', 'Partitions'], members.map((member, index) =>
    [dotted(index, member.address + (member.self ? ' (this one)' : '')), name(member.zone || '–'), member.id.slice(0, 8), name(member.version), member.wireLevels, count(member.partitions)]));
}

function showPending({ pendingSettings }) {
  byId('pending-card').hidden = pendingSettings.length === 0;
  fillTable('pending', ['Member', 'Setting', 'In its file', 'In force'], pendingSettings.map((each) =>
    [each.member, each.key, each.inFile, each.inForce].map(name)));
}

function showMemory({ capacityBytes, recordBytes, indexBytes, fragmentedBytes, regions }) {
  const parts = [['records', recordBytes], ['indexes', indexBytes], ['fragmentation', fragmentedBytes]];
  byId('memory-legend').replaceChildren(...parts.map(([label, bytes], index) => dotted(index, `${label} ${size(bytes)}`)));
  byId('memory').replaceChildren(...parts.map(([, bytes], index) => segment(bytes / capacityBytes, index)));
  fillTable('regions', ['Region', 'Kind', 'Node', '', 'Used', 'Capacity', 'Overflows'], regions.map((region) => [
    name(region.name + ({ index: ' (indexes)', 'dram-tier': ' (hot entries)' }[region.heap] ?? '')),
    region.kind.toUpperCase(),
    region.node === 'unknown' ? 'any' : region.node,
    element('div', 'bar', [segment(region.usedBytes / region.capacityBytes, 0)]),
    size(region.usedBytes),
    size(region.capacityBytes),
    count(region.overflows),
  ]));
}

function showPersistence(status) {
  const { persistence } = status;
  byId('recovery-card').hidden = !isRecovering(status);
  byId('stored-card').hidden = persistence === undefined || isRecovering(status);
  if (persistence === undefined) {
    return;
  }
  const { phase, readBytes, totalBytes, entries } = persistence.recovery;
  byId('recovery-note').textContent = `${phase}, at ${size(readBytes)} of ${size(totalBytes)}, with ${count(entries)} entries so far`;
  Object.assign(byId('recovery'), { max: Math.max(1, totalBytes), value: readBytes });
  byId('stored-note').textContent = persistence.diskFull ? 'the disk is full, so writes that add data are refused' : '';
  fillTable('stored', ['Directory', 'Log', 'Live data', 'Syncs', 'Mean sync', 'Compacted'], [[
    name(persistence.directory),
    size(persistence.logBytes),
    size(persistence.liveBytes),
    count(persistence.syncs),
    persistence.syncs > 0 ? micros(persistence.syncMicros / persistence.syncs) : '–',
    size(persistence.compactedBytes),
  ]]);
}

function showTiers({ tiers }) {
  byId('tier-card').hidden = tiers.length === 0;
  const disk = tiers.find((tier) => tier.name === 'disk');
  const newBytes = disk ? disk.writtenBytes - disk.cleaningBytes : 0;
  const ratios = newBytes > 0 ? `, compressed ${(disk.uncompressedBytes / newBytes).toFixed(1)} to 1, write amplification ${(disk.writtenBytes / newBytes).toFixed(1)}` : '';
  byId('tier-note').textContent = disk ? `${count(disk.entries)} entries on disk${ratios}; disk errors: ${count(disk.errors)}, entries repaired: ${count(disk.repairedEntries)}, lost: ${count(disk.lostEntries)}` : '';
  const hits = tiers.reduce((sum, tier) => sum + tier.hits, 0);
  fillTable('tiers', ['Tier', '', 'Entries', 'Capacity', 'Hits', 'Share of hits', 'Promoted', 'Demoted', 'Written'], tiers.map((tier) => [
    name(tier.name.toUpperCase()),
    element('div', 'bar', [segment(tier.usedBytes / tier.capacityBytes, 0)]),
    size(tier.usedBytes),
    size(tier.capacityBytes),
    count(tier.hits),
    percent(tier.hits, hits),
    count(tier.promotions),
    count(tier.demotions),
    size(tier.writtenBytes),
  ]));
}

function showMaps({ maps, mapCount }) {
  const shown = maps.slice(0, MAX_MAPS);
  byId('map-note').textContent = mapCount === 0 ? 'none yet' : `on this member${shown.length < mapCount ? `; the largest ${shown.length} of ${count(mapCount)}` : ''}`;
  fillTable('maps', ['Name', 'Owned', 'Backups', 'Memory', '', 'Hit ratio', 'Evicted', 'Expired'], shown.map((map) => [
    name(map.name),
    count(map.ownedEntries),
    count(Math.max(0, map.entries - map.ownedEntries)),
    size(map.bytes),
    element('div', 'bar', [segment(map.bytes / Math.max(1, shown[0].bytes), 1)]),
    percent(map.hits, map.hits + map.misses),
    count(map.evictions),
    count(map.expirations),
  ]));
}

function showObjects({ objects }) {
  byId('object-card').hidden = objects.length === 0;
  fillTable('objects', ['Name', 'Type', 'Owned', 'Backups', 'Memory'], objects.slice(0, MAX_MAPS).map((object) => [
    name(object.name),
    object.type,
    count(object.ownedEntries),
    count(Math.max(0, object.entries - object.ownedEntries)),
    size(object.bytes),
  ]));
}

async function watch() {
  let before = null;
  let loads = [];
  let completedAtRest = null;
  for (;;) {
    try {
      const status = await fetchJson('status.json');
      if (before && status.uptimeMillis > before.uptimeMillis && status.requests.reads >= before.requests.reads) {
        loads = [...loads, loadBetween(before, status)].filter((load) => load.at > status.uptimeMillis / 1000 - HISTORY_SECONDS);
      } else {
        loads = [];
        completedAtRest = null;
      }
      if (completedAtRest === null || status.migrations.queued === 0) {
        completedAtRest = status.migrations.completed;
      }
      before = status;
      showSummary(status, loads.at(-1));
      showCluster(status, completedAtRest);
      showPending(status);
      showMemory(status.memory);
      showPersistence(status);
      showTiers(status);
      showMaps(status);
      showObjects(status);
      drawChart('throughput', loads, [['reads', 1], ['writes', 0], ['errors', 4]], (n) => short(Math.round(n)));
      drawChart('latency', loads, [['p50', 3], ['p99', 2]], micros);
      document.querySelector('main').className = '';
    } catch (error) {
      showState(`No answer (${error.message})`, 'bad');
      document.querySelector('main').className = 'stale';
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLIS));
  }
}

watch();
