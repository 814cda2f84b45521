/** `npm run compliance`: judges the claims and writes the report, or with --verify compares with the stored one. */
import path from 'node:path';
import { Command } from 'commander';
import { EXIT } from '../harness/cli/exit-status.ts';
import { startProgress } from '../harness/cli/progress.ts';
import { warn } from '../harness/cli/stderr.ts';
import { ownRecordings, readRows } from '../harness/fidelity/conformance/recordings.ts';
import { InputError } from '../harness/io/input-error.ts';
import { packageFile, packageVersion } from '../harness/io/package-root.ts';
import { prepareOutputFolder } from '../harness/report/output-folder.ts';
import { writeTogether } from '../harness/io/write-file.ts';
import { CASCADE_SCENARIO, measureCascade } from './cascade.ts';
import { CLAIMS } from './claims/index.ts';
import { changedVerdicts, conformanceOf, loadVerdicts, type Compliance } from './compliance.ts';
import { judgeClaim, type JudgedClaim } from './judge.ts';
import { renderJunit } from './junit.ts';
import { renderHtml, renderMarkdown, renderTerminal, type LinkTo } from './report.ts';
import { SCENARIO_FOLDER, Scenarios } from './scenarios.ts';

const DOCS = packageFile('docs', 'evidence');
const STORED_REPORT = path.join(DOCS, 'compliance.json');
/** For each release, and each check that searches. */
const SEARCH_RUNS = 20;

async function judgeAll(runs: number): Promise<Pick<Compliance, 'claims' | 'cascade'>> {
  const scenarios = await Scenarios.load();
  const bar = startProgress();
  const claims: JudgedClaim[] = [];
  for (const claim of CLAIMS) {
    bar.update(claims.length / CLAIMS.length, `claim ${claim.number}`);
    claims.push(await judgeClaim(claim, scenarios, runs));
  }
  const cascade = measureCascade(scenarios.get(CASCADE_SCENARIO));
  bar.stop();
  return { claims, cascade };
}

async function verify(): Promise<number> {
  const changes = changedVerdicts(await loadVerdicts(STORED_REPORT), await judgeAll(0));
  const advice = 'If the model is right, run `npm run compliance` and commit the new report.';
  console.log(changes.length > 0 ? [...changes, advice].join('\n') : 'No verdict has changed.');
  return changes.length > 0 ? EXIT.failed : EXIT.passed;
}

function linksFrom(folder: string): LinkTo {
  return (scenario) =>
    path.relative(folder, packageFile(SCENARIO_FOLDER, scenario)).replaceAll(path.sep, '/');
}

async function write(outputDir: string): Promise<number> {
  prepareOutputFolder(outputDir);
  const conformance = conformanceOf(await readRows(ownRecordings()));
  const report: Compliance = {
    apiVersion: 'stampede/v1',
    kind: 'Compliance',
    stampedeVersion: packageVersion(),
    ...(await judgeAll(SEARCH_RUNS)),
    conformance,
  };
  const json = `${JSON.stringify(report, null, 2)}\n`;
  const files = {
    [STORED_REPORT]: json,
    [path.join(DOCS, 'compliance.md')]: renderMarkdown(report, linksFrom(DOCS)),
    [path.join(outputDir, 'result.json')]: json,
    [path.join(outputDir, 'report.md')]: renderMarkdown(report, linksFrom(outputDir)),
    [path.join(outputDir, 'report.html')]: await renderHtml(report, linksFrom(outputDir)),
    [path.join(outputDir, 'junit.xml')]: renderJunit(report),
  };
  writeTogether(new Map(Object.entries(files)));
  process.stdout.write(renderTerminal(report));
  warn(`\nThe full report is in ${path.join(outputDir, 'report.html')}`);
  // A false claim is a finding. A check that decides nothing is a fault of ours.
  const isOpen = report.claims.some(({ verdicts }) =>
    verdicts.some(({ checks }) => checks.some(({ outcome }) => outcome === 'undecided')),
  );
  if (isOpen) warn('A check did not reach its situation. The report marks it "undecided".');
  return isOpen ? EXIT.trouble : EXIT.passed;
}

const options = new Command('npm run compliance --')
  .description('Judge common claims about the control plane, on each release.')
  .option(
    '--verify',
    'only replay the stored scenarios, and fail if a verdict differs from docs/evidence/compliance.json',
  )
  .option('--output-dir <dir>', 'where the report goes, besides docs/evidence/', 'stampede-out/compliance')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.passed : EXIT.trouble))
  .parse()
  .opts<{ verify?: boolean; outputDir: string }>();

try {
  process.exitCode = await (options.verify ? verify() : write(options.outputDir));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  warn(`error: ${error.message}`);
  process.exitCode = EXIT.trouble;
}
