// Timing, and the tables that show it.

const LEAST_ROUNDS = 3;
const MOST_ROUNDS = 15;
const ROUNDS_FOR_MS = 600;
/** Each turn repeats short work for this long, so that every contender runs with warm caches. */
const TURN_MS = 5;

/** The shortest time of each contender, in ms. They take turns, so noise reaches all alike. */
export async function race(...contenders: (() => unknown)[]): Promise<number[]> {
  const best = contenders.map(() => Infinity);
  const started = performance.now();
  const goesOn = (round: number): boolean =>
    round < LEAST_ROUNDS || (round < MOST_ROUNDS && performance.now() - started < ROUNDS_FOR_MS);
  for (let round = 0; goesOn(round); round++) {
    for (const [index, work] of contenders.entries()) {
      const turn = performance.now();
      do {
        const start = performance.now();
        await work();
        best[index] = Math.min(best[index] ?? Infinity, performance.now() - start);
      } while (performance.now() - turn < TURN_MS);
    }
  }
  return best;
}

/** For each contender, the geometric mean of its times. */
export function meanTimes(races: number[][]): number[] {
  const mean = (column: number): number =>
    Math.exp(races.reduce((sum, times) => sum + Math.log(times[column] ?? NaN), 0) / races.length);
  return (races[0] ?? []).map((_, column) => mean(column));
}

export function ms(time: number): string {
  return `${time >= 100 ? Math.round(time) : time.toPrecision(time < 1 ? 2 : 3)} ms`;
}

/** Our time first, then each peer's with how many times as long it takes. */
export function compared([ours = NaN, ...peers]: number[]): string[] {
  return [ms(ours), ...peers.map((time) => `${ms(time)} (${(time / ours).toFixed(1)}x)`)];
}

/** Prints a table's head, and returns the function that prints a row. */
export function table(title: string, columns: string[]): (...cells: string[]) => void {
  const row = (...cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n### ${title}\n`);
  row(...columns);
  row(...columns.map((_, index) => (index === 0 ? "---" : "---:")));
  return row;
}
