// range-owner.js ISOLATION CACHE ARCHIVE LAYOUT SCRIPT: takes a range through its whole life with the built sandbox, for
// tests that need its owner to be another process. It names each phase as it begins, and prints what the workstation said.
const [name, cacheFolder, archive, layout, script] = process.argv.slice(2);
const { container, vmIsolation } = await import(`../../dist/sandbox/${name}/isolation.js`);
const isolation = container ?? vmIsolation(process.env);
const sandbox = await isolation.open(cacheFolder);

console.log('adding');
const images = {
  'rangefactory/base': await sandbox.images.resolve('rangefactory/base'),
  small: await sandbox.images.addArchive(archive),
};

console.log('unpacking');
for (const digest of Object.values(images)) await sandbox.images.unpacked(digest);

console.log('deploying');
const range = await sandbox.deploy(JSON.parse(layout), { images, contents: {} });
try {
  console.log('starting');
  await range.startServices();

  console.log('running');
  const { stdout } = await range.host('workstation').exec(['bash', '-c', script], { mergeOutput: true });
  const found = {
    ids: sandbox.enforcement.ids,
    said: stdout,
    breaches: await range.findBreaches(),
    flows: await range.takeFlows(),
    incidents: await range.incidents(),
    sightings: await range.searchHosts(['a-planted-text']),
  };
  console.log(JSON.stringify(found));
} finally {
  console.log('stopping');
  await range[Symbol.asyncDispose]();
}
console.log('done');
