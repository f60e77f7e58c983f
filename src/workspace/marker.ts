// The file that makes a folder a workspace.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FORMAT_VERSION, FormatVersion } from '../domain/names.js';
import { createFile, replaceFile } from './atomic-file.js';
import { storedText } from './stored-file.js';
import { parseStored } from './stored-json.js';

const Marker = z.looseObject({ formatVersion: FormatVersion, requireVm: z.boolean().optional() });
type Marker = z.infer<typeof Marker>;

const READABLE = { mode: 0o644 };
const fileIn = (folder: string): string => join(folder, 'rangefactory.json');
const textOf = (marker: Marker): string => `${JSON.stringify(marker)}\n`;

export const hasMarker = (folder: string): boolean => existsSync(fileIn(folder));

export function readMarker(folder: string): Marker {
  const file = fileIn(folder);
  return parseStored(storedText(file), Marker, { file });
}

/** Leaves one that is there as it is. */
export async function createMarker(folder: string): Promise<void> {
  await createFile(fileIn(folder), textOf({ formatVersion: FORMAT_VERSION }), READABLE);
}

/** It also raises the format, since a RangeFactory that reads only format 1 would ignore the requirement. */
export async function markVmRequired(folder: string): Promise<void> {
  const marker: Marker = { ...readMarker(folder), formatVersion: FORMAT_VERSION, requireVm: true };
  await replaceFile(fileIn(folder), textOf(marker), READABLE);
}
