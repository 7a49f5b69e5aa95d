import { element } from './dom.ts';

const TOKEN = /(\/\/.*|'.*?'|\b(?:import|from|const|await|true)\b)/;
const KINDS: Partial<Record<string, string>> = { '/': 'comment', "'": 'string' };

/** Colours the few kinds of token that this page's examples have. */
export function highlight(code: Element): void {
  const pieces = code.textContent.split(TOKEN);
  code.replaceChildren(
    ...pieces.map((piece, index) =>
      index % 2 === 0 ? piece : element('span', KINDS[piece.charAt(0)] ?? 'keyword', piece),
    ),
  );
}
