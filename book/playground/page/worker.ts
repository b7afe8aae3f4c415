// Runs the WebAssembly module off the page's thread. Requests are answered in order.

type Exports = { memory: WebAssembly.Memory; do10_buffer(length: number): number; do10_answer(): number };

let instance: Exports | undefined;

function answer(module: WebAssembly.Module, request: string): string {
  try {
    instance ??= new WebAssembly.Instance(module).exports as Exports;
    const { memory, do10_buffer, do10_answer } = instance;
    const buffer = (length: number) => {
      // Memory may grow, so it is looked at only once the buffer is in place.
      const start = do10_buffer(length) >>> 0;
      return new Uint8Array(memory.buffer, start, length);
    };
    const bytes = new TextEncoder().encode(request);
    buffer(bytes.length).set(bytes);
    return new TextDecoder().decode(buffer(do10_answer()));
  } catch (error) {
    instance = undefined;
    return JSON.stringify({ error: `do10 could not finish in this browser (${error})` });
  }
}

self.onmessage = ({ data }: MessageEvent<[WebAssembly.Module, string]>) => self.postMessage(answer(...data));
