import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";

export default class Totals implements Reporter {
  readonly #rows: Record<string, { runs: number; failures: number; seconds: number }> = {};

  onTestEnd(test: TestCase, { status, annotations, error }: TestResult): void {
    const [{ type = "", description = "" } = {}] = annotations;
    const row = (this.#rows[type] ??= { runs: 0, failures: 0, seconds: 0 });
    row.runs++;
    row.failures += Number(status !== "passed");
    row.seconds = Number((row.seconds + Number(description) / 1000).toFixed(1));
    console.log(type, test.repeatEachIndex, status, description, error?.message?.split("\n")[0] ?? "");
  }

  onEnd(): void {
    console.table(this.#rows);
  }
}
