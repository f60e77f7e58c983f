import xterm from '@xterm/headless';

export const SCREEN = { rows: 50, cols: 160 };

/** The emulator repeats these as often as their number says, so one short sequence could hold up every other run. */
const REPEATED = ['I', 'L', 'M', 'S', 'T', 'Z', '^'];

/** What a terminal shows after a program's output, which is untrusted. */
export class TerminalScreen {
  readonly #terminal = new xterm.Terminal({
    ...SCREEN,
    scrollback: SCREEN.rows,
    allowProposedApi: true,
    logLevel: 'off',
  });

  constructor() {
    const { parser } = this.#terminal;
    for (const final of REPEATED) parser.registerCsiHandler({ final }, ([count]) => Number(count) > SCREEN.cols);
    // This one repeats a character, which may be of any length. A VT220 does not have it.
    parser.registerCsiHandler({ final: 'b' }, () => true);
  }

  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => this.#terminal.write(bytes, resolve));
  }

  /** A line that the screen's width broke is whole again, so that a secret in it is recognised. */
  text(): string {
    const buffer = this.#terminal.buffer.active;
    let first = buffer.baseY;
    while (first > 0 && buffer.getLine(first)?.isWrapped) first--;
    let text = '';
    for (let row = first; row < buffer.length; row++) {
      const goesOn = buffer.getLine(row + 1)?.isWrapped === true && row + 1 < buffer.length;
      text += `${buffer.getLine(row)?.translateToString(!goesOn)}${goesOn ? '' : '\n'}`;
    }
    return text.trimEnd().toWellFormed();
  }
}
