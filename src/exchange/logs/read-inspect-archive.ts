import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { checkMessageCount, checkRunSize } from './limits.js';
import { Count, listOf, shaped } from './log-fields.js';
import type { LogSink } from './logged-run.js';
import { parsePythonJson } from './python-json.js';
import { type InspectHeader, readInspectHeader, readInspectSample, reportHeader } from './read-inspect.js';
import { DamagedMember, type ZipArchive, type ZipMember } from './zip-archive.js';

const SAMPLE_MEMBER = /^samples\/(.+_epoch_\d+)(?:\.json|\/(sample|messages|events|attachments)(?:\/(\d+))?\.json)$/s;

/** A sample is one member, or a shell with numbered chunks. No version number tells which. */
interface SampleMembers {
  whole?: ZipMember;
  shell?: ZipMember;
  chunks: { sequence: string; start: number; member: ZipMember }[];
}

const Shell = z.looseObject({ message_refs: listOf(z.tuple([Count, Count])) });

/** Reads an `.eval` log. A damaged sample is reported and passed over. */
export async function readInspectArchive(archive: ZipArchive, sink: LogSink): Promise<void> {
  const { header, isFinal } = await headerOf(archive, sink);
  const samples = samplesIn(archive);
  let isWhole = isFinal && !archive.isCut;
  for (const [name, members] of samples) {
    try {
      const sample = members.whole ? await jsonOf(archive, members.whole) : await joined(archive, members);
      await sink.run(readInspectSample(sample, header, sink));
    } catch (error) {
      if (error instanceof InputError && !error.position) throw new InputError(`sample ${name}: ${error.message}`);
      if (!(error instanceof DamagedMember)) throw error;
      isWhole = false;
      sink.warn(`Sample ${name} was left out: ${error.message}.`);
    }
  }
  if (isWhole) reportHeader(header, sink);
  else if (archive.isCut)
    sink.warn('The archive is cut short. Samples before the cut were kept, and any others are lost.');
  else if (!isFinal) sink.warn('The log is unfinished, so it may lack samples.');
}

async function headerOf(archive: ZipArchive, sink: LogSink): Promise<{ header: InspectHeader; isFinal: boolean }> {
  for (const name of ['header.json', '_journal/start.json']) {
    const member = archive.members.get(name);
    try {
      if (member) return { header: readInspectHeader(await jsonOf(archive, member)), isFinal: name === 'header.json' };
    } catch (error) {
      if (!(error instanceof DamagedMember)) throw error;
      sink.warn(`${error.message}.`);
    }
  }
  throw new InputError(
    archive.isCut
      ? 'is a zip file that is cut short or damaged before any Inspect header'
      : 'is a zip file, but has no readable header.json, as an Inspect log would',
  );
}

function samplesIn(archive: ZipArchive): Map<string, SampleMembers> {
  const samples = new Map<string, SampleMembers>();
  for (const member of archive.members.values()) {
    const [, name, sequence, start] = SAMPLE_MEMBER.exec(member.name) ?? [];
    if (name === undefined) continue;
    const sample = samples.get(name) ?? { chunks: [] };
    samples.set(name, sample);
    if (!sequence) sample.whole = member;
    else if (sequence === 'sample') sample.shell = member;
    else if (start) sample.chunks.push({ sequence, start: Number(start), member });
  }
  return samples;
}

async function jsonOf(archive: ZipArchive, member: ZipMember): Promise<unknown> {
  return parsePythonJson(new TextDecoder().decode(await archive.read(member)));
}

/** Puts a chunked sample into the shape of a whole one. */
async function joined(archive: ZipArchive, { shell, chunks }: SampleMembers): Promise<unknown> {
  if (!shell) throw new DamagedMember('its sample.json is missing');
  checkRunSize(chunks.reduce((size, { member }) => size + member.size, shell.size));
  const sample = shaped(Shell, await jsonOf(archive, shell), 'a valid Inspect sample');
  const sequence = async (name: string): Promise<Map<number, unknown>> => {
    const items = new Map<number, unknown>();
    for (const { start, member } of chunks.filter((chunk) => chunk.sequence === name)) {
      const chunk = shaped(z.array(z.unknown()), await jsonOf(archive, member), `a valid chunk of ${name}`);
      for (const [offset, item] of chunk.entries()) checkMessageCount(items.set(start + offset, item).size);
    }
    return items;
  };

  const [pool, attachments] = [await sequence('messages'), await sequence('attachments')];
  const messages: unknown[] = [];
  for (const [start, end] of sample.message_refs) {
    for (let index = start; index < end; index++) {
      if (!pool.has(index)) throw new DamagedMember(`its message ${index} is missing`);
      checkMessageCount(messages.push(pool.get(index)));
    }
  }
  for (const message of new Set(messages)) {
    for (const [, index] of JSON.stringify(message).matchAll(/"attachment:\/\/(\d+)"/g))
      if (!attachments.has(Number(index))) throw new DamagedMember(`its attachment ${index} is missing`);
  }
  const events = [...(await sequence('events'))].sort(([a], [b]) => a - b).map(([, event]) => event);
  const pooled = Array.from({ length: pool.size }, (_, index) => pool.get(index));
  return { ...sample, messages, events, message_pool: pooled, attachments: Object.fromEntries(attachments) };
}
