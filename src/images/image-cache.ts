import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError } from '../domain/errors.js';
import { type ImageLocks, LockedImage } from '../domain/locked-image.js';
import { Sha256 } from '../domain/names.js';
import { BASE_IMAGE } from '../domain/service.js';
import { sha256 } from '../hashing/content-id.js';
import { isAbandoned, ownedName } from '../workspace/owner-tag.js';
import { assembleBaseImage, BASE_RECIPE } from './base-image.js';
import { Image, type UnpackedImage } from './image.js';
import { IMAGE_LIMITS } from './image-limits.js';
import type { Programs, Unpacker } from './image-tools.js';
import { ImageUsers } from './image-users.js';
import { copyArchiveToLayout } from './oci-layout.js';
import { buildAdvice } from './recipe.js';

const BASE_KEY = `${BASE_IMAGE} recipe ${BASE_RECIPE}`;
const ARCHIVE_KEY = 'archive ';
const RECIPE_KEY = 'recipe ';
/** Starts the name of an image's folder while it is deleted. Only a namespace can finish that, so `open` leaves it. */
const REMOVED = 'removed-';

/**
 * Images by digest, shared by all of a user's workspaces. Every entry appears by a rename, so commands can share it.
 *
 *   store/            private to the user
 *     names/HASH      a name, a recipe or an archive's identity, and the digest that it stands for
 *     images/DIGEST/  image.json, rootfs.tar or layout/, and roots/NAME for each way it was unpacked
 *     users/DIGEST/   the processes and workspaces that use it
 */
export class ImageCache {
  readonly folder: string;
  readonly users: ImageUsers;
  readonly programs: Programs;
  readonly #names: string;
  readonly #unpacker: Unpacker;
  readonly #underWay = new Map<string, Promise<unknown>>();
  #locks: ImageLocks | undefined;

  private constructor(store: string, programs: Programs, unpacker: Unpacker) {
    this.folder = join(store, 'images');
    this.users = new ImageUsers(join(store, 'users'));
    this.#names = join(store, 'names');
    this.programs = programs;
    this.#unpacker = unpacker;
  }

  static async open(cacheFolder: string, programs: Programs, unpacker: Unpacker): Promise<ImageCache> {
    const store = resolve(cacheFolder, 'store');
    const cache = new ImageCache(store, programs, unpacker);
    await mkdir(cache.#names, { recursive: true, mode: 0o700 });
    await chmod(store, 0o700);
    await mkdir(cache.folder, { recursive: true });
    await chmod(cache.folder, 0o755);
    for (const name of (await readdir(cache.folder)).filter(isAbandoned))
      await rm(join(cache.folder, name), { recursive: true, force: true });
    return cache;
  }

  /** From now on, names mean what this workspace has locked, and the images that are used count as its own. */
  serve(locks: ImageLocks): this {
    this.#locks = locks;
    return this;
  }

  /** What a name stands for in the served workspace, or else in the cache. A locked image may be missing. */
  async find(name: string): Promise<LockedImage | undefined> {
    return this.#locks?.find(name) ?? this.#entry(sha256(name));
  }

  /** The digest that a name stands for now. The served workspace locks it at its first use. `build` would make it. */
  async resolve(name: string, build?: string): Promise<string> {
    if (name === BASE_IMAGE) return this.#once(BASE_KEY, async () => (await this.#lookUp(BASE_KEY)) ?? this.#addBase());
    const image = await this.find(name);
    if (image && this.has(image.digest)) {
      if (!this.#locks?.find(name)) await this.#locks?.put(image);
      return this.#claim(image.digest);
    }
    const advice = buildAdvice(name);
    if (advice) throw new InputError(`the image "${name}" is not in the cache. ${advice}`);
    if (build)
      throw new InputError(
        `the image "${name}" is not in the cache. Build it with this command, then run "rangefactory image pull":\n${build}`,
      );
    throw new InputError(
      `the image "${name}" is not in the cache. Fetch it with "rangefactory image pull", add it with "rangefactory image add ARCHIVE --name ${name}", or list its archive under "images" in environment.yaml.`,
    );
  }

  /** An archive that has not changed since it was added is not read again. */
  async addArchive(archive: string): Promise<string> {
    const found = await stat(archive).catch(() => undefined);
    if (!found?.isFile()) throw new InputError('no such file', { file: archive });
    const key = `${ARCHIVE_KEY}${found.dev} ${found.ino} ${found.size} ${found.ctimeMs}`;
    const copy = (folder: string): Promise<Image> =>
      copyArchiveToLayout(archive, { programs: this.programs, folder, limits: IMAGE_LIMITS });
    return this.#claim(await this.#once(key, async () => (await this.#lookUp(key)) ?? this.#add(key, copy)));
  }

  /** A recipe that was built before is built again only for an update. */
  async addBuilt(
    recipe: string,
    build: (folder: string) => Promise<Image>,
    { update }: { update?: boolean | undefined },
  ): Promise<string> {
    const key = RECIPE_KEY + sha256(recipe);
    return this.#claim((!update && (await this.#lookUp(key))) || (await this.#add(key, build)));
  }

  /** Gives a cached image a name, in the cache and in the served workspace. */
  async lock({ name, digest, manifest }: LockedImage): Promise<void> {
    await this.#claim(digest);
    await this.name(name, digest, manifest);
    await this.#locks?.put({ name, digest, ...(manifest && { manifest }) });
  }

  async name(name: string, digest: string, manifest?: string): Promise<void> {
    const draft = join(this.folder, ownedName());
    await writeFile(draft, JSON.stringify({ name, manifest, digest }));
    await rename(draft, join(this.#names, sha256(name)));
  }

  has(digest: string): boolean {
    return existsSync(join(this.folder, digest, 'image.json'));
  }

  /** Every cached image, with the names that stand for it. */
  async list(): Promise<{ digest: string; names: string[] }[]> {
    const named = await Promise.all((await readdir(this.#names)).map((file) => this.#entry(file)));
    const namesOf = (digest: string): string[] =>
      named
        .flatMap((entry) => (entry?.digest === digest ? entry.name : []))
        .filter((name) => !name.startsWith(ARCHIVE_KEY) && !name.startsWith(RECIPE_KEY))
        .map((name) => (name === BASE_KEY ? BASE_IMAGE : name));
    return (await readdir(this.folder))
      .filter((name) => Sha256.safeParse(name).success)
      .map((digest) => ({ digest, names: namesOf(digest).sort() }));
  }

  /** Removes an image unless a running command has deployed it, and says whether it did. */
  async remove(digest: string): Promise<boolean> {
    if (await this.users.isLeased(digest)) return false;
    const removed = REMOVED + ownedName();
    await rename(join(this.folder, digest), join(this.folder, removed));
    // A command takes its lease before it looks for the image, so either it finds none, or its lease shows here.
    if (await this.users.isLeased(digest)) {
      await rename(join(this.folder, removed), join(this.folder, digest));
      return false;
    }
    await this.users.forget(digest);
    await this.#delete(removed);
    return true;
  }

  /** Finishes the removals that were interrupted. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.folder))
      if (name.startsWith(REMOVED) && isAbandoned(name.slice(REMOVED.length))) await this.#delete(name);
  }

  /** The image stays in the cache for as long as this process lives. */
  unpacked(digest: string): Promise<UnpackedImage> {
    return this.#once(digest, async () => {
      await this.users.lease(digest);
      if (!this.has(digest))
        throw new InputError(
          `the image ${digest.slice(0, 12)} is no longer in the cache. Run "rangefactory image pull". If that cannot bring it back, run "rangefactory atomize" and "rangefactory validate" again.`,
        );
      await this.#claim(digest);
      const image = Image.parse(JSON.parse(await readFile(join(this.folder, digest, 'image.json'), 'utf8')));
      const unpacked = { ...image, root: `${digest}/roots/${this.#unpacker.name}` };
      if (!existsSync(join(this.folder, unpacked.root))) await this.#unpacker.unpack(unpacked, this.folder);
      return unpacked;
    });
  }

  /** Removes every image, so no range may be running. An ordinary user cannot delete a range's files any other way. */
  async clear(): Promise<void> {
    this.#underWay.clear();
    await this.#unpacker.discard(this.folder);
    for (const folder of [this.#names, this.folder]) {
      for (const name of await readdir(folder)) await rm(join(folder, name), { recursive: true, force: true });
    }
  }

  async #delete(name: string): Promise<void> {
    await this.#unpacker.discard(this.folder, name);
    await rm(join(this.folder, name), { recursive: true, force: true });
  }

  async #claim(digest: string): Promise<string> {
    if (this.#locks) await this.users.claim(digest, this.#locks.owner);
    return digest;
  }

  async #lookUp(name: string): Promise<string | undefined> {
    return (await this.#entry(sha256(name)))?.digest;
  }

  /** A name that is damaged, or whose image is gone, counts as none. */
  async #entry(file: string): Promise<LockedImage | undefined> {
    const entry = await readFile(join(this.#names, file), 'utf8')
      .then((text) => LockedImage.parse(JSON.parse(text)))
      .catch(() => undefined);
    return entry && this.has(entry.digest) ? entry : undefined;
  }

  #addBase(): Promise<string> {
    return this.#add(BASE_KEY, async (folder) => {
      const { archive, config } = await assembleBaseImage(this.programs);
      await writeFile(join(folder, 'rootfs.tar'), archive);
      return { digest: sha256(archive), form: 'tar', config };
    });
  }

  async #add(key: string, fill: (folder: string) => Promise<Image>): Promise<string> {
    const digest = await this.add(fill);
    await this.name(key, digest);
    return digest;
  }

  /** Adds the image that `fill` writes into an empty folder, unless it throws. Equal images are kept once. */
  async add(fill: (folder: string) => Promise<Image>): Promise<string> {
    const draft = join(this.folder, ownedName());
    try {
      await mkdir(join(draft, 'roots'), { recursive: true });
      const image = await fill(draft);
      await writeFile(join(draft, 'image.json'), JSON.stringify(image));
      // The range's ids must read all of it and write in roots/. The private folder above keeps other users out.
      for (const path of ['', ...(await readdir(draft, { recursive: true }))])
        await chmod(join(draft, path), path === 'roots' ? 0o777 : 0o755);
      await rename(draft, join(this.folder, image.digest)).catch((error: unknown) => {
        if (!this.has(image.digest)) throw error;
      });
      return image.digest;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }

  #once<T>(key: string, work: () => Promise<T>): Promise<T> {
    const known = this.#underWay.get(key) as Promise<T> | undefined;
    if (known) return known;
    const started = work();
    this.#underWay.set(key, started);
    started.catch(() => this.#underWay.delete(key));
    return started;
  }
}
