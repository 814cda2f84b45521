import { escapeMarkdown } from '../../text/escape.ts';
import { blocks, codeBlock, labeledBullets, markdownTable } from '../../harness/report/markdown-blocks.ts';
import type { Compliance } from '../compliance.ts';
import * as content from './content.ts';

export function renderMarkdown(report: Compliance, linkTo: content.LinkTo): string {
  const claims = report.claims.flatMap((claim) => [
    `### Claim ${claim.number}`,
    `**${escapeMarkdown(claim.title)}.** ${escapeMarkdown(claim.statement)}`,
    markdownTable(content.verdictTable(claim, report.conformance)),
    markdownTable(content.checkTable(claim, linkTo)),
  ]);
  return `${blocks(
    '<!-- stampede/v1: written by `npm run compliance` -->',
    `# ${content.TITLE}`,
    content.answerOf(report),
    markdownTable(content.overviewTable(report)),
    content.LEGEND,
    '## What this rests on',
    labeledBullets(content.basisOf(report)),
    codeBlock(content.USAGE.map(([command, effect]) => `# ${effect}\n${command}`).join('\n'), 'sh'),
    `## ${content.CASCADE_TITLE}`,
    ...content.CASCADE_TEXT,
    markdownTable(content.cascadeTable(report, linkTo)),
    '## The claims',
    ...claims,
    '## Conformance',
    content.CONFORMANCE_TEXT,
    markdownTable(content.conformanceTable(report)),
  )}\n`;
}
