/** HTML in which text is escaped unless it went through `markup` itself. */
import { escapeXml } from './escape.ts';

export class Markup {
  constructor(readonly html: string) {}
}

export type Piece = Markup | string | number | false | undefined | readonly Piece[];

function htmlOf(piece: Piece): string {
  if (piece instanceof Markup) return piece.html;
  if (piece === false || piece === undefined) return '';
  return typeof piece === 'object' ? piece.map(htmlOf).join('') : escapeXml(String(piece));
}

export function markup(literals: TemplateStringsArray, ...values: Piece[]): Markup {
  return new Markup(
    literals.map((literal, index) => literal.replace(/\n\s*/g, '\n') + htmlOf(values[index])).join(''),
  );
}
