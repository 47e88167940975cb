// Reads a content security policy.

/**
 * Whether a header or a `<meta>` tag, which may hold several policies, lets WASM be compiled.
 * @param {string} policies
 * @returns {boolean}
 */
export const allowsWasm = (policies) =>
  policies.split(",").every((policy) => {
    const directives = policy.split(";").map((directive) => directive.trim().toLowerCase().split(/\s+/));
    const named = (/** @type {string} */ name) => directives.find((words) => words[0] === name);
    const sources = named("script-src") ?? named("default-src");
    return !sources || sources.includes("'unsafe-eval'") || sources.includes("'wasm-unsafe-eval'");
  });
