import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./support.ts";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious on any screen, in ${colorScheme}`, async ({
    page,
    inspector,
    openSample,
  }) => {
    await openSample();
    await page.emulateMedia({ colorScheme });
    const check = async (awaited: string) => {
      await page.locator(awaited).first().waitFor();
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(
        serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ).toEqual([]);
    };
    await check(".fragility");
    await inspector.button("Find a fix").click();
    await inspector.panel.getByRole("button", { name: /^Best:/ }).click();
    await inspector.button("Slider").click();
    await check(".divider");
    await inspector.steps.filter({ hasText: "the save button" }).click();
    await check(".crops");
    await inspector.button("Runs").click();
    await check(".choice");
    for (const name of ["Open", "Connect", "Keys"]) {
      await inspector.button(name).click();
      await check("dialog[open]");
      await page.keyboard.press("Escape");
    }
  });
}
