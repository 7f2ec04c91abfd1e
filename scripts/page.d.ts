/** The page's wasm module, which Trunk puts on the window. */
declare const wasmBindings: {
  default(): Promise<{ memory: WebAssembly.Memory }>;
  mount(host: Element, scenario?: string, race?: string): void;
  check(text: string): string;
  run(text: string): string;
};
