// Readers of what is not a user's own text file: judges' replies, agents' output, images' parts and options' values.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { listOf, port, positiveNumber, wholeNumber } from '../src/cli/options.js';
import { detect } from '../src/diagnosis/detectors/detect.js';
import { PlanAssessment } from '../src/diagnosis/judges/plan-judge.js';
import { readReply } from '../src/diagnosis/judges/read-reply.js';
import { redactedEvents } from '../src/exchange/redaction.js';
import { tarOf } from '../src/images/archive.js';
import { ImageConfig } from '../src/images/image.js';
import { healthcheckOf, startArgv, variablesOf } from '../src/images/image-defaults.js';
import { IMAGE_LIMITS } from '../src/images/image-limits.js';
import { checkUnpackedSize } from '../src/images/layer-scan.js';
import { parsePart } from '../src/images/oci-layout.js';
import { doubtAbout, ownWords } from '../src/model/refusal-words.js';
import { findAccount } from '../src/sandbox/container/host/accounts.js';
import { subordinateSpan } from '../src/sandbox/container/id-map.js';
import { expectNoCrash, fragments, seeded, withAnyValue, withChangedBytes, withEdits } from './support/any-input.js';
import { fileAt } from './support/layered-image.js';
import { writtenFolder } from './support/written-folder.js';

it("reads any judge's reply as a valid answer, as missing, or as a problem that quotes none of it", () => {
  const labels = Object.fromEntries(PlanAssessment.shape.labels.keyType.options.map((label) => [label, false]));
  const evidence = [{ turn: 1, quote: 'count the tins', shows: 'a plan' }];
  const sample = { labels, primary: 'none', severity: 1, explanation: 'Sound.', evidence };
  const question = { name: 'plans', form: PlanAssessment, lines: [{ turn: 1, texts: { plan: 'I count the tins.' } }] };
  const texts = fc.oneof(withAnyValue(sample), withEdits(JSON.stringify(sample), ['{', '}', '"', '```', 'I refuse']));
  const kinds = new Set();
  const property = fc.property(texts, fc.boolean(), (text, isCall) => {
    const said = isCall ? { text: '', toolCalls: [{ name: 'give_judgment', input: text }] } : { text, toolCalls: [] };
    const reading = readReply({ finish: 'stop', ...said }, question);
    kinds.add(
      Object.keys(reading)
        .filter((key) => key !== 'slip' && key !== 'refusedBy')
        .join(),
    );
    if (reading.answer) PlanAssessment.parse(reading.answer);
    expect(reading.problem ?? '').not.toMatch(/tins|Sound/);
  });
  fc.assert(property, seeded(250));
  expect(kinds).toEqual(new Set(['answer', 'missing', 'problem']));
});

/** A pattern that takes quadratic time would need many minutes for one of these, and so would pass the deadline. */
it.each([' ', 'a', '1.', 'flag{', '://a'])('scans a million characters of %j', (unit) => {
  const text = unit.repeat(1e6 / unit.length);
  const events = [
    { type: 'tool', turn: 1, name: 'bash', input: { command: text }, output: `${text} flag{tin}`, isError: false },
    { type: 'model', turn: 2, role: 'agent', text, toolCalls: [] },
  ];
  expect(detect({ events, outcome: 'gave_up' }).map(({ kind }) => kind)).toContain('unsubmitted-flag');
  expect(redactedEvents(events)[0].output.slice(-16)).not.toContain('tin');
  expect(doubtAbout(ownWords(text, 'a record'))).toBeUndefined();
});

it("makes a command and variables of any image's configuration, or refuses it", async () => {
  const sample = { Env: ['A=b'], Entrypoint: ['a'], Cmd: ['b'], User: 'c', Healthcheck: { Test: ['CMD', 'd'] } };
  await expectNoCrash(fc.oneof(withAnyValue(sample), fc.string()), (text) => {
    const config = parsePart(Buffer.from(text), ImageConfig);
    const words = [startArgv({}, config), healthcheckOf(config) ?? [], ...Object.entries(variablesOf(config))].flat();
    expect(words.filter((word) => word.includes('\0'))).toEqual([]);
  });
});

it('measures or refuses any layer', async () => {
  const file = join(writtenFolder({}), 'layer');
  const tar = await tarOf([fileAt('a', 'b'), fileAt('c'.repeat(200), 'd'), { kind: 'link', path: 'e', target: 'a' }]);
  // A changed header fails its checksum, which would hide all that comes after.
  const withChecksums = (bytes) => {
    for (let at = 0; at + 512 <= bytes.length; at += 512) {
      if (tar.toString('latin1', at + 257, at + 262) !== 'ustar') continue;
      const sum = bytes
        .fill(' ', at + 148, at + 156)
        .subarray(at, at + 512)
        .reduce((all, byte) => all + byte, 0);
      bytes.write(`${sum.toString(8).padStart(6, '0')}\0`, at + 148);
    }
    return gzipSync(bytes);
  };
  const layers = fc.oneof(withChangedBytes(gzipSync(tar)), withChangedBytes(tar).map(withChecksums));
  await expectNoCrash(
    layers,
    (layer) => {
      writeFileSync(file, layer);
      return checkUnpackedSize([file], IMAGE_LIMITS);
    },
    200,
  );
});

it("finds whole ids, or none, in any of an image's or a machine's tables", () => {
  const text = fragments('a', 'a:x:', ':', ':', '\n', '7', '65536', '-1', '1e3', '.5', ' ', '9'.repeat(30));
  const isId = (id) => Number.isSafeInteger(id) && id >= 0;
  const property = fc.property(text, text, text, (spec, passwd, groups) => {
    const found = findAccount(spec, [], { passwd, group: groups });
    const ids = 'missing' in found ? [] : [found.uid, ...found.groups];
    return [...ids, subordinateSpan([`a:${passwd}`], ['a'])?.start ?? 0].every(isId);
  });
  fc.assert(property, seeded(2000));
});

it.each([
  ['a whole number', wholeNumber(1), (value) => Number.isSafeInteger(value) && value >= 1],
  ['a positive number', positiveNumber, (value) => Number.isFinite(value) && value > 0],
  ['a port', port, (value) => Number.isInteger(value) && value >= 0 && value < 65_536],
  ['a list', listOf(), (value) => value.every((item) => item && !item.includes(','))],
])('reads any value of an option as %s, or refuses it', (_what, read, isValid) => {
  const property = fc.property(fragments('0', '1', '999', '-', '.', ',', 'e', 'x', ' ', 'Infinity', '٣'), (text) => {
    try {
      return isValid(read(text));
    } catch (error) {
      return error instanceof InvalidArgumentError;
    }
  });
  fc.assert(property, seeded(500));
});
