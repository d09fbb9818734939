import { defineConfig } from "vitest/config";

/** The limits only end a test that hangs; none is a measure of speed. */
const patient = (seconds) => ({
  testTimeout: seconds * 1000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: Number(process.env.TEST_WAIT_MS) || (seconds * 1000) / 3, interval: 25 } },
});

export default defineConfig({
  test: {
    // One fault can fail every test, each after its whole wait.
    bail: process.env.CI ? 4 : 0,
    projects: [
      { test: { name: "ui", include: ["tests/ui/*.test.js"], environment: "jsdom", ...patient(30) } },
      { test: { name: "integration", include: ["tests/integration/*.test.js"], ...patient(240) } },
      { test: { name: "browser", include: ["tests/browser/*.test.js"], fileParallelism: false, ...patient(120) } },
      { test: { name: "window", include: ["tests/window/*.test.js"], fileParallelism: false, ...patient(240) } },
      { test: { name: "agents", include: ["tests/agents/*.test.js"], fileParallelism: false, ...patient(300) } },
      { test: { name: "platforms", include: ["tests/platforms/*.test.js"], fileParallelism: false, ...patient(120) } },
      { test: { name: "packages", include: ["tests/packages/*.test.js"], fileParallelism: false, ...patient(120) } },
      { test: { name: "bench", include: ["tests/bench/*.bench.js"], fileParallelism: false, ...patient(900) } },
    ],
  },
});
