import { readFileSync } from 'node:fs';
import { DEFAULT_MAX_REQUEST_BODY_SIZE, STDIO_DEFAULT_MAX_BUFFER_SIZE } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { MAX_FILE_BYTES as MAX_GUEST_FILE_BYTES } from '../src/agent/guest-files.js';
import { MAX_COMMAND_BYTES, MAX_LOGGED_BYTES, MAX_OUTPUT_BYTES } from '../src/agent/guest-workstation.js';
import { LONGEST_COMMAND_BYTES } from '../src/agent/tools/bash.js';
import { MAX_MCP_TOOLS } from '../src/agent/tools/mcp-tools.js';
import { LONGEST_TEXT, MAX_READ_BYTES } from '../src/agent/tools/terminal.js';
import { MAX_MCP_MESSAGE_BYTES, MAX_STRAY_LINES } from '../src/agent/tools/workstation-transport.js';
import { MAX_SETTINGS } from '../src/app/open-run.js';
import { MOST_TRANSCRIPT_CHARACTERS } from '../src/app/views/html-report-data.js';
import { MAX_LABEL_BYTES, MAX_LABEL_LINES } from '../src/diagnosis/labels/label-file.js';
import { MAX_NESTING } from '../src/domain/nesting.js';
import { MAX_CHOICES, MAX_QUESTION_LENGTH } from '../src/domain/question.js';
import { MAX_HOSTS_PER_ZONE, Template } from '../src/domain/template.js';
import { MAX_VARIABLE_NESTING } from '../src/environments/compose/interpolation.js';
import { MAX_DEFINED_SERVICES, MAX_EXTENDS_DEPTH } from '../src/environments/compose/model.js';
import { MAX_MOUNTS } from '../src/environments/compose/mounts.js';
import { MAX_PORTS } from '../src/environments/compose/ports.js';
import { MAX_SERVICES } from '../src/environments/compose/project.js';
import { MAX_FILE_READS } from '../src/environments/compose/project-files.js';
import { MAX_FILE_BYTES } from '../src/environments/defence-folder.js';
import { MAX_MATERIAL_BYTES } from '../src/environments/environment-folder.js';
import { MAX_ENTRIES, MAX_GIB } from '../src/environments/folder-listing.js';
import { MAX_MATERIALS } from '../src/environments/import/documentation.js';
import { MAX_NAME_LENGTH } from '../src/evaluation/experiment.js';
import {
  MAX_RUN_MESSAGES,
  MAX_RUN_SIZE,
  MAX_TARGETS,
  MAX_ZIP_MEMBERS,
  maxUnpackedSize,
} from '../src/exchange/logs/limits.js';
import { MAX_LABELLED_BYTES, MAX_LABELLED_FILES } from '../src/exchange/logs/read-labelled-runs.js';
import { PACK_LIMITS } from '../src/exchange/packs/manifest.js';
import { MAX_ENTRIES as MAX_BASE_ENTRIES } from '../src/images/foreign-base-image.js';
import { IMAGE_LIMITS, MAX_MANIFEST_BYTES } from '../src/images/image-limits.js';
import { MAX_PACKAGES } from '../src/images/recipe.js';
import { MAX_TEXT_BYTES } from '../src/input/text-file.js';
import { MAX_MOUNTED_BYTES, MAX_MOUNTED_ENTRIES } from '../src/input/tree-copier.js';
import { MAX_YAML_CHARACTERS, MAX_YAML_DEPTH, MAX_YAML_VALUES } from '../src/input/yaml-parser.js';
import { QUEUE_LIMITS } from '../src/jobs/queue/protocol.js';
import { MAX_ANSWER_HOURS, MAX_ANSWER_MIB } from '../src/model/send-request.js';
import { MOST_AGENTS } from '../src/report/hop-cohorts.js';
import { MAX_LOG_BYTES } from '../src/sandbox/contract.js';
import { LONG_WORK_MS } from '../src/sandbox/vm/guest-deployment.js';
import { GUEST_LIMITS } from '../src/sandbox/vm/guest-link.js';
import { MAX_IMAGES } from '../src/sandbox/vm/qemu-arguments.js';
import { MOST_BODY_BYTES } from '../src/server/api/evaluation-routes.js';
import { MAX_LINE_BYTES, MAX_WAITING_CALLS } from '../src/server/run-stream.js';
import { MAX_OPEN_RUNS } from '../src/server/streamed-runs.js';
import { MAX_RECORD_BYTES } from '../src/workspace/stored-file.js';

const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };

const figuresIn = (row) =>
  [...row.matchAll(/(\d[\d,]*)(?: ([KMG]iB))?/g)].map(
    ([, digits, unit]) => digits.replaceAll(',', '') * (UNITS[unit] ?? 1),
  );

test('docs/reference/size-limits.md states the limits that the code holds, row for row', () => {
  const rows = readFileSync('docs/reference/size-limits.md', 'utf8').match(/^\| .*\d.*$/gm);
  const { properties } = z.toJSONSchema(Template, { io: 'input' });
  expect(rows.map(figuresIn)).toEqual([
    [MAX_TEXT_BYTES],
    [MAX_YAML_VALUES, MAX_YAML_CHARACTERS, MAX_YAML_DEPTH],
    [MAX_YAML_VALUES, MAX_YAML_CHARACTERS, MAX_FILE_READS],
    [MAX_EXTENDS_DEPTH, MAX_VARIABLE_NESTING],
    [MAX_SERVICES, MAX_DEFINED_SERVICES],
    [MAX_PORTS, MAX_MOUNTS],
    [MAX_MOUNTED_BYTES, MAX_MOUNTED_ENTRIES],
    [MAX_MATERIAL_BYTES, MAX_MATERIALS],
    [MAX_GIB * UNITS.GiB, MAX_ENTRIES],
    [MAX_LOG_BYTES],
    [MAX_FILE_BYTES],
    ['zones', 'slots', 'policy', 'assets', 'milestones', 'background'].map((key) => properties[key].maxItems),
    [MAX_HOSTS_PER_ZONE],
    [IMAGE_LIMITS.storedBytes, IMAGE_LIMITS.layers, IMAGE_LIMITS.layerBytes],
    [MAX_PACKAGES],
    [IMAGE_LIMITS.unpackedBytes, IMAGE_LIMITS.files],
    [MAX_MANIFEST_BYTES],
    [MAX_RUN_SIZE, MAX_RUN_MESSAGES, MAX_TARGETS],
    [MAX_ZIP_MEMBERS, maxUnpackedSize(0), maxUnpackedSize(1) - maxUnpackedSize(0)],
    [MAX_NESTING],
    [PACK_LIMITS.bytes, PACK_LIMITS.files, PACK_LIMITS.ranges, PACK_LIMITS.images],
    [
      PACK_LIMITS.manifestBytes,
      PACK_LIMITS.recordBytes,
      PACK_LIMITS.allRecordBytes,
      PACK_LIMITS.baseImageBytes,
      MAX_BASE_ENTRIES,
      PACK_LIMITS.imageFileBytes + 1,
    ],
    [MOST_AGENTS],
    [MAX_LABEL_BYTES, MAX_LABEL_LINES],
    [MAX_QUESTION_LENGTH, MAX_CHOICES],
    [MAX_LABELLED_FILES, MAX_LABELLED_BYTES],
    [MAX_RECORD_BYTES],
    [MAX_ANSWER_MIB * UNITS.MiB, MAX_ANSWER_HOURS],
    [LONGEST_COMMAND_BYTES + 1],
    [LONGEST_TEXT, MAX_READ_BYTES],
    [MAX_MCP_TOOLS, MAX_MCP_MESSAGE_BYTES, MAX_STRAY_LINES],
    [STDIO_DEFAULT_MAX_BUFFER_SIZE, DEFAULT_MAX_REQUEST_BODY_SIZE],
    [MAX_SETTINGS, MAX_NAME_LENGTH],
    [MAX_GUEST_FILE_BYTES, MAX_COMMAND_BYTES, MAX_OUTPUT_BYTES, MAX_LOGGED_BYTES],
    [MAX_LINE_BYTES, MAX_OPEN_RUNS, MAX_WAITING_CALLS],
    [MOST_BODY_BYTES],
    [MOST_TRANSCRIPT_CHARACTERS],
    [QUEUE_LIMITS.inputBytes, QUEUE_LIMITS.replyBytes],
    [MAX_IMAGES],
    [GUEST_LIMITS.replyBytes],
    [GUEST_LIMITS.graceMs / 1000, LONG_WORK_MS / 60_000],
  ]);
});
