// Draws the answers that come from the whole cluster, with the helpers of status.js. Each makes every member work a
// little, so they are asked for less often, and not while the page is hidden.
'use strict';

const INQUIRY_MILLIS = 5000;

const rate = (n) => (n > 0 && n < 10 ? n.toFixed(1) : count(n));
const duration = (millis) => (millis < 10000 ? `${count(millis)} ms` : millis < 120000 ? `${Math.floor(millis / 1000)} s` : age(millis));
const toned = (tone, text) => element('span', tone, [name(text)]);
const keyOf = (row) => (row.keyHidden ? toned('quiet', 'hidden') : name(row.key ?? ''));
const textOf = (setting) => (typeof setting === 'object' ? JSON.stringify(setting) : setting);

/** Like fillTable, but without rows it shows nothing. */
function fillIfAny(id, headings, rows) {
  if (rows.length > 0) {
    fillTable(id, headings, rows);
  } else {
    byId(id).replaceChildren();
  }
}

function showMayStop({ members }) {
  fillTable('stop', ['Member', '<Answer', '<<Why not'], members.map((member) => [
    name(member.member),
    member.mayStop ? toned('good', 'Yes') : toned('bad', 'No'),
    name(member.reasons.join('. ')),
  ]));
  return 'one at a time, by SIGTERM';
}

function showTop(top) {
  const rates = (row) => [rate(row.readsPerSecond), rate(row.writesPerSecond)];
  fillIfAny('hot-objects', ['Hot object', '<Type', 'Reads/s', 'Writes/s'], top.hotObjects.map((row) => [name(row.name), row.type, ...rates(row)]));
  fillIfAny('hot-keys', ['Hot key in', '<Key', 'Reads/s', 'Writes/s'], top.hotKeys.map((row) => [name(row.name), keyOf(row), ...rates(row)]));
  fillIfAny('big-keys', ['Big entry in', '<Key', 'Size'], top.bigKeys.map((row) => [name(row.name), keyOf(row), size(row.bytes)]));
  return `sampled at ${new Date().toLocaleTimeString()}, with ${count(top.examinedEntries)} of ${count(top.entries)} entries examined`;
}

function showClients({ clients, turnedAway, connectionCount }) {
  const headings = ['Client', '<Address', '<Version', '<User', '<Labels', 'Members', 'Age', 'Requests/s', 'Unsent', 'Errors', '<<Last error'];
  fillIfAny('clients', headings, clients.map((client) => [
    name(client.name),
    client.address,
    name(`${client.type} ${client.version}`),
    name(client.user),
    name(client.labels.join(', ')),
    count(client.members.length),
    duration(client.connectedMillis),
    rate(client.requestsPerSecond),
    client.slowToRead ? toned('bad', `${size(client.unsentBytes)}, slow to read`) : size(client.unsentBytes),
    toned(client.errorsPerSecond > 0 ? 'bad' : '', count(client.errors)),
    name(client.lastError),
  ]));
  fillIfAny('turned-away', ['Not let in', '<Address', '<Member', 'Times', 'Ago', '<<Reason'], turnedAway.map((client) =>
    [name(client.name), client.address, name(client.member), count(client.count), duration(client.agoMillis), client.reason]));
  return `${count(connectionCount)} connections in the whole cluster`;
}

function showSlow({ calls }) {
  fillIfAny('slow', ['Call', '<Object', 'Times', 'Longest', 'Ago', '<Client', '<Member', '<<Waited for'], calls.map((each) => [
    each.operation,
    name(each.object),
    count(each.count),
    duration(each.longestMillis),
    duration(each.agoMillis),
    name(`${each.client.name} at ${each.client.address}`),
    name(each.member),
    each.waitedFor,
  ]));
  return `${calls.length === 0 ? 'none ' : ''}over 100 ms in the last 15 minutes`;
}

function showAllObjects({ objects, objectCount }) {
  fillIfAny('all', ['Name', '<Type', 'Entries', 'Backups', 'Memory', '<<Settings other than the built-in ones'], objects.map((object) => [
    name(object.name),
    object.type,
    count(object.entries),
    count(object.backupEntries),
    size(object.bytes),
    name(object.changedSettings.map((key) => `${key}: ${textOf(object.settings[key])}`).join(', ')),
  ]));
  return `${objects.length < objectCount ? `the largest ${objects.length} of ` : ''}${count(objectCount)} in the whole cluster`;
}

/** `show` draws a report, and returns the note for its heading. A card without an answer fades, lest an old yes be trusted. */
async function inquire(route, noteId, show) {
  const note = byId(noteId);
  let answered = true;
  try {
    const report = await fetchJson(route);
    note.replaceChildren(show(report), ...report.unanswered.map((each) => toned('bad', `; ${each.member} is left out: ${each.reason}`)));
  } catch (error) {
    note.replaceChildren(toned('bad', `No answer (${error.message})`));
    answered = false;
  }
  note.closest('section').classList.toggle('stale', !answered);
}

async function keepInquiring(route, noteId, show) {
  for (;;) {
    await inquire(route, noteId, show);
    do {
      await new Promise((resolve) => setTimeout(resolve, INQUIRY_MILLIS));
    } while (document.hidden);
  }
}

async function sample() {
  byId('sample').disabled = true;
  await inquire('top.json', 'top-note', showTop);
  byId('sample').disabled = false;
}

keepInquiring('may-stop.json', 'stop-note', showMayStop);
keepInquiring('clients.json', 'clients-note', showClients);
keepInquiring('slow.json', 'slow-note', showSlow);
keepInquiring(`objects.json?limit=${MAX_MAPS}`, 'all-note', showAllObjects);
byId('sample').addEventListener('click', sample);
if (location.hash === '#keys') {
  byId('sample').click();
}
