/** The exports of the `wasm-pruner` crate. */
export interface Engine {
  name: string;
  start(name: string, shadowRootOf: (element: Element) => ShadowRoot | null, channel: string): void;
  handle(call: unknown): string;
  end_of_task(): void;
}

declare global {
  var lopperEngine: (unshadowed: (value: any) => any) => Engine;
  var lopperPort: boolean | undefined;
}
